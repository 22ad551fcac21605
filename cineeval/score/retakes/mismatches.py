"""Where the measurements go against the brief, with one retake for one cause."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from cineeval.phrases import clock
from cineeval.rubric.schema import RuleName
from cineeval.score.plan.delivery import delivery_checks, plan_checks
from cineeval.score.result import RetakeKind
from cineeval.score.retakes.listing import RetakeList
from cineeval.score.rules import apply_rule
from cineeval.score.rules.check import Check, retake_for
from cineeval.score.screening import Screening

_KINDS: dict[RuleName, RetakeKind] = {
    "shot_count": "shots",
    "transitions": "transition",
    "pace": "pace",
    "camera": "camera",
    "color": "light",
    "light": "light",
    "focus": "focus",
    "continuity": "light",
    "stability": "shots",  # its checks are the cuts that were not asked for
}
# No brief asks for these, so they speak only where a rubric uses them. A product video can miss its push-in.
_UNASKED = ("continuity", "stability")
_MAX_DEPARTURES = 3  # told in the retake for the number of shots

_Miss = tuple[Check, RuleName | None]


def add_mismatches(
    found: RetakeList,
    screening: Screening,
    dimension_of: Mapping[RuleName, str],
    judged: Collection[RuleName],
) -> None:
    """`dimension_of` holds the rules that the rubric uses, and `judged` those that a judge has looked at."""
    by_kind: dict[RetakeKind, list[_Miss]] = defaultdict(list)
    for rule, kind in _KINDS.items():
        if _speaks(rule, screening, dimension_of):
            result = apply_rule(rule, screening)
            for check in result.misses:
                by_kind[check.kind or kind].append((check, rule))
            if rule not in judged and not (rule == "color" and "light" in judged):
                found.unchecked += [check.asked for check in result.checks if check.mark is None]
    for check in delivery_checks(screening):
        by_kind[check.kind or "shots"].append((check, None))

    by_kind["shots"] = list(_one_for_the_cutting(screening, by_kind["shots"], bool(by_kind["duration"])))
    by_kind["camera"] = list(_one_for_each_shot(screening, by_kind["camera"]))
    for kind, misses in by_kind.items():
        for check, own_rule in misses:
            retake = retake_for(check, screening, kind)
            retake.dimension = dimension_of.get(own_rule) if own_rule else None
            found.add(retake, is_plain=check.is_plain)


def _speaks(rule: RuleName, screening: Screening, used: Collection[RuleName]) -> bool:
    if rule == "pace":  # a slow pace can be had in a single shot
        return screening.cuts_asked or len(screening.numbers) > 1
    return rule in used or rule not in _UNASKED


def _one_for_the_cutting(
    screening: Screening, counts: Sequence[_Miss], is_wrong_length: bool
) -> Iterator[_Miss]:
    """A wrong number of shots is one miss, which tells where the plan was left. That explains the lengths."""
    departures = list(plan_checks(screening))
    if not counts:
        yield from ((each, None) for each in departures if not (each.kind == "duration" and is_wrong_length))
        return
    check, rule = min(counts, key=lambda miss: (not miss[0].is_plain, miss[0].mark))
    if not check.is_plain and check.scope == "general":  # each cut that was not asked for
        yield from counts
        return
    say = screening.words.say
    # Without times, which of the shots is missing or extra is a guess.
    is_timed = any(each.start_time or each.end_time for each in screening.brief.plan)
    told = [_departure(screening, each) for each in departures if is_timed and each.kind != "duration"]
    if not told and screening.brief.expect.shots == (1, 1):
        told = [say("editing.at", start=clock(each.time)) for each in screening.analysis.transitions]
    if 0 < len(told) <= _MAX_DEPARTURES:
        check = replace(
            check, found=say("where.found", found=check.found, where=say("join.clause").join(told))
        )
    yield check, rule


def _departure(screening: Screening, check: Check) -> str:
    key = "plan.addition" if check.asked == screening.words.say("plan.nothing") else "plan.departure"
    return screening.words.say(key, asked=check.asked, found=check.found, start=clock(check.span[0]))


def _one_for_each_shot(screening: Screening, misses: Sequence[_Miss]) -> Iterator[_Miss]:
    """A camera that stays put misses every move asked of it, and that is one retake."""
    alike: dict[object, list[_Miss]] = defaultdict(list)
    for check, rule in misses:
        alike[check.span, check.is_plain].append((check, rule))
    for group in alike.values():
        check, rule = group[0]
        yield replace(check, asked=screening.words.listed(each.asked for each, _ in group)), rule
