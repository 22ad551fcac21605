"""Frames that are much darker or brighter than those round them: black frames and flashes."""

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.defects.frames import SAME_PICTURE, DefectFrames, likeness
from cineeval.measure.defects.series import runs
from cineeval.measure.defects.style import is_stepped
from cineeval.measure.timeline import Bytes, Timeline

BLACK_LEVEL = 20  # video black is 16 when a file mislabels its range
ABRUPT_SHARE = 0.6  # of the light goes in one step; a fade takes more steps, or ends on a dim frame
LOST_SHARE = 0.25  # of the running time: black for this long is a fault wherever it lies

FLASH_S = 0.2  # anything longer is a change of lighting
FLASH_LEVELS = (12, 25)  # the rise in mean level that is a flash, and a major one
FLASH_AREA = (0.4, 0.7)  # the share of the picture that it lifts; a bright patch is a glitch
# A faulty flash comes and goes in one step each, which makes this share of its rise. Explosions die away.
AT_ONCE_SHARE = 0.8
# It also lifts all pixels of one level alike, to within this many levels and this many times the usual
# change. Lightning and lamps light one side of things.
EVEN_LEVELS, EVEN_RATIO = 6, 1.5
SHOWS_THROUGH = 0.3  # the likeness of a flash frame in which the picture can still be made out


def find_black(timeline: Timeline, in_shot: NDArray[np.bool_]) -> list[DefectFrames]:
    """Black that arrives or leaves at once. It is major when the same shot carries on afterwards."""
    frames, count = timeline.frames, len(timeline)
    defects = []
    for start, end in runs(timeline.is_blank & (frames.mean < BLACK_LEVEL)):
        sides = [(near, far) for near, far in ((start - 1, start - 4), (end, end + 3)) if 0 <= near < count]
        marks = frames.std[start]  # the contrast of a watermark, which stays on
        is_abrupt = all(
            frames.std[near] - marks
            > max(ABRUPT_SHARE * (frames.std[min(max(far, 0), count - 1)] - marks), 4)
            for near, far in sides
        )
        is_long = timeline.times_s[end] - timeline.times_s[start] >= LOST_SHARE * timeline.times_s[-1]
        if is_abrupt or (is_long and len(sides) < 2):
            interrupts = (
                len(sides) == 2
                and (
                    likeness(frames.luma[start - 1], frames.luma[end]) > SAME_PICTURE
                    # In animation, black that leads on to another pose is an impact frame.
                    or (in_shot[start : end + 1].all() and not is_stepped(timeline, start, end))
                )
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
                if lifted.mean() >= FLASH_AREA[0]:
                    is_large = rise >= FLASH_LEVELS[1] and lifted.mean() >= FLASH_AREA[1]
                    is_major = is_large and _is_exposure_fault(timeline, start, peak, end)
                    defects.append(DefectFrames("flash", start, end, bool(is_major), (start - 1, peak, end)))
            break
    return defects


def _is_exposure_fault(timeline: Timeline, start: int, peak: int, end: int) -> bool:
    """Whether the picture itself was brightened, not lit by an event or swapped for an impact frame."""
    frames = timeline.frames
    mean, luma = frames.mean, frames.luma
    usual = frames.difference[[start - 1, min(end + 1, len(timeline) - 1)]].max()
    sides = (start - 1, start), (end, end - 1)
    carries_on = likeness(luma[start - 1], luma[end]) > SAME_PICTURE
    return abs(mean[end] - mean[start - 1]) < (mean[peak] - mean[end]) / 3 and all(
        mean[bright] - mean[clear] >= AT_ONCE_SHARE * (mean[peak] - mean[clear])
        and _unevenness(luma[clear], luma[bright]) <= EVEN_LEVELS + EVEN_RATIO * usual
        and (carries_on or likeness(luma[clear], luma[bright]) > SHOWS_THROUGH)
        for clear, bright in sides
    )


def _unevenness(clear: Bytes, bright: Bytes) -> float:
    """The mean change that no tone curve explains."""
    bands, levels = clear.ravel() // 8, bright.ravel()
    curve = np.bincount(bands, levels) / np.maximum(np.bincount(bands), 1)
    return float(abs(levels - curve[bands]).mean())
