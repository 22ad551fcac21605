"""What to regenerate: mismatches, defects and the judge's low scores as one list, worst first."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from cineeval.rubric.schema import RuleName
from cineeval.score.alignment import Span, planned_spans
from cineeval.score.comparison import Comparison, Delivery
from cineeval.score.gate import MAX_SYNC_OFFSET_S, name_offset
from cineeval.score.result import DimensionResult, GateItem, Retake
from cineeval.score.rules import RuleScore, apply_rule
from cineeval.score.rules.check import ABSENT, NEAR, OPPOSITE, PARTLY, Check, retake_for
from cineeval.score.rules.steadiness import defect_retake
from cineeval.score.scale import ACCEPTABLE_SCORE

# Generators keep time loosely. A length is worth mentioning when it is off by both of these.
_LENGTH_FACTOR = 1.5
_VIDEO_LENGTH_FACTOR = 1.2
_LENGTH_SLACK_S = 1.0
_MAX_QUOTE_CHARS = 60


def collect_retakes(
    comparison: Comparison,
    rule_scores: Mapping[str, RuleScore],
    dimensions: Mapping[str, DimensionResult],
    names: Mapping[str, str],
    others: Iterable[Retake] = (),
) -> list[Retake]:
    """`rule_scores` are for the whole video. They, the results and the names are keyed by dimension."""
    retakes = [
        retake.model_copy(update={"dimension": key})
        for key, rule_score in rule_scores.items()
        if key not in dimensions or dimensions[key].status != "not_applicable"
        for retake in rule_score.retakes
    ]
    measured = {retake.dimension for retake in retakes}
    checks = [*_plan_checks(comparison), *_length_checks(comparison), *_sound_checks(comparison)]
    retakes += [retake_for(check, comparison) for check in checks]
    retakes += [defect_retake(defect, comparison) for defect in comparison.faults]
    retakes += others
    for key, result in dimensions.items():
        if key not in measured:
            retakes += _judged_retakes(comparison, key, names.get(key, key), result)

    distinct: dict[object, Retake] = {}
    for retake in sorted(retakes, key=lambda retake: (-retake.severity, retake.start_time)):
        distinct.setdefault((retake.start_time, retake.end_time, retake.asked, retake.found), retake)
    return list(distinct.values())


def unscored_retakes(comparison: Comparison, scored: Collection[RuleName | None]) -> Iterator[Retake]:
    """The mismatches that a rubric gives no score for: a product video can miss its push-in too."""
    asked: list[RuleName] = ["camera", "focus", "light", "transitions"]
    if comparison.cuts_asked:
        asked += ["pace", "shot_count"]
    for name in asked:
        if name not in scored:
            yield from apply_rule(name, comparison).retakes


def gate_retake(comparison: Comparison, item: GateItem, span: Span) -> Retake:
    """For an item of the gate that the judge failed."""
    found = comparison.say("judge.gate" if item.note else "judge.gate_no_note", note=item.note)
    check = Check(OPPOSITE, comparison.say(f"gate_item.{item.item}"), found, span)
    return retake_for(check, comparison).model_copy(update={"source": "judge"})


def _plan_checks(comparison: Comparison) -> Iterator[Check]:
    """Shots that are missing, extra, merged, split, or far from their planned length."""
    plan = comparison.brief.plan
    if len(plan) < 2 or len(comparison.analysis.shots) < 2:
        return  # the shot count says it all
    written, stretched = planned_spans(plan), planned_spans(plan, comparison.whole[1])
    for match, delivery in zip(comparison.alignment, comparison.deliveries, strict=True):
        span, numbers = delivery.span, delivery.numbers
        if not delivery.planned:
            expect = comparison.brief.expect
            if not expect.shots or len(comparison.numbers) > expect.shots[1]:
                yield Check(
                    PARTLY, comparison.say("plan.nothing"), comparison.say("plan.extra"), span, numbers
                )
            continue
        asked = _name_planned(comparison, delivery)
        if not numbers:
            yield Check(OPPOSITE, asked, comparison.say("plan.missing"), span)
        elif len(delivery.planned) > 1:
            yield Check(ABSENT, asked, comparison.say("plan.merged"), span, numbers[:1])
        elif len(numbers) > 1:
            found = comparison.say("plan.split", where=comparison.name_shots(numbers))
            yield Check(PARTLY, asked, found, span, numbers[:1])
        else:
            timings = filter(None, (written[match.planned[0] - 1], stretched[match.planned[0] - 1]))
            lengths_s, found_s = [end - start for start, end in timings], span[1] - span[0]
            if lengths_s and all(_is_off(length_s, found_s, _LENGTH_FACTOR) for length_s in lengths_s):
                asked = comparison.say("length.shot", seconds=f"{lengths_s[0]:.1f}")
                yield Check(
                    NEAR, asked, comparison.say("length.found", seconds=f"{found_s:.1f}"), span, numbers
                )


def _name_planned(comparison: Comparison, delivery: Delivery) -> str:
    first, last = delivery.planned[0], delivery.planned[-1]
    if len(delivery.planned) > 1:
        return comparison.say("plan.shots", first=first.number, last=last.number)
    words = " ".join(first.text.split())
    if len(words) > _MAX_QUOTE_CHARS:
        words = words[:_MAX_QUOTE_CHARS].rstrip() + "…"
    return comparison.say("plan.quoted" if words else "plan.shot", number=first.number, words=words)


def _length_checks(comparison: Comparison) -> Iterator[Check]:
    asked_s, found_s = comparison.brief.expect.duration, comparison.whole[1]
    if asked_s and _is_off(asked_s, found_s, _VIDEO_LENGTH_FACTOR):
        yield Check(
            PARTLY if _is_off(asked_s, found_s, _LENGTH_FACTOR) else NEAR,
            comparison.say("length.video", seconds=f"{asked_s:g}"),
            comparison.say("length.found", seconds=f"{found_s:.1f}"),
            comparison.whole,
        )


def _is_off(asked_s: float, found_s: float, factor: float) -> bool:
    shorter, longer = sorted((asked_s, found_s))
    return longer > max(shorter * factor, shorter + _LENGTH_SLACK_S)


def _sound_checks(comparison: Comparison) -> Iterator[Check]:
    expect, audio, say = comparison.brief.expect, comparison.analysis.audio, comparison.say
    if expect.silent and comparison.has_sound:
        yield Check(ABSENT, say("sound.silence"), say("sound.audible"), comparison.whole)
    if expect.sound and not expect.silent and not comparison.has_sound:
        yield Check(
            OPPOSITE, say("sound.asked"), say("sound.silent" if audio else "sound.no_track"), comparison.whole
        )
    if audio and audio.sync_offset and abs(audio.sync_offset) > MAX_SYNC_OFFSET_S:
        yield Check(
            ABSENT, say("sound.in_sync"), name_offset(audio.sync_offset, comparison), comparison.whole
        )


def _judged_retakes(comparison: Comparison, key: str, name: str, result: DimensionResult) -> Iterator[Retake]:
    """One for each segment that the judge scored low, at the shots that its evidence points to."""
    if result.status != "scored":
        return
    views = [((part.start_time, part.end_time), part.llm_score, part.reason) for part in result.segments]
    for span, score, reason in views or [(comparison.whole, result.llm_score, result.reason)]:
        if score is None or score >= ACCEPTABLE_SCORE:
            continue
        evidence = [each for each in result.evidence if comparison.touches((each.time, each.time), span)]
        cited = sorted({comparison.number_at(each.time) for each in evidence})
        if cited:
            start_s, end_s = comparison.span_of(cited)
            span = max(span[0], start_s), min(span[1], end_s)
        notes = comparison.say("join.clause").join(dict.fromkeys(each.note for each in evidence if each.note))
        found = comparison.say(
            "judge.found" if evidence else "judge.unsupported", score=f"{score:g}", note=notes or reason
        )
        # A low score without evidence is an opinion, and goes below what was seen or measured.
        check = Check(round(score) if evidence else NEAR, name, found, span, cited)
        yield retake_for(check, comparison).model_copy(update={"source": "judge", "dimension": key})
