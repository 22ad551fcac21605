"""Mismatches, defects and the judge's findings as one list, worst first."""

from collections.abc import Iterable, Mapping

from cineeval.rubric.schema import Rubric, RuleName
from cineeval.score.result import DimensionResult, Dismissal, Retake
from cineeval.score.retakes.defects import add_defects
from cineeval.score.retakes.judged import add_judged
from cineeval.score.retakes.listing import RetakeList
from cineeval.score.retakes.mismatches import add_mismatches
from cineeval.score.retakes.opening import add_opening
from cineeval.score.screening import FAILED_GENERATION, Screening
from cineeval.score.spans import Placed, overlap_s

# What is measured of the picture means nothing where the picture is missing.
_FROM_THE_PICTURE = ("camera", "shots", "transition", "pace", "light", "focus", "defect")


def collect_retakes(
    screening: Screening,
    rubric: Rubric,
    dimensions: Mapping[str, DimensionResult] | None = None,
    *,
    others: Iterable[Retake] = (),
    dismissals: Iterable[Dismissal] = (),
) -> RetakeList:
    """Without `dimensions`, it holds what measurement alone finds. `others` are retakes as they stand."""
    dimensions = dimensions or {}
    dimension_of: dict[RuleName, str] = {
        each.rule: key for key, each in reversed(rubric.dimensions.items()) if each.rule
    }
    judged = [
        rule
        for key, result in dimensions.items()
        if (rule := rubric.dimensions[key].rule) and result.llm_score is not None and not result.unsupported
    ]
    found = RetakeList()
    add_mismatches(found, screening, dimension_of, judged)
    add_opening(found, screening)
    add_defects(found, screening, dismissals, dimension_of.get("stability"))
    failed = Placed((each, each.span) for each in found.retakes if each.defect in FAILED_GENERATION)
    found.retakes = [each for each in found.retakes if not _is_consequence(each, failed)]
    found.remarks = [each for each in found.remarks if not _is_consequence(each, failed)]
    names = {key: each.name[screening.lang] for key, each in rubric.dimensions.items()}
    add_judged(found, screening, dimensions, names)
    found.retakes += others
    return found.in_order()


def _is_consequence(retake: Retake, failed: Placed[Retake]) -> bool:
    """Whether it lies mostly within a blank or noise, which is then the one cause."""
    span = start_s, end_s = retake.span
    within_s = sum(overlap_s(span, place) for _, place in failed.near(span))
    is_measured = retake.kind in _FROM_THE_PICTURE and retake.defect not in FAILED_GENERATION
    return is_measured and within_s > 0 and 2 * within_s >= end_s - start_s
