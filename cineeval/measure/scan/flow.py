"""Farneback flow between successive pictures of one size, with every buffer made once."""

import numpy as np

from cineeval.measure.scan.resize import Resizer
from cineeval.measure.timeline import Bytes, Floats
from cineeval_kernels.farneback import PAD, expand, refine

# The coarsest level still needs a few points each way.
_MIN_LEVEL_SIDE_PX = 6
_MIN_LEVEL_LONG_SIDE_PX = 16


class _Level:
    def __init__(self, height: int, width: int) -> None:
        padded_pixels = (height + 2 * PAD) * (width + 2 * PAD)
        padded_points = (height // 2 + 2 * PAD) * (width // 2 + 2 * PAD)
        self.height, self.width = height, width
        self.grey = np.zeros((height, width), np.uint8)
        self.before = np.zeros((5, padded_pixels), np.float32)
        self.after = np.zeros((5, padded_pixels), np.float32)
        self.expansion_scratch = np.zeros((2, padded_pixels), np.float32)
        self.flow_scratch = np.zeros((3, 5, padded_points), np.float32)
        self.flow = np.zeros((3, height // 2, width // 2), np.float32)


class FlowMeter:
    def __init__(self, height: int, width: int) -> None:
        self._levels = [_Level(height, width)]
        while (
            min(height, width) >= 2 * _MIN_LEVEL_SIDE_PX and max(height, width) >= 2 * _MIN_LEVEL_LONG_SIDE_PX
        ):
            height, width = height // 2, width // 2
            self._levels.append(_Level(height, width))
        self._at_rest = np.zeros((3, 1, 1), np.float32)
        self._resizer = Resizer()

    def push(self, grey: Bytes) -> None:
        """Take the next picture."""
        for level in self._levels:
            if level is not self._levels[0]:
                grey = self._resizer.resize(grey, level.grey)
            level.before, level.after = level.after, level.before
            expand(grey, level.expansion_scratch, level.after)

    def flow(self) -> Floats:
        """From the last picture but one to the last, as `farneback.refine` gives it. The array is reused."""
        coarser = self._at_rest
        for level in reversed(self._levels):
            refine(
                level.before, level.after, level.width, level.height, coarser, level.flow_scratch, level.flow
            )
            coarser = level.flow
        return coarser

    def between(self, before: Bytes, after: Bytes) -> Floats:
        self.push(before)
        self.push(after)
        return self.flow()
