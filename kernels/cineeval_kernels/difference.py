"""How much two small pictures differ, as they are and once motion is undone."""

import numpy as np

from cineeval_kernels._jit import kernel
from cineeval_kernels.arrays import Bytes, Floats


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
