"""One answer from several: from repeats of a question, or from the calls that it was split into."""

import statistics
from collections.abc import Sequence
from dataclasses import replace

from cineeval.questions.question import DimensionAnswer


def median_of(answers: Sequence[DimensionAnswer]) -> DimensionAnswer:
    """The median score, with the words of the answer nearest to it. Not applicable if most say so."""
    scores = [answer.score for answer in answers if answer.score is not None]
    warnings = _warnings(answers)
    if 2 * len(scores) < len(answers):
        return replace(next(answer for answer in answers if answer.score is None), warnings=warnings)
    median = statistics.median(scores)
    nearest = min(
        (answer for answer in answers if answer.score is not None),
        key=lambda answer: (abs((answer.score or 0) - median), answer.unsupported),
    )
    return replace(nearest, score=median, spread=max(scores) - min(scores), warnings=warnings)


def mean_of(answers: Sequence[DimensionAnswer]) -> DimensionAnswer:
    """The mean of the scores that have evidence, with the words of the worst and the findings of all."""
    scored = [answer for answer in answers if answer.score is not None]
    counted = [answer for answer in scored if not answer.unsupported] or scored
    if not counted:
        return answers[0]
    return replace(
        min(counted, key=lambda answer: answer.score or 0),
        score=statistics.fmean(answer.score or 0 for answer in counted),
        evidence=tuple(dict.fromkeys(cited for answer in counted for cited in answer.evidence)),
        faults=tuple(dict.fromkeys(fault for answer in scored for fault in answer.faults)),
        warnings=_warnings(answers),
    )


def _warnings(answers: Sequence[DimensionAnswer]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(warning for answer in answers for warning in answer.warnings))
