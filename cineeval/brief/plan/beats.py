"""Telling a script's shots from its beats: the acts of a story, or the timed steps of one take."""

from bisect import bisect, bisect_left
from dataclasses import replace

from cineeval.brief.cues import Cue
from cineeval.brief.model import AskedMove, Beat
from cineeval.brief.plan.script import ScriptEntry
from cineeval.brief.vocabulary import words

_FRAMING_CHARS = 24  # a new shot says its size or angle in its first words


def are_beats(text: str, entries: list[ScriptEntry], cues: list[Cue], stated: tuple[int, int] | None) -> bool:
    """`stated` is the number of shots that the brief gives in so many words."""
    form = entries[0].form
    if form == "marked":
        return False
    if stated:
        return not stated[0] <= entries[-1].number <= stated[1]
    if form != "timed":
        return form == "act"
    if any(cue.field in ("transitions", "several_shots", "pace") for cue in cues):
        return False
    carried = framed = 0
    for entry in entries[1:]:
        lead = words("beat_lead").match(text, entry.body)
        start = lead.end() if lead else entry.body
        if words("carries_on").match(text, start):
            carried += 1
        elif words("framing").search(text, start, min(entry.end, start + _FRAMING_CHARS)):
            framed += 1
    return carried > max(framed, 1) and 2 * carried >= len(entries) - 1


def within_beats(cues: list[Cue], beats: list[ScriptEntry]) -> list[Cue]:
    """What is said within a beat is asked of only a part of the video. Within an act, it is a suggestion."""
    starts = [beat.start for beat in beats]

    def is_inside(cue: Cue) -> bool:
        index = bisect(starts, cue.start) - 1
        return index >= 0 and cue.start < beats[index].end and not cue.every_shot

    return [
        replace(cue, partial=True, suggested=cue.suggested or beats[0].form == "act")
        if is_inside(cue) and cue.field not in ("one_take", "effects")
        else cue
        for cue in cues
        if cue.field != "duration" or not is_inside(cue)
    ]


def timed_beats(cues: list[Cue], entries: list[ScriptEntry], duration_s: float | None) -> list[Beat]:
    """Each beat that has times, with the moves that it requires. An act's moves are only suggested."""
    moves = [cue for cue in cues if cue.field == "moves" and not cue.suggested and not cue.every_shot]
    starts = [cue.start for cue in moves]
    asked: dict[tuple[float, float], list[AskedMove]] = {}
    for entry in entries:
        if entry.times and entry.times[0] < (end_s := entry.times[1] or duration_s or 0):
            own = moves[bisect_left(starts, entry.start) : bisect_left(starts, entry.end)]
            asked.setdefault((entry.times[0], end_s), []).extend(cue.value for cue in own)
    if not any(asked.values()):
        return []
    return [
        Beat(start_time=start_s, end_time=end_s, moves=list(dict.fromkeys(own)))
        for (start_s, end_s), own in sorted(asked.items())
    ]
