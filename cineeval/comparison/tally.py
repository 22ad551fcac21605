"""The pairs' scores as samples: overall, by dimension, by role or layer, by slice, and as rates."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from heapq import nsmallest
from statistics import fmean

from cineeval.batch.results import ItemResult, Run
from cineeval.comparison.difference import TIE_DECIMALS, Sample, paired_difference
from cineeval.comparison.pairing import ItemPair, Pairing
from cineeval.comparison.result import Difference, Regression
from cineeval.score.scale import LOWEST_SCORE

MAX_REGRESSIONS = 10


class Tally:
    def __init__(self, run: Run, pairing: Pairing) -> None:
        self._run, self._pairing = run, pairing

    def overall(self) -> Sample:
        return self._sample(self._pairing.scored)

    def with_failures_lowest(self) -> Sample:
        """The same, as if a video that could not be evaluated had failed the gate."""
        failed = [
            pair
            for pair in self._pairing.shared
            if pair.baseline.failed != pair.candidate.failed
            and any(side.score(self._run.metric) for side in (pair.baseline, pair.candidate))
        ]
        return self._sample(self._pairing.scored + failed)

    def groups(self, members: Mapping[str, list[str]]) -> dict[str, Sample]:
        """The mean of each group's dimensions. In each pair, only those that both sides have count."""
        rows = defaultdict(list)
        for pair in self._pairing.scored:
            both = self._dimensions(pair)
            for name, keys in members.items():
                if scores := [both[key] for key in keys if key in both]:
                    baseline, candidate = (
                        scores[0] if len(scores) == 1 else map(fmean, zip(*scores, strict=True))
                    )
                    rows[name].append((baseline, candidate, pair.cluster))
        return {name: Sample.of(rows[name]) for name in members if name in rows}

    def slices(self, labels_of: Callable[[ItemResult], Iterable[str | None]]) -> dict[str, Difference]:
        """A pair has the labels of both its sides."""
        pairs = defaultdict(list)
        for pair in self._pairing.scored:
            for label in {*labels_of(pair.baseline), *labels_of(pair.candidate)}:
                if label:
                    pairs[label].append(pair)
        return {label: paired_difference(self._sample(pairs[label])) for label in sorted(pairs)}

    def rate(self, counts: Callable[[ItemResult], bool]) -> Difference:
        pairs = [pair for pair in self._pairing.shared if not (pair.baseline.failed or pair.candidate.failed)]
        rows = ((counts(pair.baseline), counts(pair.candidate), pair.cluster) for pair in pairs)
        return paired_difference(Sample.of(rows), scale=1)

    def regressions(self) -> list[Regression]:
        def change(pair: ItemPair) -> float:
            return round(self._score(pair.candidate) - self._score(pair.baseline), TIE_DECIMALS)

        def regression(pair: ItemPair) -> Regression:
            fell = [(key, scores) for key, scores in self._dimensions(pair).items() if scores[1] < scores[0]]
            return Regression(
                id=pair.baseline.id,
                baseline=self._score(pair.baseline),
                candidate=self._score(pair.candidate),
                difference=change(pair),
                dimensions=dict(sorted(fell, key=lambda each: each[1][1] - each[1][0])),
                gate_failed_items=pair.candidate.gate_failed_items,
            )

        worst = nsmallest(MAX_REGRESSIONS, self._pairing.scored, key=change)
        return [regression(pair) for pair in worst if change(pair) < 0]

    def _sample(self, pairs: Iterable[ItemPair]) -> Sample:
        return Sample.of((self._score(p.baseline), self._score(p.candidate), p.cluster) for p in pairs)

    def _score(self, result: ItemResult) -> float:
        score = result.score(self._run.metric)
        return LOWEST_SCORE if score is None else score

    def _dimensions(self, pair: ItemPair) -> dict[str, tuple[float, float]]:
        before, after = map(self._run.dimension_scores, (pair.baseline, pair.candidate))
        return {key: (score, after[key]) for key, score in before.items() if key in after}
