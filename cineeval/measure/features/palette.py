"""F6: the palette and the dominant hue."""

from random import Random

import numpy as np

from cineeval.measure.analysis import Swatch
from cineeval.measure.timeline import Bytes, Floats, Indices
from cineeval_kernels.histogram import hue_saturation
from cineeval_kernels.kmeans import refine_clusters

SWATCHES = 5
# Enough to know each swatch's weight to about 1%.
MAX_PIXELS = 2500
# Pixels paler or darker than this (of 255) have no hue to speak of, and would read as red.
MIN_SATURATION, MIN_VALUE = 30, 24
# With fewer coloured pixels than this, the picture is grey.
MIN_COLOURED_SHARE = 0.02
# Hues are counted this far either side, round the circle, so that a peak split over bins still wins.
HUE_REACH = 3
_HUES = 180


def sample_pixels(pixels: Bytes, looks: Indices) -> Bytes:
    """Three flat planes of pixels spread evenly over the given rows of `Looks.pixels`."""
    _, _, rows, columns = pixels.shape
    count = len(looks) * rows * columns
    picks = np.arange(min(count, MAX_PIXELS))
    if count > MAX_PIXELS:
        # Steps of the golden ratio never fall into step with rows or frames.
        picks = (picks * (5**0.5 - 1) / 2 % 1 * count).astype(np.int64)
    look, place = np.divmod(picks, rows * columns)
    return np.ascontiguousarray(pixels.reshape(len(pixels), 3, -1)[looks[look], :, place].T)


def palette_of(rgb: Bytes) -> list[Swatch]:
    """Up to five colours, the commonest first."""
    planes = rgb.astype(np.float32)
    centres = _seed_centres(planes)
    sums = np.empty((len(centres), 4), np.float32)
    refine_clusters(planes, centres, np.full(planes.shape[1], -1, np.int32), sums)
    swatches = [
        Swatch((round(red), round(green), round(blue)), round(size / planes.shape[1], 4))
        for (red, green, blue), size in zip(centres.tolist(), sums[:, 3].tolist(), strict=True)
        if size
    ]
    return sorted(swatches, key=lambda swatch: -swatch.weight)


def _seed_centres(planes: Floats) -> Floats:
    """k-means++, with a fixed seed."""
    random = Random(0)
    distances = np.full(planes.shape[1], np.finfo(np.float32).max, np.float64)
    chosen: list[int] = []
    while len(chosen) < SWATCHES and distances.any():
        reach = np.cumsum(distances)
        chosen.append(int(np.searchsorted(reach, random.random() * reach[-1], side="right")))
        distances = np.minimum(distances, np.square(planes - planes[:, chosen[-1:]]).sum(axis=0))
    return np.ascontiguousarray(planes[:, chosen].T)


def dominant_hue_of(rgb: Bytes) -> int | None:
    hues, saturations = np.empty((2, rgb.shape[1]), np.int32)
    hue_saturation(rgb, hues, saturations)
    coloured = (saturations >= MIN_SATURATION) & (rgb.max(axis=0) >= MIN_VALUE)
    if coloured.mean() < MIN_COLOURED_SHARE:
        return None
    counts = np.bincount(hues[coloured], minlength=_HUES)
    wrapped = np.concatenate([counts[-HUE_REACH:], counts, counts[:HUE_REACH]])
    return int(np.convolve(wrapped, np.bartlett(2 * HUE_REACH + 3)[1:-1], "valid").argmax())
