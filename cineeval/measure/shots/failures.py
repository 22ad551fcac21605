"""Breaks in the picture that are a generator's failures, with no shot on one side. They are defects."""

import numpy as np

from cineeval.measure.shots.cutting import TransitionFrames
from cineeval.measure.shots.pictures import edges, halved
from cineeval.measure.timeline import Bytes, Timeline

# Less than this at either end of a video is a few stray frames. Burnt ones may last for the second time.
MIN_END_SHOT_S, MAX_BURN_S = 0.2, 0.35
# Burnt frames have this much more of the picture above this level.
BURNT_SHARE, BURNT_LEVEL = 0.2, 235
# The typical step between neighbouring points, over the contrast: 0.95 in noise, and under 0.5 in a picture.
MIN_NOISE_ROUGHNESS = 0.6


def joins_shots(timeline: Timeline, transition: TransitionFrames) -> bool:
    luma, times_s = timeline.frames.luma, timeline.times_s
    before, after = luma[transition.start_frame - 1], luma[transition.end_frame]
    burn = float((after > BURNT_LEVEL).mean() - (before > BURNT_LEVEL).mean())
    time_s = times_s[transition.middle_frame]
    return bool(
        time_s >= (MAX_BURN_S if -burn > BURNT_SHARE else MIN_END_SHOT_S)
        and times_s[-1] - time_s >= (MAX_BURN_S if burn > BURNT_SHARE else MIN_END_SHOT_S)
        and min(_roughness(before), _roughness(after)) < MIN_NOISE_ROUGHNESS
    )


def _roughness(luma: Bytes) -> float:
    half = halved(luma)
    return float(np.median(np.abs(edges(half))) / (half.std() + 1))
