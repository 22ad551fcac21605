"""What a report says first, in every form: whether to use the video, why, and what was not checked."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from cineeval.phrases import clock
from cineeval.report.wording import ReportWording, Tone, score_text
from cineeval.score.result import Decision
from cineeval.score.scale import LOWEST_SCORE

DECISION_TONES: Mapping[Decision | None, Tone] = {
    "regenerate": "bad",
    "usable": "good",
    "no_fault_found": "good",
    None: "fair",
}


@dataclass(frozen=True)
class Figure:
    name: str
    value: str
    note: str = ""


@dataclass(frozen=True)
class Headline:
    decision: str
    tone: Tone
    standing: str  # how far the evaluation went, or what the pass rule said
    reasons: list[str]
    unchecked: list[str]
    figures: list[Figure]  # the one that ranks the video comes first


def headline_of(say: ReportWording) -> Headline:
    report = say.report
    standing = say(f"verdict.{report.status}")
    if report.status == "complete" and report.passed is not None:
        excellent = report.verdict and report.verdict.excellent and report.decision == "usable"
        standing = say("verdict.excellent" if excellent else standing_key(report.passed, report.decision))
    # With no decision, as in an incomplete report, the standing takes its place.
    decision, standing = (say(f"decision.{report.decision}"), standing) if report.decision else (standing, "")
    unchecked = [say.dimension(each) if each in report.dimensions else each for each in report.unchecked]
    if report.status == "measured_only":
        unchecked.append(say("explain.content"))
    tone = DECISION_TONES[report.decision]
    return Headline(decision, tone, standing, list(_reasons(say)), unchecked, list(_figures(say)))


def standing_key(passed: bool, decision: Decision | None) -> str:
    """A bare "Pass" beside "Regenerate" would read as a contradiction."""
    if passed and decision == "regenerate":
        return "verdict.passed_with_retakes"
    return "verdict.passed" if passed else "verdict.failed"


def _reasons(say: ReportWording) -> Iterator[str]:
    report, join = say.report, say("join.list").join
    for item in say.gate_items():
        if item.passed is False:
            failed = say("explain.failed_item", item=say.name(item.item))
            yield f"{failed} {item.note}".strip()
    if report.retakes:
        kinds = join(dict.fromkeys(map(say.kind, report.retakes)))
        count = len(report.retakes)
        yield say("explain.one_retake" if count == 1 else "explain.retakes", count=count, kinds=kinds)
    elif report.analysis and report.decision != "regenerate":
        yield say.no_retakes()
    if opening := say.opening():
        yield opening
    if report.status == "incomplete":
        yield say("explain.incomplete")
    if errors := [key for key, result in report.dimensions.items() if result.status == "error"]:
        # A code such as B1 is name enough, and there may be twenty.
        yield say("explain.errors", items=join(key if key[-1].isdigit() else say.name(key) for key in errors))
    if report.verdict:
        yield from _pass_rule(say)
    elif report.status == "complete":
        parts = say.roles() or say.dimensions()
        ranked = sorted((part.score, part.name) for part in parts if part.score is not None)
        if ranked and ranked[0][0] < ranked[-1][0]:
            (low, worst), (high, best) = ranked[0], ranked[-1]
            yield say("explain.extremes", best=best, high=score_text(high), worst=worst, low=score_text(low))


def _pass_rule(say: ReportWording) -> Iterator[str]:
    verdict = say.report.verdict
    assert verdict
    yield verdict.reason
    yield say.labelled(say("verdict.sum"), verdict.weighted_sum)
    if verdict.borderline:
        yield say("verdict.borderline")
    if verdict.costliest:
        yield say.labelled(say("verdict.costliest"), say.name(verdict.costliest))
    if verdict.weakest:
        yield say.labelled(say("verdict.advice", name=say.name(verdict.weakest)), verdict.advice)


def _figures(say: ReportWording) -> Iterator[Figure]:
    report, analysis = say.report, say.report.analysis
    results = report.dimensions.values()

    def scored(key: str, score: float | None, note: str) -> list[Figure]:
        return [] if score is None else [Figure(say(f"figure.{key}"), score_text(score), note)]

    def share(count: int) -> str:
        return say("figure.dimensions", count=count, total=len(results))

    yield from scored(
        "overall", report.overall_score, share(sum(each.status == "scored" for each in results))
    )
    basis = "both" if report.rule_score else "picture"
    if report.gate.passed is False and report.measured_score == LOWEST_SCORE:
        basis = "gate"
    if report.overall_score is None:
        yield from scored("measured", report.measured_score, say(f"figure.{basis}"))
        yield from scored("rule", report.rule_score, share(sum(e.rule_score is not None for e in results)))
    if analysis and (quality := analysis.quality):
        if report.overall_score or basis != "picture":  # else it is the measured score
            yield from scored("quality", quality.score, "")
        if (good_until_s := say.good_until_s()) is not None:
            yield Figure(say("figure.good_until"), clock(good_until_s), say("figure.first_defect"))
