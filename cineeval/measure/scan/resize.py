"""The shrink kernel with its scratch space."""

import numpy as np

from cineeval.measure.timeline import Bytes
from cineeval_kernels.shrink import scratch_length, shrink

Box = tuple[int, int, int, int]  # left, top, width and height in pixels


class Resizer:
    def __init__(self) -> None:
        self._line = np.empty(0, np.uint16)
        self._pairs = self._sums = np.empty(0, np.int32)

    def resize(
        self, plane: Bytes, out: Bytes, box: Box | None = None, black: float = 0.0, white: float = 255.0
    ) -> Bytes:
        """Fill `out` from the plane, or from a box inside it, and return it."""
        height, width = plane.shape
        if len(self._line) < (length := scratch_length(width, out.shape[1])):
            self._line, self._sums = np.empty(length, np.uint16), np.empty(length, np.int32)
            self._pairs = self._line.view(np.int32)
        shrink(plane, box or (0, 0, width, height), black, white, self._line, self._pairs, self._sums, out)
        return out
