"""How much two small pictures differ, as they are and once motion is undone."""

import numpy as np

from cineeval_kernels._jit import kernel
from cineeval_kernels.arrays import Bytes, Floats

_CELL_PX = 4
_BORDER_PX = 2  # what enters the picture has nothing to be compared with


@kernel
def mean_and_std(grey: Bytes) -> tuple[float, float]:
    height, width = grey.shape
    total = squares = np.int64(0)
    for y in range(height):
        for x in range(width):
            level = np.int32(grey[y, x])
            total += level
            squares += level * level
    count = height * width
    return float(total / count), np.sqrt(squares * count - total * total) / count


@kernel
def differences(before: Bytes, after: Bytes, flow: Floats, undone: Floats) -> tuple[float, float]:
    """Mean absolute difference in place, and along a field from `farneback.refine`.

    `undone` gets `after` moved back along the flow.
    """
    height, width = before.shape
    _, rows, columns = flow.shape
    last_x, last_y, zero = np.float32(width - 1.001), np.float32(height - 1.001), np.float32(0)
    in_place = np.int64(0)
    along_flow = zero
    for y in range(height):
        row = np.uint32(min(y >> 1, rows - 1))
        for x in range(width):
            column = np.uint32(min(x >> 1, columns - 1))
            to_x = min(max(np.float32(x) + flow[0, row, column], zero), last_x)
            to_y = min(max(np.float32(y) + flow[1, row, column], zero), last_y)
            left, top = np.uint32(to_x), np.uint32(to_y)
            right, bottom = np.uint32(left + 1), np.uint32(top + 1)
            right_share = to_x - np.float32(left)
            upper, lower = np.float32(after[top, left]), np.float32(after[bottom, left])
            upper += right_share * (np.float32(after[top, right]) - upper)
            lower += right_share * (np.float32(after[bottom, right]) - lower)
            undone[y, x] = upper + (to_y - np.float32(top)) * (lower - upper)
        for x in range(width):
            along_flow += abs(undone[y, x] - np.float32(before[y, x]))
            in_place += abs(np.int32(after[y, x]) - np.int32(before[y, x]))
    return float(in_place) / (height * width), float(along_flow) / (height * width)


@kernel
def edge_change(before: Bytes, undone: Floats, scratch: Floats) -> float:
    """How much the edges differ once `differences` has undone the motion, in grey levels.

    It is a fourth-power mean over cells, so that the worst part of the picture leads. `scratch` is a row.
    """
    height, width = before.shape
    rows, columns = (height - 2 * _BORDER_PX) // _CELL_PX, (width - 2 * _BORDER_PX) // _CELL_PX
    total = np.float32(0)
    for row in range(rows):
        for x in range(columns * _CELL_PX):
            scratch[x] = 0
        for y in range(_BORDER_PX + row * _CELL_PX, _BORDER_PX + (row + 1) * _CELL_PX):
            above, level, below = undone[y - 1], undone[y], undone[y + 1]
            was_above, was, was_below = before[y - 1], before[y], before[y + 1]
            for x in range(columns * _CELL_PX):
                at, left, right = x + _BORDER_PX, x + _BORDER_PX - 1, x + _BORDER_PX + 1
                across = level[right] - level[left] - np.float32(was[right]) + np.float32(was[left])
                down = below[at] - above[at] - np.float32(was_below[at]) + np.float32(was_above[at])
                scratch[x] += across * across + down * down
        for column in range(columns):
            energy = np.float32(0)
            for x in range(_CELL_PX):
                energy += scratch[column * _CELL_PX + x]
            total += energy * energy
    return float((total / (rows * columns)) ** 0.25 / _CELL_PX)
