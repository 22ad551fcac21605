"""The whole picture losing its detail."""

import numpy as np

from cineeval.measure.defects.frames import SAME_PICTURE, DefectFrames, likeness
from cineeval.measure.defects.series import quantile, runs
from cineeval.measure.shots.cutting import ShotFrames
from cineeval.measure.timeline import SHIFT_X, SHIFT_Y, Bytes, Timeline

LOSS = 0.4  # of the detail that the shot has at its best, and just outside the blur
EDGE_S = 0.25  # detail that goes more slowly than this is a focus pull, or a move on to something plain
BLUR_S = (0.1, 0.25)  # the shortest blur, and major blur
MAJOR_LOSS = 0.2  # a lens that hunts, or a subject that darts, leaves more of the detail
# Of the cells that had detail lose it. A rack focus, a caption or a title changes only some.
LOST_CELLS_SHARE = 0.75
DETAILED_CELL = 10  # Laplacian variance; coding noise alone gives less
SHARP_CELL = 50  # and this much is something in focus, even if enlarged from 240 pixels. A blur leaves 20
LONG_BLUR_S = 1.0  # a shot may open or close soft for less than this, or be a blur in passing
SMEAR_SPEED = 0.4  # diagonals a second, at which a real shutter blurs too
MIN_CONTRAST = 8  # grey levels of deviation; a flatter picture has nothing to be sharp about
# Laplacian variance for each unit of variance in a shot that is blurred throughout, and grossly so.
# The softest real shots measured, faces with a shallow depth of field, have 0.016.
NO_DETAIL = (0.008, 0.004)
MIN_SHAPES = 8  # Laplacian variance of the thumbnail; a gradient or a clear sky has less, and is not blurred


def find_blur(timeline: Timeline, shot: ShotFrames) -> list[DefectFrames]:
    first, last = shot.clear_start_frame, shot.clear_end_frame
    frames, times_s = timeline.frames, timeline.times_s
    has_contrast = frames.std[first:last] >= MIN_CONTRAST
    # For its contrast, so that dimming is not blur.
    detail = frames.sharpness[first:last] / np.square(np.maximum(frames.std[first:last], MIN_CONTRAST))
    best = quantile(detail, 0.9)
    middle = (first + last) // 2
    if best < NO_DETAIL[0] and has_contrast.all() and _shapes(frames.luma[middle]) >= MIN_SHAPES:
        is_major = best < NO_DETAIL[1] and _is_all_soft(timeline, first, last)
        return [DefectFrames("blur", first, last, bool(is_major), (middle,))]
    reach = timeline.frames_in(EDGE_S)
    defects = []
    sharpness = frames.sharpness[first:last]
    for start, end in runs((detail < LOSS * best) & (sharpness < LOSS * sharpness.max()) & has_contrast):
        lasts_s = times_s[first + end] - times_s[first + start]
        if lasts_s < BLUR_S[0]:
            continue
        sides = [
            (detail[max(0, start - reach) : start], detail[start : min(end, start + reach)], start),
            (detail[end : end + reach], detail[max(start, end - reach) : end], end),
        ]
        edges = [(outside, inside, first + edge) for outside, inside, edge in sides if len(outside)]
        if not edges or any(quantile(inside, 0.5) > LOSS * outside.max() for outside, inside, _ in edges):
            continue
        inside = first + start, first + end
        if _speed(timeline, *inside) >= SMEAR_SPEED or not _is_everywhere(timeline, shot, *inside):
            continue
        is_same = all(likeness(frames.luma[edge - 1], frames.luma[edge]) > SAME_PICTURE for *_, edge in edges)
        if len(edges) == 2:
            is_deep = all(quantile(detail[start:end], 0.5) < MAJOR_LOSS * out.max() for out, _, _ in edges)
            is_major = is_deep and lasts_s >= BLUR_S[1]
        else:
            # Focus that is pulled takes some frames to come or go, and an end card has a sharp name on it.
            soft, sharp = np.sort(frames.sharpness[edges[0][2] - 1 : edges[0][2] + 1])
            is_abrupt = soft < min(MAJOR_LOSS * sharp, quantile(sharpness[start:end], 0.5) / LOSS)
            is_major = is_abrupt and _is_all_soft(timeline, *inside)
        if is_same or len(edges) == 2:
            worst = first + start + int(detail[start:end].argmin())
            shown_by = (first + start - reach, worst, first + end + reach)
            defects.append(DefectFrames("blur", *inside, bool(is_same and is_major), shown_by))
    return defects


def _speed(timeline: Timeline, first: int, end: int) -> float:
    """Of the whole picture, in diagonals a second."""
    motion = timeline.frames.motion[first:end]
    return quantile(np.hypot(motion[:, SHIFT_X], motion[:, SHIFT_Y]), 0.5) * timeline.fps


def _is_everywhere(timeline: Timeline, shot: ShotFrames, first: int, end: int) -> bool:
    """Whether nearly every part that has detail next to these frames has lost it in them."""
    looks = timeline.looks
    shot_first, inside, after, shot_end = np.searchsorted(
        looks.frame, (shot.clear_start_frame, first, end, shot.clear_end_frame)
    ).tolist()
    # Two looks each way, since the nearest may fall where the blur is still coming or going.
    outside = [*range(max(shot_first, inside - 2), inside), *range(after, min(after + 2, shot_end))]
    if inside == after or not outside:
        return False
    sharp = looks.laplacian[max(outside, key=lambda look: looks.laplacian[look].sum())]
    soft = looks.laplacian[(inside + after - 1) // 2]
    has_detail = np.maximum(sharp, soft) > DETAILED_CELL
    return bool((soft < LOSS * sharp)[has_detail].sum() > LOST_CELLS_SHARE * has_detail.sum())


def _is_all_soft(timeline: Timeline, first: int, end: int) -> bool:
    """Whether the video dwells on a picture with nothing in focus, not even a small subject before a blur."""
    lasts_s = timeline.times_s[end] - timeline.times_s[first]
    sharpest = timeline.looks.laplacian[timeline.looks_in(first, end)].max(axis=(1, 2))
    return bool(
        (lasts_s >= LONG_BLUR_S or end - first == len(timeline))
        and _speed(timeline, first, end) < SMEAR_SPEED
        and quantile(sharpest, 0.5) < SHARP_CELL
    )


def _shapes(thumbnail: Bytes) -> float:
    grey = thumbnail.astype(np.int16)
    return float((np.diff(grey, 2, axis=0)[:, 1:-1] + np.diff(grey, 2, axis=1)[1:-1]).var())
