"""Ranking three runs or more on the items that they share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from math import comb
from statistics import fmean

import numpy as np

from cineeval.batch.results import Batch, ItemResult
from cineeval.comparison.difference import TIE_DECIMALS, Sample, fewest_differing, is_higher
from cineeval.comparison.losses import LostVideo, least_favourable, with_lost
from cineeval.comparison.pairing import clusters_of, some_ids
from cineeval.comparison.result import Rank, Side, Sweep, SweepRun
from cineeval.comparison.sides import share
from cineeval.errors import InputError
from cineeval.intervals import LEVEL, mean_interval
from cineeval.phrases import Lang, phrase
from cineeval.score.result import Outline
from cineeval.score.scale import HIGHEST_SCORE, LOWEST_SCORE


@dataclass(frozen=True)
class _Entrant:
    batch: Batch
    side: Side
    rows: dict[str, ItemResult]
    scores: dict[str, float]  # a failed item has the lowest, so that failing never raises a rank

    @classmethod
    def of(cls, batch: Batch, side: Side) -> "_Entrant":
        rows = {row.id: row for row in batch.results}
        scores = {
            key: LOWEST_SCORE if row.failed else row.score(batch.run.metric) for key, row in rows.items()
        }
        return cls(batch, side, rows, {key: score for key, score in scores.items() if score is not None})


class _Field:
    """The runs' scores on the shared items."""

    def __init__(self, entrants: list[_Entrant]) -> None:
        self.entrants = entrants
        everywhere = set.intersection(*(set(each.scores) for each in entrants))
        self.ids = sorted(key for key in everywhere if not all(each.rows[key].failed for each in entrants))
        if not self.ids:
            runs = "; ".join(f"{each.side.name}: {some_ids(each.batch)}" for each in entrants)
            raise InputError(f"no id has a score in all the runs, and items are paired by id ({runs})")
        self.resampled, self._cluster_of = clusters_of([each.rows for each in entrants], self.ids)
        self.clusters = [self._cluster_of(key) for key in self.ids]
        self.scores = np.array([[each.scores[key] for key in self.ids] for each in entrants], float)
        self.means = self.scores.mean(axis=1).round(TIE_DECIMALS)
        self.pair_level = 1 - (1 - LEVEL) / comb(len(entrants), 2)

    def against(self, baseline: int, candidate: int) -> tuple[Sample, list[LostVideo]]:
        one, other = self.entrants[baseline], self.entrants[candidate]
        lost = [
            LostVideo(score, self._cluster_of(key))
            for key, score in one.scores.items()
            if key not in other.rows and not one.rows[key].failed
        ]
        return Sample(self.scores[baseline], self.scores[candidate], self.clusters), lost

    def ties(self) -> list[list[int]]:
        """For each run, those that it cannot be told from. All the pairs' tests hold together."""
        pairs = list(combinations(np.argsort(self.means, kind="stable").tolist(), 2))
        level = self.pair_level
        tied: list[list[int]] = [[] for _ in self.entrants]
        for lower, higher in pairs:
            sample, lost = self.against(lower, higher)
            if not (is_higher(sample, level) and (not lost or is_higher(with_lost(sample, lost), level))):
                tied[lower].append(higher)
                tied[higher].append(lower)
        return [sorted(each) for each in tied]

    def dimensions(self) -> list[dict[str, float]]:
        values: list[dict[str, list[float]]] = [{} for _ in self.entrants]
        for key in self.ids:
            scores = [each.batch.run.dimension_scores(each.rows[key]) for each in self.entrants]
            for dimension in set.intersection(*map(set, scores)):
                for own, given in zip(values, scores, strict=True):
                    own.setdefault(dimension, []).append(given[dimension])
        order = self.entrants[0].batch.run.outline.paths
        return [{key: fmean(own[key]) for key in order if key in own} for own in values]


def rank_runs(batches: Sequence[Batch], sides: Sequence[Side], outline: Outline, lang: Lang) -> Sweep:
    field = _Field([_Entrant.of(*each) for each in zip(batches, sides, strict=True)])
    run, ties, dimensions = batches[-1].run, field.ties(), field.dimensions()
    level = 1 - (1 - LEVEL) / len(batches)  # Bonferroni's correction
    all_ids = {row.id for batch in batches for row in batch.results}
    has_pass_rule = any(row.passed is not None for batch in batches for row in batch.results)

    def standing(at: int, entrant: _Entrant) -> SweepRun:
        batch, scale = entrant.batch, (LOWEST_SCORE, HIGHEST_SCORE)
        return SweepRun(
            **dict(entrant.side),
            rank=1 + int((field.means > field.means[at]).sum()),
            mean=field.means[at],
            ci=mean_interval(field.scores[at], field.clusters, level=level, within=scale).ci,
            tied_with=[sides[other].name for other in ties[at]],
            failed=sum(entrant.rows[key].failed for key in field.ids),
            missing=len(all_ids) - len(entrant.rows),
            gate_failure_rate=share(batch, _failed_the_gate) if run.method.gate else None,
            pass_rate=share(batch, _passed) if has_pass_rule and run.method.judge_model else None,
            dimensions=dimensions[at],
        )

    runs = [standing(*each) for each in enumerate(field.entrants)]
    return Sweep(
        metric=run.metric,
        ranking=[Rank(**dict(each)) for each in sorted(runs, key=lambda each: each.rank)],
        runs=runs,
        verdict=least_favourable(*field.against(0, -1)),
        items=len(field.ids),
        prompts=len(set(field.clusters)),
        resampled=field.resampled,
        level=level,
        rubric=run.rubric,
        method=run.method,
        lang=lang,
        outline=outline,
        warnings=list(_warnings(field, runs, lang)),
    )


def _failed_the_gate(row: ItemResult) -> bool:
    return row.status == "gate_failed"


def _passed(row: ItemResult) -> bool:
    return bool(row.passed)


def _warnings(field: _Field, runs: list[SweepRun], lang: Lang) -> Iterator[str]:
    def say(key: str, **values: object) -> str:
        return phrase(f"comparison.warning.{key}", lang, **values)

    for run in runs:
        if run.failed:
            yield say("failed_in_sweep", name=run.name, count=run.failed, items=len(field.ids))
        if run.missing:
            yield say("missing_in_sweep", name=run.name, count=run.missing)
    reworded = [key for key in field.ids if len({each.rows[key].prompt_key for each in field.entrants}) > 1]
    if reworded:
        yield say("reworded", count=len(reworded), example=reworded[0])
    if field.resampled == "videos" and len(field.ids) > 1:
        yield say("one_prompt")
    if len(field.ids) < (fewest := fewest_differing(field.pair_level)):
        yield say("small_sweep", items=len(field.ids), runs=len(runs), fewest=fewest)
