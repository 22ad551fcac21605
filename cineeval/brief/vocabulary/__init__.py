"""The words that briefs are written in, as patterns over folded text. `words.toml` explains the notation."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

HAN = re.compile("[\u3400-\u9fff]")

_WORD_EDGE = r"(?:(?<![a-z])|(?![a-z]))"
_LOOKALIKES = {"’": "'", "‘": "'", "–": "-", "—": "-", "−": "-", "‑": "-", "‐": "-", "〜": "~", "\r": " "}


def fold(text: str) -> str:
    """`text` in lower case, half width and simplified characters. Every character keeps its position."""
    return text.translate({ord(char): _fold_char(char) for char in set(text)})


def _fold_char(char: str) -> str:
    if "①" <= char <= "⑳":
        return char
    if unicodedata.category(char) == "Cf":
        return " "
    folded = _LOOKALIKES.get(char) or unicodedata.normalize("NFKC", char).lower()
    if HAN.match(folded):
        folded = _simplifier().convert(folded)
    return folded if len(folded) == 1 else char


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("tw2s")


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__name__) / f"{name}.toml").read_text(encoding="utf-8"))


def _expand(alternatives: Iterable[str]) -> str:
    source = "|".join(alternatives).replace(" ", r"(?:[\x20\t_-]{1,3})")
    return "(?:" + re.sub(r"\{([a-z_]+)\}", lambda name: _expand(table("words")[name[1]]), source) + ")"


@cache
def pattern(*alternatives: str) -> re.Pattern[str]:
    """A pattern for any of `alternatives` that neither starts nor ends inside an English word."""
    return re.compile(_WORD_EDGE + _expand(alternatives) + _WORD_EDGE, re.MULTILINE)


def words(name: str) -> re.Pattern[str]:
    """The pattern of one entry of `words.toml`."""
    return pattern(*table("words")[name])


def lead_in(name: str, text: str, position: int, reach: int = 90) -> re.Match[str] | None:
    """The entry `name` of `words.toml`, if it ends at `position`."""
    return pattern("{" + name + r"}\Z").search(text, max(0, position - reach), position)
