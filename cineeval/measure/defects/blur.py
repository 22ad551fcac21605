"""The whole picture losing its detail."""

import numpy as np

from cineeval.measure.defects.frames import SAME_PICTURE, DefectFrames, likeness
from cineeval.measure.defects.series import quantile, runs
from cineeval.measure.shots.cutting import ShotFrames
from cineeval.measure.timeline import SHIFT_X, SHIFT_Y, Bytes, Timeline

LOSS = 0.4  # of the detail that the shot has at its best, and just outside the blur
EDGE_S = 0.25  # detail that goes more slowly than this is a focus pull, or a move on to something plain
BLUR_S = (0.1, 0.25)  # the shortest blur, and major blur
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
        return [DefectFrames("blur", first, last, best < NO_DETAIL[1], (middle,))]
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
        motion = frames.motion[first + start : first + end]
        speed = quantile(np.hypot(motion[:, SHIFT_X], motion[:, SHIFT_Y]), 0.5) * timeline.fps
        is_same = all(
            likeness(frames.luma[max(first, edge - 2)], frames.luma[min(last - 1, edge + 1)]) > SAME_PICTURE
            for *_, edge in edges
        )
        if (is_same or len(edges) == 2) and speed < SMEAR_SPEED:
            worst = first + start + int(detail[start:end].argmin())
            shown_by = (first + start - reach, worst, first + end + reach)
            defects.append(
                DefectFrames(
                    "blur", first + start, first + end, is_same and bool(lasts_s >= BLUR_S[1]), shown_by
                )
            )
    return defects


def _shapes(thumbnail: Bytes) -> float:
    grey = thumbnail.astype(np.int16)
    return float((np.diff(grey, 2, axis=0)[:, 1:-1] + np.diff(grey, 2, axis=1)[1:-1]).var())
