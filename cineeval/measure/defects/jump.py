"""Action that skips, as if frames were missing."""

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.defects.frames import CYCLE_S, VISIBLE_LEVELS, DefectFrames, quartered, steps_beside
from cineeval.measure.defects.series import apart, greatest_before, quantile
from cineeval.measure.defects.style import REPEAT_RATIO, STEPPED_S, is_graphic, is_stepped, repeats
from cineeval.measure.shots.pictures import SAME_LIKENESS, UNRELATED_LIKENESS, Pictures
from cineeval.measure.timeline import Bytes, Floats, Timeline

JUMP_RATIO = (2.0, 2.5)  # how many times the largest steps nearby a jump is, and a major one
LEAST_RATIO = 1.5  # the same for a major one before motion is undone: flow also fails where a thing flies in
JUMP_LEVELS = 1.0  # how large in itself
NOISE_LEVELS = 0.08  # the change that coding leaves in a still picture
CALMER_SHARE = 0.3  # the weight of the calmer side: the action may have slowed in the missing time
LIGHT_SHARE = 0.85  # a step that is this much in one direction is a light being switched
# The share of the picture that visibly changes, in a jump and in a major one.
JUMP_AREA = (0.02, 0.05)
# When time skips, whatever was moving skips. A caption, a watermark or a button comes while the rest goes on.
MOVEMENT_SHARE = (0.3, 0.5)
OVERLAY_AREA = 0.1  # none of those changes more of the picture, and nor does the encoder at a keyframe
# A major jump takes this share of the picture with it, or else this share of all that was moving.
WIDE_SHARE, WHOLE_MOVEMENT_SHARE = 1 / 3, 0.8
# The shot itself changes about as much in this time. A longer leap is an edit, or a drawing swapped.
SKIPPED_S, SKIPPED_RATIO = 0.75, 1.5


def find_jumps(timeline: Timeline, in_shot: NDArray[np.bool_]) -> list[DefectFrames]:
    """One step far larger than those round it, which neither light nor an overlay explains."""
    frames = timeline.frames
    reach = max(2, timeline.frames_in(CYCLE_S))
    change, residual = frames.difference * in_shot, frames.residual * in_shot
    # The plain difference saturates under fast motion, and the residual misses a skip that flow can follow.
    ratio, strict_ratio = np.maximum(_prominences(change, reach), _prominences(residual, reach))
    major_at = dict.fromkeys(_snaps(timeline, in_shot), True)
    for frame in np.flatnonzero((ratio > JUMP_RATIO[0]) & (change > JUMP_LEVELS)).tolist():
        if frame in major_at or frame == len(timeline) - 1 or not in_shot[frame - 1 : frame + 2].all():
            continue  # the ragged edge of a cut
        if abs(frames.mean[frame] - frames.mean[frame - 1]) > LIGHT_SHARE * change[frame]:
            continue
        area = (apart(frames.luma[frame], frames.luma[frame - 1]) > VISIBLE_LEVELS).mean()
        nearby = np.concatenate(steps_beside(in_shot, frame - 1, frame + 1, reach))
        of_movement, of_picture = _shares_that_skip(frames.luma, frame, nearby)
        is_surface = of_movement < MOVEMENT_SHARE[0] or frame in timeline.keyframes
        if area >= (OVERLAY_AREA if is_surface else JUMP_AREA[0]):
            is_wide = of_picture >= WIDE_SHARE
            major_at[frame] = bool(
                strict_ratio[frame] > JUMP_RATIO[1]
                and change[frame] > LEAST_RATIO * change[nearby].max()
                and area >= JUMP_AREA[1]
                and of_movement >= (MOVEMENT_SHARE[1] if is_wide else WHOLE_MOVEMENT_SHARE)
                and (is_wide or not is_graphic(frames.luma[frame]))
                and _skips_action(timeline, in_shot, frame)
            )
    return [
        DefectFrames("jump", frame, frame, is_major, (frame - 2, frame - 1, frame, frame + 1))
        for frame, is_major in sorted(major_at.items())
    ]


def _prominences(steps: Floats, reach: int) -> Floats:
    """Each step over the largest on either side of it: with some weight on the calmer side, and with none."""
    before, after = greatest_before(steps, reach), greatest_before(steps[::-1], reach)[::-1]
    busier, calmer = np.maximum(before, after), np.minimum(before, after)
    usual = np.stack([busier + CALMER_SHARE * (calmer - busier), busier])
    return np.asarray(steps / (usual + NOISE_LEVELS), np.float32)


def _shares_that_skip(luma: Bytes, frame: int, nearby: NDArray[np.intp]) -> tuple[float, float]:
    """How much of the movement nearby, and of the picture, lies in cells where this step stands out."""
    steps = np.r_[frame, nearby]
    cells = quartered(apart(luma[steps], luma[steps - 1]))
    usual = cells[1:].mean(axis=0)
    skips = cells[0] > JUMP_RATIO[0] * np.maximum(usual, 1 / JUMP_RATIO[0])
    return float(usual[skips].sum() / (usual.sum() + 1e-6)), float(skips.mean())


def _skips_action(timeline: Timeline, in_shot: NDArray[np.bool_], frame: int) -> bool:
    """Whether smooth action on both sides would have led from one picture to the other, given a moment."""
    luma, change = timeline.frames.luma, timeline.frames.difference
    sides = steps_beside(in_shot, frame - 1, frame + 1, timeline.frames_in(SKIPPED_S))
    ends = [(int(steps.min()) - 1, int(steps.max())) for steps in sides]
    own_change = max(apart(luma[first], luma[last]).mean() for first, last in ends)
    # The median leaves out other jumps, so that a series of them is not taken for action.
    calmer_speed = min(quantile(change[steps], 0.5) for steps in sides) * timeline.fps
    if change[frame] > SKIPPED_RATIO * min(own_change, 2 * calmer_speed) or is_stepped(
        timeline, frame, frame
    ):
        return False
    # A new camera position leaves the pictures less alike than the action does.
    pictures = Pictures(timeline.frames)
    likeness = pictures.likeness(frame - 1, frame)
    return likeness >= SAME_LIKENESS or SKIPPED_RATIO * likeness >= max(pictures.likeness(*e) for e in ends)


def _snaps(timeline: Timeline, in_shot: NDArray[np.bool_]) -> list[int]:
    """Where action sticks for a frame or two, then snaps on in the same view, even if that is a cut.

    Generators do this between the pieces of a clip. An editor's cut does not stick first.
    """
    change, reach = timeline.frames.difference, timeline.frames_in(STEPPED_S)
    is_stuck = in_shot[1:-2] & (REPEAT_RATIO * change[1:-2] < change[3:])
    is_large = (change[2:-1] > JUMP_RATIO[1] * change[3:]) & (change[3:] > JUMP_LEVELS)
    found = []
    for frame in (np.flatnonzero(is_stuck & is_large) + 2).tolist():
        before, after = (change[steps] for steps in steps_beside(in_shot, frame - 1, frame + 1, reach))
        before = before[2:]  # the steps that may have stuck
        if (
            min(len(before), len(after)) >= 2
            and min(before.min(), after.min()) > max(JUMP_LEVELS, REPEAT_RATIO / 2 * change[frame - 1])
            and change[frame] > JUMP_RATIO[1] * max(before[0], after[0])
            and not (repeats(before).any() or repeats(after).any())
            and Pictures(timeline.frames).likeness(frame - 1, frame) >= UNRELATED_LIKENESS
        ):
            found.append(frame)
    return found
