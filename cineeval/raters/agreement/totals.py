"""The overall score and verdict that people's scores give, by the same arithmetic as a report."""

from dataclasses import dataclass
from fractions import Fraction

from cineeval.batch.results import Run
from cineeval.phrases import Lang
from cineeval.raters.agreement.ratings import Scores
from cineeval.rubric.schema import Rubric
from cineeval.score.aggregate import aggregate
from cineeval.score.weights import Weighting


@dataclass(frozen=True)
class Total:
    score: float | None = None  # None where a pass rule lacks a dimension
    passed: bool | None = None
    excellent: bool = False
    borderline: bool = False


class Totals:
    """Adds up scores under the weights of a run: the first of `runs` that has the item's category."""

    def __init__(self, rubric: Rubric, *runs: Run) -> None:
        self._rubric = rubric
        self._weightings = {
            category: Weighting({key: Fraction(str(weights.get(key, 0))) for key in rubric.weighted_ids})
            for run in reversed(runs)
            for category, weights in run.weights.items()
        }
        self._known: dict[object, Total] = {}  # four dimensions have only 625 combinations

    def of(self, scores: Scores, category: str | None) -> Total:
        weighting = self._weightings.get(category or "")
        if weighting is None:
            return Total()
        key = (category, *((name, *score.as_integer_ratio()) for name, score in scores.items()))
        if key not in self._known:
            report = aggregate(self._rubric, {}, scores, weighting=weighting)
            flags = (report.verdict.excellent, report.verdict.borderline) if report.verdict else ()
            self._known[key] = Total(report.overall_score, report.passed, *flags)
        return self._known[key]

    def reason(self, scores: Scores, category: str | None, lang: Lang) -> str:
        """Why these scores pass or fail; empty where no pass rule can be applied to them."""
        weighting = self._weightings.get(category or "")
        verdict = weighting and aggregate(self._rubric, {}, scores, weighting=weighting, lang=lang).verdict
        return verdict.reason if verdict else ""


def exact(scores: dict[str, float]) -> Scores:
    """Stored scores as the decimals that they were written as."""
    return {key: Fraction(str(score)) for key, score in scores.items()}
