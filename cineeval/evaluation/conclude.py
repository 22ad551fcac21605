"""The last step, which is pure arithmetic: from the measurements and the judge's answers to the report."""

from fractions import Fraction
from math import hypot
from statistics import fmean

from cineeval.evaluation.ask import Replies, first_failure, gate_of, gate_views
from cineeval.evaluation.prepared import Answers, Prepared
from cineeval.measure.analysis import Video
from cineeval.phrases import Lang, phrase
from cineeval.questions.call import GATE, Call
from cineeval.questions.question import DimensionAnswer, Failure, GateAnswer
from cineeval.score.aggregate import aggregate, measured_score
from cineeval.score.blend import Opinion, Scored, blend
from cineeval.score.result import DimensionResult, Gate, Method, Report
from cineeval.score.retakes.collect import collect_retakes
from cineeval.score.retakes.judged import gate_retake


def conclude(prepared: Prepared, answers: Answers | None = None) -> Report:
    """Without `answers`, the report is what measurement alone can say."""
    judged, answers = answers is not None, answers or Answers()
    screening, lang = prepared.screening, prepared.screening.lang
    gate = gate_of(prepared, answers)
    scored = {key: _dimension(prepared, key, answers.replies.get(key, []), gate) for key in prepared.tasks}
    dimensions = {key: each.result for key, each in scored.items()}
    exact = {key: each.exact for key, each in scored.items() if each.exact is not None}
    report = aggregate(
        prepared.rubric,
        dimensions,
        exact,
        weighting=prepared.weighting,
        gate=gate,
        lang=lang,
        judged=judged,
        gate_unanswered=first_failure(answers.replies.get(GATE, [])) is not None,
    )

    judge_failed = set(gate.failed_items) - set(prepared.gate.failed_items)
    others = [
        gate_retake(screening, view, call.span)
        for call, view in gate_views(answers)
        if view.passed is False and view.item in judge_failed
    ]
    gate_answers = [reply for _, reply in answers.replies.get(GATE, []) if isinstance(reply, GateAnswer)]
    dismissals = [each for answer in gate_answers for each in answer.dismissed]
    found = collect_retakes(screening, prepared.rubric, dimensions, others=others, dismissals=dismissals)
    report.retakes, report.remarks, report.unchecked = found.retakes, found.remarks, found.unchecked
    report.measured_score = measured_score(screening.analysis.quality, report.rule_score, prepared.gate)
    report.decide()
    unsupported = [key for key, each in scored.items() if each.result.unsupported and each.exact is None]
    report.warnings = _warnings(prepared, answers, report, unsupported)
    report.title, report.method, report.usage = prepared.title, _method(prepared, answers), answers.usage
    report.brief, report.analysis = screening.brief, screening.analysis
    report.alignment = screening.alignment
    return report


def _method(prepared: Prepared, answers: Answers) -> Method:
    """With what was really sent, where a server took fewer pictures than were meant."""
    replies = (reply for own in answers.replies.values() for _, reply in own)
    taken = [reply.frames_taken for reply in replies if isinstance(reply, DimensionAnswer | GateAnswer)]
    most = max((count for count in taken if count is not None), default=None)
    return prepared.method.model_copy(update={"frames_taken": most})


def _dimension(prepared: Prepared, key: str, replies: Replies, gate: Gate) -> Scored:
    dimension, task, lang = prepared.rubric.dimensions[key], prepared.tasks[key], prepared.screening.lang
    rule, rule_reason = (task.rule.score, task.rule.reason) if task.rule else (None, "")
    if task.settled:
        if gate.passed is not False or task.settled.exact is None:
            return task.settled
        rule, rule_reason = task.settled.exact, task.settled.result.reason
    elif rule is None and not dimension.judged:
        return Scored(DimensionResult(status="not_applicable", reason=rule_reason))

    if gate.passed is False:
        scored = _unscored("gate_failed", lang)
    elif failure := first_failure(replies):
        scored = Scored(DimensionResult(status="error", reason=str(failure)))
    elif answers := [(call, reply) for call, reply in replies if isinstance(reply, DimensionAnswer)]:
        opinions, only_lowers = [_opinion(*pair) for pair in answers], dimension.rule == "stability"
        scored = blend(dimension.path, rule, opinions, task.segment_rules, lang, only_lowers=only_lowers)
        subjects = [answer.subject for _, answer in answers if answer.subject]
        if dimension.thirds and subjects:
            video = prepared.screening.analysis.video
            scored.result.thirds = fmean(thirds_compliance(subject, video) for subject in subjects)
            scored.result.notes.append(phrase("evaluation.note.thirds", lang, value=scored.result.thirds))
    elif rule is not None and dimension.path == "rule_led":
        scored = Scored(DimensionResult(status="scored", score=float(rule), reason=rule_reason), rule)
    else:
        scored = _unscored("no_judge", lang)
    scored.result.rule_score = None if rule is None else float(rule)
    scored.result.rule_reason = rule_reason
    scored.result.notes[:0] = task.notes
    return scored


def _unscored(cause: str, lang: Lang) -> Scored:
    return Scored(DimensionResult(status="not_judged", reason=phrase(f"evaluation.not_judged.{cause}", lang)))


def _opinion(call: Call, answer: DimensionAnswer) -> Opinion:
    return Opinion(
        segment=call.segment,
        duration=call.span.duration,
        score=None if answer.score is None else Fraction(answer.score),
        reason=answer.analysis if answer.score is not None else answer.na_reason or answer.analysis,
        evidence=list(answer.evidence),
        spread=answer.spread,
        faults=answer.faults,
    )


def thirds_compliance(subject: tuple[float, float], video: Video) -> float:
    """One less the distance from the subject to the nearest crossing of the thirds, in diagonals."""
    across, down = (min(abs(share - 1 / 3), abs(share - 2 / 3)) for share in subject)
    return 1 - hypot(across * video.width, down * video.height) / hypot(video.width, video.height)


def _warnings(prepared: Prepared, answers: Answers, report: Report, unsupported: list[str]) -> list[str]:
    def say(key: str, **values: object) -> str:
        return phrase(f"evaluation.warning.{key}", report.lang, **values)

    replies = [pair for own in answers.replies.values() for pair in own]
    warnings = [*prepared.warnings]
    warnings += [line for _, reply in replies if not isinstance(reply, Failure) for line in reply.warnings]
    if answers.reading_failure and not (answers.stopped and first_failure(replies)):
        warnings.append(say("unread", cause=str(answers.reading_failure).rstrip(".。")))
    if declined := [key for key, result in report.dimensions.items() if result.declined]:
        warnings.append(say("declined", dimensions=prepared.screening.words.listed(declined)))
    if unsupported:
        words = prepared.screening.words
        warnings.append(words.say("note.no_evidence", dimensions=words.listed(unsupported)))
    if answers.stopped and first_failure(replies):
        warnings.append(say("stopped", cause=str(answers.stopped).rstrip(".。")))
    elif failure := first_failure(answers.replies.get(GATE, [])):
        warnings.append(say("gate_error", cause=str(failure).rstrip(".。")))
    elif report.status == "incomplete" and not (first_failure(replies) or unsupported):
        warnings.append(say("unscored"))
    return list(dict.fromkeys(warnings))
