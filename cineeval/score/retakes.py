"""What to regenerate: mismatches, defects and the judge's low scores as one list, worst first."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from cineeval.rubric.schema import RuleName
from cineeval.score.alignment import Span
from cineeval.score.comparison import Comparison
from cineeval.score.delivery import delivery_checks
from cineeval.score.result import DimensionResult, GateItem, Retake
from cineeval.score.rules import RuleScore, apply_rule
from cineeval.score.rules.check import NEAR, OPPOSITE, Check, retake_for
from cineeval.score.rules.steadiness import defect_retake
from cineeval.score.scale import ACCEPTABLE_SCORE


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
    retakes += [retake_for(check, comparison) for check in delivery_checks(comparison)]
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
