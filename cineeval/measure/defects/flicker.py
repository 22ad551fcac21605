"""The brightness of the whole picture swinging up and down."""

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.defects.frames import SAME_PICTURE, DefectFrames, likeness
from cineeval.measure.defects.series import greatest_near, quantile, runs
from cineeval.measure.timeline import Bytes, Floats, Timeline

FLICKER_STEP = 0.015  # a change of gain between frames that the eye notices
FLICKER_TURN_S = 0.3  # the light turns round within this time, ...
FLICKER_TURNS = 3  # ... this many times
MAJOR_FLICKER_SWING = 0.06  # from dark to light, typically: ±3%
MAJOR_FLICKER_S = 0.5
RESTLESS_SHARE = 0.4  # of its steps change the light. Lightning comes in strokes, with calm between
AGREEMENT = 0.5  # the gain, for its spread over the picture. Motion is uneven
# All parts of the picture follow a major flicker alike, to within this share. A fire lights what is near it.
UNEVEN_SHARE = 0.5
_DARK_LEVEL = 6  # black has no gain to measure
_CHUNK_FRAMES = 1024
_GRID = 4


def find_flicker(timeline: Timeline, in_shot: NDArray[np.bool_]) -> list[DefectFrames]:
    """Most of the picture growing lighter and darker together, again and again."""
    gain, spread = _gain_steps(timeline.frames.luma)
    gain *= in_shot & (abs(gain) > AGREEMENT * spread)
    reach = max(2, timeline.frames_in(FLICKER_TURN_S))
    up, down = gain > FLICKER_STEP, gain < -FLICKER_STEP
    defects = []
    for start, end in runs(up & greatest_near(down, reach) | down & greatest_near(up, reach), reach):
        # Motion makes small swings of its own, which must not stretch a real flicker's ends.
        strong = np.flatnonzero(abs(gain[start:end]) > quantile(abs(gain[start:end]), 0.9) / 3)
        start, end = start + int(strong[0]), start + int(strong[-1]) + 1
        steps = gain[start:end]
        # Beside a flash, small swings do not make it flicker.
        moving = steps[abs(steps) > max(FLICKER_STEP, abs(steps).max() / 8)]
        turns = np.flatnonzero(np.diff(moving > 0)) + 1
        agreement = abs(moving).sum() / (spread[start:end].sum() + 1e-6)
        if len(turns) < FLICKER_TURNS or agreement < AGREEMENT:
            continue
        swing = quantile(abs(np.add.reduceat(moving, [0, *turns])), 0.5)
        lasts_s = timeline.times_s[end] - timeline.times_s[start]
        worst = start + int(abs(steps).argmax())
        is_large = swing >= MAJOR_FLICKER_SWING and lasts_s >= MAJOR_FLICKER_S
        is_restless = len(moving) >= RESTLESS_SHARE * len(steps)
        luma = timeline.frames.luma[start - 1 : end]
        is_major = is_large and is_restless and _is_even(luma, steps) and _holds_together(luma)
        defects.append(DefectFrames("flicker", start, end - 1, bool(is_major), (worst - 1, worst, worst + 1)))
    return defects


def _is_even(luma: Bytes, gain: Floats) -> bool:
    """Whether all parts of the picture follow the gain alike. Over several steps, motion averages out."""
    steps, gain = _cell_steps(luma[:_CHUNK_FRAMES])[1:], gain[: _CHUNK_FRAMES - 1]
    response = (gain @ steps) / (gain @ gain + 1e-9)
    lit = response[np.isfinite(response)]
    return len(lit) > 0 and quantile(lit, 0.75) - quantile(lit, 0.25) <= UNEVEN_SHARE


def _holds_together(luma: Bytes) -> bool:
    """Whether each frame mostly shows what the last did, unlike in gunfire and explosions."""
    frames = range(1, len(luma), max(1, len(luma) // 8))
    return quantile(np.array([likeness(luma[at - 1], luma[at]) for at in frames]), 0.5) > SAME_PICTURE


def _gain_steps(luma: Bytes) -> tuple[Floats, Floats]:
    """The log of the gain into each frame: its median and interquartile range over a grid's lit cells."""
    # Each chunk starts a frame early, and drops that frame's step.
    chunks = [
        np.array(_gain_steps_within(luma[max(first - 1, 0) : first + _CHUNK_FRAMES]))[:, min(first, 1) :]
        for first in range(0, len(luma), _CHUNK_FRAMES)
    ]
    gain, spread = np.concatenate(chunks, axis=1)
    return gain, spread


def _cell_steps(luma: Bytes) -> Floats:
    """The log of the gain into each frame in each cell of a grid; NaN where the cell is black."""
    count, height, width = luma.shape
    rows, columns = height // _GRID, width // _GRID
    bands = luma[:, : rows * _GRID].reshape(count, _GRID, rows, width).sum(axis=2, dtype=np.uint16)
    cells = bands[..., : columns * _GRID].reshape(count, _GRID**2, columns).sum(axis=2, dtype=np.float32)
    cells /= rows * columns
    levels = np.log(np.where(cells > _DARK_LEVEL, cells, np.nan))
    return np.asarray(np.diff(levels, axis=0, prepend=levels[:1]), np.float32)


def _gain_steps_within(luma: Bytes) -> tuple[Floats, Floats]:
    steps = np.sort(_cell_steps(luma), axis=1)  # NaN sorts last
    lit = np.isfinite(steps).sum(axis=1, keepdims=True)
    quartiles = np.take_along_axis(steps, lit * np.arange(1, 4) // 4, axis=1)
    low, middle, high = np.where(lit >= _GRID, quartiles, 0).T
    return middle, high - low
