"""A batch run as a rater, held against what people said of the same items."""

from collections.abc import Sequence

import numpy as np

from cineeval.batch.results import Batch
from cineeval.intervals import Floats
from cineeval.raters.agreement import kappa
from cineeval.raters.agreement.kappa import LEVELS, Counts
from cineeval.raters.agreement.panel import number
from cineeval.raters.agreement.ratings import Ratings, mean_scores
from cineeval.raters.agreement.result import JudgeDimension, Verdicts
from cineeval.raters.agreement.totals import Totals
from cineeval.rubric.schema import Rubric


def judge_scores(batch: Batch, items: Sequence[str], dimension: str) -> Floats:
    """Of each item; NaN where the run has none. A run without a judge gives its rule scores."""
    judged = batch.run.metric == "overall_score"
    given = {
        each.id: (each.dimensions if judged else each.rule_scores).get(dimension) for each in batch.results
    }
    return np.array([given.get(item) for item in items], float)


def nearest_level(scores: Floats, step: int) -> Counts:
    """Kappa compares categories, so blended scores and means are rounded, half up, to the people's steps."""
    return np.floor(np.round((np.clip(scores, 1, 5) - 1) * 2 / step, 9) + 0.5).astype(np.int64) * step


def against_mean(scores: Floats, votes: Counts, step: int) -> JudgeDimension:
    """`scores` and `votes` are of the same items, none of them missing."""
    means = 1 + votes @ np.arange(LEVELS) / votes.sum(1) / 2
    cells = nearest_level(means, step) * LEVELS + nearest_level(scores, step)
    table = np.bincount(cells, minlength=LEVELS**2).reshape(LEVELS, LEVELS)
    return JudgeDimension(
        n=len(scores),
        quadratic=number(kappa.cohen(table, kappa.QUADRATIC)),
        ci=kappa.quadratic_interval(table),
        spearman=kappa.spearman(scores, means),
    )


def against_totals(batch: Batch, ratings: Ratings, rubric: Rubric) -> tuple[float | None, Verdicts | None]:
    """Spearman's correlation of the overall scores, and how the verdicts compare."""
    totals, results = Totals(rubric, batch.run), {result.id: result for result in batch.results}
    scores: list[tuple[float, float]] = []
    items: dict[tuple[bool, bool], list[str]] = {(a, b): [] for a in (True, False) for b in (True, False)}
    for item, given in ratings.by_item():
        if (result := results.get(item)) is None:
            continue
        people, score = totals.of(mean_scores(given), result.category), result.score(batch.run.metric)
        if score is not None and people.score is not None:
            scores.append((score, people.score))
        if result.passed is not None and people.passed is not None:
            items[result.passed, people.passed].append(item)
    correlation = kappa.spearman(*np.array(scores).reshape(-1, 2).T)
    if not rubric.pass_rule:
        return correlation, None
    false_passes, false_fails = items[True, False], items[False, True]
    failed, passed = len(false_passes + items[False, False]), len(false_fails + items[True, True])
    return correlation, Verdicts(
        n=failed + passed,
        people_passed=passed,
        people_failed=failed,
        false_passes=false_passes,
        false_fails=false_fails,
        false_pass_rate=len(false_passes) / failed if failed else None,
        false_fail_rate=len(false_fails) / passed if passed else None,
    )
