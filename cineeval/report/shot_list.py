"""The shot list for other programs: CSV for a spreadsheet, OpenTimelineIO for an editing system."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cineeval.measure.analysis import Analysis, Shot
from cineeval.score.result import Retake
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


def shots_otio(analysis: Analysis, title: str, retakes: Sequence[Retake], video: Path | None) -> str:
    """One track with a clip for each shot, and a marker for each defect and retake."""
    from opentimelineio import core, opentime, schema

    fps = analysis.video.fps

    def between(start_s: float, end_s: float) -> Any:
        # By time, not by frame number: an editing system conforms a variable frame rate to a steady one.
        start, end = round(start_s * fps), round(end_s * fps)
        return opentime.TimeRange(opentime.RationalTime(start, fps), opentime.RationalTime(end - start, fps))

    def media() -> Any:
        whole = between(0, analysis.video.duration)
        if video is None:
            return schema.MissingReference(name=title, available_range=whole)
        return schema.ExternalReference(video.resolve().as_uri(), whole)

    track = schema.Track("Shots")
    for shot, row, entry in zip(
        analysis.shots, shot_rows(analysis), [None, *analysis.transitions], strict=False
    ):
        if entry and entry.type != "cut":
            kinds = schema.TransitionTypes
            track.append(
                schema.Transition(
                    entry.type,
                    kinds.SMPTE_Dissolve if entry.type == "dissolve" else kinds.Custom,
                    in_offset=between(entry.start_time, shot.start_time).duration,
                    out_offset=between(shot.start_time, entry.end_time).duration,
                )
            )
        source = between(shot.start_time, shot.end_time)
        track.append(schema.Clip(f"Shot {row['shot']}", media(), source, {"cineeval": row}))

    timeline = schema.Timeline(title, [track], opentime.RationalTime(0, fps))
    for defect in analysis.defects:
        marked = between(defect.start_time, defect.end_time)
        timeline.tracks.markers.append(
            schema.Marker(defect.type, marked, schema.MarkerColor.YELLOW, comment=defect.severity)
        )
    for retake in retakes:
        if retake.source != "defect":
            marked = between(retake.start_time, retake.end_time)
            timeline.tracks.markers.append(
                schema.Marker(retake.asked, marked, schema.MarkerColor.RED, comment=retake.found)
            )
    return str(core.serialize_json_to_string(timeline))
