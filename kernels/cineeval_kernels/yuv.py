"""Pictures that were never encoded, as the planes that a decoder would give."""

import numpy as np

from cineeval_kernels._jit import helper, kernel
from cineeval_kernels.arrays import Bytes, Floats


@kernel
def to_bytes(levels: Floats, overshoot: float, out: Bytes) -> int:
    """Scale a flat run from 0..1 to 0..255. Returns how many are NaN, or beyond that by over `overshoot`."""
    half, full = np.float32(0.5), np.float32(255)
    reach, strays = np.float32(0.5 + overshoot), np.int32(0)
    for i in range(len(out)):
        is_sound = abs(levels[i] - half) <= reach
        strays = np.int32(strays + (not is_sound))
        level = np.int32(levels[i] * full + half) if is_sound else np.int32(0)
        out[i] = min(max(level, np.int32(0)), np.int32(255))
    return int(strays)


@helper
def _split(pixels: Bytes, red: Bytes, green: Bytes, blue: Bytes) -> None:
    for x in range(len(pixels) // 3):
        red[x], green[x], blue[x] = pixels[3 * x], pixels[3 * x + 1], pixels[3 * x + 2]


@helper
def _copy(source: Bytes, out: Bytes) -> None:
    for x in range(len(source)):
        out[x] = source[x]


@helper
def _luma(red: Bytes, green: Bytes, blue: Bytes, out: Bytes) -> None:
    for x in range(len(out)):
        out[x] = np.uint16(77 * red[x] + 150 * green[x] + 29 * blue[x] + 128) >> 8


@kernel
def to_planes(rgb: Bytes, is_planar: bool, width: int, lines: Bytes, y: Bytes, u: Bytes, v: Bytes) -> None:
    """Flat RGB, pixel by pixel or plane by plane, as full-range BT.601 in 4:2:0.

    The planes may have padded rows. `lines` is scratch of shape (2, 3, width + 1).
    """
    height = len(y)
    for pair in range((height + 1) // 2):
        for half in range(2):
            row, line = min(2 * pair + half, height - 1), lines[half]
            if is_planar:
                for channel in range(3):
                    start = (channel * height + row) * width
                    _copy(rgb[start : start + width], line[channel])
            else:
                _split(rgb[3 * row * width : 3 * (row + 1) * width], line[0], line[1], line[2])
            for channel in range(3):
                line[channel, width] = line[channel, width - 1]
            _luma(line[0], line[1], line[2], y[row, :width])
        upper, lower, u_line, v_line = lines[0], lines[1], u[pair], v[pair]
        for x in range((width + 1) // 2):
            red = np.int32(upper[0, 2 * x] + upper[0, 2 * x + 1] + lower[0, 2 * x] + lower[0, 2 * x + 1])
            green = np.int32(upper[1, 2 * x] + upper[1, 2 * x + 1] + lower[1, 2 * x] + lower[1, 2 * x + 1])
            blue = np.int32(upper[2, 2 * x] + upper[2, 2 * x + 1] + lower[2, 2 * x] + lower[2, 2 * x + 1])
            u_line[x] = min(np.int32(128 * blue - 43 * red - 85 * green + 131584) >> 10, 255)
            v_line[x] = min(np.int32(128 * red - 107 * green - 21 * blue + 131584) >> 10, 255)
