"""Working with people who rate videos."""
