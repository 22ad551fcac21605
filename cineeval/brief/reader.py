"""Reading a brief: from its text to its modules, expectations and shot plan."""

import os
import re
from bisect import bisect, bisect_left
from collections import defaultdict
from pathlib import Path

from click import unstyle

from cineeval.brief.corrected import as_corrected, is_reading, load_reading
from cineeval.brief.cues import find_cues, hide_speech
from cineeval.brief.effects import with_effects_placed
from cineeval.brief.expectations import gather
from cineeval.brief.layout import as_labelled_lines
from cineeval.brief.model import Brief, Expectations, Module
from cineeval.brief.plan.prose import told_shots
from cineeval.brief.plan.script import ScriptEntry, close_run, find_runs
from cineeval.brief.scope import weighed
from cineeval.brief.sections import (
    BriefSection,
    Heading,
    Zones,
    find_headings,
    merge_headings,
    numbered_modules,
    quoted_headings_bracketed,
    split_sections,
)
from cineeval.brief.vocabulary import fold, words
from cineeval.errors import InputError
from cineeval.files import read_text

MAX_BRIEF_BYTES = 2**20  # a feature film's screenplay is about a fifth of this
# One word, or a path from a root, which may hold spaces.
_BRIEF_PATH = re.compile(r"(?:\S{1,250}|(?:[a-z]:|~|\.{0,2})[/\\].{1,1000})\.(?:txt|md|json)", re.IGNORECASE)


def read_brief(brief: str | Path | Brief) -> Brief:
    """Read a brief from its text or its file. A string is a path if it names a file, or looks like one."""
    if isinstance(brief, Brief):
        return _completed(brief)
    if not isinstance(brief, str):
        return load_brief(Path(brief))
    return load_brief(Path(brief)) if _names_file(brief) else parse_brief(brief)


def refuse_file_as_prompt(prompt: str) -> None:
    if _names_file(prompt):
        raise InputError(f"--prompt takes the words themselves, and {prompt!r} names a file; use --brief")


def _names_file(text: str) -> bool:
    """Whether `text` is the path of a file, or looks like that of a brief."""
    # Unlike Path.is_file, this does not raise for text that is too long to be a name.
    return os.path.isfile(text) or bool(_BRIEF_PATH.fullmatch(text.strip()))  # noqa: PTH113


def _completed(brief: Brief) -> Brief:
    """A `Brief` made in Python: read if it has only its text, and its maker's own if it says more."""
    if brief.corrected:
        return brief
    read = parse_brief(brief.text)
    if brief.expect == Expectations() and not brief.plan and "expect" not in brief.model_fields_set:
        return read.model_copy(update=brief.model_dump(include={"modules", "unmarked"}, exclude_unset=True))
    return brief if (brief.expect, brief.plan) == (read.expect, read.plan) else as_corrected(brief)


def load_brief(path: Path) -> Brief:
    """Read a brief's file, or a corrected copy of what `cineeval brief --json` printed."""
    text = read_text(path, max_bytes=MAX_BRIEF_BYTES)
    try:
        return load_reading(text) if is_reading(text) else parse_brief(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def parse_brief(text: str) -> Brief:
    """Read a brief in Chinese, English or both."""
    text = unstyle(text)  # the colour codes of text saved from a terminal
    text = text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").strip()
    if len(text) > MAX_BRIEF_BYTES:
        raise InputError(f"the brief is larger than the limit of {MAX_BRIEF_BYTES / 2**20:g} MB")
    written = as_labelled_lines(text)
    if not written.strip():
        raise InputError("the brief is empty")
    folded = hide_speech(quoted_headings_bracketed(fold(written)))
    labels = find_headings(folded)
    entries = _script(folded, labels)
    in_script = _within(entries, len(folded))
    outer = [label for label in labels if not in_script[label.start] and not in_script[label.end - 1]]
    numbered = [heading for heading in numbered_modules(folded) if not in_script[heading.start]]
    sections = split_sections(folded, merge_headings(outer, numbered))
    broken, zones = _broken_at(folded, sections), _zones(folded, sections, labels, in_script)
    cues = list(with_effects_placed(broken, weighed(broken, find_cues(broken, zones), zones)))
    expect, plan, sources = gather(written, folded, cues, entries or told_shots(folded, cues, sections))
    modules, unmarked = _modules(written, sections)
    return Brief(text=text, modules=modules, unmarked=unmarked, expect=expect, plan=plan, sources=sources)


def _script(text: str, labels: list[Heading]) -> list[ScriptEntry]:
    runs = find_runs(text)
    starts = [label.start for label in labels]
    limits = [run[0].start for run in runs[1:]] + [len(text)]
    return [
        entry
        for run, limit in zip(runs, limits, strict=False)
        for entry in close_run(
            text, run, labels[bisect(starts, run[0].start) : bisect_left(starts, limit)], limit
        )
    ]


def _within(entries: list[ScriptEntry], length: int) -> bytearray:
    covered = bytearray(length + 1)
    for entry in entries:
        covered[entry.start : entry.end] = b"\1" * (entry.end - entry.start)
    return covered


def _broken_at(text: str, sections: list[BriefSection]) -> str:
    """`text` with the space before each heading made a line break, so that no clause runs on past it."""
    chars = list(text)
    for section in sections:
        if text[section.end - 1] == " ":
            chars[section.end - 1] = "\n"
    return "".join(chars)


def _zones(text: str, sections: list[BriefSection], labels: list[Heading], in_script: bytearray) -> Zones:
    """A module covers its section. A label within a shot or a plain prompt covers the rest of its line."""
    starts: dict[int, Module | None] = {section.heading.start: section.heading.module for section in sections}
    outer = Zones([(section.heading.start, section.end, section.heading.module) for section in sections])
    for label, after in zip(labels, [*(label.start for label in labels[1:]), len(text)], strict=False):
        above = outer.at(label.start)
        if (in_script[label.start] or above is None) if label.module else _is_apart(text, label, above):
            line_end = text.find("\n", label.end + 1, after)
            end = after if line_end < 0 else line_end
            if "=" in text[label.start : label.end] and (cell_end := text.find(";", label.end, end)) >= 0:
                end = cell_end
            starts[label.start] = label.module
            starts.setdefault(end, outer.at(end))
    return Zones([(start, len(text), module) for start, module in sorted(starts.items())])


def _is_apart(text: str, label: Heading, above: Module | None) -> bool:
    """Whether a label of the writer's own may be about something other than the module above it."""
    if above == "sound":
        return not words("sound_label").search(text, label.start, label.end)
    return above in ("scene", "characters", "narrative", "mood")


def _modules(text: str, sections: list[BriefSection]) -> tuple[dict[Module, str], str]:
    if not sections:
        return {}, ""
    parts: defaultdict[Module, list[str]] = defaultdict(list)
    unmarked = [text[: sections[0].heading.start]]
    for section in sections:
        heading = section.heading
        if not heading.module:
            unmarked.append(text[heading.start : section.end])
        elif body := text[heading.end : section.end].strip():
            # A second heading, such as "Lighting" after "Camera", says what its text is about.
            parts[heading.module].append(
                text[heading.start : section.end].strip() if parts[heading.module] else body
            )
    modules = {module: "\n".join(bodies) for module, bodies in parts.items()}
    return modules, "\n".join(filter(None, map(str.strip, unmarked))) if modules else ""
