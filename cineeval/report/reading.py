"""What was read from a brief, in words: each expectation, where it came from, and who read it."""

from dataclasses import dataclass

from cineeval.brief.model import Brief
from cineeval.brief.quotes import current_sources
from cineeval.report.wording import ReportWording, fault_name

# The table of `phrases/terms.toml` that names the values of a field.
_TERMS = {
    "moves": "move",
    "forbidden_moves": "move",
    "transitions": "transition",
    "transition": "transition",
    "edge_fades": "transition",
    "temperature": "temperature",
    "key": "key",
    "depth": "depth",
    "pace": "pace",
}


@dataclass(frozen=True)
class ReadLine:
    expectation: str
    words: list[str]
    origin: str


def reading_of(brief: Brief, say: ReportWording) -> list[ReadLine]:
    lines: dict[tuple[str, str, str], ReadLine] = {}
    for source in current_sources(brief):
        key = source.field, source.value, source.origin
        if key not in lines:
            text = _expectation(source.field, source.value, say)
            if source.field in brief.expect.suggested:
                text = say("reading.suggested", expectation=text)
            lines[key] = ReadLine(text, [], say(f"origin.{source.origin}"))
        if source.words:
            place = say("retake.shot", number=source.shot)
            lines[key].words.append(say.labelled(place, source.words) if source.shot else source.words)
    return list(lines.values())


def _expectation(field: str, value: str, say: ReportWording) -> str:
    if field in _TERMS:
        term = say.term(_TERMS[field], value)
        return say("reading.forbidden_moves", value=term) if field == "forbidden_moves" else term
    if field == "effects":
        value = fault_name(value, say.report.lang)
    elif value in ("portrait", "landscape"):
        value = say(f"reading.{value}")
    return say(f"reading.{field}", value=value)
