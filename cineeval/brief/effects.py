"""Whether the words for an effect ask it of the whole video, of a moment, or of nothing in the picture.

An effect excuses a defect. An end card should excuse its own two seconds, and not a video that never moves.
"""

from collections.abc import Iterator
from dataclasses import replace

from cineeval.brief.cues import Cue
from cineeval.brief.scope import clause_of, is_tag
from cineeval.brief.vocabulary import first_between, lead_in, words

MOMENTARY_EFFECTS = ("blank", "noise", "black", "freeze", "stall")  # which a video is seldom made of
_OPENING_CHARS = 20  # room for "A video of a"


def with_effects_placed(text: str, cues: list[Cue]) -> Iterator[Cue]:
    """`cues`, with the effects of a moment marked `partial`, and those of one thing left out."""
    actions = (cue.start for cue in cues if cue.field == "motion" and not is_tag(text, cue))
    last_action = max(actions, default=0)
    for cue in cues:
        if cue.field != "effects":
            yield cue
        elif not (cue.value == "stall" and cue.end < last_action) and not _is_a_prop(text, cue):
            yield replace(cue, partial=_is_passing(text, cue))


def _is_a_prop(text: str, cue: Cue) -> bool:
    """As in "she holds a still photograph"."""
    is_photo = cue.value == "still" and words("photograph").search(text, cue.start, cue.end)
    return bool(is_photo and lead_in("has_a_thing", text, cue.start, reach=24))


def _is_passing(text: str, cue: Cue) -> bool:
    if cue.value == "freeze" and words("stepped").match(text, cue.start):
        return True  # stop-motion holds each frame for an instant
    if first_between("all_shots", text, *clause_of(text, cue)) is not None:
        return False
    if cue.value in MOMENTARY_EFFECTS:
        opens = cue.start <= _OPENING_CHARS and clause_of(text, cue)[0] == 0
        is_subject = opens and first_between("goes_on", text, cue.end, len(text)) is None
        return cue.value == "stall" or not is_subject
    if cue.value == "still":
        return bool(lead_in("simile", text, cue.start, reach=24))
    if cue.value == "drift" and words("time_of_day").match(text, cue.start):
        is_gradual = words("slow").search(text, cue.start, cue.end)
        return not is_gradual or bool(lead_in("meanwhile", text, cue.start, reach=24))
    return cue.value in ("drift", "loop") and bool(words("in_passing").search(text, cue.start, cue.end))
