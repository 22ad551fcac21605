"""Faults in how the picture moves: freezes, jumps and jitter."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.defects.frames import DefectFrames
from cineeval.measure.defects.series import apart, greatest_before, greatest_near, quantile, runs
from cineeval.measure.timeline import SHIFT_X, SHIFT_Y, Bytes, Floats, Timeline

NEARBY_S = 0.2  # covers the cycle of step-printed film and of animation on threes

FREEZE_S = 0.35  # longer than any such cycle
STILL_LEVELS = (0.2, 0.08, 0.03)  # what coding noise leaves of a held frame, from coarse coding to fine
STALL_RATIO = 5  # the picture moved this many times more, right up to the freeze
MAJOR_STALL_S = 1.0  # a hold that opens or closes a shot may be meant, unless it is this long

JUMP_RATIO = (2.0, 2.5)  # how many times the largest steps nearby a jump is, and a major one
JUMP_LEVELS = (1.0, 2.0)  # and how large in itself; a keyframe's pop is smaller
CALMER_SHARE = 0.3  # the weight of the calmer side: the action may have slowed in the missing time
LIGHT_SHARE = 0.85  # a step that is this much in one direction is a light being switched

JITTER_KICK = 0.003  # change of velocity from one frame to the next, in diagonals
RIGID_SHARE = 0.85  # of the change is left once motion is undone; more, and the fit means little
JITTER_TURNS = 4
MAJOR_JITTER_S = 0.5
MIN_JITTER_FPS = 15  # below this, a hand's sway also turns at every frame
_MAX_FRAMES_CHECKED = 200


def find_freezes(timeline: Timeline, in_shot: NDArray[np.bool_]) -> list[DefectFrames]:
    """Motion that stops dead. A picture that never moved, or that eased to rest, is not frozen."""
    frames = timeline.frames
    reach = max(1, timeline.frames_in(NEARBY_S))
    # A fade changes every pixel, yet is no motion.
    motion = frames.difference - abs(np.diff(frames.mean, prepend=frames.mean[0]))
    is_taken = np.zeros(len(timeline), np.bool_)
    defects = []
    for start, end, level in _holds(timeline, in_shot):
        least = max(STALL_RATIO * quantile(frames.difference[start + 1 : end], 0.75), 1.5 * level)
        # The steps on either side, nearest first, where the shot goes on that long.
        sides = [
            motion[steps]
            for steps in (np.arange(start, start - reach, -1), np.arange(end, end + reach))
            if steps.min() >= 0 and steps.max() < len(timeline) and in_shot[steps].all()
        ]
        is_moving = all(quantile(side, 0.7) > least for side in sides)
        # One sharp edge is enough: at the other, the encoder may still be refining the held frame.
        is_abrupt = any(side[0] > quantile(side, 0.7) / 2 for side in sides)
        if (
            is_moving
            and is_abrupt
            and not is_taken[start:end].any()
            and _nothing_moves(frames.luma[start:end])
        ):
            is_taken[start:end] = True
            is_major = len(sides) == 2 or timeline.times_s[end] - timeline.times_s[start] >= MAJOR_STALL_S
            defects.append(
                DefectFrames("freeze", start, end, bool(is_major), (start - reach, start, end - 1, end))
            )
    return defects


def _holds(timeline: Timeline, in_shot: NDArray[np.bool_]) -> Iterator[tuple[int, int, float]]:
    """Frames that show one picture for a long time, with the level of change that they stay under."""
    change, times_s = timeline.frames.difference, timeline.times_s
    for level in STILL_LEVELS:
        is_still = change < level
        is_still[1:-1] |= is_still[:-2] & is_still[2:] & (change[1:-1] < JUMP_LEVELS[0])  # a keyframe's pop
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


def find_jumps(timeline: Timeline, in_shot: NDArray[np.bool_]) -> list[DefectFrames]:
    """One step far larger than those round it, which a change of light does not explain."""
    frames = timeline.frames
    reach = max(2, timeline.frames_in(NEARBY_S))
    change, residual = frames.difference * in_shot, frames.residual * in_shot
    # The plain difference saturates under fast motion, and the residual misses a skip that flow can follow.
    ratio, strict_ratio = (
        np.maximum(_prominence(change, reach, calmer_share), _prominence(residual, reach, calmer_share))
        for calmer_share in (CALMER_SHARE, 0)
    )
    defects = []
    for frame in np.flatnonzero((ratio > JUMP_RATIO[0]) & (change > JUMP_LEVELS[0])).tolist():
        if not in_shot[frame - 1 : frame + 2].all() or frame == len(timeline) - 1:
            continue  # the ragged edge of a cut
        if abs(frames.mean[frame] - frames.mean[frame - 1]) > LIGHT_SHARE * change[frame]:
            continue
        is_major = strict_ratio[frame] > JUMP_RATIO[1] and change[frame] > JUMP_LEVELS[1]
        defects.append(
            DefectFrames("jump", frame, frame, bool(is_major), (frame - 2, frame - 1, frame, frame + 1))
        )
    return defects


def _prominence(steps: Floats, reach: int, calmer_share: float) -> Floats:
    """Each step over the largest on either side of it."""
    before, after = greatest_before(steps, reach), greatest_before(steps[::-1], reach)[::-1]
    usual = (1 - calmer_share) * np.maximum(before, after) + calmer_share * np.minimum(before, after)
    return np.asarray(steps / (usual + STILL_LEVELS[1]), np.float32)


def find_jitter(timeline: Timeline, in_shot: NDArray[np.bool_]) -> list[DefectFrames]:
    """The whole picture thrown back and forth from frame to frame, faster than a hand sways."""
    frames = timeline.frames
    # Repeated frames are skipped, or a step-printed pan would seem to stop and start.
    moved = np.flatnonzero(frames.difference > 0.1 * greatest_near(frames.difference, 2))
    if len(moved) < JITTER_TURNS + 2:
        return []
    velocity = frames.motion[moved, SHIFT_X] + 1j * frames.motion[moved, SHIFT_Y]
    is_rigid = (frames.residual < RIGID_SHARE * frames.difference)[moved[1:-1]]
    is_rigid &= in_shot[moved[:-2]] & in_shot[moved[1:-1]] & in_shot[moved[2:]]
    kick_in, kick_out = np.diff(velocity)[:-1], np.diff(velocity)[1:]
    kick = np.sqrt(np.maximum(0, -(kick_in * kick_out.conj()).real))
    drift = abs(velocity[:-2] + velocity[2:] + 2 * velocity[1:-1]) / 4
    turns = np.zeros(len(timeline), np.float32)
    turns[moved[1:-1]] = kick * (is_rigid & (kick > np.maximum(JITTER_KICK, drift)))
    defects = []
    for start, end in runs(turns > 0, max(1, timeline.frames_in(NEARBY_S))):
        kicks = turns[start:end]
        if np.count_nonzero(kicks) >= JITTER_TURNS:
            # A hand's own tremor must not stretch the ends.
            strong = np.flatnonzero(kicks > quantile(kicks[kicks > 0], 0.5) / 2)
            start, end = start + int(strong[0]), start + int(strong[-1]) + 1
            worst = start + int(turns[start:end].argmax())
            lasts_s = timeline.times_s[end] - timeline.times_s[start]
            is_major = lasts_s >= MAJOR_JITTER_S and timeline.fps >= MIN_JITTER_FPS
            defects.append(DefectFrames("jitter", start, end, bool(is_major), (worst - 1, worst, worst + 1)))
    return defects
