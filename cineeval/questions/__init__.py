"""What a judge is shown and asked, and what counts as an answer. No network code."""
