"""F8: how steep the edges are in each cell, which the Laplacian is set against to tell blurred from faint."""

from functools import cache

import numpy as np

from cineeval.measure.timeline import Bytes, Floats
from cineeval_kernels.laplacian import GRID


def gradient_grid(grey: Bytes) -> Floats:
    """The mean squared step to the next pixel, across plus down, in the cells of `laplacian_grid`."""
    height, width = grey.shape
    # One flat run is quickest; the steps that wrap round a row's end lie in the margin that is left out.
    levels = grey.ravel().astype(np.float32)
    inner = levels[width:-width]
    across, down = levels[width + 1 : 1 - width] - inner, levels[2 * width :] - inner
    across *= across
    down *= down
    across += down
    return _cell_means(height)[:, 1:-1] @ across.reshape(-1, width) @ _cell_means(width).T


@cache
def _cell_means(side_px: int) -> Floats:
    """(cells, pixels): the weights that average each cell along one side, less the outermost pixels."""
    edges = np.clip(np.arange(GRID + 1) * side_px // GRID, 1, side_px - 1)
    pixels = np.arange(side_px)
    inside = (edges[:-1, None] <= pixels) & (pixels < edges[1:, None])
    return np.asarray(inside / inside.sum(axis=1, keepdims=True), np.float32)
