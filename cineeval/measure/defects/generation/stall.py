"""Too little motion: a shot in which nothing moves, and one whose motion dies away."""

import numpy as np

from cineeval.measure.defects.frames import DefectFrames
from cineeval.measure.defects.series import quantile, runs
from cineeval.measure.quality.movement import Movement
from cineeval.measure.shots.cutting import Cutting, ShotFrames
from cineeval.measure.timeline import Floats, Timeline

MIN_STILL_S = 1.5  # less is a beat
STILL_SPEED = 0.0002  # of the fastest part: a pixel and a half a second, at 320
# No pixel of the thumbnail strays this far from its mean, or this share of the contrast: not even a far bird.
DEAD_LEVELS, DEAD_SHARE = 5, 0.2
STILL_SHARE = 0.5  # of the video; a title card or a pack shot takes less
_CHECKED_FRAMES = 24

MIN_STALL_SHOT_S = 6.0
STALL_RATIO = 3.5  # the earlier motion, over what is left
STALL_SPEED = 0.0015  # what is left is slower than this
STALL_SHARE, STALL_S = 0.15, 2.0  # it lasts this much of the shot, and this long
MAJOR_STALL_S = 8.0  # after motion that never let up. For less, the action may simply be over
DEAD_STOP_RATIO = 10  # motion that comes back was only stalled if it fell this far at once


def find_stills(timeline: Timeline, cutting: Cutting, movement: Movement) -> list[DefectFrames]:
    is_dead: dict[tuple[int, int], bool] = {}
    for shot in cutting.shots:
        start, end = shot.clear_start_frame, shot.clear_end_frame
        speeds = movement.top_speed[movement.inside(start, end)]
        is_long = end - start >= timeline.frames_in(MIN_STILL_S)
        speed = quantile(speeds, 0.9)
        is_slow = len(speeds) > 0 and speed < STALL_SPEED
        if is_slow and (is_long or len(cutting.shots) == 1) and not timeline.is_blank[start]:
            # Grain reads as slow motion, so the pixels have the last word.
            dead = _is_dead(timeline, start, end)
            if dead or speed < STILL_SPEED:
                is_dead[start, end] = dead and is_long
    is_most = sum(end - start for (start, end), dead in is_dead.items() if dead) >= STILL_SHARE * len(
        timeline
    )
    return [
        DefectFrames("still", start, end, dead and is_most, (start, end - 1))
        for (start, end), dead in is_dead.items()
    ]


def _is_dead(timeline: Timeline, start: int, end: int) -> bool:
    some = timeline.frames.luma[start : end : max(1, (end - start) // _CHECKED_FRAMES)]
    strays = abs(some - some.mean(axis=0, dtype=np.float32)).max(axis=(1, 2))
    return quantile(strays, 0.9) <= min(DEAD_LEVELS, DEAD_SHARE * float(timeline.frames.std[start]))


def find_stalls(timeline: Timeline, shot: ShotFrames, movement: Movement) -> list[DefectFrames]:
    steps = movement.inside(shot.clear_start_frame, shot.clear_end_frame)
    duration_s = timeline.times_s[shot.clear_end_frame] - timeline.times_s[shot.clear_start_frame]
    count = steps.stop - steps.start
    if duration_s < MIN_STALL_SHOT_S or count < duration_s:
        return []
    # Medians of about a second each, so that a blink or a keyframe is no motion.
    size = round(count / duration_s)
    whole = slice(steps.start, steps.start + count // size * size)
    speeds = np.sort(movement.top_speed[whole].reshape(-1, size), axis=1)[:, size // 2]
    starts = [*movement.start_frame[whole][::size].tolist(), shot.clear_end_frame]
    least = max(2, round(max(STALL_SHARE, STALL_S / duration_s) * len(speeds)))
    defects = [
        DefectFrames(
            "stall", starts[start], starts[end], False, (starts[start - 1], starts[start], starts[end] - 1)
        )
        for start, end in _dead_stops(movement.speed[whole].reshape(-1, size), least)
    ]
    if (start := _dying_from(speeds, least)) is not None:
        left = quantile(speeds[start:], 0.5)
        was_moving = quantile(speeds[:start], 0.25) > 2 * left and start >= len(speeds) / 4
        liveliest = starts[int(speeds[:start].argmax())]
        shown_by = (liveliest, liveliest + timeline.frames_in(1), starts[start], starts[-1] - 1)
        is_major = was_moving and starts[-1] - starts[start] >= timeline.frames_in(MAJOR_STALL_S)
        defects.append(DefectFrames("stall", starts[start], starts[-1], is_major, shown_by))
    return defects


def _dying_from(speeds: Floats, least: int) -> int | None:
    """The second from which the motion stays far below that of the liveliest earlier quarter."""
    quarter = len(speeds) // 4
    earlier = max(quantile(speeds[start : start + quarter], 0.5) for start in (0, quarter, 2 * quarter))
    limit = min(earlier / STALL_RATIO, STALL_SPEED)
    if earlier < STALL_SPEED or quantile(speeds[-least:], 0.75) > limit:
        return None
    # The start that leaves the most slow seconds after it, a lively one counting twice against.
    gains = np.cumsum(np.where(speeds[::-1] <= limit, 1, -2))
    return max(1, len(speeds) - max(int(gains.argmax()) + 1, least))


def _dead_stops(speeds_by_second: Floats, least: int) -> list[tuple[int, int]]:
    """Stretches in which the whole picture, having moved from the start, stands and then moves on."""
    speeds = np.sort(speeds_by_second, axis=1)[:, speeds_by_second.shape[1] // 2]
    if speeds[0] < STALL_SPEED:
        return []
    return [
        (start, end)
        for start, end in runs(speeds < speeds[0] / DEAD_STOP_RATIO)
        if least <= end - start
        and end < len(speeds)
        and speeds[max(start - 2, 0)] > speeds[0] / 2
        and speeds[end:].max() > speeds[0] / 2
    ]
