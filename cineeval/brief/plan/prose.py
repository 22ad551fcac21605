"""The shots of a brief that has no script, but tells one after another with "cut to" between them."""

from dataclasses import replace
from itertools import pairwise

from cineeval.brief.cues import Cue, sentence_start
from cineeval.brief.plan.script import ScriptEntry
from cineeval.brief.sections import BriefSection
from cineeval.brief.vocabulary import lead_in, words

_ASIDE_LETTERS = 50  # room for a few directions, such as "Cool tones. No audio."


def told_shots(text: str, cues: list[Cue], sections: list[BriefSection]) -> list[ScriptEntry]:
    """One entry for what comes before the first "cut to", and one for what follows each."""
    cuts = _cuts(text, cues)
    if not cuts or any(cue.is_of_many_shots for cue in cues):
        return []  # a montage has more shots than it names
    bodies = [(section.heading.end, section.end) for section in sections] or [(0, len(text))]
    # Cuts named under two headings may be the same cuts.
    body = next(
        ((start, end) for start, end in bodies if start <= cuts[0].start <= cuts[-1].start < end), None
    )
    if not body:
        return []
    told = text[body[0] : cuts[0].start].rstrip(" \t\n.,;!?。-*")
    start = max(body[0], sentence_start(text, body[0] + len(told)))
    if not any(char.isalpha() for char in text[start : cuts[0].start]):
        return []
    stop = words("sentence_end").search(text, cuts[-1].body + 1, body[1])
    entries = [ScriptEntry(1, start, start, form="prose"), *cuts]
    end = stop.end() if stop else body[1]
    untold = letters(text[body[0] : start] + text[end : body[1]])
    if len(cuts) == 1 and untold > max(letters(text[start:end]), _ASIDE_LETTERS):
        return []  # a passing cut in a longer text, which leaves the other shots untold
    return [
        *(replace(entry, end=after.start) for entry, after in pairwise(entries)),
        replace(entries[-1], end=end),
    ]


def _cuts(text: str, cues: list[Cue]) -> list[ScriptEntry]:
    cuts: list[ScriptEntry] = []
    for cue in cues:
        if cue.field != "transitions" or (cuts and cue.start < cuts[-1].body):
            continue
        lead = lead_in("before_a_cut", text, cue.start, reach=40)
        if lead and (onward := words("to_next_shot").match(text, cue.end)):
            cuts.append(ScriptEntry(len(cuts) + 2, lead.start(), onward.end(), form="prose"))
    return cuts


def letters(text: str) -> int:
    """A Chinese character says about as much as three letters."""
    return sum(1 if char.isascii() else 3 for char in text if char.isalpha())
