"""Evaluating many videos. `job` is the whole of it, and `flow` takes each item through its steps."""

# Far longer than a worker takes between two signs of progress, even on 4K HEVC or while kernels compile.
DEFAULT_STALL_S = 120.0
