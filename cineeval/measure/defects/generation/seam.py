"""A step in the picture where two chunks were joined: in its tone, its motion or its timing."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.analysis import Severity
from cineeval.measure.defects.frames import SAME_PICTURE, DefectFrames, likeness
from cineeval.measure.defects.generation.regular_seam import greatest_beside, is_crest
from cineeval.measure.defects.series import apart, quantile
from cineeval.measure.quality.tone import (
    CHROMA_WEIGHT,
    DETAIL,
    DETAIL_LEVELS,
    LIGHT,
    cells_of,
    relit,
    size_of,
    tones,
)
from cineeval.measure.timeline import SHIFT_X, SHIFT_Y, Frames, Timeline

SIDE_S = 0.5  # a step lasts: the picture holds its tone this long on both sides, which lightning does not
STEP_LEVELS = (8, 16)  # the change of tone that is a seam, and a major one
STEADY_RATIO = (3, 6)  # the step, over the most that the tone strays on either side
EVERYWHERE = 0.6  # the share of the picture that changes; a subtitle or a lamp changes less
DETAIL_STEP = 1.6  # in the Laplacian variance. A keyframe sharpens too, so there a step counts for half
TURN_SPEED = 0.002  # a change in the camera's velocity from one frame to the next, in diagonals per 1/24 s
LATE_SHARE = 1.25  # of the usual time for a frame: files joined by copying leave such a gap


def find_single_seams(timeline: Timeline, is_plain: NDArray[np.bool_]) -> list[DefectFrames]:
    """`is_plain` marks the steps that lie inside a shot, and in no other defect that changes the tone."""
    side = max(3, timeline.frames_in(SIDE_S))
    unplain = np.cumsum(~is_plain)
    has_sides = np.zeros_like(is_plain)
    has_sides[side : 1 - side] = unplain[2 * side - 1 :] == unplain[: 1 - 2 * side]
    seams = dict.fromkeys([*_gaps(timeline, is_plain), *_turns(timeline, has_sides, side)], False)
    for frame in np.flatnonzero(has_sides & _abrupt_steps(timeline.frames)).tolist():
        if severity := _tone_step(timeline, frame, side):
            seams[frame] = severity == "major"
    return [
        DefectFrames("seam", frame, frame, is_major, (frame - 2, frame - 1, frame, frame + 1))
        for frame, is_major in sorted(seams.items())
    ]


def _abrupt_steps(frames: Frames) -> NDArray[np.bool_]:
    """A cheap look at every frame, for steps in light, colour or detail that stand out from those nearby."""
    rough = np.column_stack([frames.mean, frames.std, DETAIL_LEVELS / 2 * np.log(frames.sharpness + 2)])
    change = size_of(np.diff(rough, axis=0, prepend=rough[:1]))
    colour = frames.chroma[:, :, 1::3, 1::3]
    change[1:] += 2 * CHROMA_WEIGHT * apart(colour[1:], colour[:-1]).mean(axis=(1, 2, 3), dtype=np.float32)
    is_large: NDArray[np.bool_] = change > np.maximum(STEP_LEVELS[0] / 2, 1.5 * greatest_beside(change))
    return is_large & is_crest(change)


def _tone_step(timeline: Timeline, frame: int, side: int) -> Severity | None:
    frames = timeline.frames
    # The frames next to the step may be blends of both sides.
    which = frame + np.array([-side, -(side + 2) // 2, -2, 1, (side + 1) // 2, side - 1])
    if likeness(*frames.luma[which[2:4]]) < SAME_PICTURE:
        return None
    tone = tones(cells_of(frames, which), frames.sharpness[which])
    is_detail = _detail_changes(timeline, frame, side)
    if not is_detail:
        tone[:, DETAIL] = 0
        if not _changes_everywhere(frames, frame):
            return None
    elif frame in timeline.keyframes:
        tone[:, DETAIL] /= 2
    # A move changes the tone steadily, and that much is taken off.
    tone -= (tone[2] - tone[0] + tone[5] - tone[3]) / (2 * (side - 2)) * (which - frame)[:, None]
    before, after = tone[2:4]
    step, strays = (
        size_of(after - before),
        max(size_of(tone[:2] - before).max(), size_of(tone[4:] - after).max()),
    )
    if step < max(STEP_LEVELS[0], STEADY_RATIO[0] * strays):
        return None
    # A lamp, or a camera's exposure, also makes all the light stronger or weaker in one step.
    beyond_light = after - relit(before, (after[LIGHT] + 1) / (before[LIGHT] + 1))
    beyond_light[DETAIL] *= is_detail
    is_major = step >= max(STEP_LEVELS[1], STEADY_RATIO[1] * strays) and size_of(beyond_light) >= step / 2
    return "major" if is_major else "minor"


def _changes_everywhere(frames: Frames, frame: int) -> bool:
    """Whether most of the picture changes more in this step than in those on either side."""
    cells = cells_of(frames, frame + np.array([-3, -2, -1, 0, 1, 2]))
    before, at, after = size_of((cells[1::2] - cells[::2]).transpose(0, 2, 3, 1))
    return bool(np.mean(at > np.maximum(before, after) + 1) >= EVERYWHERE)


def _detail_changes(timeline: Timeline, frame: int, side: int) -> bool:
    """Whether most of the picture grows sharper there, or most of it softer."""
    before, after = (
        timeline.looks.laplacian[timeline.looks_in(start, start + side)] for start in (frame - side, frame)
    )
    ratio = (after[-1] + 2) / (before[0] + 2)
    return bool(max(np.mean(ratio > DETAIL_STEP), np.mean(ratio < 1 / DETAIL_STEP)) >= EVERYWHERE)


def _turns(timeline: Timeline, has_sides: NDArray[np.bool_], side: int) -> Iterator[int]:
    """Frames at which one steady move of the whole picture becomes another, with no easing."""
    motion = timeline.frames.motion
    velocity = (motion[:, SHIFT_X] + 1j * motion[:, SHIFT_Y]) * timeline.fps / 24
    kick = abs(np.diff(velocity, prepend=0)).astype(np.float32)
    for frame in np.flatnonzero(
        has_sides & (kick > TURN_SPEED) & (kick > STEADY_RATIO[0] * greatest_beside(kick))
    ).tolist():
        sides = velocity[frame - side + 1 : frame], velocity[frame : frame + side]
        before, after = (each.mean() for each in sides)
        strays = max(abs(each - each.mean()).max() for each in sides)
        slower, faster = sorted([abs(before), abs(after)])
        if abs(after - before) > max(STEADY_RATIO[1] * strays, faster / 2) and slower > TURN_SPEED / 4:
            yield frame


def _gaps(timeline: Timeline, is_plain: NDArray[np.bool_]) -> list[int]:
    """Keyframes that come late in a video whose other frames all keep time."""
    durations_s = np.diff(timeline.times_s[:-1])
    late = (np.flatnonzero(durations_s > LATE_SHARE * quantile(durations_s, 0.5)) + 1).tolist()
    return [frame for frame in late if is_plain[frame]] if set(late) <= set(timeline.keyframes) else []
