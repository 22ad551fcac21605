"""Confidence intervals of a mean, by a seeded bootstrap that stays honest on small samples."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

LEVEL = 0.95
# Each end of an interval rests on this many resamples beyond it, up to a limit on their total.
RESAMPLES_IN_TAIL = 50
MAX_RESAMPLES = 10_000
# Past this many clusters, random groups of them are resampled instead. Such groups are independent too,
# so the interval is the same to within a few per cent, and its cost stops growing.
MAX_RESAMPLED_UNITS = 1_000
DRAWS_AT_ONCE = 250_000


@dataclass(frozen=True)
class Interval:
    """A mean of `n` values in `clusters` independent groups. One group alone gives no `ci` and no error."""

    mean: float
    ci: tuple[float, float] | None
    n: int
    clusters: int
    standard_error: float | None


def mean_interval(
    values: Sequence[float] | Floats,
    clusters: Sequence[Hashable] | None = None,
    *,
    level: float = LEVEL,
    within: tuple[float, float] = (-np.inf, np.inf),
    seed: int = 0,
) -> Interval:
    """The mean of one or more finite values, with an interval that does not depend on their order.

    Values that share a label in `clusters`, such as the seeds of one prompt, are resampled together.
    `within` is the scale's range. The percentile bootstrap follows skew but is too narrow on a small
    sample, so each end is the further of its end and that of Student's interval.
    """
    sample = np.asarray(values, dtype=np.float64)
    if not sample.size or not np.isfinite(sample).all():
        raise ValueError("An interval needs at least one value, and only finite ones.")
    sums, sizes = _cluster_totals(sample, clusters)
    mean = float(sums.sum() / sample.size)
    if len(sums) == 1:
        return Interval(mean, None, sample.size, 1, None)
    tail = (1 - level) / 2
    error = _jackknife_error(sums, sizes)
    margin = student_quantile(1 - tail, len(sums) - 1) * error
    resamples = min(round(RESAMPLES_IN_TAIL / tail), MAX_RESAMPLES)
    low, high = np.quantile(_resampled_means(sums, sizes, resamples, seed), [tail, 1 - tail])
    low, high = np.clip([min(low, mean - margin), max(high, mean + margin)], *within)
    return Interval(mean, (float(low), float(high)), sample.size, len(sums), error)


def student_margin(values: Floats, clusters: Sequence[Hashable], level: float) -> float:
    """Half the width of Student's interval, for levels too near 1 for a bootstrap to reach."""
    sums, sizes = _cluster_totals(values, clusters)
    if len(sums) == 1:
        return np.inf
    return student_quantile((1 + level) / 2, len(sums) - 1) * _jackknife_error(sums, sizes)


def student_quantile(probability: float, degrees: int) -> float:
    from scipy.special import stdtrit  # slow to import, and most commands need no interval

    return float(stdtrit(degrees, probability))


def _cluster_totals(sample: Floats, clusters: Sequence[Hashable] | None) -> tuple[Floats, Floats]:
    """Each cluster's sum and size, sorted so that the order of the values does not matter."""
    if clusters is None:
        return np.sort(sample), np.ones(sample.size)
    numbers: dict[Hashable, int] = {}
    member_of = np.array([numbers.setdefault(label, len(numbers)) for label in clusters])
    rising = np.argsort(sample)
    sums = np.bincount(member_of[rising], sample[rising]).astype(np.float64)
    sizes = np.bincount(member_of).astype(np.float64)
    order = np.lexsort((sizes, sums))
    return sums[order], sizes[order]


def _jackknife_error(sums: Floats, sizes: Floats) -> float:
    """The mean's standard error. Unlike the usual formula, it holds up when one cluster dominates."""
    without_each = (sums.sum() - sums) / (sizes.sum() - sizes)
    return float(np.sqrt((len(sums) - 1) * without_each.var()))


def _resampled_means(sums: Floats, sizes: Floats, resamples: int, seed: int) -> Floats:
    random = np.random.default_rng(seed)
    if len(sums) > MAX_RESAMPLED_UNITS:
        group = random.permutation(len(sums)) % MAX_RESAMPLED_UNITS
        sums, sizes = (np.bincount(group, each).astype(np.float64) for each in (sums, sizes))
    units, means = len(sums), np.empty(resamples)
    step = DRAWS_AT_ONCE // units
    for start in range(0, resamples, step):
        drawn = random.integers(units, size=(min(step, resamples - start), units))
        means[start : start + step] = sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1)
    return means
