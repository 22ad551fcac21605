"""Whether a cue speaks of the picture or of one thing in it, and whether it is required or only suggested.

Prompts describe as much as they direct. "A lamp casts a warm glow" asks for a lamp, "a warmly lit room"
suggests a colour, and "warm grade" requires one. Under its module's label, a cue is always a direction.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from cineeval.brief.cues import Cue, sentence_start
from cineeval.brief.model import Module
from cineeval.brief.sections import Zones
from cineeval.brief.vocabulary import after_last, first_between, lead_in, words

Weight = Literal["required", "suggested", "none"]
_CLAUSE_CHARS = 80  # how far the words that qualify a cue can stand from it
_LIGHT_CHARS = 24  # from "flickers" to the light that does


def weighed(text: str, cues: list[Cue], zones: Zones) -> list[Cue]:
    """`cues` without those about one thing, and with those marked that are only suggested."""
    kept = []
    for cue in cues:
        weigh, module = _WEIGHERS.get(cue.field, (None, None))
        is_direction = module and zones.at(cue.start) == module
        weight = weigh(text, cue) if weigh and not is_direction else "required"
        if weight != "none":
            is_loose = weight == "suggested" or _is_optional(text, cue)
            kept.append(replace(cue, suggested=True) if is_loose else cue)
    return kept


def clause_of(text: str, cue: Cue) -> tuple[int, int]:
    reach = cue.end + _CLAUSE_CHARS
    start = after_last("phrase_end", text, max(0, cue.start - _CLAUSE_CHARS), cue.start)
    return start, first_between("phrase_end", text, cue.end, reach) or reach


def _has(name: str, text: str, start: int, end: int) -> bool:
    return words(name).search(text, start, end) is not None


def is_tag(text: str, cue: Cue) -> bool:
    """Whether the cue is a clause by itself, as in a list of directions."""
    return bool(words("tag_closing").match(text, cue.end) and lead_in("tag_lead", text, cue.start, reach=48))


def _is_optional(text: str, cue: Cue) -> bool:
    if cue.field in ("effects", "motion"):
        return False
    is_rough = cue.field == "shots" and (
        lead_in("roughly", text, cue.start, reach=16) or words("roughly_after").match(text, cue.end)
    )
    is_mostly = cue.hedged and _has("mostly", text, *clause_of(text, cue))
    return bool(is_rough) or is_mostly or first_between("optional", text, *clause_of(text, cue)) is not None


def _colour(text: str, cue: Cue) -> Weight:
    start, end = clause_of(text, cue)
    if _has("grading", text, start, end) and not lead_in("owner", text, cue.start, reach=40):
        return "required"
    is_of_a_thing = (
        _has("light_source", text, start, cue.start)
        or lead_in("owner", text, cue.start)
        or words("thing_after").match(text, cue.end)
    )
    fills_picture = _has("whole_picture", text, start, end)
    if is_of_a_thing:
        return "suggested" if fills_picture else "none"
    stands_alone = is_tag(text, cue)
    if cue.value == "neutral" and not stands_alone:
        return "suggested"  # beige furniture, as often as a true white balance
    if _has("patch_of_light", text, cue.start, cue.end):
        return "suggested" if fills_picture or stands_alone else "none"
    return "required" if stands_alone or _has("look", text, start, end) else "suggested"


def _depth(text: str, cue: Cue) -> Weight:
    return "required" if _has("lens_talk", text, cue.start, cue.end) or is_tag(text, cue) else "suggested"


def _rack_focus(text: str, cue: Cue) -> Weight:
    """ "The focus shifts to her" tells where the story goes, unless its sentence speaks of sharpness."""
    if not words("attention_too").match(text, cue.start) or is_tag(text, cue):
        return "required"
    end = first_between("sentence_end", text, cue.end, cue.end + 2 * _CLAUSE_CHARS) or cue.end + _CLAUSE_CHARS
    if _has("sharpness", text, sentence_start(text, cue.start), end):
        return "required"
    return "suggested" if words("from_to").search(text, cue.start, cue.end + len(" from")) else "none"


def _sound(text: str, cue: Cue) -> Weight:
    if lead_in("listens_to", text, cue.start, reach=40):
        return "none"
    is_described = words("heard_in_scene").fullmatch(text, cue.start, cue.end) and not is_tag(text, cue)
    return "suggested" if is_described else "required"


def _fade(text: str, cue: Cue) -> Weight:
    """A logo, a sound or a memory fades as the picture does."""
    if not words("fade_verb").match(text, cue.start) or lead_in("picture_fades", text, cue.start):
        return "required"
    if lead_in("same_subject", text, cue.start, reach=30):
        is_overlay = _has("overlays", text, sentence_start(text, cue.start), cue.start)
        return "none" if is_overlay and not _has("to_black", text, cue.start, cue.end) else "required"
    return "required" if lead_in("fade_ordered", text, cue.start) else "none"


def _effect(text: str, cue: Cue) -> Weight:
    """A small light that flickers leaves the picture steady."""
    if cue.value != "flicker" or words("strobe").match(text, cue.start) or is_tag(text, cue):
        return "required"
    near = cue.start - _LIGHT_CHARS, cue.end + _LIGHT_CHARS
    is_large = _has("large_light", text, max(0, near[0]), near[1])
    is_small = _has("small_light", text, sentence_start(text, cue.start), clause_of(text, cue)[1])
    return "required" if is_large and not is_small else "none"


def _move(text: str, cue: Cue) -> Weight:
    """Things zoom too, a camera that is fixed to a car moves with it, and a slight move may not show."""
    sentence = sentence_start(text, cue.start)
    if cue.value == "static":
        return "none" if _has("on_board", text, sentence, clause_of(text, cue)[1]) else "required"
    if lead_in("it", text, cue.start, reach=24):
        return "required" if _has("camera", text, max(0, cue.start - 3 * _CLAUSE_CHARS), cue.end) else "none"
    start, end = clause_of(text, cue)
    if cue.value != "handheld" and _has("barely", text, max(start, cue.start - 12), min(end, cue.end + 10)):
        return "suggested"
    doer = words("zoom_verb").match(text, cue.start) and lead_in("someone_zooms", text, cue.start)
    if doer and not _has("the_camera", text, doer.start(), cue.start):
        return "none"
    # Chinese leaves out a subject that has not changed.
    may_be_theirs = words("anyones_move").fullmatch(text, cue.start, cue.end) and _has(
        "actor", text, sentence, start
    )
    if may_be_theirs and not _has("the_camera", text, sentence, cue.end):
        return "suggested"
    is_of_a_thing = words("thing_zooms").match(text, cue.start) and text[sentence : cue.start].strip()
    return "none" if is_of_a_thing and not _has("camera", text, sentence, cue.start) else "required"


def _pace(text: str, cue: Cue) -> Weight:
    """A "calm pace" may be that of the action. A pace of the cutting names the cutting."""
    is_of_cuts = _has("of_cuts", text, sentence_start(text, cue.start), clause_of(text, cue)[1])
    return "required" if is_of_cuts else "suggested"


def _duration(text: str, cue: Cue) -> Weight:
    """A lap time is in seconds too. The video's length stands alone, or beside a word for the video."""
    start, end = clause_of(text, cue)
    if _has("length_talk", text, start, end) or _has("as_adjective", text, cue.start, cue.end):
        return "required"
    stands_alone = words("length_closing").match(text, cue.end) and lead_in("length_lead", text, cue.start)
    return "required" if stands_alone and not lead_in("clock_label", text, cue.start) else "suggested"


def _aspect(text: str, cue: Cue) -> Weight:
    """No generator makes a cinema's frame: it draws bars within its own."""
    return "suggested" if _has("cinema_frame", text, cue.start, cue.end) else "required"


_WEIGHERS: dict[str, tuple[Callable[[str, Cue], Weight], Module | None]] = {
    "temperature": (_colour, "camera"),
    "depth": (_depth, "camera"),
    "rack_focus": (_rack_focus, "camera"),
    "moves": (_move, "camera"),
    "pace": (_pace, "editing"),
    "sound": (_sound, "sound"),
    "edge_fades": (_fade, "editing"),
    "effects": (_effect, None),
    "duration": (_duration, None),
    "aspect": (_aspect, None),
}
