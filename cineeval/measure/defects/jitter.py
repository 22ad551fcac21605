"""The whole picture thrown back and forth."""

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.defects.frames import CYCLE_S, DefectFrames
from cineeval.measure.defects.series import greatest_near, quantile, runs
from cineeval.measure.defects.style import STEPPED_SHARE, repeats
from cineeval.measure.timeline import SHIFT_X, SHIFT_Y, Timeline

# The change of velocity from one frame to the next, in diagonals, in jitter and in major jitter.
JITTER_KICK = (0.003, 0.008)
RIGID_SHARE = 0.85  # of the change is left once motion is undone; more, and the fit means little
JITTER_TURNS = 4
# The shake that sells an impact is over sooner, or has lost more of its strength in its second half.
MAJOR_JITTER_S, LASTING_SHARE = 0.65, 0.6
MIN_JITTER_FPS = 15  # below this, a hand's sway also turns at every frame


def find_jitter(timeline: Timeline, in_shot: NDArray[np.bool_]) -> list[DefectFrames]:
    """Turns from frame to frame, faster than a hand sways."""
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
    turns[moved[1:-1]] = kick * (is_rigid & (kick > np.maximum(JITTER_KICK[0], drift)))
    defects = []
    for start, end in runs(turns > 0, timeline.frames_in(CYCLE_S)):
        kicks = turns[start:end]
        if np.count_nonzero(kicks) >= JITTER_TURNS:
            # A hand's own tremor must not stretch the ends.
            strong = np.flatnonzero(kicks > quantile(kicks[kicks > 0], 0.5) / 2)
            start, end = start + int(strong[0]), start + int(strong[-1]) + 1
            worst = start + int(turns[start:end].argmax())
            is_major = _is_plain(timeline, start, end)
            defects.append(DefectFrames("jitter", start, end, is_major, (worst - 1, worst, worst + 1)))
    return defects


def _is_plain(timeline: Timeline, start: int, end: int) -> bool:
    """Whether it is strong and goes on, unlike the shake of an impact or of animation on twos."""
    lasts_s = timeline.times_s[end] - timeline.times_s[start]
    if lasts_s < MAJOR_JITTER_S or timeline.fps < MIN_JITTER_FPS:
        return False
    shifts = timeline.frames.motion[start:end, [SHIFT_X, SHIFT_Y]]
    kicks = np.hypot(*np.diff(shifts, axis=0).T)
    early, late = (half.mean() for half in np.array_split(kicks, 2))
    return bool(
        quantile(kicks, 0.5) >= JITTER_KICK[1]
        and late >= LASTING_SHARE * early
        and repeats(timeline.frames.difference[start:end]).mean() < STEPPED_SHARE
    )
