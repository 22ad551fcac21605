"""What a script, or a cut named in prose, says of the number of shots and the length."""

from bisect import bisect
from dataclasses import replace

from cineeval.brief.cues import Cue
from cineeval.brief.model import MANY_SHOTS
from cineeval.brief.plan.prose import letters
from cineeval.brief.plan.script import ScriptEntry
from cineeval.brief.vocabulary import words

_DESCRIPTION_LETTERS = 15  # more than "the next shot"
_DESCRIPTION_CHARS = 80  # which is room enough for them


def with_partial_takes(text: str, cues: list[Cue]) -> list[Cue]:
    """Where a brief goes on to cut to something, its "one continuous shot" is one shot of several."""
    if not any(_leads_on(text, cue) for cue in cues):
        return cues
    return [replace(cue, partial=True) if cue.field == "one_take" else cue for cue in cues]


def with_told_cuts(text: str, cues: list[Cue]) -> list[Cue]:
    """The cues of a brief with no plan, where a passing "cut to" names one transition of several."""
    joins = [cue for cue in cues if cue.field == "transitions"]
    if len(joins) == 1 and words("one_cut").search(text):
        return [*cues, replace(joins[0], field="scripted_shots", value=(2, 2))]
    return [replace(cue, partial=True, suggested=True) if _leads_on(text, cue) else cue for cue in cues]


def scripted_shots(text: str, entries: list[ScriptEntry], in_shots: list[Cue]) -> list[Cue]:
    """Times or scenes only suggest their number, and cuts within them leave its top open."""
    if not entries or entries[0].form == "prose":
        return []  # prose need not name every cut
    last = max(entries, key=lambda entry: entry.number)
    starts = [entry.start for entry in entries]
    cuts_within = any(
        cue.is_of_many_shots or _is_midway(text, cue, entries[bisect(starts, cue.start) - 1])
        for cue in in_shots
    )
    count = (last.number, MANY_SHOTS if cuts_within else last.number)
    return [
        Cue(
            "scripted_shots",
            count,
            last.start,
            last.body,
            suggested=any(entry.form != "marked" for entry in entries),
        )
    ]


def scripted_duration(entries: list[ScriptEntry]) -> list[Cue]:
    last = max(entries, key=lambda entry: entry.number, default=None)
    if last and last.times and last.times[1]:
        return [Cue("scripted_duration", last.times[1], last.start, last.body)]
    return []


def _leads_on(text: str, cue: Cue) -> bool:
    return cue.field == "transitions" and bool(words("to_next_shot").match(text, cue.end))


def _is_midway(text: str, cue: Cue, entry: ScriptEntry) -> bool:
    """Whether a scripted shot cuts to something else that it goes on to describe."""
    before = text[max(entry.body, cue.start - _DESCRIPTION_CHARS) : cue.start]
    after = text[cue.end : min(entry.end, cue.end + _DESCRIPTION_CHARS)]
    return _leads_on(text, cue) and min(letters(before), letters(after)) > _DESCRIPTION_LETTERS
