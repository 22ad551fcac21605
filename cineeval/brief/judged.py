"""A judge's reading of a brief: the shape of its reply, and how it joins what the rules read."""

import re
from typing import Any, Literal, get_args

from pydantic import BaseModel

from cineeval.brief.effects import MOMENTARY_EFFECTS
from cineeval.brief.model import (
    MANY_SHOTS,
    AskedEffect,
    AskedMove,
    AskedTransition,
    Brief,
    Expectations,
    PlannedShot,
    Quote,
    ShotRequest,
)
from cineeval.brief.quotes import LANDSCAPE, PORTRAIT, current_sources, value_text
from cineeval.brief.vocabulary import fold

JudgedField = Literal[
    "moves", "forbidden_moves", "shots", "transitions", "edge_fades", "pace", "duration", "aspect",
    "temperature", "key", "depth", "rack_focus", "motion", "sound", "silent", "no_characters", "effects",
]  # fmt: skip

_TRUE = ("true",)
# What a judge may answer in each field. The other three hold numbers.
CHOICES: dict[JudgedField, tuple[str, ...]] = {
    "moves": get_args(AskedMove),
    "forbidden_moves": tuple(move for move in get_args(AskedMove) if move != "static"),
    "transitions": get_args(AskedTransition),
    "edge_fades": ("fade_in", "fade_out"),
    "pace": ("fast", "regular", "slow", "long_take", "variable"),
    "temperature": ("warm", "cool", "neutral"),
    "key": ("high", "low"),
    "depth": ("shallow", "deep"),
    "rack_focus": _TRUE,
    "motion": _TRUE,
    "sound": _TRUE,
    "silent": _TRUE,
    "no_characters": _TRUE,
    "effects": get_args(AskedEffect),
}
_OPPOSITES = {"moves": "forbidden_moves", "forbidden_moves": "moves", "sound": "silent", "silent": "sound"}
_MOST_EXPECTATIONS = 400  # ten for each shot of a long script
_SHOTS = re.compile(r"(\d{1,4})(?:-(\d{1,4})|(\+))?")
_SECONDS = re.compile(r"(\d{1,5}(?:\.\d{1,3})?)s?")
_RATIO = re.compile(r"(\d{1,4}(?:\.\d{1,3})?)[:x](\d{1,4})")


class JudgedExpectation(BaseModel):
    words: str  # of the brief, that ask for it
    field: JudgedField
    value: str
    shot: int | None = None  # from 1; None for the whole video
    required: bool = True  # False if the brief only suggests it


def with_judged(brief: Brief, judged: list[JudgedExpectation] | None) -> Brief:
    """`brief` with what a judge read in it besides. A reading that a user corrected stays as it is.

    What quotes no words of the brief, or has no such value, is dropped. Where the judge and the rules
    disagree, the judge's value is taken as only suggested, so that a doubt never sends a video back.
    """
    if brief.corrected or not judged:
        return brief
    merged = brief.model_copy(deep=True)
    text = _plain(brief.text)
    for item in judged[:_MOST_EXPECTATIONS]:
        value = _value(item.field, fold(item.value).replace(" ", ""))
        if value and _is_quoted(_plain(item.words), text) and _add(merged, item, value):
            shot = item.shot if _planned(merged, item) else None
            shown = value_text(item.field, value)
            merged.sources.append(
                Quote(field=item.field, value=shown, words=item.words.strip(), shot=shot, origin="judge")
            )
            _add_implied(merged, merged.sources[-1])
    merged.sources = current_sources(merged)
    return merged


def _plain(text: str) -> str:
    """Without the differences of case, width, spacing and punctuation that copying brings in."""
    spaced = " ".join(re.findall(r"[^\W_]+", fold(text)))
    return re.sub(r"(?<![a-z]) | (?![a-z])", "", spaced)


def _is_quoted(quote: str, text: str) -> bool:
    return len(quote) > 1 and bool(
        re.search(rf"(?<![a-z](?=[a-z])){re.escape(quote)}(?!(?<=[a-z])[a-z])", text)
    )


def _value(field: JudgedField, text: str) -> Any:
    """What `text` means in `field`; something false if it is no value of that field."""
    if field in CHOICES:
        return text in CHOICES[field] and (text == "true" or text)
    if field == "shots" and (count := _SHOTS.fullmatch(text)):
        low, high = int(count[1]), MANY_SHOTS if count[3] else int(count[2] or count[1])
        return 1 <= low <= high and (low, high)
    if field == "duration" and (seconds := _SECONDS.fullmatch(text)):
        return float(seconds[1])
    if field == "aspect" and (sides := _RATIO.fullmatch(text)):
        ratio = float(sides[1]) / (int(sides[2]) or float("inf"))
        return PORTRAIT[0] <= ratio <= LANDSCAPE[1] and (ratio, ratio)
    return field == "aspect" and {"portrait": PORTRAIT, "landscape": LANDSCAPE}.get(text)


def _planned(brief: Brief, item: JudgedExpectation) -> PlannedShot | None:
    return brief.plan[item.shot - 1] if item.shot and 0 < item.shot <= len(brief.plan) else None


def _add(brief: Brief, item: JudgedExpectation, value: Any) -> bool:
    """Put one expectation into `brief`. False if that changes nothing."""
    expect, field = brief.expect, item.field
    of_a_part = item.shot is not None and expect.shots != (1, 1)
    shot = _planned(brief, item) if of_a_part else None
    if of_a_part and field in ("shots", "duration", "pace", "aspect", "silent", "no_characters"):
        return False  # one shot's length or silence says nothing of the film's
    if _is_contradicted(shot if shot and field in ShotRequest.model_fields else expect, field, value):
        return False
    in_shot = shot is not None and _add_to_shot(shot, item, value)
    in_whole = _add_to_whole(expect, item, value, of_a_part)
    return in_shot or in_whole


def _add_to_shot(shot: PlannedShot, item: JudgedExpectation, value: Any) -> bool:
    field = item.field
    if field == "transitions" and shot.number > 1 and not shot.transition:
        shot.transition = value
        return True
    overrules = isinstance(getattr(shot, field, None), str)
    if field not in ShotRequest.model_fields or not _put(shot, field, value):
        return False
    if overrules or not item.required:
        shot.suggested.append(value if field == "moves" else field)
    return True


def _add_to_whole(expect: Expectations, item: JudgedExpectation, value: Any, of_a_part: bool) -> bool:
    field = item.field
    before = getattr(expect, field)
    overrules = bool(before) and not isinstance(before, list)
    stays_in_shot = of_a_part and (field == "forbidden_moves" or overrules)
    if stays_in_shot or _is_contradicted(expect, field, value) or not _put(expect, field, value):
        return False
    if of_a_part and (field in ("moves", "transitions") or value in MOMENTARY_EFFECTS):
        expect.partial.append(value)
    elif of_a_part and field in ("temperature", "key", "depth"):
        expect.partial.append(field)
    name = value if field == "moves" else field
    # Beside a required transition, a suggested one leaves the field required.
    in_doubt = overrules or (not item.required and (field == "moves" or not before))
    if in_doubt and name not in expect.suggested:
        expect.suggested.append(name)
    if field == "moves":
        _settle_moves(expect, value, of_a_part)
    return True


def _is_contradicted(request: ShotRequest, field: str, value: Any) -> bool:
    opposite = getattr(request, _OPPOSITES.get(field, ""), None)
    return value in opposite if isinstance(opposite, list) else bool(opposite)


def _put(request: ShotRequest, field: str, value: Any) -> bool:
    before = getattr(request, field)
    if value == before or (isinstance(before, list) and value in before):
        return False
    setattr(request, field, [*before, value] if isinstance(before, list) else value)
    return True


def _settle_moves(expect: Expectations, move: AskedMove, of_a_part: bool) -> None:
    """A still camera is asked of every shot only while no other move is asked."""
    if move != "static":
        expect.every_shot = [each for each in expect.every_shot if each != "static"]
    elif expect.moves == ["static"] and not of_a_part:
        expect.every_shot.append("static")


def _add_implied(brief: Brief, source: Quote) -> None:
    """What the rules would also have set: an opening fade is a fade, and one shot is a long take."""
    implied = []
    if source.field == "edge_fades":
        implied.append(("transitions", "fade"))
    if (source.field, source.value) == ("shots", "1"):
        implied.append(("pace", "long_take"))
    for field, value in implied:
        if _put(brief.expect, field, value):
            brief.sources.append(source.model_copy(update={"field": field, "value": value}))
            if source.field in brief.expect.suggested:
                brief.expect.suggested.append(field)
    if source.field == "shots" and brief.plan:
        low, high = brief.expect.shots or (1, MANY_SHOTS)
        if not low <= len(brief.plan) <= high:
            brief.plan = []  # what the rules took for shots were beats, or only some of the shots
