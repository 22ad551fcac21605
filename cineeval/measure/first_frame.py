"""Image to video: whether the video opens on the picture that it was given, and how far its colour shifts.

Generators stretch, crop or pad the picture to their own size, so the two are lined up first.
"""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cineeval.measure.analysis import FirstFrame
from cineeval.measure.stills import Measured
from cineeval.media.pictures import rgb_of

Pixels = NDArray[np.float32]

# The same picture keeps over 0.9 through heavy compression, and another of the same place under 0.6.
MIN_SIMILARITY = 0.7
# A crop may keep as little as this share of each side.
MIN_CROP = 0.5
CROP_STEPS, PLACINGS_TRIED = 15, 4
# Long sides. The comparison is coarse enough to pass over what an encoder or a VAE loses.
STILL_SIDE_PX, COMPARED_SIDE_PX, SEARCH_SIDE_PX = 480, 128, 56
MIN_SIDE_PX = 16
# Detail is what lies between these two blurs. Light and colour do not change it.
FINE_PX, COARSE_PX = 0.8, 3.0
# Detail with less variance than this, in grey levels squared, is noise: two plain pictures are alike.
PLAIN_VARIANCE = 0.25
# Beyond this many grey levels an edge counts for no more in lining up, or the rim of a padding would decide.
FIRM_EDGE_LEVELS = 4
_EDGE_PX = 3
_INSIDE = np.s_[_EDGE_PX:-_EDGE_PX, _EDGE_PX:-_EDGE_PX]


class _Placing(NamedTuple):
    """Where one picture lies in another. The box is in shares of the outer one."""

    score: float
    inner: Pixels
    outer: Pixels
    box: tuple[float, float, float, float]  # left, top, width and height


def compare_first_frame(measured: Measured, image: Image.Image) -> FirstFrame:
    analysis = measured.analysis
    fade_ends_s = [fade.end_time for fade in analysis.edge_fades if fade.type == "fade_in"]
    crop = measured.frame_at(max(fade_ends_s, default=0.0)), analysis.video.picture_area
    still = measured.crops([crop], STILL_SIDE_PX)[crop]
    frame = np.asarray(Image.open(io.BytesIO(still.jpeg)))
    # A generator lays a cut-out on a backdrop of its own choosing.
    red, green, blue = np.median(np.concatenate([frame[0], frame[-1]]), axis=0).astype(int).tolist()
    similarity, color_shift = compare_pictures(rgb_of(image, (red, green, blue)), frame)
    matches = similarity >= MIN_SIMILARITY
    return FirstFrame(matches, round(similarity, 3), round(color_shift, 1) if matches else None)


def compare_pictures(image: NDArray[np.uint8], frame: NDArray[np.uint8]) -> tuple[float, float]:
    """How alike their detail is once lined up, from 0 to 1, and the mean distance of their colours in Lab."""
    first, second = (_resized(rgb, _size(rgb, STILL_SIDE_PX)) for rgb in (image, frame))
    whole = _Placing(0.0, second, first, (0.0, 0.0, 1.0, 1.0))
    likely = sorted([*_placings(second, first), *_placings(first, second)], key=lambda each: -each.score)
    # The search is blind in a picture with little detail, so the plain reading is always tried too.
    return max(_compare(*_lined_up(placing)) for placing in (whole, *likely[:PLACINGS_TRIED]))


def _placings(inner: Pixels, outer: Pixels) -> Iterator[_Placing]:
    """The best place at each scale: keeping the shape, as a crop does, or stretched to fill the other."""
    width, height = _size(inner, SEARCH_SIDE_PX)
    template = _outlines(_resized(inner, (width, height)))[_INSIDE]
    grey = _grey(outer)
    cover = max(width / grey.shape[1], height / grey.shape[0])
    for across, down in {(round(grey.shape[1] * cover), round(grey.shape[0] * cover)), (width, height)}:
        for scale in np.geomspace(1, 1 / MIN_CROP, CROP_STEPS):
            size = round(across * scale), round(down * scale)
            # Not a correlation, which would be perfect wherever the outer picture is plain.
            misfits = cv2.matchTemplate(_outlines(_resized(grey, size)), template, cv2.TM_SQDIFF)
            misfit, _, (x, y), _ = cv2.minMaxLoc(misfits)
            score = 1 - misfit / (float(np.square(template).sum()) + 1)
            box = (x - _EDGE_PX) / size[0], (y - _EDGE_PX) / size[1], width / size[0], height / size[1]
            yield _Placing(score, inner, outer, box)


def _lined_up(placing: _Placing) -> tuple[Pixels, Pixels]:
    """The inner picture, and the same part of the outer one to a fraction of a pixel."""
    width, height = _size(placing.inner, COMPARED_SIDE_PX)
    left, top, across, down = placing.box
    inner = _resized(placing.inner, (width, height))
    outer = _resized(placing.outer, (round(width / across), round(height / down)))
    warp = np.array([[1, 0, left * outer.shape[1]], [0, 1, top * outer.shape[0]]], np.float32)
    with suppress(cv2.error):  # it does not converge on unlike pictures
        until = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 1e-3
        found = cv2.findTransformECC(
            _outlines(inner), _outlines(outer), warp.copy(), cv2.MOTION_AFFINE, until
        )
        warp = np.asarray(found[1], np.float32)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    part = cv2.warpAffine(outer, warp, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return inner, np.asarray(part, np.float32)


def _compare(first: Pixels, second: Pixels) -> tuple[float, float]:
    a, b = (_detail(each)[_INSIDE] for each in (first, second))
    spread = np.sqrt((np.mean(a * a) + PLAIN_VARIANCE) * (np.mean(b * b) + PLAIN_VARIANCE))
    similarity = (np.mean(a * b) + PLAIN_VARIANCE) / spread
    ours, theirs = (
        cv2.cvtColor(_blurred(each, COARSE_PX) / 255, cv2.COLOR_RGB2Lab) for each in (first, second)
    )
    return max(0.0, float(similarity)), float(np.linalg.norm(ours - theirs, axis=2).mean())


def _size(pixels: NDArray[np.uint8] | Pixels, long_side_px: int) -> tuple[int, int]:
    height, width = (
        max(MIN_SIDE_PX, round(side * long_side_px / max(pixels.shape[:2]))) for side in pixels.shape[:2]
    )
    return width, height


def _resized(pixels: NDArray[np.uint8] | Pixels, size: tuple[int, int]) -> Pixels:
    # Enlarged by area, a small picture would be blocks.
    how = cv2.INTER_AREA if size[0] <= pixels.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, size, interpolation=how), np.float32)


def _grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.float32)


def _blurred(pixels: Pixels, sigma_px: float) -> Pixels:
    return np.asarray(cv2.GaussianBlur(pixels, (0, 0), sigma_px), np.float32)


def _detail(pixels: Pixels) -> Pixels:
    grey = _grey(pixels)
    return _blurred(grey, FINE_PX) - _blurred(grey, COARSE_PX)


def _outlines(pixels: Pixels) -> Pixels:
    return np.tanh(_detail(pixels) / FIRM_EDGE_LEVELS)
