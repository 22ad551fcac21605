"""Zoom transitions: the picture rushes in or out across a cut or a dissolve, and that is no camera move."""

import math

import numpy as np

from cineeval.measure.shots.cutting import TransitionFrames
from cineeval.measure.timeline import ZOOM, Indices, Timeline

# At its height a rush doubles the picture in a third of a second. It begins and ends at the second rate,
# or at this share of its height.
RUSH_PER_S, REST_PER_S, REST_SHARE = 2, 0.35, 0.125
# It changes the picture's size by this factor at least, and takes no longer on either side.
MIN_RUSH_FACTOR, MAX_RUSH_S = 1.2, 0.75
# Flow loses its way for this many steps round the join.
LOST_STEPS = 2


def with_zoom(timeline: Timeline, transition: TransitionFrames, floor: int, ceiling: int) -> TransitionFrames:
    """The transition with its rushes, if it has them. They stay strictly between `floor` and `ceiling`."""
    start, end, reach = transition.start_frame, transition.end_frame, timeline.frames_in(MAX_RUSH_S)
    if transition.type not in ("cut", "dissolve"):
        return transition
    middle = transition.middle_frame
    before = _rush(timeline, np.arange(middle - 1, max(start - 1 - reach, floor + 1), -1), middle - start)
    after = _rush(timeline, np.arange(middle + 1, min(end + 1 + reach, ceiling - 1)), end - middle)
    # A snap zoom that ends on a cut is the camera's own.
    if (before and after) or (transition.type == "dissolve" and (before or after)):
        return TransitionFrames(min(start, middle - before), max(end, middle + after), "other")
    return transition


def _rush(timeline: Timeline, steps: Indices, inside: int) -> int:
    """How many of these steps a rush takes. They lead away from a join, which holds the first `inside`."""
    zooms = np.abs(timeline.frames.motion[steps, ZOOM])
    rates = zooms * timeline.fps
    least = max(inside, LOST_STEPS)
    rests = np.flatnonzero(rates[least:] < max(REST_PER_S, REST_SHARE * rates.max(initial=0)))
    if not len(rests):
        return 0
    count = least + int(rests[0])
    is_rush = rates[:count].max() > RUSH_PER_S and zooms[:count].sum() > math.log(MIN_RUSH_FACTOR)
    return count if is_rush else 0
