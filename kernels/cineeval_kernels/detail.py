"""F8: what tells a blurred cell of the 8x8 grid from a flat one or a faint one."""

import numpy as np

from cineeval_kernels._jit import kernel
from cineeval_kernels.arrays import Bytes, Floats

GRADIENT, RELIEF = range(2)


@kernel
def detail_grid(grey: Bytes, out: Floats) -> None:
    """Fill the (2, rows, columns) `out` for the cells of `laplacian_grid`, each at least two pixels a side.

    `GRADIENT` is the variance of the steps between neighbours, across plus down. `RELIEF` is the variance of
    the grey levels about the plane that fits them best. An even ramp, like a clear sky, has neither.
    """
    height, width = grey.shape
    _, bands, cells = out.shape
    for band in range(bands):
        top, bottom = max(band * height // bands, 1), min((band + 1) * height // bands, height - 1)
        for cell in range(cells):
            left, right = max(cell * width // cells, 1), min((cell + 1) * width // cells, width - 1)
            wide, tall = right - left, bottom - top
            levels = squares = by_x = by_y = across = down = step_squares = 0
            for y in range(top, bottom):
                row, next_column, next_row = grey[y, left:right], grey[y, left + 1 :], grey[y + 1, left:]
                row_levels = 0
                for x in range(wide):
                    level = np.int32(row[x])
                    step_x, step_y = np.int32(next_column[x]) - level, np.int32(next_row[x]) - level
                    row_levels += level
                    squares += level * level
                    by_x += level * np.int32(x)
                    down += step_y
                    step_squares += step_x * step_x + step_y * step_y
                across += np.int32(next_column[wide - 1]) - np.int32(row[0])
                levels += row_levels
                by_y += row_levels * (y - top)
            count = wide * tall
            mean = levels / count
            lean_x, lean_y = by_x / count - mean * (wide - 1) / 2, by_y / count - mean * (tall - 1) / 2
            ramp = 12 * (lean_x * lean_x / (wide * wide - 1) + lean_y * lean_y / (tall * tall - 1))
            out[GRADIENT, band, cell] = (step_squares - (across * across + down * down) / count) / count
            out[RELIEF, band, cell] = squares / count - mean * mean - ramp
