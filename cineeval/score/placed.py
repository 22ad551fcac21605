"""Finding the things that lie in a stretch of a video."""

from collections.abc import Iterable
from typing import Generic, TypeVar

import numpy as np

from cineeval.score.plan.alignment import Span

TIME_SLACK_S = 1e-6

Thing = TypeVar("Thing")


class Placed(Generic[Thing]):
    """Things at places in a video, so that each of many segments finds its own without a walk through all."""

    def __init__(self, items: Iterable[tuple[Thing, Span]]) -> None:
        self.items = list(items)
        self._starts, self._ends = np.array([place for _, place in self.items]).reshape(-1, 2).T

    def near(self, span: Span) -> list[tuple[Thing, Span]]:
        found = np.flatnonzero((self._ends >= span[0]) & (self._starts <= span[1] + TIME_SLACK_S))
        return [self.items[index] for index in found]
