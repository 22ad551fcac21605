"""The shot list as CSV, for a spreadsheet."""

from typing import Any

from cineeval.measure.analysis import Analysis, Shot
from cineeval.tables import csv_bytes


def shot_rows(analysis: Analysis) -> list[dict[str, Any]]:
    entries = ["", *(transition.type for transition in analysis.transitions)]
    return [
        {
            "shot": number,
            "start_time": round(shot.start_time, 3),
            "end_time": round(shot.end_time, 3),
            "duration": round(shot.duration, 3),
            "start_frame": shot.start_frame,
            "end_frame": shot.end_frame,
            "transition": entry,
            "move": shot.camera.move,
            "speed_class": shot.camera.speed_class or "",
            "temperature": shot.light.temperature,
            "key": shot.light.key,
            "depth": shot.focus.depth or "",
            "palette": " ".join(f"#{bytes(swatch.rgb).hex()}" for swatch in shot.palette),
            "defects": " ".join(_defects_in(shot, analysis)),
        }
        for number, (shot, entry) in enumerate(zip(analysis.shots, entries, strict=False), 1)
    ]


def _defects_in(shot: Shot, analysis: Analysis) -> dict[str, None]:
    return dict.fromkeys(
        defect.type
        for defect in analysis.defects
        if defect.start_time < shot.end_time
        and (defect.end_time > shot.start_time or defect.start_time == shot.start_time)
    )


def shots_csv(analysis: Analysis) -> bytes:
    rows = shot_rows(analysis)
    return csv_bytes(list(rows[0]), [list(row.values()) for row in rows])
