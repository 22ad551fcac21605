"""What to regenerate: mismatches, defects and the judge's low scores as one list, worst first."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from cineeval.rubric.schema import RuleName
from cineeval.score.plan.alignment import Span
from cineeval.score.plan.delivery import delivery_checks
from cineeval.score.result import DimensionResult, GateItem, Retake
from cineeval.score.rules import RuleScore, apply_rule
from cineeval.score.rules.check import NEAR, OPPOSITE, Check, retake_for
from cineeval.score.rules.steadiness import defect_retake
from cineeval.score.scale import ACCEPTABLE_SCORE
from cineeval.score.screening import Screening


def collect_retakes(
    screening: Screening,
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
    retakes += [retake_for(check, screening) for check in delivery_checks(screening)]
    retakes += [defect_retake(defect, screening) for defect in screening.defects]
    retakes += others
    for key, result in dimensions.items():
        if key not in measured:
            retakes += _judged_retakes(screening, key, names.get(key, key), result)

    distinct: dict[object, Retake] = {}
    for retake in sorted(retakes, key=lambda retake: (-retake.severity, retake.start_time)):
        distinct.setdefault((retake.start_time, retake.end_time, retake.asked, retake.found), retake)
    return list(distinct.values())


def unscored_retakes(screening: Screening, scored: Collection[RuleName | None]) -> Iterator[Retake]:
    """The mismatches that a rubric gives no score for: a product video can miss its push-in too."""
    asked: list[RuleName] = ["camera", "focus", "light", "transitions"]
    if screening.cuts_asked:
        asked += ["pace", "shot_count"]
    for name in asked:
        if name not in scored:
            yield from apply_rule(name, screening).retakes


def gate_retake(screening: Screening, item: GateItem, span: Span) -> Retake:
    """For an item of the gate that the judge failed."""
    found = screening.words.say("judge.gate" if item.note else "judge.gate_no_note", note=item.note)
    check = Check(OPPOSITE, screening.words.say(f"gate_item.{item.item}"), found, span)
    return retake_for(check, screening).model_copy(update={"source": "judge"})


def _judged_retakes(screening: Screening, key: str, name: str, result: DimensionResult) -> Iterator[Retake]:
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
        # A low score without evidence is an opinion, and goes below what was seen or measured.
        check = Check(round(score) if evidence else NEAR, name, found, span, cited)
        yield retake_for(check, screening).model_copy(update={"source": "judge", "dimension": key})
