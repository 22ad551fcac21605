"""Marking the judge: did its own scores fall where they should, and stay where they should?"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from cineeval.auditing.result import AuditCheck, Outcome, TwinResult
from cineeval.phrases import Lang, phrase
from cineeval.rubric.schema import Expected, TwinName
from cineeval.score.result import DimensionResult
from cineeval.score.scale import LOWEST_SCORE

# Judges answer in whole points; medians and the means of a long clip's segments lie between them.
LEAST_CHANGE = 0.5
# A judge is not excused more than this for being noisy.
MAX_EXCUSED_NOISE = 1

Scores = Mapping[str, DimensionResult]


@dataclass(frozen=True)
class Marking:
    passed: bool | None
    reason: str
    constant: bool = False


def mark_twin(expected: Expected, original: Scores, twin: Scores, *, lenient: bool, lang: Lang) -> TwinResult:
    """Half of those that should drop must (one, if `lenient`), and half of those that should hold."""
    checks = {
        key: _check(original[key], twin[key], should_drop=key in expected.drops)
        for key in [*expected.drops, *expected.holds]
    }
    count = Counter(check.outcome for check in checks.values())
    targets, controls = count["dropped"] + count["missed"], count["held"] + count["moved"]
    if count["error"]:
        cause = next(check.reason for check in checks.values() if check.outcome == "error")
        return TwinResult(status="incomplete", reason=cause, dimensions=checks)
    if not targets:
        reason = phrase(f"audit.skipped.{'no_room' if count['no_room'] else 'declined'}", lang)
        return TwinResult(status="not_applicable", reason=reason, dimensions=checks)
    noticed = count["dropped"] >= (1 if lenient else targets / 2)
    steady = count["held"] >= controls / 2
    key = "missed" if not noticed else "noticed" if steady else "indiscriminate"
    return TwinResult(
        status="passed" if noticed and steady else "failed",
        reason=phrase(f"audit.marked.{key}", lang),
        dimensions=checks,
    )


def mark_judge(twins: Mapping[TwinName, TwinResult], lang: Lang) -> Marking:
    """The judge passes only if it passes every twin that could test it."""

    def say(key: str, **values: object) -> str:
        return phrase(f"audit.verdict.{key}", lang, **values)

    count = Counter(twin.status for twin in twins.values())
    tested = count["passed"] + count["failed"]
    checks = [check for twin in twins.values() for check in twin.dimensions.values()]
    scores = {score for check in checks for score in (check.original, check.twin) if score is not None}
    if count["incomplete"]:
        return Marking(None, say("incomplete"))
    if len(scores) == 1:
        return Marking(False, say("constant", score=scores.pop()), constant=True)
    if not tested:
        return Marking(None, say("untested"))
    key = "failed" if count["failed"] else "passed"
    return Marking(not count["failed"], say(key, failed=count["failed"], tested=tested))


def _check(original: DimensionResult, twin: DimensionResult, *, should_drop: bool) -> AuditCheck:
    spread = max((each.spread for each in (original, twin) if each.spread is not None), default=None)
    return AuditCheck(
        expected="drop" if should_drop else "hold",
        outcome=_outcome(original, twin, spread or 0, should_drop),
        original=original.llm_score,
        twin=twin.llm_score,
        spread=spread,
        reason=original.reason if original.llm_score is None else twin.reason,
    )


def _outcome(original: DimensionResult, twin: DimensionResult, noise: float, should_drop: bool) -> Outcome:
    if "error" in (original.status, twin.status):
        return "error"
    if original.llm_score is None or twin.llm_score is None:
        return "unscored"
    fall = round(original.llm_score - twin.llm_score, 6)
    if not should_drop:
        return "held" if abs(fall) <= max(LEAST_CHANGE, min(noise, MAX_EXCUSED_NOISE)) else "moved"
    if original.llm_score < LOWEST_SCORE + LEAST_CHANGE:
        return "no_room"
    return "dropped" if fall >= max(LEAST_CHANGE, noise) else "missed"
