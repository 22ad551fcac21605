"""The verdict on a candidate that lacks some of the baseline's videos. Losing one never improves it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cineeval.comparison.difference import Sample, finding
from cineeval.comparison.result import Verdict
from cineeval.score.scale import LOWEST_SCORE

# A candidate that has lost more is worse, however few the videos are for statistics.
MAX_SHARE_LOST = 0.25
# How far below the usual difference the lost videos are tried. The lowest score is not always the least
# favourable: one steep fall widens an interval until it takes in zero.
_FALLS = (4, 2, 1, 0.5, 0.25, 0.1, 0.01)
_WORST_FIRST: tuple[Verdict, ...] = ("worse", "inconclusive", "better")


@dataclass(frozen=True)
class LostVideo:
    baseline: float  # its score there
    cluster: str


def least_favourable(sample: Sample, lost: Sequence[LostVideo]) -> Verdict:
    """The worst verdict that the pairs give, alone or with any scores for the lost videos."""
    if len(lost) > MAX_SHARE_LOST * (len(lost) + len(sample.clusters)):
        return "worse"
    usual = min(float(sample.differences.mean()), 0)
    tried = [with_lost(sample, lost, usual - fall) for fall in _FALLS] if lost else []
    return min((finding(each).verdict for each in (sample, *tried)), key=_WORST_FIRST.index)


def with_lost(sample: Sample, lost: Sequence[LostVideo], change: float = -np.inf) -> Sample:
    """By default, at the lowest score."""
    before = np.array([each.baseline for each in lost])
    return Sample(
        np.concatenate([sample.baseline, before]),
        np.concatenate([sample.candidate, np.maximum(before + change, LOWEST_SCORE)]),
        sample.clusters + [each.cluster for each in lost],
    )
