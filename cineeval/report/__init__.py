"""Showing a report: JSON, Markdown, HTML and the terminal."""
