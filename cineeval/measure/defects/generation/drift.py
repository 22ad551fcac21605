"""Colour, contrast or detail running away within a shot."""

import numpy as np

from cineeval.measure.defects.frames import DefectFrames
from cineeval.measure.quality.wander import Wander

DRIFT = (0.8, 1.3)  # the amount that is a drift, and a major one
ONSET = 0.5  # it starts where it passes this for good


def find_drift(wander: Wander) -> list[DefectFrames]:
    if wander.amount < DRIFT[0]:
        return []
    first, last = int(wander.frame[0]), int(wander.frame[-1])
    worst = int(wander.drift.argmax())
    sound = np.flatnonzero(wander.drift[:worst] < ONSET)
    start = int(wander.frame[sound[-1]]) if len(sound) else first
    opening = int(wander.frame[len(wander.frame) // 20])
    return [DefectFrames("drift", start, last + 1, wander.amount >= DRIFT[1], (opening, start, last))]
