"""One thing asked for beside what was found, and how a list of those becomes a score."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from statistics import median_low
from typing import Literal

from cineeval.score.result import Retake, RetakeKind
from cineeval.score.screening import Screening
from cineeval.score.spans import Span

# The method's anchors, as marks for a single check.
MET, NEAR, PARTLY, ABSENT, OPPOSITE = 5, 4, 3, 2, 1

# A request of the whole video that all shots miss, or more than this, is one retake and not one for each.
_MAX_SEPARATE_RETAKES = 3
_MAX_CHECKS_IN_REASON = 4
_MAX_FINDINGS = 4  # in one such retake
_LEAD_IN_S = 0.5  # either side of an instant such as a cut, so that there is something to play


@dataclass(frozen=True)
class RuleScore:
    score: Fraction | None  # None: nothing to compare
    reason: str
    checks: tuple["Check", ...] = ()  # worst first, and those that say one thing of many shots as one

    @property
    def misses(self) -> list["Check"]:
        return [each for each in self.checks if each.is_miss and each.scope != "missing"]


@dataclass(frozen=True)
class Check:
    mark: int | None  # None: it cannot be measured, and is left to the judge
    asked: str
    found: str
    span: Span
    numbers: Sequence[int] = ()  # the detected shots that it is about; none for the whole video
    weight: int = 1
    # planned: asked of this shot. general: asked of every shot. missing: the shot's absence is the retake.
    scope: Literal["planned", "general", "missing"] = "planned"
    # A miss is plain if the request was clear, the measurement is confident and a viewer would see it.
    # Only a plain miss is a retake. The mark, and so the score, is the same either way.
    is_plain: bool = False
    kind: RetakeKind | None = None  # None: that of its rule

    @property
    def is_miss(self) -> bool:
        return self.mark is not None and self.mark < MET


def mean_of(checks: Sequence[Check], screening: Screening) -> RuleScore:
    """The weighted mean of the marks."""
    marked = [(check.mark, check.weight) for check in checks if check.mark and check.weight]
    weight = sum(weight for _, weight in marked)
    score = Fraction(sum(mark * weight for mark, weight in marked), weight) if marked else None
    return explain(score, checks, screening)


def explain(score: Fraction | None, checks: Sequence[Check], screening: Screening) -> RuleScore:
    """`score` with a reason that tells the worst check first."""
    if not checks:
        return RuleScore(score, screening.words.say("reason.nothing"))
    told = sorted(_gather(checks, screening), key=lambda check: check.mark or MET + 1)
    sentences = [_sentence(check, screening) for check in told[:_MAX_CHECKS_IN_REASON]]
    if len(told) > len(sentences):
        sentences.append(screening.words.say("reason.more", count=len(told) - len(sentences)))
    return RuleScore(score, screening.words.say("join.sentence").join(sentences), tuple(told))


def retake_for(check: Check, screening: Screening, kind: RetakeKind) -> Retake:
    """Severity goes with the mark; between equal marks, with how much of the video is affected."""
    start_s, end_s = check.span
    share = (end_s - start_s) / (screening.whole[1] or 1)
    severity = (MET - (check.mark or MET) + min(share, 1) * 0.9) / MET
    if start_s == end_s:
        start_s, end_s = max(start_s - _LEAD_IN_S, 0), min(end_s + _LEAD_IN_S, screening.whole[1])
    numbers = check.numbers or screening.numbers
    return Retake(
        shot=numbers[0] if len(numbers) == 1 else None,
        start_time=start_s,
        end_time=end_s,
        asked=check.asked,
        found=check.found,
        kind=check.kind or kind,
        severity=round(severity, 3),
    )


def _gather(checks: Sequence[Check], screening: Screening) -> list[Check]:
    """The same checks, with those that say one thing of many shots put together."""
    gathered = [check for check in checks if check.scope != "general"]
    alike: dict[tuple[str, bool | None], list[Check]] = defaultdict(list)
    for check in checks:
        if check.scope == "general":
            alike[check.asked, None if check.mark is None else check.mark == MET].append(check)
    for (asked, met), group in alike.items():
        separate = met is False and (asked, True) in alike and len(group) <= _MAX_SEPARATE_RETAKES
        gathered += group if separate or len(group) == 1 else [_as_one(group, screening)]
    return gathered


def _as_one(group: Sequence[Check], screening: Screening) -> Check:
    numbers: dict[str, list[int]] = defaultdict(list)
    for check in group:
        numbers[check.found] += check.numbers
    commonest = sorted(numbers.items(), key=lambda each: -len(each[1]))
    if len(commonest) > _MAX_FINDINGS:
        rest = sorted(number for _, shots in commonest[_MAX_FINDINGS - 1 :] for number in shots)
        commonest[_MAX_FINDINGS - 1 :] = [(screening.words.say("where.other"), rest)]
    found = screening.words.say("join.clause").join(
        screening.words.say("where.found", found=found, where=screening.words.name_shots(shots))
        for found, shots in commonest
    )
    mark = median_low(check.mark or 0 for check in group) or None
    span = group[0].span[0], group[-1].span[1]
    is_plain = any(check.is_plain for check in group)
    return replace(group[0], mark=mark, found=found, span=span, numbers=(), is_plain=is_plain)


def _sentence(check: Check, screening: Screening) -> str:
    key = "reason.unmeasured" if check.mark is None else "reason.compared"
    sentence = screening.words.say(key, asked=check.asked, found=check.found)
    if check.numbers and len(screening.analysis.shots) > 1:
        sentence = screening.words.say(
            "reason.in", where=screening.words.name_shots(check.numbers), sentence=sentence
        )
    return sentence[0].upper() + sentence[1:]
