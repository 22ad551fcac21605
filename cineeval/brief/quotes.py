"""Expectations as the pairs of a field and a value in text by which a `Quote` names them."""

from typing import Any

from cineeval.brief.model import MANY_SHOTS, Brief, Expectations, Quote, ShotRequest

PORTRAIT, LANDSCAPE = (0.1, 0.95), (1.05, 10.0)  # width over height
# These say how other fields are asked, and have no words of their own.
_QUALIFIERS = {"speeds", "sequence", "beats", "partial", "every_shot", "fades_between", "suggested"}
_LARGEST_SIDE = 21  # that people write in a ratio, as in 9:21
_RATIO_SLACK = 1e-3  # 1.778 in a corrected reading is 16:9


def stated(request: ShotRequest) -> list[tuple[str, str]]:
    """Each thing that `request` asks for."""
    fields = Expectations.model_fields.keys() - _QUALIFIERS
    return [
        (field, value_text(field, value))
        for field, asked in request
        if field in fields and asked
        for value in (asked if isinstance(asked, list) else [asked])
    ]


def value_text(field: str, value: Any) -> str:
    if field == "shots":
        return range_text(value)
    if field == "aspect":
        return _aspect_text(value)
    return f"{value:g}" if field == "duration" else str(value).lower()


def range_text(shots: tuple[int, int]) -> str:
    low, high = shots
    return str(low) if low == high else f"{low}+" if high == MANY_SHOTS else f"{low}-{high}"


def _aspect_text(aspect: tuple[float, float]) -> str:
    low, high = aspect
    if low != high:
        return {PORTRAIT: "portrait", LANDSCAPE: "landscape"}.get(aspect, f"{low:g}-{high:g}")
    return ratio_text(low)


def ratio_text(ratio: float) -> str:
    """A width over a height as people write it: 16:9, 21:9 or 2.39:1."""
    for height in range(1, _LARGEST_SIDE + 1):
        width = round(ratio * height)
        if abs(ratio - width / height) < _RATIO_SLACK and 0 < width <= _LARGEST_SIDE:
            return {(7, 3): "21:9", (3, 7): "9:21"}.get((width, height), f"{width}:{height}")
    return f"{ratio:.3g}:1"


def current_sources(brief: Brief) -> list[Quote]:
    """The sources of what `brief` still expects. What it expects with no source, a user has set."""
    whole = stated(brief.expect)
    of_shots = {shot.number: stated(shot) for shot in brief.plan}
    kept = [
        source
        for source in brief.sources
        if (pair := (source.field, source.value)) in whole or pair in of_shots.get(source.shot or 0, [])
    ]
    known = {(source.field, source.value) for source in kept}
    return kept + [
        Quote(field=field, value=value, words="", origin="user")
        for field, value in whole
        if (field, value) not in known
    ]
