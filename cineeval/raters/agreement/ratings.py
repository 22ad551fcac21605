"""People's scores as columns of numbers, whatever the shape of the tables that they came in."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from cineeval.raters.agreement.kappa import LEVELS, Counts, score_of

Scores = dict[str, Fraction]  # by dimension

_SCORES = [score_of(level) for level in range(LEVELS)]


@dataclass(frozen=True)
class Ratings:
    items: list[str]
    dimensions: list[str]
    raters: list[str]
    # An entry for each rating: indexes into the lists above, and the score's level.
    item: Counts
    dimension: Counts
    rater: Counts
    level: Counts
    categories: dict[str, str] = field(default_factory=dict)  # by item, where the table gives them
    warnings: list[str] = field(default_factory=list)

    def by_item(self) -> Iterator[tuple[str, dict[str, Scores]]]:
        """Each item with its scores, by rater."""
        order = np.lexsort((self.rater, self.item))
        columns = (column[order].tolist() for column in (self.item, self.rater, self.dimension, self.level))
        given: dict[str, Scores] = {}
        last = -1
        for item, rater, dimension, level in zip(*columns, strict=True):
            if item != last and given:
                yield self.items[last], given
                given = {}
            given.setdefault(self.raters[rater], {})[self.dimensions[dimension]] = _SCORES[level]
            last = item
        if given:
            yield self.items[last], given


def mean_scores(given: dict[str, Scores]) -> Scores:
    """What several raters' scores of one item count as."""
    halves: dict[str, list[int]] = {}  # whole numbers add far faster than fractions
    for scores in given.values():
        for key, score in scores.items():
            halves.setdefault(key, []).append(2 * score.numerator // score.denominator)
    return {key: Fraction(sum(each), 2 * len(each)) for key, each in halves.items()}
