"""Step 1: which of a round's items want a second look."""

from fractions import Fraction
from typing import Literal

from pydantic import BaseModel

from cineeval.raters.agreement.ratings import Scores, mean_scores
from cineeval.raters.calibration.rounds import RoundRecord, Verdict, verdict_of

# Raters this far apart on a dimension are reading its scale differently.
RULING_GAP = 2

Cause = Literal["split", "gap", "near_line", "at_floor"]


class Case(BaseModel):
    item: str
    category: str | None
    causes: list[Cause]
    disputed: list[str]  # the dimensions with a gap
    judge: dict[str, float]
    people: dict[str, dict[str, float]]  # by rater
    rulings: dict[str, float]
    total: float | None  # as it stands: rulings, else the people's mean, else the judge
    verdict: Verdict | None
    open: bool  # it lacks a ruling, or one on some disputed dimension


def find_cases(record: RoundRecord) -> list[Case]:
    """Open ones first; then split verdicts, gaps, and the nearest to the line."""
    rule = record.rubric.pass_rule
    cases = [case for item in record.items if (case := _case(record, item))]

    def urgency(case: Case) -> tuple[bool, bool, bool, float]:
        distance = abs(case.total - float(rule.min_total)) if rule and case.total else 0
        return not case.open, "split" not in case.causes, "gap" not in case.causes, distance

    return sorted(cases, key=urgency)


def _case(record: RoundRecord, item: str) -> Case | None:
    result, rule = record.items[item], record.rubric.pass_rule
    judge, people, ruled = record.judged(item), record.rated.get(item, {}), record.ruled.get(item, {})
    everyone = [judge, *people.values()]
    disputed = [key for key in record.rubric.dimensions if _spread(everyone, key) >= RULING_GAP]
    verdicts = {result.passed, *(record.totals.of(each, result.category).passed for each in people.values())}
    totals = [
        (each, record.totals.of(each, result.category)) for each in (judge, mean_scores(people)) if each
    ]
    found: dict[Cause, bool] = {
        "split": {True, False} <= verdicts,
        "gap": bool(disputed),
        "near_line": any(total.borderline for _, total in totals),
        # The total passes, so one point on the weakest dimension decides.
        "at_floor": any(
            rule and rule.min_each > 1 and (total.score or 0) >= float(rule.min_total)
            for scores, total in totals
            if rule and min(scores.values()) <= Fraction(rule.min_each)
        ),
    }
    if not any(found.values()):
        return None
    standing, _ = record.settled(item)
    return Case(
        item=item,
        category=result.category,
        causes=[cause for cause, holds in found.items() if holds],
        disputed=disputed,
        judge=_floats(judge),
        people={rater: _floats(scores) for rater, scores in people.items()},
        rulings=_floats(ruled),
        total=standing.score,
        verdict=verdict_of(standing.passed),
        open=not ruled or any(key not in ruled for key in disputed),
    )


def _spread(everyone: list[Scores], dimension: str) -> Fraction:
    given = [scores[dimension] for scores in everyone if dimension in scores]
    return max(given) - min(given) if len(given) > 1 else Fraction()


def _floats(scores: Scores) -> dict[str, float]:
    return {key: float(score) for key, score in scores.items()}
