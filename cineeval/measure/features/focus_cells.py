"""The thumbnails seen through F8's 8x8 grid, for the coarse structure that blur leaves alone."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.timeline import Bytes, Floats
from cineeval_kernels.laplacian import GRID

# Wider than a lens's blur, and than the error in following the camera.
SOFTENING_PX = 1.0


def relief_of(thumbnails: Bytes) -> Floats:
    """(pictures, 8, 8): each cell's variance about the plane that fits it best. A clear sky has none."""
    levels = thumbnails.astype(np.float32) - 128
    (rows, row_slopes), (columns, column_slopes) = map(_weights, levels.shape[1:])
    bands = rows @ levels
    plane = (bands @ columns.T) ** 2 + (bands @ column_slopes.T) ** 2 + (row_slopes @ levels @ columns.T) ** 2
    return np.asarray(np.maximum(_means(levels * levels) - plane, 0))


def likeness(first: Bytes, second: Bytes, cells: NDArray[np.bool_]) -> float:
    """The correlation of two thumbnails over some cells, both softened so that focus makes no difference."""
    down, across = (_softening(side_px) for side_px in first.shape)
    a, b = down @ (np.stack([first, second]).astype(np.float32) - 128) @ across.T
    mean_a, mean_b, aa, bb, ab = _means(np.stack([a, b, a * a, b * b, a * b]))[:, cells].mean(axis=1).tolist()
    return float((ab - mean_a * mean_b) / max((aa - mean_a**2) * (bb - mean_b**2), 1) ** 0.5)


@cache
def _softening(side_px: int) -> Floats:
    """A Gaussian blur along one side, as a matrix."""
    pixels = np.arange(side_px)
    taps = np.exp(-0.5 * ((pixels[:, None] - pixels) / SOFTENING_PX) ** 2)
    # Tiny floats are slow to multiply.
    return np.asarray((taps / taps.sum(axis=1, keepdims=True)).round(6), np.float32)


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
