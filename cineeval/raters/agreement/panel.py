"""All raters' scores of one dimension, compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from cineeval.raters.agreement import kappa
from cineeval.raters.agreement.kappa import LEVELS, Counts
from cineeval.raters.agreement.result import DimensionAgreement, RaterPair, RaterSummary

THRESHOLD = Fraction(3, 4)  # the method's


@dataclass(frozen=True)
class Panel:
    raters: Sequence[str]  # people first, then judges
    people: int
    item: Counts  # an entry for each rating; items count from 0 without gaps
    rater: Counts
    level: Counts

    @cached_property
    def votes(self) -> Counts:
        """How many people gave each item each level."""
        cell = (self.item * LEVELS + self.level)[self.rater < self.people]
        return np.bincount(cell, minlength=(int(self.item.max()) + 1) * LEVELS).reshape(-1, LEVELS)

    @cached_property
    def tables(self) -> dict[tuple[int, int], Counts]:
        """The confusion table of every two raters who share an item, all from one sparse product."""
        given = csr_array((np.ones_like(self.item), (self.item, self.rater * LEVELS + self.level)))
        together = (given.T @ given).tocoo()
        (first, row), (second, column) = np.divmod(together.row, LEVELS), np.divmod(together.col, LEVELS)
        kept = (first < second) & (first < self.people)
        pairs, which = np.unique(first[kept] * len(self.raters) + second[kept], return_inverse=True)
        tables = np.zeros((len(pairs), LEVELS, LEVELS), np.int64)
        tables[which, row[kept], column[kept]] = together.data[kept]
        return {divmod(int(pair), len(self.raters)): table for pair, table in zip(pairs, tables, strict=True)}

    def compare(self, name: str) -> DimensionAgreement:
        step = level_step(self.level)
        pairs = [
            _pair((self.raters[first], self.raters[second]), table, step)
            for (first, second), table in self.tables.items()
        ]
        # Fleiss's kappa needs as many raters for every item, though not the same ones.
        counts = self.votes.sum(1)
        shared = np.bincount(counts[counts > 1])
        usual = len(shared) - 1 - int(np.argmax(shared[::-1])) if len(shared) else 1
        votes = self.votes[counts == usual]
        return DimensionAgreement(
            name=name,
            n=len(votes),
            fleiss=kappa.fleiss(votes) if usual > 1 else None,
            calibrated=all(pair.calibrated for pair in pairs) if pairs else None,
            pairs=pairs,
            raters=self._summaries(),
        )

    def _summaries(self) -> dict[str, RaterSummary]:
        own = self.rater < self.people
        others = self.votes.sum(1)[self.item] - own
        others_sum = (self.votes @ np.arange(LEVELS))[self.item] - own * self.level
        lead = np.where(others > 0, self.level - others_sum / np.maximum(others, 1), 0)
        given, levels, compared, leads = (
            np.bincount(self.rater, weights) for weights in (None, self.level, others > 0, lead)
        )
        return {
            self.raters[rater]: RaterSummary(
                n=given[rater],
                mean=1 + levels[rater] / given[rater] / 2,
                bias=leads[rater] / compared[rater] / 2 if compared[rater] else None,
            )
            for rater in np.flatnonzero(given).tolist()
        }


def level_step(levels: Counts) -> int:
    """1 where half points are in use, else 2."""
    return 1 if (levels % 2).any() else 2


def number(value: Fraction | None) -> float | None:
    return None if value is None else float(value)


def _pair(raters: tuple[str, str], table: Counts, step: int) -> RaterPair:
    total, quadratic = int(table.sum()), kappa.cohen(table, kappa.QUADRATIC)
    return RaterPair(
        raters=raters,
        n=total,
        unweighted=number(kappa.cohen(table, kappa.UNWEIGHTED)),
        linear=number(kappa.cohen(table, kappa.LINEAR)),
        quadratic=number(quadratic),
        ci=kappa.quadratic_interval(table),
        calibrated=quadratic is not None and quadratic >= THRESHOLD,
        agreement=np.trace(table) / total,
        within_one=table[kappa.DISTANCE <= 2].sum() / total,
        scores=[1 + level / 2 for level in range(0, LEVELS, step)],
        confusion=table[::step, ::step].tolist(),
    )
