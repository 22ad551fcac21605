"""Stretches of a video, and finding the things that lie in one."""

from collections.abc import Iterable
from typing import Generic, TypeVar

import numpy as np

Span = tuple[float, float]  # start and end, in seconds

TIME_SLACK_S = 1e-6

Thing = TypeVar("Thing")


def overlap_s(first: Span, second: Span) -> float:
    return max(0.0, min(first[1], second[1]) - max(first[0], second[0]))


class Placed(Generic[Thing]):
    """Things at places in a video, so that each of many segments finds its own without a walk through all."""

    def __init__(self, items: Iterable[tuple[Thing, Span]]) -> None:
        self.items = list(items)
        self._starts, self._ends = np.array([place for _, place in self.items]).reshape(-1, 2).T

    def near(self, span: Span) -> list[tuple[Thing, Span]]:
        found = np.flatnonzero((self._ends >= span[0]) & (self._starts <= span[1] + TIME_SLACK_S))
        return [self.items[index] for index in found]
