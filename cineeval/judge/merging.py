"""One answer from several: from repeats of a question, or from the calls that it was split into."""

import statistics
from collections.abc import Sequence
from dataclasses import replace

from cineeval.questions.question import DimensionAnswer


def median_of(answers: Sequence[DimensionAnswer]) -> DimensionAnswer:
    """The median score, with the words of the answer nearest to it. Not applicable if most say so."""
    declined, warnings = [answer for answer in answers if answer.score is None], _warnings(answers)
    if 2 * len(declined) > len(answers):
        return replace(declined[0], warnings=warnings)
    counted = _counted(answers)
    scores = [answer.score or 0 for answer in counted]
    median = statistics.median(scores)
    nearest = min(counted, key=lambda answer: abs((answer.score or 0) - median))
    return replace(nearest, score=median, spread=max(scores) - min(scores), warnings=warnings)


def mean_of(answers: Sequence[DimensionAnswer]) -> DimensionAnswer:
    """The mean score, with the words of the worst and the findings of all."""
    counted = _counted(answers)
    if not counted:
        return answers[0]
    return replace(
        min(counted, key=lambda answer: answer.score or 0),
        score=statistics.fmean(answer.score or 0 for answer in counted),
        evidence=tuple(dict.fromkeys(cited for answer in counted for cited in answer.evidence)),
        faults=tuple(dict.fromkeys(fault for answer in answers for fault in answer.faults)),
        warnings=_warnings(answers),
    )


def _counted(answers: Sequence[DimensionAnswer]) -> list[DimensionAnswer]:
    """A score without evidence must not move one that has some."""
    scored = [answer for answer in answers if answer.score is not None]
    return [answer for answer in scored if not answer.unsupported] or scored


def _warnings(answers: Sequence[DimensionAnswer]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(warning for answer in answers for warning in answer.warnings))
