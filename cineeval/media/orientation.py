"""How stored pixels are turned and mirrored for a viewer."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from av import VideoFrame
from numpy.typing import NDArray

# Left, top, right and bottom, as shares of the frame.
Region = tuple[float, float, float, float]
WHOLE_FRAME: Region = (0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True)
class Orientation:
    """First swap the axes, then flip them."""

    swap: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def of(cls, frame: VideoFrame) -> Self:
        # `frame.rotation` would hide mirrors.
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32, count=5).tolist()
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def upright(self, pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """A view of stored pixels, whose last two axes are rows and columns, as a viewer sees them."""
        turned = pixels.swapaxes(-1, -2) if self.swap else pixels
        return turned[..., :: -1 if self.flip_y else 1, :: -1 if self.flip_x else 1]

    def turned(self, first: int, second: int) -> tuple[int, int]:
        """A stored size as it is shown, or a shown size as it is stored."""
        return (second, first) if self.swap else (first, second)
