"""Agreement statistics. All work on counts, so their cost does not grow with the number of ratings."""

from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int64]

# Scores are held as levels, in half points from the bottom of the scale: 1 is 0, 1.5 is 1 and 5 is 8.
LEVELS = 9
# Enough for the two decimals that an interval is read to.
RESAMPLES = 2000

_STEPS = np.arange(LEVELS)
DISTANCE = np.abs(_STEPS[:, None] - _STEPS)
UNWEIGHTED, LINEAR, QUADRATIC = np.minimum(DISTANCE, 1), DISTANCE, DISTANCE**2


def score_of(level: int) -> Fraction:
    return 1 + Fraction(level, 2)


def cohen(table: Counts, penalties: Counts) -> Fraction | None:
    """Exact, so that 0.75 reaches the line. None when both raters gave one and the same score throughout."""
    by_chance = int(table.sum(1) @ penalties @ table.sum(0))
    return 1 - Fraction(int(table.sum()) * int((table * penalties).sum()), by_chance) if by_chance else None


def quadratic_interval(table: Counts) -> tuple[float, float] | None:
    """The 95% percentile bootstrap. Drawing items with replacement is a multinomial draw of the cells."""
    first, second = np.nonzero(table)
    total = int(table.sum())
    draws = np.random.default_rng(0).multinomial(total, table[first, second] / total, RESAMPLES)
    observed = draws @ (first - second) ** 2
    by_chance = draws @ (first**2 + second**2) - 2 * (draws @ first) * (draws @ second) / total
    defined = by_chance > 0
    if len(first) < 2 or not defined.any():
        return None
    low, high = np.quantile(1 - observed[defined] / by_chance[defined], [0.025, 0.975])
    return float(low), float(high)


def fleiss(votes: Counts) -> float | None:
    """`votes` has a row for each item and a column for each level; every row has the same sum."""
    raters, total = int(votes[0].sum()), int(votes.sum())
    observed = Fraction(int((votes * (votes - 1)).sum()), total * (raters - 1))
    by_chance = Fraction(int((votes.sum(0) ** 2).sum()), total**2)
    return float((observed - by_chance) / (1 - by_chance)) if by_chance < 1 else None


def spearman(first: NDArray[np.float64], second: NDArray[np.float64]) -> float | None:
    """None when either side has no variance."""
    if len(first) < 2 or not (np.ptp(first) and np.ptp(second)):
        return None
    from scipy.stats import spearmanr  # slow to import

    return float(spearmanr(first, second).statistic)
