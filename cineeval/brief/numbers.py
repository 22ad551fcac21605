"""Shot counts and durations, in digits or words."""

import re
from collections.abc import Iterator

from cineeval.brief.model import MANY_SHOTS
from cineeval.brief.vocabulary import lead_in, scan, table, words


def to_int(number: str) -> int:
    """The value of a match of `{number}` or `{ordinal}`."""
    if digits := re.match(r"\d+", number):
        return int(digits[0])
    values: dict[str, int] = table("numbers")["values"]
    if "十" in number:
        tens, _, units = number.partition("十")
        return 10 * values.get(tens, 1) + values.get(units, 0)
    return (
        6 if number.startswith("half") else sum(values.get(word, 0) for word in re.split(r"[\W_]+", number))
    )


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
        if seconds and not of_a_part and not words("not_a_duration_after").match(text, match.end()):
            yield *match.span(), seconds
