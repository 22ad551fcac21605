"""F8: the variance of the Laplacian, and the steepness of edges, in each cell of an 8x8 grid."""

import numpy as np

from cineeval_kernels._jit import kernel
from cineeval_kernels.arrays import Bytes, Floats, Ints

GRID = 8


@kernel
def laplacian_grid(grey: Bytes, columns: Ints, out: Floats) -> float:
    """Fill the 8x8 `out` from a picture of at least 16x16, less its outermost pixels; return the mean.

    `columns` is scratch of shape (2, width).
    """
    height, width = grey.shape
    sums, squares = columns[0, 1 : width - 1], columns[1, 1 : width - 1]
    mean = 0.0
    for band in range(GRID):
        top, bottom = max(band * height // GRID, 1), min((band + 1) * height // GRID, height - 1)
        for x in range(width - 2):
            sums[x] = squares[x] = 0
        for y in range(top, bottom):
            above, row, below = grey[y - 1], grey[y], grey[y + 1]
            for x in range(width - 2):
                around = (
                    np.int32(above[x + 1]) + np.int32(below[x + 1]) + np.int32(row[x]) + np.int32(row[x + 2])
                )
                response = np.int32(around - 4 * np.int32(row[x + 1]))
                sums[x] += response
                squares[x] += response * response
        for cell in range(GRID):
            left, right = max(cell * width // GRID, 1), min((cell + 1) * width // GRID, width - 1)
            total = total_squares = 0
            for x in range(left, right):
                total += columns[0, x]
                total_squares += columns[1, x]
            count = (bottom - top) * (right - left)
            out[band, cell] = total_squares / count - (total / count) * (total / count)
            mean += out[band, cell] / (GRID * GRID)
    return mean


@kernel
def gradient_grid(grey: Bytes, sums: Ints, out: Floats) -> None:
    """In the same cells, the mean squared step to the next pixel, across plus down.

    Set against the Laplacian, it tells blurred from faint. `sums` is scratch, as long as a row.
    """
    height, width = grey.shape
    inner = sums[1 : width - 1]
    for band in range(GRID):
        top, bottom = max(band * height // GRID, 1), min((band + 1) * height // GRID, height - 1)
        for x in range(width - 2):
            inner[x] = 0
        for y in range(top, bottom):
            row, below = grey[y], grey[y + 1]
            for x in range(width - 2):
                level = np.int32(row[x + 1])
                across, down = (
                    np.int32(np.int32(row[x + 2]) - level),
                    np.int32(np.int32(below[x + 1]) - level),
                )
                inner[x] += across * across + down * down
        for cell in range(GRID):
            left, right = max(cell * width // GRID, 1), min((cell + 1) * width // GRID, width - 1)
            total = 0
            for x in range(left, right):
                total += sums[x]
            out[band, cell] = total / ((bottom - top) * (right - left))
