"""Rules that need nothing to have been asked: continuity between shots, and stability within them."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from cineeval.defect_types import DEFECT_TYPES
from cineeval.measure.analysis import Severity
from cineeval.score.rules.check import ABSENT, MET, NEAR, PARTLY, Check, RuleScore, explain
from cineeval.score.scale import GOOD_SCORE
from cineeval.score.screening import Screening
from cineeval.score.spans import Span

# The method's F7.
_MIN_CORRELATION = 0.5
_MAX_EXPOSURE_GAP = 0.1
# The points above 1 are divided by one plus these. One minor fault gives 4 and one major gives 2, as in the
# product method's worked cases; and a further fault lowers the score visibly, however many came before.
_BURDEN = {"minor": Fraction(1, 3), "major": Fraction(3)}


def continuity_rule(screening: Screening, span: Span | None) -> RuleScore:
    joins = zip(screening.analysis.color_continuity, screening.analysis.transitions, strict=False)
    pairs = {
        number: pair
        for number, (pair, transition) in enumerate(joins, 2)
        if span is None or screening.touches((transition.time, transition.time), span)
    }
    if not pairs:
        return RuleScore(None, screening.words.say("continuity.one_shot"))
    faults = []
    for number, pair in pairs.items():
        if pair.same_scene and pair.correlation < _MIN_CORRELATION:
            gap = pair.exposure_gap > _MAX_EXPOSURE_GAP
            asked = screening.words.say("continuity.asked", number=number - 1)
            found = screening.words.say("continuity.exposure" if gap else "continuity.color")
            faults.append(Check(PARTLY if gap else NEAR, asked, found, screening.span_of([number]), [number]))
    if not faults:
        return RuleScore(Fraction(MET), screening.words.say("continuity.clean", count=len(pairs)))
    if len(faults) >= 3:
        score = ABSENT if 2 * len(faults) > len(pairs) else PARTLY
    else:
        score = PARTLY if any(fault.mark == PARTLY for fault in faults) else NEAR
    return explain(Fraction(score), faults, screening)


def stability_rule(screening: Screening, span: Span | None) -> RuleScore:
    def inside(place: Span) -> bool:
        return span is None or screening.touches(place, span)

    defects = [
        defect
        for defect in screening.defects
        if DEFECT_TYPES[defect.type].weight
        and not defect.is_audible
        and inside((defect.start_time, defect.end_time))
    ]
    cuts = [cut for cut in _unasked_cuts(screening) if inside(cut.span)]
    burdens = [_BURDEN[defect.severity] * DEFECT_TYPES[defect.type].weight for defect in defects]
    burdens += [_BURDEN[severity] for severity in _cut_severities(cuts, screening)]
    score = 1 + Fraction(4) / (1 + sum(burdens))
    names = Counter([*map(screening.words.name_defect, defects), *(cut.found for cut in cuts)])
    found = [f"{name} ×{count}" for name, count in names.items()]
    quality = screening.analysis.quality
    # The quality score also counts the defects that were asked for, and is of the whole video.
    if quality and span is None and len(screening.defects) == len(screening.analysis.defects):
        ceiling = 1 + (Fraction(str(quality.score)) - 1) * (MET - 1) / (GOOD_SCORE - 1)
        if ceiling < score:
            score = ceiling
            found.append(screening.words.say("stability.quality", score=f"{quality.score:.1f}"))
    if not found:
        return RuleScore(Fraction(MET), screening.words.say("stability.clean"))
    reason = screening.words.say("stability.faults", faults=screening.words.listed(found))
    return RuleScore(score, reason, explain(None, cuts, screening).checks)


def _unasked_cuts(screening: Screening) -> list[Check]:
    """Major in what should be one take; minor where the brief does not speak of cuts."""
    expect = screening.brief.expect
    one_take = expect.shots[1] == 1 if expect.shots else expect.pace == "long_take"
    if not one_take and (expect.shots or expect.pace or screening.transitions_asked):
        return []
    asked, found = screening.words.say("stability.unbroken"), screening.words.say("stability.cut")
    return [
        Check(
            ABSENT if one_take else NEAR,
            asked,
            found,
            (join.start_time, join.end_time),
            [number],
            scope="general",
            is_plain=one_take and screening.is_required("shots" if expect.shots else "pace"),
        )
        for number, join in enumerate(screening.analysis.transitions, 2)
        if one_take or join.type == "cut"
    ]


def _cut_severities(cuts: Sequence[Check], screening: Screening) -> list[Severity]:
    """An advert changes scene as a matter of course, so all such cuts together are one minor fault."""
    if any(cut.mark == ABSENT for cut in cuts):
        return ["major"] * len(cuts)
    pairs = screening.analysis.color_continuity
    within_scene = sum(pairs[cut.numbers[0] - 2].same_scene for cut in cuts)
    return ["minor"] * (within_scene + (len(cuts) > within_scene))
