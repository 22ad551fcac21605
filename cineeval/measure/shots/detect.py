"""The detectors."""

import numpy as np

from cineeval.measure.analysis import Detector
from cineeval.measure.shots.cutting import Cutting, Join, cutting_of
from cineeval.measure.timeline import Timeline


def find_cutting(timeline: Timeline, detector: Detector = "default") -> Cutting:
    residual = timeline.frames.residual
    around = np.lib.stride_tricks.sliding_window_view(np.pad(residual, 3), 7)[:, [0, 1, 2, 4, 5, 6]].max(
        axis=1
    )
    cuts = np.flatnonzero(residual > 2 * around + 4).tolist()
    return cutting_of([Join(frame, frame, "cut") for frame in cuts], [], len(timeline))


def given_cutting(timeline: Timeline, shot_starts: list[int]) -> Cutting:
    return cutting_of([Join(frame, frame, "cut") for frame in shot_starts if frame], [], len(timeline))
