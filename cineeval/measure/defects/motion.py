"""Faults in how the picture moves: freezes, jumps and jitter."""

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.defects.fault import Fault
from cineeval.measure.defects.series import greatest_near, quantile, runs
from cineeval.measure.timeline import SHIFT_X, SHIFT_Y, Timeline

NEARBY_S = 0.2  # covers the cycle of step-printed film and of animation on threes

FREEZE_S = 0.35  # longer than any such cycle
STILL_LEVELS = (0.2, 0.08, 0.03)  # what coding noise leaves of a held frame, from coarse coding to fine
STALL_RATIO = 5  # the picture moved this many times more, right up to the freeze
MAJOR_STALL_S = 1.0  # a hold that opens or closes a shot may be meant, unless it is this long

JUMP_RATIO = (2.0, 2.5)  # how many times the largest step nearby a jump is, and a major one
JUMP_LEVELS = (1.0, 2.0)  # and how large in itself; a keyframe's pop is smaller

JITTER_KICK = 0.004  # change of velocity from one frame to the next, in diagonals
JITTER_TURNS = 4
MAJOR_JITTER_S = 0.5
MIN_JITTER_FPS = 15  # below this, a hand's sway also turns at every frame


def find_freezes(timeline: Timeline, in_shot: NDArray[np.bool_]) -> list[Fault]:
    """Motion that stops dead. A picture that never moved, or that eased to rest, is not frozen."""
    change, times_s = timeline.frames.difference, timeline.times_s
    reach = max(1, timeline.frames_in(NEARBY_S))
    moving = change - abs(np.diff(timeline.frames.mean, prepend=timeline.frames.mean[0]))  # a fade is not
    is_taken = np.zeros(len(timeline), np.bool_)
    faults = []
    for level in STILL_LEVELS:
        is_still = change < level
        is_still[1:-1] |= is_still[:-2] & is_still[2:] & (change[1:-1] < JUMP_LEVELS[0])
        for first, end in runs(is_still & in_shot):
            start = first - 1
            if times_s[end] - times_s[start] < FREEZE_S or is_taken[first:end].any():
                continue
            held = quantile(change[first:end], 0.75)
            sides = [slice(max(0, first - reach), first), slice(end, end + reach)]
            motion = [moving[side] for side in sides if in_shot[side].all() and len(change[side]) == reach]
            least = max(STALL_RATIO * held, 1.5 * level)
            if motion and all(quantile(steps, 0.7) > least for steps in motion):
                is_taken[first:end] = True
                is_major = len(motion) == 2 or times_s[end] - times_s[start] >= MAJOR_STALL_S
                faults.append(
                    Fault("freeze", start, end, bool(is_major), (start - reach, start, end - 1, end))
                )
    return faults


def find_jumps(timeline: Timeline, in_shot: NDArray[np.bool_]) -> list[Fault]:
    """One step far larger than those round it, which a change of light does not explain."""
    frames = timeline.frames
    reach = max(2, timeline.frames_in(NEARBY_S))
    change, residual = frames.difference * in_shot, frames.residual * in_shot
    # The plain difference saturates under fast motion, and the residual misses a skip that flow can follow.
    ratio = np.maximum(*(steps / (greatest_near(steps, reach) + 0.1) for steps in (change, residual)))
    faults = []
    for frame in np.flatnonzero((ratio > JUMP_RATIO[0]) & (change > JUMP_LEVELS[0])).tolist():
        if not in_shot[frame - 1 : frame + 2].all() or frame == len(timeline) - 1:
            continue  # the ragged edge of a cut
        if abs(frames.mean[frame] - frames.mean[frame - 1]) > 0.85 * change[frame]:
            continue
        is_major = ratio[frame] > JUMP_RATIO[1] and change[frame] > JUMP_LEVELS[1]
        faults.append(Fault("jump", frame, frame, bool(is_major), (frame - 2, frame - 1, frame, frame + 1)))
    return faults


def find_jitter(timeline: Timeline, in_shot: NDArray[np.bool_]) -> list[Fault]:
    """The whole picture thrown back and forth from frame to frame, faster than a hand sways."""
    frames = timeline.frames
    # Repeated frames are skipped, or a step-printed pan would seem to stop and start.
    moved = np.flatnonzero(frames.difference > 0.1 * greatest_near(frames.difference, 2))
    if len(moved) < JITTER_TURNS + 2:
        return []
    velocity = frames.motion[moved, SHIFT_X] + 1j * frames.motion[moved, SHIFT_Y]
    is_rigid = (frames.residual < 0.7 * frames.difference)[moved[1:-1]]
    is_rigid &= in_shot[moved[:-2]] & in_shot[moved[1:-1]] & in_shot[moved[2:]]
    kick_in, kick_out = np.diff(velocity)[:-1], np.diff(velocity)[1:]
    kick = np.sqrt(np.maximum(0, -(kick_in * kick_out.conj()).real))
    drift = abs(velocity[:-2] + velocity[2:] + 2 * velocity[1:-1]) / 4
    turns = np.zeros(len(timeline), np.float32)
    turns[moved[1:-1]] = kick * (is_rigid & (kick > np.maximum(JITTER_KICK, drift)))
    faults = []
    for start, end in runs(turns > 0, max(1, timeline.frames_in(NEARBY_S))):
        if np.count_nonzero(turns[start:end]) >= JITTER_TURNS:
            worst = start + int(turns[start:end].argmax())
            lasts_s = timeline.times_s[end] - timeline.times_s[start]
            is_major = lasts_s >= MAJOR_JITTER_S and timeline.fps >= MIN_JITTER_FPS
            faults.append(Fault("jitter", start, end, bool(is_major), (worst - 1, worst, worst + 1)))
    return faults
