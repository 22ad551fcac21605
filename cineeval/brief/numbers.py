"""Shot counts, durations and aspect ratios, in digits or words."""

import re
from collections.abc import Iterator

from cineeval.brief.model import MANY_SHOTS
from cineeval.brief.quotes import LANDSCAPE, PORTRAIT
from cineeval.brief.vocabulary import lead_in, scan, table, words

_PLAIN_RATIOS = {(16, 9), (9, 16), (21, 9), (2.35, 1), (2.39, 1), (1.85, 1)}  # which mean nothing else
_OTHER_RATIOS = {(1, 1), (4, 3), (3, 4), (3, 2), (2, 3), (4, 5), (5, 4), (9, 21), (2, 1), (2.4, 1)}
_VIDEO_SIDES_PX = {480, 576, 720, 768, 1080, 1440, 2160}
_NEAR_CHARS = 24  # from a ratio to the word that says what it is of


def to_int(number: str) -> int:
    """The value of a match of `{number}` or `{ordinal}`."""
    if digits := re.match(r"\d+", number):
        return int(digits[0])
    values: dict[str, int] = table("numbers")["values"]
    if "十" in number:
        tens, _, units = number.partition("十")
        return 10 * values.get(tens, 1) + values.get(units, 0)
    if number.startswith("half"):  # a dozen
        return 6
    return sum(values.get(word, 0) for word in re.split(r"[\W_]+", number))


def to_seconds(clock: str) -> float:
    return sum(float(part) * 60**place for place, part in enumerate(reversed(clock.split(":"))))


def _matches(name: str, text: str) -> Iterator[re.Match[str]]:
    for source in table("numbers")[name]:
        yield from scan([source], text)


def shot_counts(text: str) -> Iterator[tuple[int, int, tuple[int, int]]]:
    """Where each count of shots or cuts stands, and the range of shots that it allows."""
    for name, extra in (("shots", 0), ("cuts", 1)):
        for match in _matches(name, text):
            start, end = match.span()
            first = to_int(match["low"])
            low, high = sorted((first, to_int(match["high"]) if match.groupdict().get("high") else first))
            bounds = {
                "at_least": (low, MANY_SHOTS),
                "at_most": (1 - extra, high),
                "more_than": (high + 1, MANY_SHOTS),
                "fewer_than": (1 - extra, low - 1),
            }
            for bound, allowed in bounds.items():
                before = lead_in(bound, text, match.start("low"), reach=30)
                after = words(f"{bound}_after").match(text, end) if bound.startswith("at_") else None
                if before or after:
                    low, high = allowed
                    start, end = min(start, (before or match).start()), (after or match).end()
                    break
            if 0 < low + extra <= high + extra and not lead_in("not_a_total", text, start, reach=20):
                yield start, end, (low + extra, min(high + extra, MANY_SHOTS))


def durations(text: str) -> Iterator[tuple[int, int, float]]:
    """Where each length of the whole video stands, and its seconds."""
    for match in _matches("durations", text):
        amount = match["amount"]
        seconds = float(amount) if amount[0].isdigit() else to_int(amount)
        if match["unit"].startswith(("m", "分")):
            rest = match.groupdict().get("rest")
            seconds = seconds * 60 + (30 if rest == "半" else int(rest or 0))
        of_a_part = lead_in("not_a_duration", text, match.start("amount"), reach=40)
        of_a_part = of_a_part or words("not_a_duration_after").match(text, match.end())
        if seconds and not of_a_part and not _is_decade(text, *match.span()):
            yield *match.span(), seconds


def _is_decade(text: str, start: int, end: int) -> bool:
    if not words("decade").match(text, start):
        return False
    is_length = words("closes").match(text, end) and lead_in("as_a_length", text, start, reach=24)
    return not is_length or bool(lead_in("era", text, start, reach=12))


def aspects(text: str) -> Iterator[tuple[int, int, tuple[float, float]]]:
    """Where each shape of the frame stands, and the widths over height that it allows."""
    for match in _matches("ratios", text):
        start, end = match.span()
        sides = width, height = float(match["width"]), float(match["height"])
        is_named = words("frame_shape").search(text, max(0, start - _NEAR_CHARS), end + _NEAR_CHARS)
        is_tag = words("closes").match(text, end) and lead_in("opens", text, start, reach=8)
        is_shape = sides in _PLAIN_RATIOS or min(sides) in _VIDEO_SIDES_PX
        may_be_shape = sides in _OTHER_RATIOS and (is_named or is_tag)
        if (is_shape or may_be_shape) and not words("not_a_frame").match(text, end):
            yield start, end, (width / height, width / height)
    for name, allowed in (("portrait", PORTRAIT), ("landscape", LANDSCAPE)):
        for match in _matches(name, text):
            yield *match.span(), allowed
