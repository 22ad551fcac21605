"""Colour temperature, key and focus against those asked for, shot by shot and weighted by time."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from cineeval.measure.analysis import Shot
from cineeval.score.rules.check import ABSENT, MET, NEAR, OPPOSITE, PARTLY, Check
from cineeval.score.screening import Screening, values_of
from cineeval.score.spans import Span

# The method's classes.
_RED_BLUE_BANDS = {"cool": (1e-3, 0.8), "neutral": (0.8, 1.3), "warm": (1.3, 1e3)}
_BRIGHTNESS_BANDS = {"low": (0.0, 0.4), "high": (0.6, 1.0)}
# Each step outside the class asked for costs a point, so the far half of the middle class is a plain miss.
_RED_BLUE_STEP = 0.08  # of the logarithm: about 8%
_BRIGHTNESS_STEP = 0.05
# What is in the picture sways these figures as much as its light does. So a miss is plain only a whole step
# inside the opposite class, and for this share of the time that it was asked of.
_PLAIN_SHARE = 1 / 3

# A shot's mark for the value asked, and the value that it has.
_Marker = Callable[[Shot, str], tuple[int | None, str]]


def color_checks(screening: Screening) -> Iterator[Check]:
    return _checks(screening, "temperature", _mark_temperature)


def light_checks(screening: Screening) -> Iterator[Check]:
    yield from _checks(screening, "key", _mark_key)
    yield from color_checks(screening)


def focus_checks(screening: Screening) -> Iterator[Check]:
    yield from _checks(screening, "depth", _mark_depth)
    for delivery in screening.deliveries:
        if delivery.numbers and any(planned.rack_focus for planned in delivery.planned):
            yield _rack_check(screening, delivery.numbers, delivery.span)
    if screening.unplanned("rack_focus"):
        yield _rack_check(screening, screening.numbers, screening.whole)


def _checks(screening: Screening, field: str, marker: _Marker) -> Iterator[Check]:
    """A shot answers to its own planned value, or else to the one asked of the whole video."""
    own = {
        number: [value for planned in delivery.planned for value in values_of(planned, field)]
        for delivery in screening.deliveries
        for number in delivery.numbers
    }
    expect = screening.brief.expect
    general = [] if field in expect.partial else values_of(expect, field)
    loose = {
        number
        for delivery in screening.deliveries
        for number in delivery.numbers
        if len(delivery.planned) > 1 or any(field in planned.suggested for planned in delivery.planned)
    }
    of_all = []
    for number in screening.numbers:
        for asked in dict.fromkeys(own.get(number) or general):
            check = _check(screening, field, asked, marker, number)
            if asked in general:
                of_all.append(check)
            else:
                yield replace(check, is_plain=False) if number in loose else check
    plain_ms = sum(each.weight for each in of_all if each.is_plain)
    met_ms = sum(each.weight for each in of_all if each.mark == MET)
    is_mostly_plain = plain_ms > met_ms and plain_ms >= _PLAIN_SHARE * sum(each.weight for each in of_all)
    yield from (replace(each, scope="general", is_plain=each.is_plain and is_mostly_plain) for each in of_all)
    # Asked of some shots without saying which, as in "it turns warm at the end": the best one answers.
    for asked in screening.unplanned(field) if field in expect.partial else []:
        checks = [_check(screening, field, asked, marker, number) for number in screening.numbers]
        best = max(checks, key=lambda check: check.mark or PARTLY)
        if len(checks) == 1 and best.mark != MET:
            yield replace(best, mark=None)  # it may hold for part of the shot, which is measured whole
        else:
            yield replace(best, is_plain=False)


def _check(screening: Screening, field: str, asked: str, marker: _Marker, number: int) -> Check:
    mark, value = marker(screening.shot(number), asked)
    is_plain = mark == OPPOSITE and screening.is_required(field) and _is_marked(screening.shot(number), value)
    asked, found = _name(screening, field, asked), _name(screening, field, value)
    found = screening.words.say("look.near", found=found, asked=asked) if mark == NEAR else found
    span = screening.span_of([number])
    return Check(mark, asked, found, span, [number], _weight(span), is_plain=is_plain)


def _is_marked(shot: Shot, value: str) -> bool:
    """Whether the shot is unmistakably what it was measured to be."""
    if value in _RED_BLUE_BANDS:
        low, high = map(math.log, _RED_BLUE_BANDS[value])
        figure, step = math.log(max(shot.light.red_blue_ratio, 1e-3)), _RED_BLUE_STEP
    elif value in _BRIGHTNESS_BANDS:
        (low, high), figure, step = _BRIGHTNESS_BANDS[value], shot.light.brightness, _BRIGHTNESS_STEP
    else:
        return value == "shallow"  # blur is evidence; a background too dark or plain to show it reads as deep
    return (figure - low if value in ("warm", "high") else high - figure) >= step


def _name(screening: Screening, field: str, value: str) -> str:
    term = screening.words.term(field, value)
    return screening.words.say("look.temperature", term=term) if field == "temperature" else term


def _mark_temperature(shot: Shot, asked: str) -> tuple[int, str]:
    found = shot.light.temperature
    if found == asked:
        return MET, found
    if {found, asked} == {"warm", "cool"}:
        return OPPOSITE, found
    low, high = map(math.log, _RED_BLUE_BANDS[asked])
    return _near_miss(math.log(max(shot.light.red_blue_ratio, 1e-3)), low, high, _RED_BLUE_STEP), found


def _mark_key(shot: Shot, asked: str) -> tuple[int, str]:
    found = shot.light.key
    if found != "mid":
        return MET if found == asked else OPPOSITE, found
    return _near_miss(shot.light.brightness, *_BRIGHTNESS_BANDS[asked], _BRIGHTNESS_STEP), found


def _near_miss(value: float, low: float, high: float, step: float) -> int:
    distance = max(low - value, value - high)
    return NEAR if distance <= step else PARTLY if distance <= 2 * step else ABSENT


def _mark_depth(shot: Shot, asked: str) -> tuple[int | None, str]:
    if shot.focus.depth is None:
        return None, "unknown"
    return MET if shot.focus.depth == asked else OPPOSITE, shot.focus.depth


def _rack_check(screening: Screening, numbers: Sequence[int], span: Span) -> Check:
    """Any of these shots may deliver it."""
    asked, weight = screening.words.say("look.rack"), _weight(span)
    if hits := [number for number in numbers if screening.shot(number).focus.rack]:
        return Check(MET, asked, asked, screening.span_of(hits), hits, weight)
    legible = any(screening.shot(number).focus.depth for number in numbers)
    named = numbers if len(numbers) < len(screening.numbers) else ()
    return Check(ABSENT if legible else None, asked, screening.words.say("look.no_rack"), span, named, weight)


def _weight(span: Span) -> int:
    """Whole milliseconds, so that the mean stays exact."""
    return max(1, round((span[1] - span[0]) * 1000))
