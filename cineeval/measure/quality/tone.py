"""The tone of a picture, whatever it shows: the level and spread of its light and colour, and its detail."""

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.defects.frames import quartered
from cineeval.measure.timeline import Floats, Frames, Indices

# Columns of a tone: the means of Y, U and V, their spreads, and the detail. All are weighed as grey levels.
LIGHT, COLOUR, SPREADS, DETAIL = 0, slice(1, 3), slice(3, 6), 6
CHROMA_WEIGHT = 2.5  # U and V use far less of their range than Y does
SPREAD_WEIGHT = 1.5  # contrast and saturation are seen sooner than an even shift
DETAIL_LEVELS = 21  # for each factor of e in the Laplacian variance
_SHARPNESS_FLOOR = 2  # what coding noise gives a flat picture


def cells_of(frames: Frames, which: Indices) -> Floats:
    """(frames, 3, rows, columns): light and colour on the chroma's grid."""
    chroma = CHROMA_WEIGHT * (frames.chroma[which].astype(np.float32) - 128)
    return np.concatenate([quartered(frames.luma[which])[:, None], chroma], axis=1, dtype=np.float32)


def tones(cells: Floats, sharpness: Floats, weights: Floats | None = None) -> Floats:
    """A tone for each frame. `weights`, of (frames, rows, columns), says how much each cell counts."""
    shares = np.ones_like(cells[:, 0]) if weights is None else weights + 1e-6
    shares /= shares.sum(axis=(1, 2), keepdims=True)
    means = np.einsum("fcyx,fyx->fc", cells, shares)
    spreads = np.sqrt(np.einsum("fcyx,fyx->fc", np.square(cells - means[..., None, None]), shares))
    detail = DETAIL_LEVELS * np.log(sharpness + _SHARPNESS_FLOOR)
    return np.column_stack([means, SPREAD_WEIGHT * spreads, detail])


def relit(tone: Floats, gain: NDArray[np.floating]) -> Floats:
    """What each gain in the light alone would make of a tone."""
    gain = np.asarray(gain)[..., None]
    return np.concatenate(
        [gain * tone[:DETAIL], tone[DETAIL] + 2 * DETAIL_LEVELS * np.log(gain)], axis=-1, dtype=np.float32
    )


def size_of(change: NDArray[np.floating]) -> Floats:
    """How large changes of tone are, in levels."""
    return np.asarray(np.sqrt(np.square(change).sum(axis=-1)), np.float32)
