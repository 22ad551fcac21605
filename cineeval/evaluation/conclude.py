"""The last step, which is pure arithmetic: from the measurements and the judge's answers to the report."""

from fractions import Fraction
from math import hypot
from statistics import fmean

from cineeval.evaluation.ask import Replies, first_failure, gate_of, gate_views
from cineeval.evaluation.prepared import Answers, Prepared
from cineeval.measure.analysis import Video
from cineeval.phrases import Lang, phrase
from cineeval.questions.call import GATE, Call
from cineeval.questions.question import DimensionAnswer, Failure
from cineeval.score.aggregate import aggregate
from cineeval.score.blend import Opinion, Scored, blend
from cineeval.score.result import DimensionResult, Gate, Report
from cineeval.score.retakes import collect_retakes, gate_retake, unscored_retakes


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

    rules = {
        key: task.rule
        for key, task in prepared.tasks.items()
        if task.rule and dimensions[key].status != "not_applicable"
    }
    others = [*unscored_retakes(screening, {each.rule for each in prepared.rubric.dimensions.values()})]
    judge_failed = set(gate.failed_items) - set(prepared.gate.failed_items)
    others += [
        gate_retake(screening, view, call.span)
        for call, view in gate_views(answers)
        if view.passed is False and view.item in judge_failed
    ]
    report.retakes = collect_retakes(screening, rules, dimensions, report.outline.names, others)
    report.warnings = _warnings(prepared, answers, report)
    report.title, report.method, report.usage = prepared.video.name, prepared.method, answers.usage
    report.brief, report.analysis = screening.brief, screening.analysis
    report.alignment = screening.alignment
    return report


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
        scored = blend(dimension.path, rule, [_opinion(*pair) for pair in answers], task.segment_rules, lang)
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
    )


def thirds_compliance(subject: tuple[float, float], video: Video) -> float:
    """One less the distance from the subject to the nearest crossing of the thirds, in diagonals."""
    across, down = (min(abs(share - 1 / 3), abs(share - 2 / 3)) for share in subject)
    return 1 - hypot(across * video.width, down * video.height) / hypot(video.width, video.height)


def _warnings(prepared: Prepared, answers: Answers, report: Report) -> list[str]:
    def say(key: str, **values: object) -> str:
        return phrase(f"evaluation.warning.{key}", report.lang, **values)

    replies = [pair for own in answers.replies.values() for pair in own]
    warnings = [*prepared.warnings]
    warnings += [line for _, reply in replies if not isinstance(reply, Failure) for line in reply.warnings]
    if declined := [key for key, result in report.dimensions.items() if result.declined]:
        warnings.append(say("declined", dimensions=prepared.screening.words.listed(declined)))
    if answers.stopped and first_failure(replies):
        warnings.append(say("stopped", cause=str(answers.stopped).rstrip(".")))
    elif failure := first_failure(answers.replies.get(GATE, [])):
        warnings.append(say("gate_error", cause=str(failure).rstrip(".")))
    elif report.status == "incomplete" and not first_failure(replies):
        warnings.append(say("unscored"))
    return list(dict.fromkeys(warnings))
