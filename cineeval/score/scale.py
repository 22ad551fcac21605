"""The methods' scale and the gate's items. It imports nothing, so that any layer above may use it."""

LOWEST_SCORE, HIGHEST_SCORE = 1, 5
GOOD_SCORE = 4  # usable with small changes
ACCEPTABLE_SCORE = 3

GATE_ITEMS = ("recognizable", "physics", "continuity", "picture", "sound", "sync")
