"""Finding and checking the items of a batch."""
