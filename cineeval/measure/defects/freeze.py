"""Movement that stops dead."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.defects.frames import CYCLE_S, VISIBLE_LEVELS, DefectFrames, steps_beside
from cineeval.measure.defects.series import apart, quantile, runs
from cineeval.measure.defects.style import is_graphic, is_stepped
from cineeval.measure.timeline import Bytes, Floats, Timeline

FREEZE_S = 0.35  # longer than any cycle of repeated frames
STILL_LEVELS = (0.2, 0.08, 0.03)  # what coding noise leaves of a held frame, from coarse coding to fine
KEYFRAME_LEVELS = 1.0  # what a keyframe changes in it
STALL_RATIO = 5  # the picture moved this many times more, right up to the freeze
# A title flies in or out in less than this, and an animator holds a pose for less. Action goes on.
SUSTAINED_S = 1.0
# The mean change over that time of movement that a viewer follows, and misses when it stops.
FOLLOWED_LEVELS = 2
EASED_SHARE = 0.25  # of its speed is left of a move that eases in or out, as designed ones do
# A hold that opens a shot, or that closes one, is meant unless it takes this share of it.
OPENING_SHARE, CLOSING_SHARE = 2 / 3, 1 / 3
_MAX_FRAMES_CHECKED = 200


def find_freezes(timeline: Timeline, in_shot: NDArray[np.bool_]) -> list[DefectFrames]:
    """A picture that never moved, or that eased to rest, is not frozen."""
    frames = timeline.frames
    reach = timeline.frames_in(CYCLE_S)
    # A fade changes every pixel, yet is no motion.
    motion = frames.difference - abs(np.diff(frames.mean, prepend=frames.mean[0]))
    is_taken = np.zeros(len(timeline), np.bool_)
    defects = []
    for start, end, level in _holds(timeline, in_shot):
        least = max(STALL_RATIO * quantile(frames.difference[start + 1 : end], 0.75), 1.5 * level)
        sides = [motion[steps] for steps in steps_beside(in_shot, start, end, reach) if len(steps) == reach]
        is_moving = all(quantile(side, 0.7) > least for side in sides)
        is_abrupt = any(map(_is_abrupt, sides))
        if (
            is_moving
            and is_abrupt
            and not is_taken[start:end].any()
            and _nothing_moves(frames.luma[start:end])
        ):
            is_taken[start:end] = True
            is_major = _breaks_action(timeline, in_shot, start, end)
            defects.append(DefectFrames("freeze", start, end, is_major, (start - reach, start, end - 1, end)))
    return defects


def _is_abrupt(side: Floats) -> bool:
    """Whether the nearest step is at speed. The encoder may spend that one on refining the held frame."""
    speed = quantile(side, 0.7)
    return bool(side[0] > speed / 2 or side[:2].max() > 0.8 * speed)


def _holds(timeline: Timeline, in_shot: NDArray[np.bool_]) -> Iterator[tuple[int, int, float]]:
    """Frames that show one picture for a long time, with the level of change that they stay under."""
    change, times_s = timeline.frames.difference, timeline.times_s
    for level in STILL_LEVELS:
        is_still = change < level
        is_still[1:-1] |= is_still[:-2] & is_still[2:] & (change[1:-1] < KEYFRAME_LEVELS)
        for first, end in runs(is_still & in_shot):
            if times_s[end] - times_s[first - 1] >= FREEZE_S:
                yield first - 1, end, level
    durations_s = np.diff(times_s)
    for frame in np.flatnonzero(
        durations_s >= max(FREEZE_S, STALL_RATIO * quantile(durations_s, 0.5))
    ).tolist():
        yield frame, frame + 1, STILL_LEVELS[0]


def _nothing_moves(luma: Bytes) -> bool:
    """A distant bird is lost in the mean difference, but keeps changing some pixel by more than rounding."""
    some = luma[: _MAX_FRAMES_CHECKED + 1]
    return quantile(apart(some[1:], some[:-1]).max(axis=(1, 2)), 0.25) <= 1


def _breaks_action(timeline: Timeline, in_shot: NDArray[np.bool_], start: int, end: int) -> bool:
    """Whether a hold stops action that was going on, rather than being the rest between two moves."""
    luma, change = timeline.frames.luma, timeline.frames.difference
    cycle, sustained = timeline.frames_in(CYCLE_S), timeline.frames_in(SUSTAINED_S)
    if apart(luma[min(start + 1, end - 1)], luma[end - 1]).max() > VISIBLE_LEVELS:
        return False  # something in it is changing slowly
    sides = [steps for steps in steps_beside(in_shot, start, end, sustained) if len(steps) >= cycle]
    keeps_moving = all(_keeps_moving(change[steps], timeline) for steps in sides)
    is_followed = any(
        apart(luma[steps.min() - 1], luma[steps.max()]).mean() >= FOLLOWED_LEVELS for steps in sides
    )
    is_long = timeline.times_s[end] - timeline.times_s[start] >= SUSTAINED_S
    is_designed = is_graphic(luma[start])
    is_drawn = is_stepped(timeline, start + 1, end - 1)
    if len(sides) == 2:
        has_action = not is_designed or all(len(steps) == sustained for steps in sides)
        return bool(keeps_moving and is_followed and has_action and (is_long or not is_drawn))
    before, after = map(len, steps_beside(in_shot, start, end, len(timeline)))
    share = (end - start) / (before + end - start + after)
    is_most = is_long and share >= (OPENING_SHARE if after > before else CLOSING_SHARE)
    return bool(keeps_moving and is_followed and is_most and not (is_designed or is_drawn))


def _keeps_moving(side: Floats, timeline: Timeline) -> bool:
    """Whether the steps that lead away from a hold are at speed from the first, and never come to rest."""
    speed = quantile(side[: timeline.frames_in(SUSTAINED_S / 2)], 0.8)
    rests = runs(side < EASED_SHARE**2 * speed)
    return bool(side[: timeline.frames_in(CYCLE_S)].max() >= EASED_SHARE * speed) and all(
        last - first < timeline.frames_in(FREEZE_S) for first, last in rests
    )
