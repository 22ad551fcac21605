"""The statistics: a paired difference with its interval, its verdict, and what would settle it."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil, log2, log10
from statistics import NormalDist

import numpy as np

from cineeval.comparison.result import Difference, Finding, Verdict
from cineeval.intervals import LEVEL, Floats, mean_interval, student_margin
from cineeval.score.scale import HIGHEST_SCORE, LOWEST_SCORE

SCORE_RANGE = HIGHEST_SCORE - LOWEST_SCORE
# Sums of the same scores in another order differ in their last bits, which must not count as a win.
TIE_DECIMALS = 9
# "Settled" means that the larger run would reach a verdict four times in five.
POWER = 0.8
# Runs that are known to be closer than this are level. Without it, equal runs could never be settled.
SMALLEST_DIFFERENCE = 0.1
# What Student's interval needs beyond the normal formula (Guenther, 1981).
_EXTRA_PROMPTS = 2


@dataclass(frozen=True)
class Sample:
    """One measure of some pairs. Pairs with the same cluster are not independent: seeds of one prompt."""

    baseline: Floats
    candidate: Floats
    clusters: list[str]

    @classmethod
    def of(cls, rows: Iterable[tuple[float, float, str]]) -> "Sample":
        baseline, candidate, clusters = zip(*rows, strict=True)
        return cls(np.array(baseline, float), np.array(candidate, float), list(clusters))

    @property
    def differences(self) -> Floats:
        return np.round(self.candidate - self.baseline, TIE_DECIMALS)


def fewest_differing(level: float) -> int:
    """With fewer pairs that differ, coin tosses would fall all one way too often for this level."""
    return ceil(log2(2 / (1 - level)))


def paired_difference(sample: Sample, *, level: float = LEVEL, scale: float = SCORE_RANGE) -> Difference:
    differences = sample.differences
    found = mean_interval(differences, sample.clusters, level=level, within=(-scale, scale))
    wins, losses = int((differences > 0).sum()), int((differences < 0).sum())
    ci = found.ci
    # Whole-number scores can agree exactly in a few pairs, and leave the bootstrap no spread to find.
    if ci and wins + losses < fewest_differing(level):
        ci = min(ci[0], 0), max(ci[1], 0)
    return Difference(
        pairs=found.n,
        prompts=found.clusters,
        baseline=float(sample.baseline.mean()),
        candidate=float(sample.candidate.mean()),
        difference=round(found.mean, TIE_DECIMALS),
        ci=ci and (round(ci[0], TIE_DECIMALS), round(ci[1], TIE_DECIMALS)),
        wins=wins,
        losses=losses,
    )


def finding(sample: Sample, *, level: float = LEVEL) -> Finding:
    difference = paired_difference(sample, level=level)
    low, high = difference.ci or (0, 0)
    verdict: Verdict = "better" if low > 0 else "worse" if high < 0 else "inconclusive"
    return Finding(**dict(difference), verdict=verdict)


def is_higher(sample: Sample, level: float) -> bool:
    """Whether the candidate is, by Student's test alone: a sweep makes hundreds, at very high levels."""
    differences = sample.differences
    enough_differ = np.count_nonzero(differences) >= fewest_differing(level)
    return bool(enough_differ and differences.mean() > student_margin(differences, sample.clusters, level))


def more_prompts(sample: Sample, found: Finding) -> int | None:
    """About how many would give a verdict or show the runs level, if the difference is what it now seems."""
    if found.verdict != "inconclusive":
        return None
    differing, fewest = found.wins + found.losses, fewest_differing(LEVEL)
    level = found.ci and found.pairs >= fewest and max(map(abs, found.ci)) < SMALLEST_DIFFERENCE
    if level or not differing:
        return 0
    error = mean_interval(sample.differences, sample.clusters).standard_error or 0
    quantile, size = NormalDist().inv_cdf, abs(found.difference)
    half_width = quantile((1 + LEVEL) / 2)
    # The standard error that would do. To show the runs level, both ends of the interval must fall right.
    enough = max(
        size / (half_width + quantile(POWER)),
        (SMALLEST_DIFFERENCE - size) / (half_width + quantile((1 + POWER) / 2)),
    )
    for_the_spread = found.prompts * (error / enough) ** 2 + _EXTRA_PROMPTS
    for_the_ties = found.prompts * fewest / differing
    return _about(max(for_the_spread, for_the_ties, found.prompts + 1) - found.prompts)


def _about(count: float) -> int:
    """Rounded up to two figures, which is more than the estimate deserves."""
    step = 10 ** max(0, int(log10(count)) - 1)
    return int(ceil(count / step) * step)
