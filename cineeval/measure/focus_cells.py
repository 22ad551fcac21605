"""The thumbnails seen through F8's 8x8 grid, for the coarse structure that blur leaves alone."""

from functools import cache

import numpy as np

from cineeval.measure.timeline import Bytes, Floats
from cineeval_kernels.laplacian import GRID


def relief_of(thumbnails: Bytes) -> Floats:
    """(pictures, 8, 8): each cell's variance about the plane that fits it best. A clear sky has none."""
    levels = thumbnails.astype(np.float32) - 128
    (rows, row_slopes), (columns, column_slopes) = map(_weights, levels.shape[1:])
    bands = rows @ levels
    plane = (bands @ columns.T) ** 2 + (bands @ column_slopes.T) ** 2 + (row_slopes @ levels @ columns.T) ** 2
    return np.asarray(np.maximum(_means(levels * levels) - plane, 0))


def correlation_of(first: Bytes, second: Bytes) -> Floats:
    """(8, 8): how alike two thumbnails are in each cell."""
    a, b = first.astype(np.float32) - 128, second.astype(np.float32) - 128
    mean_a, mean_b, aa, bb, ab = _means(np.stack([a, b, a * a, b * b, a * b]))
    spread = np.sqrt(np.maximum((aa - mean_a**2) * (bb - mean_b**2), 1))
    return np.asarray((ab - mean_a * mean_b) / spread)


def _means(pictures: Floats) -> Floats:
    return _weights(pictures.shape[-2])[0] @ pictures @ _weights(pictures.shape[-1])[0].T


@cache
def _weights(side_px: int) -> tuple[Floats, Floats]:
    """(cells, pixels) along one side: the weights that give each cell's mean, and its slope at unit scale."""
    pixels, edges = np.arange(side_px), np.linspace(0, side_px, GRID + 1)[:, None]
    means = (np.minimum(pixels + 1, edges[1:]) - np.maximum(pixels, edges[:-1])).clip(0) * GRID / side_px
    offsets = pixels - (means @ pixels)[:, None]
    slopes = means * offsets / np.sqrt((means * offsets**2).sum(axis=1, keepdims=True))
    return means.astype(np.float32), slopes.astype(np.float32)
