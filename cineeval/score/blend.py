"""One dimension's score, from its rule and from what the judge said. The arithmetic is exact."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import floor
from typing import NamedTuple

from cineeval.phrases import Lang, clock, phrase
from cineeval.rubric.schema import ScoringPath
from cineeval.score.result import DimensionResult, Evidence, Fault, SegmentScore
from cineeval.score.segments import Segment

RULE_SHARE = Fraction(2, 5)  # of a hybrid score


@dataclass(frozen=True)
class Opinion:
    """What the judge said in one call."""

    segment: Segment
    duration: float  # of the stretch that it saw, which is its weight
    score: Fraction | None  # None: it found nothing to judge
    reason: str
    evidence: Sequence[Evidence] = ()
    spread: float | None = None
    faults: Sequence[Fault] = ()

    @property
    def is_supported(self) -> bool:
        return bool(self.evidence or self.faults)


class Scored(NamedTuple):
    result: DimensionResult
    exact: Fraction | None = None  # None: it is in no total


def nearest_whole(score: Fraction) -> int:
    """What a judge, who answers in whole numbers, says to confirm `score`."""
    return floor(score + Fraction(1, 2))


def blend(
    path: ScoringPath,
    rule: Fraction | None,
    opinions: Sequence[Opinion],
    segment_rules: Mapping[Segment, Fraction | None],
    lang: Lang,
    *,
    only_lowers: bool = False,
) -> Scored:
    """`segment_rules` serve only to tell the segments apart: the score itself uses the whole video's rule.

    A rule that `only_lowers` looks for faults, so that finding none proves nothing.
    """
    given = [opinion for opinion in opinions if opinion.score is not None]
    if not given:
        return _declined(rule, opinions[0].reason, lang)
    supported = [opinion for opinion in given if opinion.is_supported]
    stands_on_rule = path == "rule_led" and rule is not None
    counted = given if stands_on_rule else supported or given
    score = _score(path, rule, counted, only_lowers)
    by_segment: dict[Segment, list[Opinion]] = {}
    for opinion in opinions:
        by_segment.setdefault(opinion.segment, []).append(opinion)
    segments = [
        _segment(path, segment_rules.get(span, rule), span, own, only_lowers)
        for span, own in by_segment.items()
    ]
    worst = _worst(segments)

    notes = []
    if path != "model" and rule is None:
        notes.append(phrase("evaluation.note.no_rule", lang))
    if path == "rule_led" and rule is not None:
        notes += filter(None, dict.fromkeys(_restraint(rule, opinion, lang) for opinion in given))
    if worst is not None:
        low = segments[worst]
        times = {"start": clock(low.start_time), "end": clock(low.end_time)}
        notes.append(phrase("evaluation.note.worst_segment", lang, score=low.score, **times))
    if len(given) < len(opinions):
        notes.append(phrase("evaluation.note.partly_declined", lang))
    cited = {(item.time, item.note): item for opinion in given for item in opinion.evidence}
    if 0 < len(supported) < len(given):
        notes.append(phrase("evaluation.note.partly_unsupported", lang))
    if not (supported or stands_on_rule):
        notes.append(phrase("scoring.note.unsupported", lang))
    if only_lowers and score < _score(path, rule, counted, False):
        notes.append(phrase("scoring.note.not_raised", lang))

    result = DimensionResult(
        status="scored",
        score=float(score),
        llm_score=float(_judged(counted)),
        reason=_lowest(counted).reason if worst is None else segments[worst].reason,
        evidence=sorted(cited.values(), key=lambda item: item.time),
        faults=list(dict.fromkeys(fault for opinion in opinions for fault in opinion.faults)),
        unsupported=not supported,
        notes=notes,
        segments=segments if len(segments) > 1 else [],
        worst_segment=worst,
        spread=max((opinion.spread for opinion in given if opinion.spread is not None), default=None),
    )
    return Scored(result, score if supported or stands_on_rule else None)


def _score(path: ScoringPath, rule: Fraction | None, given: Sequence[Opinion], only_lowers: bool) -> Fraction:
    if rule is None or path == "model":
        return _judged(given)
    if path == "hybrid":
        score = RULE_SHARE * rule + (1 - RULE_SHARE) * _judged(given)
    else:
        score = _mean((_held(rule, opinion), opinion.duration) for opinion in given)
    return min(score, _judged(given)) if only_lowers else score


def _held(base: Fraction, opinion: Opinion) -> Fraction:
    """The rule-led path: within one point of the base, and only for a time that checked out."""
    if opinion.score is None or opinion.score == nearest_whole(base) or not opinion.is_supported:
        return base
    return min(max(opinion.score, base - 1), base + 1)


def _restraint(base: Fraction, opinion: Opinion, lang: Lang) -> str:
    if opinion.score in (nearest_whole(base), _held(base, opinion)):
        return ""
    return phrase(
        "evaluation.note.held" if opinion.is_supported else "evaluation.note.change_unsupported", lang
    )


def _judged(given: Sequence[Opinion]) -> Fraction:
    return _mean((opinion.score, opinion.duration) for opinion in given if opinion.score is not None)


def _mean(scores_and_durations: Iterable[tuple[Fraction, float]]) -> Fraction:
    # Whole milliseconds, so that 10.1 s and 20.2 s weigh exactly one to two.
    weighted = [(score, max(round(duration_s * 1000), 1)) for score, duration_s in scores_and_durations]
    return sum((score * weight for score, weight in weighted), Fraction()) / sum(w for _, w in weighted)


def _lowest(given: Sequence[Opinion]) -> Opinion:
    return min(given, key=lambda opinion: opinion.score or 0)


def _segment(
    path: ScoringPath, rule: Fraction | None, span: Segment, own: Sequence[Opinion], only_lowers: bool
) -> SegmentScore:
    given = [opinion for opinion in own if opinion.score is not None]
    return SegmentScore(
        start_time=span.start_time,
        end_time=span.end_time,
        score=float(_score(path, rule, given, only_lowers)) if given else None,
        rule_score=None if rule is None else float(rule),
        llm_score=float(_judged(given)) if given else None,
        reason=_lowest(given or own).reason,
    )


def _worst(segments: Sequence[SegmentScore]) -> int | None:
    scores = {index: segment.score for index, segment in enumerate(segments) if segment.score is not None}
    return min(scores, key=scores.__getitem__) if len(set(scores.values())) > 1 else None


def _declined(rule: Fraction | None, reason: str, lang: Lang) -> Scored:
    """What the measurements found is not excused by a judge that finds nothing to say."""
    if rule is None:
        notes = [phrase("evaluation.note.declined", lang)]
        return Scored(DimensionResult(status="not_applicable", reason=reason, declined=True, notes=notes))
    notes = [phrase("evaluation.note.rule_stands", lang)]
    return Scored(DimensionResult(status="scored", score=float(rule), reason=reason, notes=notes), rule)
