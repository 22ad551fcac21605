"""Faults in the brightness of the whole picture: black frames, flashes and flicker."""

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.defects.frames import SAME_PICTURE, DefectFrames, likeness
from cineeval.measure.defects.series import greatest_near, quantile, runs
from cineeval.measure.timeline import Bytes, Floats, Timeline

BLACK_LEVEL = 20  # video black is 16 when a file mislabels its range
ABRUPT_SHARE = 0.6  # of the light goes in one step; a fade takes more steps, or ends on a dim frame
LOST_SHARE = 0.25  # of the running time: black for this long is a fault wherever it lies

FLASH_S = 0.2  # anything longer is a change of lighting
FLASH_LEVELS = (12, 25)  # the rise in mean level that is a flash, and a major one
FLASH_AREA = (0.4, 0.7)  # the share of the picture that it lifts; a bright patch is a glitch

FLICKER_STEP = 0.015  # a change of gain between frames that the eye notices
FLICKER_TURN_S = 0.3  # the light turns round within this time, ...
FLICKER_TURNS = 3  # ... this many times
MAJOR_FLICKER_SWING = 0.06  # from dark to light, typically: ±3%
MAJOR_FLICKER_S = 0.5
# The gain, for its spread over the picture, in flicker and in major flicker. Motion and lamps are uneven.
AGREEMENT = (0.5, 1.0)
_DARK_LEVEL = 6  # black has no gain to measure
_CHUNK_FRAMES = 1024
_GRID = 4


def find_black(timeline: Timeline, in_shot: NDArray[np.bool_]) -> list[DefectFrames]:
    """Black that arrives or leaves at once. It is major when the same shot carries on afterwards."""
    frames, count = timeline.frames, len(timeline)
    defects = []
    for start, end in runs(timeline.is_blank & (frames.mean < BLACK_LEVEL)):
        sides = [(near, far) for near, far in ((start - 1, start - 4), (end, end + 3)) if 0 <= near < count]
        is_abrupt = all(
            frames.std[near] > max(ABRUPT_SHARE * frames.std[min(max(far, 0), count - 1)], 4)
            for near, far in sides
        )
        is_long = timeline.times_s[end] - timeline.times_s[start] >= LOST_SHARE * timeline.times_s[-1]
        if is_abrupt or (is_long and len(sides) < 2):
            interrupts = len(sides) == 2 and (
                in_shot[start : end + 1].all()
                or likeness(frames.luma[start - 1], frames.luma[end]) > SAME_PICTURE
            )
            defects.append(
                DefectFrames("black", start, end, bool(interrupts or is_long), (start - 1, start, end))
            )
    return defects


def find_flashes(timeline: Timeline, in_shot: NDArray[np.bool_]) -> list[DefectFrames]:
    """A few frames that are all much brighter than those on either side."""
    mean, luma, count = timeline.frames.mean, timeline.frames.luma, len(timeline)
    defects: list[DefectFrames] = []
    for start in (np.flatnonzero(np.diff(mean) > FLASH_LEVELS[0]) + 1).tolist():
        if defects and start <= defects[-1].end_frame:
            continue
        for end in range(start + 1, min(start + timeline.frames_in(FLASH_S) + 1, count)):
            peak = start + int(mean[start:end].argmax())
            rise = mean[peak] - max(mean[start - 1], mean[end])
            if rise < max(FLASH_LEVELS[0], 2 * abs(mean[end] - mean[start - 1])):
                continue
            if in_shot[start : end + 1].all() or likeness(luma[start - 1], luma[end]) > SAME_PICTURE:
                lifted = luma[peak] >= np.minimum(luma[start - 1] + rise / 4, 250)
                dies_away = mean[end] - mean[start - 1] > rise / 3  # as an explosion does
                is_major = rise >= FLASH_LEVELS[1] and lifted.mean() >= FLASH_AREA[1] and not dies_away
                if lifted.mean() >= FLASH_AREA[0]:
                    defects.append(DefectFrames("flash", start, end, bool(is_major), (start - 1, peak, end)))
            break
    return defects


def find_flicker(timeline: Timeline, in_shot: NDArray[np.bool_]) -> list[DefectFrames]:
    """Most of the picture growing lighter and darker together, again and again."""
    gain, spread = _gain_steps(timeline.frames.luma)
    gain *= in_shot & (abs(gain) > AGREEMENT[0] * spread)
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
        if len(turns) < FLICKER_TURNS or agreement < AGREEMENT[0]:
            continue
        swing = quantile(abs(np.add.reduceat(moving, [0, *turns])), 0.5)
        lasts_s = timeline.times_s[end] - timeline.times_s[start]
        worst = start + int(abs(steps).argmax())
        is_major = swing >= MAJOR_FLICKER_SWING and lasts_s >= MAJOR_FLICKER_S and agreement >= AGREEMENT[1]
        defects.append(DefectFrames("flicker", start, end - 1, bool(is_major), (worst - 1, worst, worst + 1)))
    return defects


def _gain_steps(luma: Bytes) -> tuple[Floats, Floats]:
    """The log of the gain into each frame: its median and interquartile range over a grid's lit cells."""
    # Each chunk starts a frame early, and drops that frame's step.
    chunks = [
        np.array(_gain_steps_within(luma[max(first - 1, 0) : first + _CHUNK_FRAMES]))[:, min(first, 1) :]
        for first in range(0, len(luma), _CHUNK_FRAMES)
    ]
    gain, spread = np.concatenate(chunks, axis=1)
    return gain, spread


def _gain_steps_within(luma: Bytes) -> tuple[Floats, Floats]:
    count, height, width = luma.shape
    rows, columns = height // _GRID, width // _GRID
    bands = luma[:, : rows * _GRID].reshape(count, _GRID, rows, width).sum(axis=2, dtype=np.uint16)
    cells = bands[..., : columns * _GRID].reshape(count, _GRID**2, columns).sum(axis=2, dtype=np.float32)
    cells /= rows * columns
    levels = np.log(np.where(cells > _DARK_LEVEL, cells, np.nan))
    steps = np.sort(np.diff(levels, axis=0, prepend=levels[:1]), axis=1)  # NaN sorts last
    lit = np.isfinite(steps).sum(axis=1, keepdims=True)
    quartiles = np.take_along_axis(steps, lit * np.arange(1, 4) // 4, axis=1)
    low, middle, high = np.where(lit >= _GRID, quartiles, 0).T
    return middle, high - low
