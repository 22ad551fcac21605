"""A region that is wrong for a frame or two, and then as it was."""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.defects.frames import VISIBLE_LEVELS, DefectFrames, quartered
from cineeval.measure.defects.series import apart, greatest_near, quantile
from cineeval.measure.timeline import Bytes, Timeline

GLITCH_S = 0.1
MAX_GLITCH_FRAMES = 6
GLITCH_LEVELS = 12  # how much more than twice its usual change a pixel makes, on the way in and out
# The least share of the picture, without the thin lines that moving edges leave: when calm, and when busy.
GLITCH_AREA = (0.002, 0.012)
BUSY_LEVELS = 4  # the change from frame to frame of a busy picture
MAJOR_GLITCH = 2.5  # times that least share
STANDS_OUT = 3  # times the area that comes and goes nearby, as rain, sparks and quick hands do
NEARBY_S = 0.25
# Of a major glitch's change is left afterwards. Fast action and impact frames lead on to something else.
LEFT_SHARE = 0.4
UNMOVED_SHARE = 0.4  # of it is left once motion is undone; less, and the picture was only jolted
# Lightning, sparks and muzzle flashes only add light, and at their rim under this share of the rest.
GLOW_SHARE = 0.45
_CHUNK_FRAMES = 128


def find_glitches(timeline: Timeline, in_shot: NDArray[np.bool_]) -> list[DefectFrames]:
    frames = timeline.frames
    longest = min(max(2, timeline.frames_in(GLITCH_S)), MAX_GLITCH_FRAMES)
    areas = np.zeros((longest, len(timeline)), np.float32)
    for first in range(1, len(timeline) - 1, _CHUNK_FRAMES):
        end = min(first + _CHUNK_FRAMES, len(timeline))
        # Repeating the end frames gives every step a neighbour.
        luma, chroma = (
            planes.take(np.arange(first - 2, end + longest + 1), axis=0, mode="clip")
            for planes in (frames.luma[:, np.newaxis], frames.chroma)
        )
        # In the coarse planes, fine texture in motion averages away and no longer hides a large glitch.
        coarse = np.concatenate([quartered(luma), chroma], axis=1)
        areas[:, first:end] = np.maximum(_wrong_areas(luma, longest), _wrong_areas(coarse, longest))
    reach = max(3, timeline.frames_in(NEARBY_S))
    area = areas.max(axis=0)
    defects = []
    for start in np.flatnonzero((area >= GLITCH_AREA[0]) & (area > greatest_near(area, reach))).tolist():
        end = start + 1 + int(areas[:, start].argmax())
        nearby = np.r_[area[max(0, start - reach) : start], area[end : end + reach]]
        usual = quantile(frames.difference[max(1, start - reach) : end + reach], 0.5)
        least = float(np.interp(usual, (0, BUSY_LEVELS), GLITCH_AREA))
        if area[start] > max(least, STANDS_OUT * nearby.max(initial=0)):
            is_clear = end + 1 < len(area) and in_shot[start - 1 : end + 2].all()
            is_major = bool(
                is_clear and area[start] >= MAJOR_GLITCH * least and _is_plain(timeline, start, end)
            )
            defects.append(DefectFrames("glitch", start, end, is_major, (start - 1, start, end)))
    return defects


def _is_plain(timeline: Timeline, start: int, end: int) -> bool:
    """Whether the region comes back as it was, and neither a jolt nor a burst of light explains it."""
    frames = timeline.frames
    if frames.residual[start] < UNMOVED_SHARE * frames.difference[start]:
        return False
    before, first, last, after = frames.luma[[start - 1, start, end - 1, end]]
    wrong = np.minimum(apart(before, first), apart(last, after))
    is_wrong = wrong > 2 * VISIBLE_LEVELS
    if is_wrong.mean() < GLITCH_AREA[0]:
        return True  # only its colour is wrong
    if apart(before, after)[is_wrong].mean() > LEFT_SHARE * wrong[is_wrong].mean():
        return False
    return not _is_glow(first.astype(np.int16) - np.maximum(before, after), is_wrong)


def _is_glow(rise: NDArray[np.int16], is_wrong: NDArray[np.bool_]) -> bool:
    """Whether light was added that falls away softly or is a thin streak. A broken region is a block."""
    is_lit = np.pad(rise > VISIBLE_LEVELS, 1, mode="edge")
    is_inside = is_lit[:-2, 1:-1] & is_lit[2:, 1:-1] & is_lit[1:-1, :-2] & is_lit[1:-1, 2:]
    rim = rise[is_lit[1:-1, 1:-1] & ~is_inside]
    adds_light = quantile(rise[is_wrong], 0.1) > 0
    is_soft = quantile(rim, 0.75) < GLOW_SHARE * quantile(rise[is_wrong], 0.75)
    return adds_light and bool(is_soft or len(rim) > 2 * is_inside.sum())


def _wrong_areas(chunk: Bytes, longest: int) -> NDArray[np.float32]:
    """For each length and first frame, the share of the picture that is wrong for just those frames."""
    count, (_, planes, height, width) = len(chunk) - longest - 3, chunk.shape
    chunk = chunk.reshape(len(chunk), planes, -1)
    steps = apart(chunk[1:], chunk[:-1])
    # How much a pixel may usually change for a step to stand out.
    halves, margin = steps // np.uint8(2), np.uint8(GLITCH_LEVELS // 2)
    allowance = (halves - margin) * (halves > margin).view(np.uint8)
    areas = np.empty((longest, count), np.float32)
    for length in range(1, longest + 1):
        usual = np.maximum(steps[:count], steps[length + 2 :][:count])
        np.maximum(usual, apart(chunk[1:][:count], chunk[length + 2 :][:count]), out=usual)
        wrong = usual < np.minimum(allowance[1:][:count], allowance[length + 1 :][:count])
        wrong = reduce(np.logical_or, wrong.swapaxes(0, 1))
        wrong = wrong[:, width:] & wrong[:, :-width]
        solid = np.packbits(wrong[:, 1:] & wrong[:, :-1], axis=1)
        areas[length - 1] = np.bitwise_count(solid).sum(axis=1, dtype=np.uint16) / (height * width)
    return areas
