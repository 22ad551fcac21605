"""The shots that a brief describes, and the order of the moves within them."""
