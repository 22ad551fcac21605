"""F5: the sums behind brightness, temperature, contrast and the light's direction."""

from collections.abc import Callable
from typing import cast

import numpy as np

from cineeval_kernels._jit import helper, kernel
from cineeval_kernels.arrays import Bytes, Floats, Ints

# Places in a row of statistics, each on a scale of 0-255. The last nine are the 3x3 grid's mean greys.
VALUE, RED, BLUE, GREY_RANGE, GREY_STD, BRIGHTEST_FIFTH, DARKEST_FIFTH, NINTHS = range(8)
STATISTICS = NINTHS + 9

# To Numba an int64 is an int, though not to a type checker.
_wide = cast(Callable[[int], int], np.int64)


@helper
def _mean_of_fifth(counts: Ints, total: int, level: int, step: int) -> float:
    wanted = left = max(total // 5, 1)
    weighted = 0
    while left > 0:
        taken = min(counts[level], left)
        weighted += taken * level
        left -= taken
        level += step
    return weighted / wanted


@kernel
def light_statistics(rgb: Bytes, counts: Ints, out: Floats) -> None:
    """Statistics of three planes of at least 3x3 pixels. `counts` is scratch for 256 grey levels."""
    _, height, width = rgb.shape
    for level in range(256):
        counts[level] = 0
    values = reds = blues = greys = squares = 0
    darkest, brightest = 255, 0
    for ninth in range(9):
        top, bottom = ninth // 3 * height // 3, (ninth // 3 + 1) * height // 3
        left, right = ninth % 3 * width // 3, (ninth % 3 + 1) * width // 3
        before = greys
        for y in range(top, bottom):
            for x in range(left, right):
                red, green, blue = _wide(rgb[0, y, x]), _wide(rgb[1, y, x]), _wide(rgb[2, y, x])
                grey = (4899 * red + 9617 * green + 1868 * blue + 8192) >> 14
                counts[grey] += 1
                values += max(red, max(green, blue))
                reds += red
                blues += blue
                greys += grey
                squares += grey * grey
                darkest, brightest = min(darkest, grey), max(brightest, grey)
        out[NINTHS + ninth] = (greys - before) / ((bottom - top) * (right - left))
    total = height * width
    out[VALUE], out[RED], out[BLUE] = values / total, reds / total, blues / total
    out[GREY_RANGE] = brightest - darkest
    out[GREY_STD] = np.sqrt(squares * total - greys * greys) / total
    out[BRIGHTEST_FIFTH] = _mean_of_fifth(counts, total, brightest, _wide(-1))
    out[DARKEST_FIFTH] = _mean_of_fifth(counts, total, darkest, _wide(1))
