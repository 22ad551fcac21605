"""The words that briefs are written in, as patterns over folded text. `words.toml` explains the notation."""

import re
import tomllib
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from cineeval.brief.vocabulary.stems import StemmedPattern, Stems, any_of, wordings

_HAN = re.compile("[\u3400-\u9fff]")

_WORD_EDGE = r"(?:(?<![a-z])|(?![a-z]))"
_REACH_CHARS = 150  # no wording, with what it looks ahead to, runs further from its stem
_LOOKALIKES = {"’": "'", "‘": "'", "–": "-", "—": "-", "−": "-", "‑": "-", "‐": "-", "〜": "~", "\r": " "}


def fold(text: str) -> str:
    """`text` in lower case, half width and simplified characters. Every character keeps its position."""
    return text.translate({ord(char): _fold_char(char) for char in set(text)})


@lru_cache(maxsize=2**14)
def _fold_char(char: str) -> str:
    if "①" <= char <= "⑳":
        return char
    if unicodedata.category(char) == "Cf":
        return " "
    folded = _LOOKALIKES.get(char) or unicodedata.normalize("NFKC", char).lower()
    if _HAN.match(folded):
        folded = _simplifier().convert(folded)
    return folded if len(folded) == 1 else char


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("tw2s")


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__name__) / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def _named() -> dict[str, list[str]]:
    return table("words") | table("scope") | table("scripts")


def _expand(alternatives: Iterable[str]) -> str:
    source = "|".join(alternatives).replace(" ", r"(?:[\x20\t_-]{1,3})")
    return "(?:" + re.sub(r"\{([a-z_]+)\}", lambda name: _expand(_named()[name[1]]), source) + ")"


@cache
def pattern(*alternatives: str) -> re.Pattern[str]:
    """A pattern for any of `alternatives` that neither starts nor ends inside an English word."""
    return re.compile(_WORD_EDGE + _expand(alternatives) + _WORD_EDGE, re.MULTILINE)


@cache
def words(name: str) -> re.Pattern[str]:
    """The pattern of one entry."""
    return pattern(*_named()[name])


def lead_in(name: str, text: str, position: int, reach: int = 90) -> re.Match[str] | None:
    """The entry `name`, if it ends at `position`."""
    return pattern("{" + name + r"}\Z").search(text, max(0, position - reach), position)


def first_between(name: str, text: str, start: int, end: int) -> int | None:
    """Where the first `name` that lies between `start` and `end` begins."""
    starts, ends = _everywhere(name, text)
    index = bisect_left(starts, start)
    return starts[index] if index < len(starts) and ends[index] <= end else None


def after_last(name: str, text: str, earliest: int, position: int) -> int:
    """Where the last `name` before `position` ends, or else `earliest`."""
    ends = _everywhere(name, text)[1]
    index = bisect_right(ends, position)
    return max(earliest, ends[index - 1]) if index else earliest


@lru_cache(maxsize=16)  # a brief is searched once for each name, however many of its cues ask
def _everywhere(name: str, text: str) -> tuple[list[int], list[int]]:
    spans = [match.span() for match in words(name).finditer(text)]
    return [start for start, _ in spans], [end for _, end in spans]


def scan(sources: Iterable[str], text: str) -> Iterator[re.Match[str]]:
    """What `pattern(*sources).finditer(text)` finds, trying each wording only near its stems."""
    holds = text.__contains__
    found: list[re.Match[str]] = []
    for source in sources:
        for wording in _wordings(source):
            for stems in wording.needs:
                if not any(map(holds, stems)):
                    break
            else:
                found += _near_stems(wording, text)
    reached = 0
    for match in sorted(found, key=re.Match.start):
        if match.start() >= reached:
            reached = match.end()
            yield match


def _near_stems(wording: StemmedPattern, text: str) -> Iterator[re.Match[str]]:
    compiled = pattern(wording.source)
    if not wording.needs or len(text) < _REACH_CHARS:
        yield from compiled.finditer(text)
        return
    position = 0
    for stem in sorted(place for string in wording.needs[0] for place in _places(string, text)):
        if stem >= position:
            earliest = max(position, stem - _REACH_CHARS)
            earliest = max(earliest, text.rfind("\n", earliest, stem))
            # Stems that lie close together share one search.
            position = text.find("\n", stem, stem + _REACH_CHARS) + 1 or stem + _REACH_CHARS
            last_start = position
            end = position if text[position - 1 : position] == "\n" else position + _REACH_CHARS
            for match in compiled.finditer(text, earliest, end):
                if match.start() < last_start:
                    position = max(position, match.end())
                    yield match


def _places(stem: str, text: str) -> Iterator[int]:
    place = -1
    while (place := text.find(stem, place + 1)) >= 0:
        yield place


@cache
def _wordings(source: str) -> list[StemmedPattern]:
    return wordings(source, _stems_of)


@cache
def _stems_of(name: str) -> Stems | None:
    return any_of([wording for source in _named()[name] for wording in _wordings(source)])
