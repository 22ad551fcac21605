"""The measurements that a judge is told, as small tables."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from cineeval.measure.analysis import Analysis, Defect, Shot
from cineeval.phrases import Lang, phrase
from cineeval.questions.frames import defects_in
from cineeval.rubric.schema import FactName
from cineeval.score.segments import Segment, shots_in

# More would crowd the frames out of a small model's context.
MAX_ROWS = 60
# Of anything longer, such as a shot or a drift, only the ends may be cited: else any time would check out.
CITABLE_S = 2.0

Row = dict[str, Any]


@dataclass(frozen=True)
class Facts:
    text: str
    events: tuple[tuple[float, float], ...]  # the moments that the text mentions, which may be cited


def state_facts(names: Sequence[FactName], analysis: Analysis, span: Segment, lang: Lang) -> Facts:
    """Defects of the sound are stated with `audio`, since a judge of pictures can say nothing of them."""
    tables, events = [], []
    for name in names:
        rows = _rows(name, analysis, span)
        lines = list(map(row_text, rows[:MAX_ROWS]))
        if len(rows) > MAX_ROWS:
            lines.append(phrase("prompts.facts.more", lang, count=len(rows) - MAX_ROWS))
        legend = phrase(f"prompts.facts.{name}", lang)
        tables.append("\n".join([legend, *(lines or [phrase("prompts.facts.none", lang)])]))
        for row in rows[:MAX_ROWS]:
            if "type" in row and row["end"] - row["start"] <= CITABLE_S:
                events.append((row["start"], row["end"]))
            elif "start" in row:
                events += [(row["start"], row["start"]), (row["end"], row["end"])]
    return Facts("\n".join(tables), tuple(dict.fromkeys(events)))


def row_text(row: Row) -> str:
    return json.dumps(_rounded(row), separators=(",", ":"))


def defect_row(defect: Defect) -> Row:
    recurrence = {"every": defect.period} if defect.period else {}
    return _event(defect) | {"severity": defect.severity} | recurrence


def _rows(name: FactName, analysis: Analysis, span: Segment) -> list[Row]:
    indices = shots_in(analysis, span)
    joins = slice(indices.start, max(indices.stop - 1, indices.start))
    match name:
        case "rhythm":
            return [{"shots": len(analysis.shots), **asdict(analysis.rhythm)}]
        case "audio":
            heard = [defect_row(defect) for defect in defects_in(analysis, span) if defect.is_audible]
            return [asdict(analysis.audio), *heard] if analysis.audio else []
        case "continuity":
            return [
                {**asdict(pair), "shots": [index + 1 for index in pair.shots]}
                for pair in analysis.color_continuity[joins]
            ]
        case "transitions":
            fades = [f for f in analysis.edge_fades if span.start_time <= f.start_time < span.end_time]
            rows = [_event(event) for event in [*analysis.transitions[joins], *fades]]
            return sorted(rows, key=lambda row: row["start"])
        case "jumps" | "defects":
            seen = (defect for defect in defects_in(analysis, span) if not defect.is_audible)
            defects = [defect for defect in seen if name == "defects" or defect.type == "jump"]
            defects.sort(key=lambda defect: defect.severity != "major")
            return list(map(defect_row, defects))
        case _:
            shots = ((index + 1, analysis.shots[index]) for index in indices)
            return [
                {"shot": number, "start": shot.start_time, "end": shot.end_time, **_of_shot(name, shot)}
                for number, shot in shots
            ]


def _event(event: Any) -> Row:
    return {"type": event.type, "start": event.start_time, "end": event.end_time}


def _of_shot(name: FactName, shot: Shot) -> Row:
    match name:
        case "camera":
            camera = asdict(shot.camera)
            del camera["spans"]
            spans = [
                [round(each.start_time, 2), round(each.end_time, 2), "+".join(each.moves) or each.move]
                for each in shot.camera.spans
            ]
            return camera | ({"in_turn": spans} if len(spans) > 1 else {})
        case "light":
            return asdict(shot.light)
        case "composition":
            return asdict(shot.composition)
        case "focus":
            row, column = shot.focus.cell
            return {"sharpest": [row + 1, column + 1], "depth": shot.focus.depth, "rack": shot.focus.rack}
        case "palette":
            return {
                "palette": [[f"#{bytes(s.rgb).hex()}", round(s.weight, 2)] for s in shot.palette],
                "hue_degrees": None if shot.dominant_hue is None else 2 * shot.dominant_hue,
                "temperature": shot.light.temperature,
                "key": shot.light.key,
            }
        case _:
            return {"duration": shot.duration}


def _rounded(row: Row) -> Row:
    """Speeds are thousandths, so they keep one more place."""
    return {
        key: round(value, 4 if key == "speed" else 3) if isinstance(value, float) else value
        for key, value in row.items()
    }
