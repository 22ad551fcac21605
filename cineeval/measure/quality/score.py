"""The quality score, and the figures and curves beside it."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, prod

import numpy as np

from cineeval.measure.analysis import Defect, Quality
from cineeval.measure.defects.series import quantile
from cineeval.measure.quality.coherence import Values, coherence_of, measure_motion, measure_signals
from cineeval.measure.quality.movement import Movement, measure_movement
from cineeval.measure.quality.wander import Wander, measure_wander
from cineeval.measure.shots.cutting import Cutting
from cineeval.measure.timeline import Timeline

# People judge a video by where it goes wrong, so only its worst part counts. A short one is seen as a whole.
WORST_SHARE, WORST_S = 0.5, 4.0
# A picture that hardly moves follows itself perfectly. Between these speeds of its fastest part, it goes
# from keeping half its points to keeping them all.
LIVELY_SPEED = (0.0001, 0.0006)
FREE_DRIFT, HALVING_DRIFT = 0.3, 1.5  # any take wanders a little; the second costs half the points
# The share of the points that defects cost: for there being one, and more as they fill the video.
FAILURE_COST = (0.25, 0.75)  # no picture at all
STEADY_COST = (0.25, 0.45)  # major faults that leave each frame following well from the last
SLIGHT_COST = (0.05, 0.15)  # a minor stall or seam, which coherence hardly sees either
OTHER_COST = (0.0, 0.15)  # coherence has paid for most of these already
SPOILT_S = 1.0  # the least that a defect counts for
_FAILURES = ("blank", "noise", "black")
_STEADY = ("still", "stall", "freeze", "seam", "loop")


@dataclass(frozen=True)
class Soundness:
    """What the score and the detectors of generators' defects are worked out from."""

    movement: Movement
    wanders: list[Wander]
    # A value for each frame.
    coherence: Values
    motion: Values
    drift: Values


def measure_soundness(timeline: Timeline, cutting: Cutting) -> Soundness:
    movement = measure_movement(timeline)
    signals = measure_signals(timeline, cutting, movement)
    wanders = [wander for shot in cutting.shots if (wander := measure_wander(timeline, shot))]
    drift = np.zeros(len(timeline))
    for wander in wanders:
        frames = np.arange(wander.frame[0], wander.frame[-1] + 1)
        drift[frames] = np.interp(frames, wander.frame, wander.drift)
    motion = measure_motion(timeline, cutting, movement)
    return Soundness(movement, wanders, coherence_of(signals), motion, drift)


def measure_quality(soundness: Soundness, defects: Sequence[Defect], duration_s: float) -> Quality:
    share = max(WORST_SHARE, WORST_S / duration_s)
    worst = np.sort(soundness.coherence)[: ceil(share * len(soundness.coherence))]
    drift = max((wander.amount for wander in soundness.wanders), default=0.0)
    top_speed = quantile(soundness.movement.top_speed, 0.75)
    kept = float(worst.mean()) * _kept_by_defects(defects, duration_s)
    kept *= float(np.interp(np.log(top_speed + 1e-9), np.log(LIVELY_SPEED), (0.5, 1)))
    kept /= 1 + (max(drift - FREE_DRIFT, 0) / (HALVING_DRIFT - FREE_DRIFT)) ** 2
    return Quality(
        score=round(1 + 4 * kept, 3),
        coherence=round(float(soundness.coherence.mean()), 3),
        motion=round(float(soundness.motion.mean()), 5),
        drift=round(drift, 2),
        good_until=min((each.start_time for each in defects if each.severity == "major"), default=duration_s),
    )


def _kept_by_defects(defects: Sequence[Defect], duration_s: float) -> float:
    spoilt_s: dict[tuple[float, float], float] = {}
    for defect in defects:
        if not defect.is_audible and defect.type != "drift":
            cost = _cost(defect)
            spoilt_s[cost] = spoilt_s.get(cost, 0) + max(defect.end_time - defect.start_time, SPOILT_S)
    return prod(1 - once - more * min(time_s / duration_s, 1) for (once, more), time_s in spoilt_s.items())


def _cost(defect: Defect) -> tuple[float, float]:
    if defect.severity == "major" and defect.type in _FAILURES:
        return FAILURE_COST
    # A loop is minor when it may have been meant, and is no less plain to see.
    if defect.type == "loop" or (defect.severity == "major" and defect.type in _STEADY):
        return STEADY_COST
    return SLIGHT_COST if defect.type in ("stall", "seam") else OTHER_COST
