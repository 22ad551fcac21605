"""A saved result for other programs."""
