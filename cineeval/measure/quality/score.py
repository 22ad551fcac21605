"""The quality score, and the figures beside it."""

from collections.abc import Sequence

import numpy as np

from cineeval.measure.analysis import Defect, Quality
from cineeval.measure.timeline import SHIFT_X, SHIFT_Y, Timeline


def measure_quality(timeline: Timeline, defects: Sequence[Defect]) -> Quality:
    frames = timeline.frames
    coherence = float(np.clip(1 - frames.residual / (frames.std + 1), 0, 1).mean())
    motion = float(np.hypot(frames.motion[:, SHIFT_X], frames.motion[:, SHIFT_Y]).mean()) * timeline.fps / 24
    major_s = [defect.start_time for defect in defects if defect.severity == "major"]
    return Quality(
        score=round(1 + 4 * coherence**4 / (1 + len(major_s)), 2),
        coherence=round(coherence, 3),
        motion=round(motion, 5),
        drift=round(float(abs(frames.mean[-1] - frames.mean[0])) / 10, 2),
        good_until=min(major_s, default=timeline.time_s(len(timeline))),
    )
