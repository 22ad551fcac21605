"""Transitions, pace and shot count against those asked for."""

from collections.abc import Iterator
from statistics import fmean

from cineeval.brief.model import MANY_SHOTS
from cineeval.measure.features.rhythm import FAST_UNDER_S, REGULAR_UP_TO_S, shot_count_score
from cineeval.score.plan.alignment import planned_spans
from cineeval.score.rules.check import ABSENT, MET, NEAR, OPPOSITE, PARTLY, Check
from cineeval.score.screening import Screening

_PACE_ORDER = ("fast", "regular", "slow", "long_take")
_MEAN_BANDS_S = {
    "fast": (0, FAST_UNDER_S),
    "regular": (FAST_UNDER_S, REGULAR_UP_TO_S),
    "slow": (REGULAR_UP_TO_S, float("inf")),
}
_NEAR_PACE = 1.25  # a mean shot length within this factor of the band is a near miss
# Of std / mean, which is over 0.5 in a varying pace.
_VARIATION_MARKS = ((0.35, NEAR), (0.2, PARTLY))
# A count is plainly off by this share of the number asked: one shot in four, but not one in five.
_PLAIN_COUNT_SHARE = 0.25
_LOOSE_SHOT_S = 3.0


def transition_checks(screening: Screening) -> Iterator[Check]:
    """Each is right or wrong, so that the mean is the share of transitions that match."""
    analysis, expect = screening.analysis, screening.brief.expect
    if screening.cuts_asked and not analysis.transitions:
        yield _uncut(screening)
        return
    edges = [fade.type for fade in analysis.edge_fades]
    for edge in expect.edge_fades:
        number = 1 if edge == "fade_in" else len(analysis.shots)
        asked = screening.words.term("transition", edge)
        found = asked if edge in edges else screening.words.say(f"editing.no_{edge}")
        yield Check(MET if edge in edges else OPPOSITE, asked, found, screening.span_of([number]), [number])

    own = {
        delivery.numbers[0]: delivery.planned[0].transition
        for delivery in screening.deliveries
        if delivery.numbers and delivery.planned
    }
    general = _general_joins(screening)
    if general and set(general) <= set(expect.partial):
        # "A dissolve into the last shot" leaves the other transitions free.
        yield from (_somewhere(screening, kind) for kind in general)
        general = []
    # A soft transition among hard cuts is a generator's flourish. It takes all of them to be plainly wrong.
    none_right = not {each.type for each in analysis.transitions} & {*general, *own.values(), "other"}
    for number, transition in enumerate(analysis.transitions, 2):
        planned = own.get(number)
        if kinds := [planned] if planned else general:
            asked = screening.words.say("join.or").join(
                screening.words.term("transition", kind) for kind in kinds
            )
            yield Check(
                MET if transition.type in kinds else OPPOSITE,
                screening.words.say("editing.join", kind=asked),
                screening.words.term("transition", transition.type),
                (transition.start_time, transition.end_time),
                [number],
                scope="general" if set(kinds) <= set(general) else "planned",
                is_plain=screening.is_required("transitions")
                and (none_right or (planned in ("dissolve", "fade") and transition.type == "cut")),
            )

    # Where the brief allows several kinds, one that never appears is worth a remark but changes no share.
    present = {transition.type for transition in analysis.transitions} | ({"fade"} if edges else set())
    for kind in general if present & set(general) else []:
        if kind not in present and not (kind == "fade" and expect.edge_fades):
            asked = screening.words.say("editing.some", kind=screening.words.term("transition", kind))
            yield Check(PARTLY, asked, screening.words.say("editing.none"), screening.whole, weight=0)


def _somewhere(screening: Screening, kind: str) -> Check:
    name = screening.words.term("transition", kind)
    asked = screening.words.say("editing.some", kind=name)
    if any(transition.type == kind for transition in screening.analysis.transitions):
        return Check(MET, asked, name, screening.whole)
    is_plain = screening.is_required("transitions") and all(
        each.type == "cut" for each in screening.analysis.transitions
    )
    return Check(OPPOSITE, asked, screening.words.say("editing.none"), screening.whole, is_plain=is_plain)


def _general_joins(screening: Screening) -> list[str]:
    """The kinds asked for wherever the plan names none."""
    brief = screening.brief
    planned = {shot.transition for shot in brief.plan}
    general = {each.value for each in brief.sources if each.field == "transitions" and each.shot is None}
    kinds = [kind for kind in screening.transitions_asked if kind not in planned or kind in general]
    # Beside a plan's own transitions, the only fade asked of the whole may be the closing one.
    return [] if brief.expect.edge_fades and kinds == ["fade"] and any(planned) else kinds


def pace_checks(screening: Screening) -> Iterator[Check]:
    asked, rhythm = screening.brief.expect.pace, screening.analysis.rhythm
    if screening.cuts_asked and not screening.analysis.transitions:
        yield _uncut(screening)
    elif asked:
        pace = screening.words.term("pace", rhythm.pace)
        found = screening.words.say("editing.pace", pace=pace, mean=f"{rhythm.mean:.1f}")
        mark, count = _mark_pace(screening, asked), screening.brief.expect.shots
        # With the number of shots that was asked for, or too few for a fast pace, the pace only follows.
        shots = len(screening.numbers)
        follows = count is not None and (shots <= count[1] if asked == "fast" else shots >= count[0])
        is_plain = mark == OPPOSITE and screening.is_required("pace") and not follows
        yield Check(mark, screening.words.term("pace", asked), found, screening.whole, is_plain=is_plain)


def _mark_pace(screening: Screening, asked: str) -> int:
    rhythm = screening.analysis.rhythm
    if rhythm.pace == asked:
        return MET
    if asked == "variable":
        variation = rhythm.std / rhythm.mean
        return next((mark for least, mark in _VARIATION_MARKS if variation > least), ABSENT)
    if asked in _MEAN_BANDS_S:
        low_s, high_s = _MEAN_BANDS_S[asked]
        if low_s / _NEAR_PACE <= rhythm.mean <= high_s * _NEAR_PACE:
            return NEAR
    found: str = rhythm.pace
    if found == "variable":
        found = next(pace for pace, (_, high_s) in _MEAN_BANDS_S.items() if rhythm.mean <= high_s)
    return PARTLY if abs(_PACE_ORDER.index(found) - _PACE_ORDER.index(asked)) == 1 else OPPOSITE


def shot_count_checks(screening: Screening) -> Iterator[Check]:
    if asked := screening.brief.expect.shots:
        count = len(screening.analysis.shots)
        nearest = min(max(count, asked[0]), asked[1])
        off = abs(count - nearest)
        is_plain = (
            screening.is_required("shots")
            and off >= _PLAIN_COUNT_SHARE * nearest
            and not screening.jumps_may_be_cuts
            and not (count > nearest and _is_loosely_timed(screening))
        )
        found = _name_count(screening, count, count)
        yield Check(
            shot_count_score(off), _name_count(screening, *asked), found, screening.whole, is_plain=is_plain
        )


def _is_loosely_timed(screening: Screening) -> bool:
    """Whether the script gives its shots so many seconds each that generators cut within them."""
    plan = screening.brief.plan
    spans = planned_spans(plan) if len(plan) > 1 else [None]
    return all(spans) and fmean(span[1] - span[0] for span in spans if span) >= _LOOSE_SHOT_S


def _uncut(screening: Screening) -> Check:
    """Cuts were asked for and none was found. It is worded as the shot count is, being the same retake."""
    count = screening.brief.expect.shots
    asked = _name_count(screening, *count) if count and count[0] > 1 else screening.words.say("editing.cuts")
    # A timed script only suggests its count, and its "hard cut to" still requires a cut.
    fields = screening.fields_implying_cuts + (["shots"] if count else [])
    is_required = any(map(screening.is_required, fields))
    is_plain = is_required and not (count and count[0] == 1) and not screening.jumps_may_be_cuts
    found = _name_count(screening, 1, 1)
    return Check(OPPOSITE, asked, found, screening.whole, is_plain=is_plain, kind="shots")


def _name_count(screening: Screening, low: int, high: int) -> str:
    key = "one" if high == 1 else "exactly" if low == high else "least" if high >= MANY_SHOTS else "range"
    return screening.words.say(f"count.{key}", low=low, high=high)
