"""An even grid of real pixels from a 4:2:0 frame.

Averaging would narrow the spread of colours; picking pixels keeps histograms and contrast as at full size.
"""

import numpy as np

from cineeval_kernels._jit import kernel
from cineeval_kernels.arrays import Bytes, Floats

_COMB_LINES = 8
# In any one picture, the next line is more alike than the line after it. Two fields are this much less so.
_COMB_RATIO, _COMB_LEVELS = 2, 2


@kernel
def pick_pixels(y: Bytes, u: Bytes, v: Bytes, box: tuple[int, int, int, int], out: Bytes) -> None:
    """Fill the three planes of `out` from the box (left, top, width, height)."""
    left, top, width, height = box
    _, rows, columns = out.shape
    step = np.uint64((width << 16) // columns)
    for row in range(rows):
        line = top + (2 * row + 1) * height // (2 * rows)
        y_line, u_line, v_line = y[line], u[line >> 1], v[line >> 1]
        y_out, u_out, v_out = out[0, row], out[1, row], out[2, row]
        position = np.uint64(left << 16) + (step >> np.uint64(1))
        for column in range(columns):
            y_out[column] = y_line[position >> np.uint64(16)]
            u_out[column] = u_line[position >> np.uint64(17)]
            v_out[column] = v_line[position >> np.uint64(17)]
            position += step


@kernel
def to_rgb(yuv: Bytes, matrix: Floats, rgb: Bytes) -> None:
    """Convert three flat planes. Each row of `matrix` weighs Y, U, V and 1."""
    y, u, v = yuv[0], yuv[1], yuv[2]
    for channel in range(3):
        from_y, from_u, from_v = matrix[channel, 0], matrix[channel, 1], matrix[channel, 2]
        offset = matrix[channel, 3] + np.float32(0.5)
        out = rgb[channel]
        for i in range(len(out)):
            level = from_y * np.float32(y[i]) + from_u * np.float32(u[i]) + from_v * np.float32(v[i]) + offset
            out[i] = min(max(np.int32(level), np.int32(0)), np.int32(255))


@kernel
def is_combed(plane: Bytes, width: int, height: int) -> bool:
    """Whether odd and even lines are two pictures, as in interlaced video that has lost its flag."""
    if height < 3:
        return False
    to_next = to_second = along = np.int32(0)
    for probe in range(_COMB_LINES):
        line = (2 * probe + 1) * (height - 2) // (2 * _COMB_LINES)
        first, second, third = plane[line], plane[line + 1], plane[line + 2]
        for x in range(width - 1):
            level = np.int32(first[x])
            to_next += np.int32(abs(level - np.int32(second[x])))
            to_second += np.int32(abs(level - np.int32(third[x])))
            along += np.int32(abs(level - np.int32(first[x + 1])))
    # Dither differs as much along a line as between two.
    return bool(to_next > _COMB_RATIO * max(to_second, along) + _COMB_LEVELS * _COMB_LINES * width)
