"""Generations that failed outright: a blank field, or noise."""

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.defects.exposure import BLACK_LEVEL
from cineeval.measure.defects.frames import DefectFrames
from cineeval.measure.defects.generation.speckle import STANDS_OUT, Speckle, find_speckle, frames_of
from cineeval.measure.defects.series import apart, runs
from cineeval.measure.timeline import SHIFT_X, SHIFT_Y, Bytes, Frames, Timeline

MIN_S = 0.5  # anything shorter is a flash or a glitch
# A failure takes this share of the video, or this long. Less may be an effect or an empty page.
FAILED_SHARE, FAILED_S = 0.2, 5.0
MOST_SHARE = 0.5  # a fade to white or a tilt up to the sky arrives slowly, and takes less than this

BLANK_SHARPNESS = 15  # of a gradient with coding noise; stars and small print have more
BLANK_EDGE_LEVELS = 3  # no pixel stands out further from its neighbours; the shapes in a fog do
ARRIVAL_S = 0.25  # a blank may take this long to settle
ABRUPT_SHARE = 0.4  # of the picture goes in one step; a fade takes more steps
MOTTLE_STD = 3  # even speckle this faint shows nothing either
# A picture may also melt into a blank. A fade ends white or soon, and a tilt up to the sky has travelled.
MELTED_SHARE, WHITE_LEVEL = 1 / 3, 200
TRAVEL_S, TRAVEL_DIAGONALS = 2.0, 0.1

NOISE_LEVELS = 7  # the typical step between far pixels; grain and falling snow make less
CHURN = 0.15  # of the contrast changes each frame in a way that no motion explains; gravel holds still
COLOUR_NOISE = 0.9  # steps in colour over those in light; water and leaves have far less
GREY_CHURN = 0.7  # without colour, only strong static that is new in each frame counts
# Noise that holds still or changes slowly is even, and all of one size. Gravel and flowers have every size.
FINE_SHARE = 0.4  # of its spread is left in the thumbnail, if it is fine
SOFT_RATIO = 1.0  # its sharpness over its variance, if it is blotches
EVEN_COLOUR, FROZEN_CHURN = 0.35, 0.05  # it has some colour or is frozen, unlike glittering water


def find_collapses(timeline: Timeline) -> tuple[list[DefectFrames], list[DefectFrames]]:
    """The stretches of noise, and the blanks."""
    speckles = find_speckle(timeline)
    return _find_noise(timeline, speckles), _find_blanks(timeline, speckles)


def _find_noise(timeline: Timeline, speckles: list[Speckle]) -> list[DefectFrames]:
    marked = frames_of(timeline, [each for each in speckles if _is_noise(timeline.frames, each)])
    return [
        DefectFrames(
            "noise", start, end, _is_long(timeline, start, end), (start - 1, (start + end) // 2, end - 1)
        )
        for start, end in _lasting(timeline, runs(marked, timeline.frames_in(MIN_S)))
    ]


def _is_noise(frames: Frames, speckle: Speckle) -> bool:
    few = slice(speckle.frame, speckle.frame + 3)  # as some may be repeats
    churn = (frames.residual[few] / (frames.std[few] + 0.1)).max()
    is_strong, std = speckle.step > 2 * NOISE_LEVELS, frames.std[speckle.frame]
    is_vivid = speckle.step >= NOISE_LEVELS and speckle.colour > COLOUR_NOISE
    if (is_vivid and churn > CHURN) or (is_strong and churn > GREY_CHURN):
        return True
    is_fine = is_strong and std < FINE_SHARE * speckle.spread
    is_soft = std >= MOTTLE_STD and frames.sharpness[speckle.frame] < SOFT_RATIO * std**2
    if speckle.colour > EVEN_COLOUR:
        return bool(speckle.is_even and (is_fine or is_soft))
    return bool(speckle.is_even and is_fine and churn < FROZEN_CHURN)


def _is_mottle(frames: Frames, speckle: Speckle) -> bool:
    std = frames.std[speckle.frame]
    is_faint = std < MOTTLE_STD and frames.sharpness[speckle.frame] < BLANK_SHARPNESS
    return bool(
        speckle.is_even and is_faint and _strongest_edge(frames.luma[speckle.frame]) < STANDS_OUT * std
    )


def _find_blanks(timeline: Timeline, speckles: list[Speckle]) -> list[DefectFrames]:
    """Black is a defect of its own."""
    frames = timeline.frames
    is_lit = frames.mean >= BLACK_LEVEL
    is_mottled = frames_of(timeline, [each for each in speckles if _is_mottle(frames, each)])
    is_empty = (timeline.is_blank | is_mottled) & is_lit
    for start, end in _lasting(timeline, runs(is_lit & (frames.sharpness < BLANK_SHARPNESS))):
        step = timeline.frames_in(ARRIVAL_S)
        for frame in range(start, end, step):
            is_empty[frame : min(frame + step, end)] |= (
                _strongest_edge(frames.luma[frame]) <= BLANK_EDGE_LEVELS
            )
    defects = []
    for start, end in _lasting(timeline, runs(is_empty, timeline.frames_in(ARRIVAL_S))):
        reach = 2 * timeline.frames_in(ARRIVAL_S)
        # An opening blank is judged by how it ends, as it may be a fade in.
        first, last = (
            (max(start - reach, 0), start) if start else (end - 1, min(end + reach, len(timeline) - 1))
        )
        is_most = end - start >= MOST_SHARE * len(timeline) or _has_melted(timeline, start, end)
        if is_most or _is_abrupt(frames, first, last):
            is_major = is_most or _is_long(timeline, start, end)
            defects.append(DefectFrames("blank", start, end, is_major, (first, (start + end) // 2, last)))
    return defects


def _has_melted(timeline: Timeline, start: int, end: int) -> bool:
    frames = timeline.frames
    before = frames.motion[max(start - timeline.frames_in(TRAVEL_S), 0) : start]
    travel = np.hypot(before[:, SHIFT_X].sum(), before[:, SHIFT_Y].sum())
    lasts = end - start >= MELTED_SHARE * len(timeline)
    return bool(start and lasts and travel < TRAVEL_DIAGONALS and frames.mean[end - 1] < WHITE_LEVEL)


def _is_abrupt(frames: Frames, first: int, last: int) -> bool:
    whole = float(apart(frames.luma[first], frames.luma[last]).mean())
    return bool(frames.residual[first : last + 1].max() > ABRUPT_SHARE * whole > BLANK_EDGE_LEVELS)


def _strongest_edge(luma: Bytes) -> float:
    grey: NDArray[np.int16] = luma[1:-1, 1:-1].astype(np.int16)  # a border's ringing is no content
    around = grey[2:, 1:-1] + grey[:-2, 1:-1] + grey[1:-1, 2:] + grey[1:-1, :-2]
    return float(abs(4 * grey[1:-1, 1:-1] - around).max()) / 4


def _lasting(timeline: Timeline, stretches: list[tuple[int, int]]) -> list[tuple[int, int]]:
    least_s = min(MIN_S, MOST_SHARE * float(timeline.times_s[-1]))
    return [
        (start, end) for start, end in stretches if timeline.times_s[end] - timeline.times_s[start] >= least_s
    ]


def _is_long(timeline: Timeline, start: int, end: int) -> bool:
    times_s = timeline.times_s
    return bool(times_s[end] - times_s[start] >= min(FAILED_SHARE * times_s[-1], FAILED_S))
