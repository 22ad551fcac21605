"""A batch's means and rates, as `batch --json` and summary.json hold them."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from math import sqrt
from statistics import NormalDist, fmean
from typing import Literal

import numpy as np
from pydantic import BaseModel

from cineeval.batch.results import ItemResult, Metric, Run
from cineeval.intervals import LEVEL, mean_interval
from cineeval.score.result import Usage
from cineeval.score.scale import HIGHEST_SCORE, LOWEST_SCORE

FORMAT = 1
MAX_ITEMS_LISTED = 100

# What an interval treats as independent. Where a whole batch has one prompt, it speaks of that prompt alone.
Resampled = Literal["prompts", "videos"]


class Mean(BaseModel):
    mean: float
    ci: tuple[float, float] | None  # 95%; None where all come from one prompt
    n: int


class Rate(BaseModel):
    rate: float
    ci: tuple[float, float]
    count: int
    n: int


class Slice(BaseModel):
    """All the items, or those of one tag or category."""

    items: int
    failed: int  # evaluations, which are in no mean
    unscored: int  # evaluated, but their briefs ask for nothing that can be measured
    score: Mean | None  # of the metric; a gate failure counts as the lowest score
    pass_rate: Rate | None  # where the rubric has a pass rule
    gate_failure_rate: Rate | None  # where there is a gate


class BatchSummary(Slice):
    format: int = FORMAT
    rubric: str
    out: str  # the folder's name
    metric: Metric
    resampled: Resampled
    complete: bool  # every item has been evaluated
    unfinished: int  # never reached, since the run was stopped
    reused: int  # finished by an earlier run
    statuses: dict[str, int]
    dimensions: dict[str, Mean]
    roles: dict[str, Mean]
    layers: dict[str, Mean]
    tags: dict[str, Slice]
    categories: dict[str, Slice]
    decisions: dict[str, int]
    causes: dict[str, int]  # how many items have a retake for each, the commonest first
    defect_types: dict[str, int]  # how many have each, likewise
    prompt_sources: dict[str, int]
    left_out: dict[str, int] = {}  # files and prompts that made no item, by the reason
    errors: dict[str, str]  # the first MAX_ITEMS_LISTED, by id
    warned: int  # items with warnings of their own
    item_warnings: dict[str, list[str]]  # the first MAX_ITEMS_LISTED, by id
    usage: Usage  # of this run alone
    stopped: str | None  # why it ended early
    warnings: list[str]


def group_scores(groups: Mapping[str, list[str]], scores: Mapping[str, float]) -> dict[str, float]:
    """The mean of each role's or layer's dimensions, for those that have any."""
    own = {name: [scores[key] for key in keys if key in scores] for name, keys in groups.items()}
    return {name: fmean(values) for name, values in own.items() if values}


class _ScoreSample:
    def __init__(self) -> None:
        self._values, self._prompts = array("d"), array("i")

    def __len__(self) -> int:
        return len(self._values)

    def add(self, value: float, prompt: int) -> None:
        self._values.append(value)
        self._prompts.append(prompt)

    def mean(self) -> Mean:
        found = mean_interval(np.array(self._values), self._prompts, within=(LOWEST_SCORE, HIGHEST_SCORE))
        return Mean(mean=found.mean, ci=found.ci, n=found.n)

    def rate(self) -> Rate:
        """Wilson's interval, which unlike a bootstrap has a width when no item has failed."""
        values, prompts = np.array(self._values), np.array(self._prompts)
        n, rate = len(values), float(values.mean())
        # Seeds of one prompt tend to fail together, and then count as fewer.
        effective: float = len(np.unique(prompts))
        if 0 < rate < 1 and effective > 1:
            clustered = float((np.bincount(prompts, values - rate) ** 2).sum())
            effective = n / max(1, clustered / (n * rate * (1 - rate)))
        spread = NormalDist().inv_cdf((1 + LEVEL) / 2) ** 2 / effective
        centre, margin = rate + spread / 2, sqrt(spread * (rate * (1 - rate) + spread / 4))
        low, high = (centre - margin) / (1 + spread), (centre + margin) / (1 + spread)
        ci = (low if rate > 0 else 0.0, high if rate < 1 else 1.0)
        return Rate(rate=rate, ci=ci, count=int(values.sum()), n=n)


class _SliceTally:
    def __init__(self) -> None:
        self.items = self.failed = 0
        self.scores, self.passes, self.gate_failures = _ScoreSample(), _ScoreSample(), _ScoreSample()

    def slice(self) -> Slice:
        return Slice(
            items=self.items,
            failed=self.failed,
            unscored=self.items - self.failed - len(self.scores),
            score=self.scores.mean() if self.scores else None,
            pass_rate=self.passes.rate() if self.passes else None,
            gate_failure_rate=self.gate_failures.rate() if self.gate_failures else None,
        )


_COUNTED: dict[str, Callable[[ItemResult], Iterable[str | None]]] = {
    "statuses": lambda row: [row.status],
    "decisions": lambda row: [row.decision],
    "causes": lambda row: row.causes,
    "defect_types": lambda row: row.defect_types,
    "prompt_sources": lambda row: [row.prompt_source],
}


def summarise(
    run: Run, rows: Iterable[ItemResult], *, has_pass_rule: bool, resampled: Resampled, **facts: object
) -> BatchSummary:
    """One pass that keeps only numbers. `facts` are the fields that rows cannot tell."""
    whole = _SliceTally()
    tags, categories = defaultdict[str, _SliceTally](_SliceTally), defaultdict[str, _SliceTally](_SliceTally)
    outline = run.outline
    groups = {"dimensions": {key: [key] for key in outline.paths}, "roles": outline.roles}
    groups["layers"] = outline.layers
    samples = {kind: {key: _ScoreSample() for key in keys} for kind, keys in groups.items()}
    counts = defaultdict[str, Counter[str]](Counter)
    errors: dict[str, str] = {}
    item_warnings: dict[str, list[str]] = {}
    warned = 0
    prompts: dict[str, int] = {}
    for row in rows:
        prompt = prompts.setdefault(row.prompt_key if resampled == "prompts" else row.id, len(prompts))
        score = row.score(run.metric)
        for kind, values_of in _COUNTED.items():
            counts[kind].update(filter(None, values_of(row)))
        if row.failed and len(errors) < MAX_ITEMS_LISTED:
            errors[row.id] = row.error or ""
        warned += bool(row.warnings)
        if row.warnings and len(item_warnings) < MAX_ITEMS_LISTED:
            item_warnings[row.id] = row.warnings
        own = [tags[tag] for tag in row.tags] + ([categories[row.category]] if row.category else [])
        for tally in (whole, *own):
            tally.items += 1
            tally.failed += row.failed
            if score is not None:
                tally.scores.add(score, prompt)
            if has_pass_rule and run.method.judge_model and not row.failed:
                tally.passes.add(bool(row.passed), prompt)
            if run.method.gate and not row.failed:
                tally.gate_failures.add(row.status == "gate_failed", prompt)
        scores = run.dimension_scores(row)
        for kind, members in groups.items():
            for key, value in group_scores(members, scores).items():
                samples[kind][key].add(value, prompt)
    means = {kind: {key: each.mean() for key, each in own.items() if each} for kind, own in samples.items()}
    return BatchSummary.model_validate(
        dict(whole.slice())
        | means
        | {kind: dict(counts[kind].most_common()) for kind in _COUNTED}
        | facts
        | {
            "rubric": run.rubric,
            "metric": run.metric,
            "resampled": resampled,
            "items": run.items,
            "complete": whole.items == run.items and not whole.failed,
            "unfinished": run.items - whole.items,
            "tags": {tag: tags[tag].slice() for tag in sorted(tags)},
            "categories": {name: categories[name].slice() for name in sorted(categories)},
            "errors": errors,
            "warned": warned,
            "item_warnings": item_warnings,
        }
    )
