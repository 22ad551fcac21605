"""A region that is wrong for a frame or two, and then as it was."""

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.defects.fault import Fault
from cineeval.measure.defects.series import apart, greatest_near, quantile
from cineeval.measure.timeline import Bytes, Timeline

GLITCH_S = 0.1
GLITCH_LEVELS = 12  # how much more a pixel changes on the way in and out than at the steps round them
# The least share of the picture, without the thin lines that moving edges leave: when calm, and when busy.
GLITCH_AREA = (0.002, 0.012)
BUSY_LEVELS = 4  # the change from frame to frame of a busy picture
MAJOR_GLITCH_AREA = 0.01
STANDS_OUT = 4  # times the area that comes and goes nearby, as rain, sparks and quick hands do
NEARBY_S = 0.25
_CHUNK_FRAMES = 256


def find_glitches(timeline: Timeline) -> list[Fault]:
    frames = timeline.frames
    longest = min(max(2, timeline.frames_in(GLITCH_S)), 4)
    areas = np.maximum(_areas(frames.luma, longest), _areas(frames.chroma, longest))
    reach = max(3, timeline.frames_in(NEARBY_S))
    area = areas.max(axis=0)
    faults = []
    for start in np.flatnonzero((area >= GLITCH_AREA[0]) & (area > greatest_near(area, reach))).tolist():
        end = start + 1 + int(areas[:, start].argmax())
        nearby = np.r_[area[max(0, start - reach) : start], area[end : end + reach]]
        usual = quantile(frames.difference[max(1, start - reach) : end + reach], 0.5)
        least = float(np.interp(usual, (0, BUSY_LEVELS), GLITCH_AREA))
        if area[start] > max(least, STANDS_OUT * nearby.max(initial=0)):
            is_major = bool(area[start] >= MAJOR_GLITCH_AREA)
            faults.append(Fault("glitch", start, end, is_major, (start - 1, start, end)))
    return faults


def _areas(pictures: Bytes, longest: int) -> NDArray[np.float32]:
    """For each length and first frame, the share of the picture that is out of place for just those frames."""
    areas = np.zeros((longest, len(pictures)), np.float32)
    for first in range(1, len(pictures) - 1, _CHUNK_FRAMES):
        # Repeating the end frames gives every step a neighbour.
        chunk = pictures.take(
            range(first - 2, min(first + _CHUNK_FRAMES, len(pictures)) + longest + 1), 0, mode="clip"
        )
        steps = apart(chunk[1:], chunk[:-1])
        count = len(chunk) - longest - 3
        for length in range(1, longest + 1):
            usual = np.maximum(steps[:count], steps[length + 2 :][:count])
            np.maximum(usual, apart(chunk[1:][:count], chunk[length + 2 :][:count]), out=usual)
            change = np.minimum(steps[1:][:count], steps[length + 1 :][:count])
            wrong = change // 2 > np.minimum(usual, np.uint8(127)) + GLITCH_LEVELS // 2
            wrong = wrong[..., 1:, :] & wrong[..., :-1, :]
            wrong = (wrong[..., 1:] & wrong[..., :-1]).reshape(count, -1)
            areas[length - 1, first : first + count] = wrong.sum(axis=1, dtype=np.uint16) / wrong.shape[1]
    return areas
