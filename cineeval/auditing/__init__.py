"""Testing a judge on spoilt twins of a clip."""

# The fewest askings that give a median as well as a spread.
DEFAULT_REPEATS = 3
