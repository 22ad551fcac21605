"""Generations that failed outright: a blank field, or noise."""

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.defects.exposure import BLACK_LEVEL
from cineeval.measure.defects.frames import DefectFrames
from cineeval.measure.defects.series import apart, quantile, runs
from cineeval.measure.timeline import Bytes, Floats, Frames, Timeline

MIN_S = 0.5  # anything shorter is a flash or a glitch
# A failure takes this share of the video, or this long. Less may be an effect or an empty page.
FAILED_SHARE, FAILED_S = 0.2, 5.0
MOST_SHARE = 0.5  # a fade to white or a tilt up to the sky arrives slowly, and takes less than this

BLANK_SHARPNESS = 15  # of a gradient with coding noise; stars and small print have more
BLANK_EDGE_LEVELS = 3  # no pixel stands out further from its neighbours; the shapes in a fog do
ARRIVAL_S = 0.25  # a blank may take this long to settle
ABRUPT_SHARE = 0.4  # of the picture goes in one step; a fade takes more steps

NOISE_LEVELS = 7  # the typical step between far pixels; grain and falling snow make less
FORMLESS = 0.6  # that step, over what it would be with the pixels shuffled
CHURN = 0.15  # of the contrast changes each frame in a way that no motion explains; gravel holds still
COLOUR_NOISE = 0.9  # steps in colour over those in light; water and leaves have far less
GREY_CHURN = 0.7  # without colour, only strong static that is new in each frame counts


def find_noise(timeline: Timeline) -> list[DefectFrames]:
    frames, looks = timeline.frames, timeline.looks
    churn = frames.residual / (frames.std + 0.1)
    around = np.clip(looks.frame[:, None] + np.arange(3), 0, len(timeline) - 1)
    churn = churn[around].max(axis=1)  # of a few frames, as some may be repeats
    is_noise = churn > CHURN
    for look in np.flatnonzero(is_noise).tolist():
        is_noise[look] = _is_noise(looks.pixels[look], churn[look])
    edges = np.append(looks.frame, len(timeline))
    marked = np.repeat(is_noise, np.diff(edges))
    return [
        DefectFrames(
            "noise", start, end, _is_long(timeline, start, end), (start - 1, (start + end) // 2, end - 1)
        )
        for start, end in _lasting(timeline, runs(marked, timeline.frames_in(MIN_S)))
    ]


def _is_noise(pixels: Bytes, churn: float) -> bool:
    """From real pixels, since a thumbnail averages fine noise away."""
    red, green, blue = pixels.astype(np.float32)
    light = (red + 2 * green + blue) / 4
    step = _typical_step(light)
    if step < NOISE_LEVELS or step < FORMLESS * quantile(abs(light - light[::-1, ::-1]), 0.5):
        return False
    colour_step = min(_typical_step(red - blue), _typical_step(green - (red + blue) / 2))
    return (churn > GREY_CHURN and step > 2 * NOISE_LEVELS) or colour_step > COLOUR_NOISE * step


def _typical_step(plane: Floats) -> float:
    return min(quantile(abs(np.diff(plane, axis=axis)), 0.5) for axis in (0, 1))


def find_blanks(timeline: Timeline) -> list[DefectFrames]:
    """Black is a defect of its own."""
    frames = timeline.frames
    is_lit = frames.mean >= BLACK_LEVEL
    is_empty = timeline.is_blank & is_lit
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
        is_most = end - start >= MOST_SHARE * len(timeline)
        if is_most or _is_abrupt(frames, first, last):
            is_major = is_most or _is_long(timeline, start, end)
            defects.append(DefectFrames("blank", start, end, is_major, (first, (start + end) // 2, last)))
    return defects


def _is_abrupt(frames: Frames, first: int, last: int) -> bool:
    whole = float(apart(frames.luma[first], frames.luma[last]).mean())
    return bool(frames.difference[first : last + 1].max() > ABRUPT_SHARE * whole > BLANK_EDGE_LEVELS)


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
