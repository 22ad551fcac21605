"""Showing a batch: its page, sheet, summary and progress."""
