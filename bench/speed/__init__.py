"""The speed targets, taken as ratios in one run. `python -m bench.speed --help` tells how."""
