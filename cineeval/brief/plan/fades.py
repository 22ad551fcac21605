"""Telling a fade between shots from one that opens or closes the video. The same words ask for both."""

from bisect import bisect
from dataclasses import replace
from itertools import pairwise

from cineeval.brief.cues import Cue
from cineeval.brief.plan.script import ScriptEntry
from cineeval.brief.vocabulary import lead_in, words

_REACH_CHARS = 40  # of the words that place a fade
_PAIR_CHARS = 6  # the room for "and" in "fade in and fade out"


def inner_fades_as_joins(cues: list[Cue], entries: list[ScriptEntry]) -> list[Cue]:
    """A scripted shot that fades out and is not the last, or in and is not the first, joins another."""
    if not entries or entries[0].form == "prose":
        return cues
    starts, last = [entry.start for entry in entries], max(entry.number for entry in entries)

    def is_inner(cue: Cue) -> bool:
        if cue.field != "edge_fades":
            return False
        entry = entries[bisect(starts, cue.start) - 1]
        outermost = last if cue.value == "fade_out" else 1
        return entry.start <= cue.start < entry.end and entry.number != outermost

    return [replace(cue, field="transitions", value="fade") if is_inner(cue) else cue for cue in cues]


def fades_between(folded: str, cues: list[Cue]) -> bool:
    """Whether a brief that asks for an opening or closing fade allows fades between shots too."""
    edges = [cue for cue in cues if cue.field == "edge_fades"]
    joins = {cue.value for cue in cues if cue.field == "transitions"}
    if not edges or not joins:
        return False

    def placed(where: str, cue: Cue) -> bool:
        before = lead_in(f"{where}_before_fade", folded, cue.start, reach=_REACH_CHARS)
        return bool(before or words(f"{where}_after_fade").match(folded, cue.end, cue.end + _REACH_CHARS))

    # "Fade in and out", listed with other transitions, is the name of one.
    named = any(
        one.value != other.value
        and other.start - one.end <= _PAIR_CHARS
        and not (placed("edge", one) or placed("edge", other))
        for one, other in pairwise(sorted(edges, key=lambda cue: cue.start))
    )
    return "fade" in joins or named or any(placed("midway", cue) for cue in edges)
