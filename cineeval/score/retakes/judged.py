"""What the judge found, as retakes and remarks. A fault that several dimensions name is one."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from cineeval.score.result import DimensionResult, GateItem, Retake, RetakeKind
from cineeval.score.retakes.listing import RetakeList
from cineeval.score.rules.check import ABSENT, NEAR, OPPOSITE, Check, retake_for
from cineeval.score.scale import ACCEPTABLE_SCORE
from cineeval.score.screening import Screening
from cineeval.score.spans import Span, overlap_s

# Two faults are one if they share this much of their time, or of their wording. A judge sees about one frame
# a second, so its times are that rough.
_SAME_SHARE = 0.5
_SAME_WORDS_SHARE = 0.8  # wherever in the video they lie
_ROUGH_TIME_S = 0.5
_MAX_TOLD = 3  # wordings in one retake; each dimension keeps its own in `faults`


class _Named(NamedTuple):
    retake: Retake
    is_plain: bool
    letter_pairs: frozenset[str]  # of its wording, which serves Chinese as well as English


def add_judged(
    found: RetakeList,
    screening: Screening,
    dimensions: Mapping[str, DimensionResult],
    names: Mapping[str, str],
) -> None:
    """What a dimension's rule already lists as a retake, in the same place, is not listed again."""
    measured = [each for each in found.retakes if each.dimension]
    named = []
    for key, result in dimensions.items():
        own = [each.span for each in measured if each.dimension == key]
        faults = list(_faults(screening, result))
        majors = [check.span for check in faults if check.is_plain]
        low_scores = [
            check
            for check in _low_scores(screening, names.get(key, key), result)
            if not any(screening.touches(span, check.span) for span in own + majors)
        ]
        for check in faults + low_scores:
            retake = _retake(screening, check, key)
            if not any(_time_share(retake.span, span) >= _SAME_SHARE for span in own):
                text = f"{check.asked} {check.found}".casefold()
                named.append(_Named(retake, check.is_plain, frozenset(map(str.__add__, text, text[1:]))))
    for group in _grouped(named):
        found.add(_as_one(screening, group), is_plain=group[0].is_plain)


def gate_retake(screening: Screening, item: GateItem, span: Span) -> Retake:
    """For an item of the gate that the judge failed."""
    found = screening.words.say("judge.gate" if item.note else "judge.gate_no_note", note=item.note)
    kind: RetakeKind = "sound" if item.item in ("sound", "sync") else "content"
    check = Check(OPPOSITE, screening.words.say(f"gate_item.{item.item}"), found, span, kind=kind)
    return _retake(screening, check, None)


def _retake(screening: Screening, check: Check, dimension: str | None) -> Retake:
    return retake_for(check, screening, "content").model_copy(
        update={"source": "judge", "dimension": dimension}
    )


def _faults(screening: Screening, result: DimensionResult) -> Iterator[Check]:
    for fault in result.faults:
        span = fault.start_time, fault.end_time
        mark = ABSENT if fault.major else NEAR
        yield Check(mark, fault.asked, fault.found, span, _numbers(screening, span), is_plain=fault.major)


def _numbers(screening: Screening, span: Span) -> range:
    first = screening.number_at(span[0])
    return range(first, max(first, screening.number_at(span[1] - 1e-3)) + 1)


def _low_scores(screening: Screening, name: str, result: DimensionResult) -> Iterator[Check]:
    """One for each segment that the judge scored low, at the shots that its evidence points to."""
    if result.status != "scored":
        return
    views = [((part.start_time, part.end_time), part.llm_score, part.reason) for part in result.segments]
    for span, score, reason in views or [(screening.whole, result.llm_score, result.reason)]:
        if score is None or score >= ACCEPTABLE_SCORE:
            continue
        evidence = [each for each in result.evidence if screening.touches((each.time, each.time), span)]
        cited = sorted({screening.number_at(each.time) for each in evidence})
        if cited:
            start_s, end_s = screening.span_of(cited)
            span = max(span[0], start_s), min(span[1], end_s)
        notes = screening.words.say("join.clause").join(
            dict.fromkeys(each.note for each in evidence if each.note)
        )
        found = screening.words.say(
            "judge.found" if evidence else "judge.unsupported", score=f"{score:g}", note=notes or reason
        )
        # A low score without evidence is only an opinion.
        yield Check(round(score) if evidence else NEAR, name, found, span, cited, is_plain=bool(evidence))


def _grouped(named: Iterable[_Named]) -> list[list[_Named]]:
    """Each group starts with its worst, which the others are compared with."""
    groups: list[list[_Named]] = []
    for each in sorted(named, key=lambda each: (not each.is_plain, -each.retake.severity)):
        if group := next((group for group in groups if _is_same(group[0], each)), None):
            group.append(each)
        else:
            groups.append([each])
    return groups


def _is_same(first: _Named, other: _Named) -> bool:
    common = len(first.letter_pairs & other.letter_pairs)
    words_share = common / max(len(first.letter_pairs) + len(other.letter_pairs) - common, 1)
    time_share = _time_share(first.retake.span, other.retake.span)
    if time_share and words_share >= _SAME_SHARE:
        return True
    if first.retake.dimension == other.retake.dimension:
        return False  # what one dimension lists apart is apart
    # A slight thing is not lost in another retake just for sharing its time.
    are_plain = first.is_plain and other.is_plain
    return words_share >= _SAME_WORDS_SHARE or (are_plain and time_share >= _SAME_SHARE)


def _time_share(one: Span, other: Span) -> float:
    """The share of their joint time that two stretches have in common."""
    one, other = ((start - _ROUGH_TIME_S, end + _ROUGH_TIME_S) for start, end in (one, other))
    return overlap_s(one, other) / (max(one[1], other[1]) - min(one[0], other[0]))


def _as_one(screening: Screening, group: Sequence[_Named]) -> Retake:
    first = group[0].retake
    peers = [each.retake for each in group if each.is_plain == group[0].is_plain]
    wordings = [
        wording for wording, _ in Counter((each.asked, each.found) for each in peers).most_common(_MAX_TOLD)
    ]
    span = min(each.start_time for each in peers), max(each.end_time for each in peers)
    numbers, join = _numbers(screening, span), screening.words.say("join.clause").join
    return first.model_copy(
        update={
            "shot": numbers[0] if len(numbers) == 1 else None,
            "start_time": span[0],
            "end_time": span[1],
            "asked": join(dict.fromkeys(asked for asked, _ in wordings)),
            "found": join(dict.fromkeys(found for _, found in wordings)),
        }
    )
