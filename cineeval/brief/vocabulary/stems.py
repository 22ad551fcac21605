"""The plain strings that a text must hold for a pattern to match, worked out from the pattern's source.

Most of the vocabulary has nothing to do with any one brief. Looking for a string is far cheaper than
compiling a pattern and running it, so a pattern is only tried around its stems.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

Stems = frozenset[str]  # one of these must occur

_TOKEN = re.compile(
    r"(?P<atom>\((?:\?(?:[:=!]|<[=!]|P<\w+>))?|\||\)|\{[a-z_]+\}|\[(?:\\.|[^\]\\])+\]|\\x..|\\."
    r"|[\w']+(?!\?|\{\d)|.)(?P<repeat>(?:\?|\{\d[\d,]*\})\??)?",
    re.DOTALL,
)
# The rough chance of one given character at any place in a brief.
_LETTER_CHANCE, _HAN_CHANCE = 0.1, 0.005


class StemmedPattern(NamedTuple):
    source: str
    needs: list[Stems]  # each of these, the rarest first


def wordings(source: str, stems_of: Callable[[str], Stems | None]) -> list[StemmedPattern]:
    """The top-level alternatives of `source`. `stems_of` answers for a `{name}`."""
    return _alternatives(_TOKEN.finditer(source + ")"), stems_of)[0]


def any_of(alternatives: list[StemmedPattern]) -> Stems | None:
    """Stems of which one occurs whichever alternative matches; None if some alternative has none."""
    if all(wording.needs for wording in alternatives):
        return frozenset().union(*(wording.needs[0] for wording in alternatives))
    return None


def _alternatives(
    tokens: Iterator[re.Match[str]], stems_of: Callable[[str], Stems | None]
) -> tuple[list[StemmedPattern], re.Match[str]]:
    """The alternatives up to the bracket that closes them, and that bracket."""
    found: list[StemmedPattern] = []
    needs: list[Stems] = []
    start = None
    while True:
        token = next(tokens)
        atom = token["atom"]
        start = token.start() if start is None else start
        stems = None
        if atom in "|)":
            found.append(StemmedPattern(token.string[start : token.start()], sorted(needs, key=_chance)))
            if atom == ")":
                return found, token
            needs, start = [], None
        elif atom[0] == "(":
            inner, token = _alternatives(tokens, stems_of)
            stems = None if atom[-1] in "=!" else any_of(inner)
        elif atom[0] == "{":
            stems = stems_of(atom[1:-1])
        elif atom[0] == "[" and atom[1:-1].isalpha():
            stems = frozenset(atom[1:-1])
        elif atom.replace("'", "").isalnum():
            stems = frozenset([atom])
        if stems and not (token["repeat"] or "").startswith(("?", "{0")):
            needs.append(stems)


def _chance(stems: Stems) -> float:
    return sum((_LETTER_CHANCE if stem.isascii() else _HAN_CHANCE) ** len(stem) for stem in stems)
