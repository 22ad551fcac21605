"""`--detector histogram`: the method's F1 and F2, to the letter."""

import numpy as np

from cineeval.measure.analysis import TransitionType
from cineeval.measure.shots.cutting import TransitionFrames
from cineeval.measure.timeline import Frames

# The method's: a boundary lies under the first, and a cut falls there from over the second.
BOUNDARY_CORRELATION, STEADY_CORRELATION = 0.5, 0.8
# The method's dissolves last 10 to 30 frames.
MIN_DISSOLVE_FRAMES, WINDOW_FRAMES = 10, 30
# It gives no figure for "changing", "near black" or "linear".
CHANGING_CORRELATION = 0.95
NEAR_BLACK_LEVEL = 13
RAMP_STEP_LEVELS, MIN_RAMP_FRAMES = 0.5, 5


def histogram_transitions(frames: Frames) -> list[TransitionFrames]:
    boundaries = np.flatnonzero(frames.correlation < BOUNDARY_CORRELATION).tolist()
    return [TransitionFrames(frame, frame, _type_at(frames, frame)) for frame in boundaries]


def _type_at(frames: Frames, frame: int) -> TransitionType:
    window = slice(max(0, frame - WINDOW_FRAMES // 2), frame + WINDOW_FRAMES // 2)
    steps = np.diff(frames.mean[window])
    ramp_frames = max((steps < -RAMP_STEP_LEVELS).sum(), (steps > RAMP_STEP_LEVELS).sum())
    if frames.mean[window].min() < NEAR_BLACK_LEVEL and ramp_frames >= MIN_RAMP_FRAMES:
        return "fade"
    if frames.correlation[frame - 1] > STEADY_CORRELATION:
        return "cut"
    changing_frames = (frames.correlation[window] < CHANGING_CORRELATION).sum()
    return "dissolve" if changing_frames >= MIN_DISSOLVE_FRAMES else "other"
