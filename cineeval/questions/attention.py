"""Where in a video to look closely: at the roughest motion, at faces, and at the product."""

import io
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

from cineeval.measure.timeline import Timeline
from cineeval.media.orientation import Region
from cineeval.questions.finder import FrameFinder
from cineeval.score.segments import Segment, shots_in

Grid = NDArray[np.float32]

# Frames that follow one another show boiling, popping and stutter, which no spaced frames can.
ADJACENT_FRAMES, ADJACENT_RUNS = 3, 2
CLOSE_UP_FRAMES, CLOSE_UP_SHOTS = 4, 2
# In a longer video such a run starts soon after a keyframe of the file, where little must be decoded again.
SHORT_VIDEO_S, AFTER_KEYFRAME_S = 20, 0.5

# JPEG's Y, Cb and Cr, the last two about zero.
_TO_YCC = np.array([[0.299, 0.587, 0.114], [-0.169, -0.331, 0.5], [0.5, -0.419, -0.081]], np.float32)
# Skin of every shade lies in this box (Chai and Ngan, 1999). So do wood and sand, so it only ranks.
_SKIN_CB, _SKIN_CR = (-51, -1), (5, 45)
_SKIN_WEIGHT = 0.25  # a hand or a face is seldom the product
# Light and shade change a surface's brightness far more than its hue.
_CHANNEL_WEIGHTS = np.array([0.4, 1, 1], np.float32)
# A colour that fills this share of the picture's edge is the background's.
_BACKGROUND_SHARE = 0.08
_ALIKE_LEVELS = 12.0  # colours this far apart are still one paint in another light
_PHOTO_SIDE_PX = 24
CROP_SHARE = 0.5  # of the width and of the height


def adjacent_runs(find: FrameFinder, span: Segment) -> list[list[int]]:
    """A run of frames in each half of `span`, where the picture follows least from its motion."""
    first, end = find.frame_range(span)
    is_clear = np.zeros(len(find.footage.frame_times), bool)  # may be the second frame of a run
    for index in shots_in(find.analysis, span):
        shot_first, shot_end = find.frame_range(find.clear(index, span))
        is_clear[shot_first + 1 : max(shot_end - ADJACENT_FRAMES + 2, 0)] = True
    is_cheap = np.zeros_like(is_clear)
    if find.analysis.video.duration > SHORT_VIDEO_S:
        for keyframe in find.footage.timeline.keyframes:
            is_cheap[keyframe + 1 : keyframe + 2 + round(AFTER_KEYFRAME_S * find.analysis.video.fps)] = True
    runs = []
    for frames in np.array_split(np.arange(first, end), ADJACENT_RUNS):
        clear = frames[is_clear[frames]]
        if len(candidates := clear[is_cheap[clear]] if is_cheap[clear].any() else clear):
            start = int(candidates[find.footage.timeline.frames.residual[candidates].argmax()]) - 1
            runs.append(list(range(start, start + ADJACENT_FRAMES)))
    return runs


def close_ups(find: FrameFinder, span: Segment) -> list[list[int]]:
    """More frames of the shots in which faces are largest, so that a change of expression shows."""
    parts = [find.clear(index, span) for index in shots_in(find.analysis, span)]
    shares = {part: _skin_share(find.footage.timeline, *find.frame_range(part)) for part in parts}
    closest = sorted(parts, key=lambda part: -shares[part])[:CLOSE_UP_SHOTS]
    steps = [(n + 0.5) / CLOSE_UP_FRAMES for n in range(CLOSE_UP_FRAMES)]
    return [
        sorted({find.near(part.start_time + part.duration * step, span) for step in steps})
        for part in closest
        if shares[part] > shares[closest[0]] / 2
    ]


def _skin_share(timeline: Timeline, first_frame: int, end_frame: int) -> float:
    """How much of the middle of the picture is the colour of skin: most in a close-up."""
    pixels = timeline.looks.pixels[timeline.looks_in(first_frame, end_frame)]
    rows, columns = pixels.shape[2:]
    middle = pixels[:, :, : rows - rows // 4, columns // 4 : columns - columns // 4]
    return float(_is_skin(_colours(np.moveaxis(middle, 1, -1))).mean())


def product_colours(photos: Sequence[bytes]) -> Grid:
    """The colours that stand out from the background in a product's photos, a row each."""
    found = [np.empty((0, 3), np.float32)]
    for jpeg in photos:
        with Image.open(io.BytesIO(jpeg)) as photo:
            photo.draft("RGB", (_PHOTO_SIDE_PX, _PHOTO_SIDE_PX))
            colours = _colours(np.asarray(photo.convert("RGB").resize((_PHOTO_SIDE_PX, _PHOTO_SIDE_PX))))
        contrast = _contrast(colours)
        found.append(colours[contrast >= contrast.max() / 2])
    return np.concatenate(found)


def product_regions(timeline: Timeline, frame: int, product: Grid) -> list[Region]:
    """The two likeliest places of the product: unlike the background, sharp, and like its photos."""
    look = timeline.looks_in(frame, frame + 1).start
    colours = _colours(np.moveaxis(timeline.looks.pixels[look], 0, -1))
    rows, columns = colours.shape[:2]
    detail = np.log(2 + timeline.looks.laplacian[look])  # so that one glinting cell does not decide
    cells = np.ix_(np.arange(rows) * len(detail) // rows, np.arange(columns) * len(detail) // columns)
    weight = np.where(_is_skin(colours), _SKIN_WEIGHT, 1.0)
    if len(product):
        # Never zero: a product whose colour came out wrong must still be found.
        weight = weight / 10 + np.exp(-np.square(_distances(colours, product).min(axis=-1) / _ALIKE_LEVELS))
    interest = _contrast(colours) * detail[cells] * weight
    window = max(round(rows * CROP_SHARE / 2), 1), max(round(columns * CROP_SHARE / 2), 1)
    regions = []
    for _ in range(2):
        sums = sliding_window_view(interest, window).sum(axis=(2, 3))
        row, column = np.unravel_index(sums.argmax(), sums.shape)
        centre = (column + window[1] / 2) / columns, (row + window[0] / 2) / rows
        regions.append(region_around(*centre) if sums.max() > 0 else region_around(0.5, 0.5))
        left, top, right, bottom = regions[-1]
        interest[round(top * rows) : round(bottom * rows), round(left * columns) : round(right * columns)] = 0
    return regions


def region_around(x: float, y: float) -> Region:
    left, top = (min(max(float(centre) - CROP_SHARE / 2, 0), 1 - CROP_SHARE) for centre in (x, y))
    return left, top, left + CROP_SHARE, top + CROP_SHARE


def _colours(rgb: NDArray[np.uint8]) -> Grid:
    colours: Grid = rgb.astype(np.float32) @ _TO_YCC.T
    return colours


def _is_skin(colours: Grid) -> NDArray[np.bool_]:
    blue, red = colours[..., 1], colours[..., 2]
    return (_SKIN_CB[0] <= blue) & (blue <= _SKIN_CB[1]) & (_SKIN_CR[0] <= red) & (red <= _SKIN_CR[1])


def _distances(colours: Grid, others: Grid) -> Grid:
    distances: Grid = np.linalg.norm((colours[:, :, None] - others) * _CHANNEL_WEIGHTS, axis=-1)
    return distances


def _contrast(colours: Grid) -> Grid:
    """How far each pixel is from the colours along the picture's edge."""
    edge = np.concatenate([colours[0], colours[-1], colours[:, 0], colours[:, -1]])
    contrast: Grid = np.quantile(_distances(colours, edge), _BACKGROUND_SHARE, axis=-1)
    return contrast
