"""The result of a comparison, as `compare --json` and comparison.json hold it."""

from typing import Literal

from pydantic import BaseModel

from cineeval.batch.results import Metric
from cineeval.phrases import Lang
from cineeval.score.result import Method, Outline

FORMAT = 1

Verdict = Literal["better", "worse", "inconclusive"]  # of the candidate
# What one run has for an id. `no_score`: with no judge, the brief asks for nothing that can be measured.
State = Literal["scored", "missing", "error", "incomplete", "no_score"]


class Difference(BaseModel):
    """The two runs' means over the same pairs, and the candidate's less the baseline's."""

    pairs: int
    prompts: int
    baseline: float
    candidate: float
    difference: float
    ci: tuple[float, float] | None  # None: one pair, or one prompt among several
    wins: int  # pairs in which the candidate is higher
    losses: int


class Finding(Difference):
    verdict: Verdict


class Side(BaseModel):
    """One run. Its rates are shares of its evaluated items, and None where its rows cannot tell."""

    name: str
    folder: str  # as `paths.portable` gives it, from `out` or else the working folder
    items: int
    warned: int  # items with warnings of their own
    item_warnings: dict[str, list[str]]  # the first MAX_ITEMS_LISTED, by id
    regenerate_rate: float | None
    defect_rates: dict[str, float] | None  # by type, for those that any of the runs has
    retake_rates: dict[str, float] | None  # by kind, likewise


class Unpaired(BaseModel):
    id: str
    baseline: State
    candidate: State
    error: str | None


class Regression(BaseModel):
    id: str
    baseline: float
    candidate: float
    difference: float
    dimensions: dict[str, tuple[float, float]]  # baseline and candidate of those that fell, furthest first
    gate_failed_items: list[str]  # the candidate's


class BatchComparison(Finding):
    format: int = FORMAT
    metric: Metric
    reason: str
    lost: int  # scored in the baseline, and missing or failed in the candidate
    more_prompts: int | None  # None once there is a verdict; 0 if the runs are known to be level
    resampled: Literal["prompts", "videos"]  # videos, if all have one prompt
    gate_failure_rate: Difference | None  # these two also count the pairs that have no score
    pass_rate: Difference | None
    dimension_level: float  # of each dimension's interval, so that all of them hold at once at 95%
    dimensions: dict[str, Finding]
    roles: dict[str, Difference]
    layers: dict[str, Difference]
    tags: dict[str, Difference]
    categories: dict[str, Difference]
    regressions: list[Regression]
    unpaired: list[Unpaired]
    runs: dict[Literal["baseline", "candidate"], Side]
    rubric: str
    method: Method
    lang: Lang
    outline: Outline
    warnings: list[str]


class Rank(BaseModel):
    name: str
    rank: int  # from 1; runs with the same mean share it
    mean: float
    ci: tuple[float, float] | None  # None: one video
    tied_with: list[str]  # the runs that it cannot be told from


class SweepRun(Side, Rank):
    failed: int  # of the shared items, those that it could not evaluate and that count as the lowest score
    missing: int  # ids that another run has and it lacks
    gate_failure_rate: float | None
    pass_rate: float | None
    dimensions: dict[str, float]  # means over the shared items that have the dimension in every run


class Sweep(BaseModel):
    """Three runs or more, on the items that they share."""

    format: int = FORMAT
    metric: Metric
    ranking: list[Rank]  # best first
    runs: list[SweepRun]  # in the order given
    verdict: Verdict  # of the last run against the first
    items: int
    prompts: int
    resampled: Literal["prompts", "videos"]
    level: float  # of each run's interval, so that all of them hold at once at 95%
    rubric: str
    method: Method
    lang: Lang
    outline: Outline
    warnings: list[str]
