"""Finding a brief's headings, and the module that each one opens."""

import re
from bisect import bisect, bisect_left
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from typing import get_args

from cineeval.brief.model import Module
from cineeval.brief.vocabulary import lead_in, pattern, table, words

_MODULES: tuple[Module, ...] = get_args(Module)

_NUMBERING = r"(?:[①-⑳]|\(?(?:\d{1,2}|[一二三四五六七八九十]|[ivx]{1,4}(?=[.)])|[a-g](?=[.)]))[.)、 ])"
_ORNAMENT = rf"[^\w\n\[【(<]{{0,8}}(?:{_NUMBERING}[ \t*.、]{{0,4}})?"
_LABEL = r"[^\W\d][\w &/()+,、'-]{0,38}?"
_LINE_HEADING = re.compile(
    rf"^{_ORNAMENT}(?P<label>{_LABEL})"
    r"(?P<mark>[ \t*_]{0,4}(?:[:=|]|(?<= )-{1,2}(?= )|--|(?<=[一-鿿])-"
    r"|(?<=[一-鿿])/(?![^\n]{0,8}:)|->|→)[ *]{0,3}|\*\*"
    r"|[ \t*_#=]{0,8}(?:\n[-=]{3,80})?$)",
    re.MULTILINE,
)
_BRACKETED = re.compile(
    rf"(?:^{_ORNAMENT}|[①-⑳] ?)?[【\[<〔〖]{_NUMBERING}? ?(?P<label>{_LABEL}) ?(?:[】\]>〕〗][*: ]{{0,4}}|:)",
    re.MULTILINE,
)
_QUOTED_LABEL = re.compile(rf"[「『《“]({_NUMBERING}? ?(?P<label>{_LABEL}) ?)[」』》”]")
_LABEL_JOINT = re.compile(r"[&/()+,、与和及]| and |(?<=[一-鿿]) ?(?=[a-z])|(?<=[a-z]) ?(?=[一-鿿])")


@dataclass(frozen=True)
class Heading:
    start: int
    end: int
    module: Module | None  # None: a heading of the writer's own, such as "Notes"
    sure: bool = False  # enough, alone, to show that the brief marks its modules
    inline: bool = False


@dataclass(frozen=True)
class BriefSection:
    heading: Heading
    end: int


@cache
def _names(*kinds: str, modules: tuple[Module, ...] = _MODULES) -> str:
    headings = table("headings")
    names = [name for module in modules for kind in kinds for name in headings["modules"][module][kind]]
    return f"(?:{'|'.join(names)}){headings['suffix'][0]}"


@lru_cache(maxsize=2**12)
def module_named(label: str) -> tuple[Module, bool] | None:
    """The module that a folded label names, such as "camera & lighting", and whether beyond doubt."""
    parts = [part.strip() for part in _LABEL_JOINT.split(label[:60])]
    if parts[0] and not any(char.isdigit() for char in parts[0]):
        for kind in ("names", "also"):
            for module in _MODULES:
                name = pattern(_names(kind, modules=(module,)))
                if name.fullmatch(parts[0]) or (kind == "names" and name.fullmatch("".join(parts[1:2]))):
                    return module, kind == "names"
    return None


def quoted_headings_bracketed(text: str) -> str:
    """Folded `text` with 「摄影」 as 【摄影】, if it marks its modules so. One alone is a quotation."""
    labels = [match for match in _QUOTED_LABEL.finditer(text) if module_named(match["label"])]
    if len(labels) < 2 or not lead_in("heading_opens", text, labels[0].start(), reach=12):
        return text
    return _QUOTED_LABEL.sub(
        lambda match: f"【{match[1]}】" if module_named(match["label"]) else match[0], text
    )


def find_headings(text: str) -> list[Heading]:
    """Everything in folded `text` that has the form of a heading, in order."""
    found = []
    for match in _BRACKETED.finditer(text):
        if named := module_named(match["label"]):
            found.append(Heading(*match.span(), *named))
        elif _starts_line(text, match.start()) and ("【" in match[0] or ":" in match[0]):
            found.append(Heading(*match.span(), None))
    for match in _LINE_HEADING.finditer(text):
        if named := module_named(match["label"]):
            found.append(Heading(*match.span(), *named))
        elif "#" in match[0] or (":" in match["mark"] and len(match["label"].split()) <= 3):
            found.append(Heading(*match.span(), None, inline="#" not in match[0]))
    name = _names("names", "also")
    joint = r"(?:[/与和]|{s}&{s}| and |(?<![a-z]){s}(?=[a-z])|(?<=[a-z]){s}(?![a-z/\x20])|(?<![a-z\x20]))"
    label = rf"(?P<label>(?:{_names('names')}{joint})?{name})"
    for match in pattern(rf"(?:^|[①-⑳]{{s}}|\d[.、)]{{s}})\*{{0,2}}{label}\x20(?![a-z])").finditer(text):
        if named := module_named(match["label"]):
            found.append(Heading(*match.span(), named[0], sure=False))
    mark = r"(?:[\x20*]{0,3}[:=]\*{0,2}|(?<=[一-鿿])-{1,2}(?=[一-鿿]))"
    after_break = r"(?:(?<=[\s.;,。|/!?)])|(?=[①-⑳]))(?:[①-⑳]{s}|\d[.、)]{s})?"
    for match in pattern(rf"{after_break}\*{{0,2}}{label}{mark}").finditer(text):
        if (named := module_named(match["label"])) and not lead_in(
            "mid_phrase", text, match.start(), reach=12
        ):
            found.append(Heading(*match.span(), named[0], sure=False, inline=True))
    points = [match.start() for match in words("points").finditer(text)] if "score" in text else []
    return _without_overlaps([each for each in found if not _holds_any(each, points)])


def _holds_any(heading: Heading, positions: list[int]) -> bool:
    return bisect_left(positions, heading.start) < bisect_left(positions, heading.end)


def _starts_line(text: str, position: int) -> bool:
    return position == 0 or text[position - 1] == "\n"


def _without_overlaps(headings: list[Heading]) -> list[Heading]:
    kept: list[Heading] = []
    for heading in sorted(headings, key=lambda heading: (heading.start, heading.module is None)):
        if not kept or heading.start >= kept[-1].end:
            kept.append(heading)
        elif heading.module and not kept[-1].module:
            kept[-1] = heading
    return kept


def numbered_modules(text: str) -> list[Heading]:
    """Modules marked by their number alone: ① to ⑦, or a list of seven whose fifth item is about editing."""
    items = list(words("list_item").finditer(text))
    circled = [item for item in items if item["circled"]]
    items = circled or items
    numbers = [item_number(item) for item in items]
    if len(items) < 2 or numbers[-1] > len(_MODULES) or any(a >= b for a, b in pairwise(numbers)):
        return []
    if not circled and (
        len(items) < len(_MODULES) or not words("craft").search(text, items[4].end(), items[5].start())
    ):
        return []
    return [
        Heading(*item.span(), _MODULES[number - 1], sure=True)
        for item, number in zip(items, numbers, strict=True)
    ]


def item_number(item: re.Match[str]) -> int:
    return ord(item["circled"]) - ord("①") + 1 if item["circled"] else int(item["digits"])


def merge_headings(labelled: list[Heading], numbered: list[Heading]) -> list[Heading]:
    """Bare numbers count unless they are a list inside a labelled module, or disagree with the labels."""
    named = [heading for heading in labelled if heading.module and heading.sure]
    by_start = {heading.start: heading.module for heading in numbered}
    if all(by_start.get(heading.start) == heading.module for heading in named):
        return _without_overlaps([heading for heading in labelled if heading.module] + numbered + labelled)
    return labelled


def split_sections(text: str, headings: list[Heading]) -> list[BriefSection]:
    """The stretches of `text` under each heading; none if the brief does not mark its modules."""
    modules = {heading.module for heading in headings if heading.module}
    if not any(heading.sure for heading in headings) and len(modules) < 3:
        return []
    opening: list[Heading] = []
    for heading in headings:
        above = opening[-1] if opening else None
        if not (above and above.module and _is_sub_label(text, heading, above)):
            opening.append(heading)
    ends = [heading.start for heading in opening[1:]] + [len(text)]
    return [BriefSection(heading, end) for heading, end in zip(opening, ends, strict=True)]


def _is_sub_label(text: str, heading: Heading, above: Heading) -> bool:
    """Whether `heading` is a label within the module above, as "Lens:" is under "Camera"."""
    if heading.module is None:
        return heading.inline and not words("aside_label").search(text, heading.start, heading.end)
    outranked = any(mark in text[above.start : above.end] for mark in "【#") and not any(
        mark in text[heading.start : heading.end] for mark in "【#[①②③④⑤⑥⑦"
    )
    return outranked and not heading.sure


class Zones:
    """Which module's label stands over each position."""

    def __init__(self, spans: list[tuple[int, int, Module | None]]) -> None:
        self._spans = spans
        self._starts = [start for start, _, _ in spans]

    def at(self, position: int) -> Module | None:
        index = bisect(self._starts, position) - 1
        return self._spans[index][2] if index >= 0 and position < self._spans[index][1] else None
