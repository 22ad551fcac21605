"""The cut as OpenTimelineIO, for an editing system."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from opentimelineio import core, opentime, schema

from cineeval.measure.analysis import Analysis, Video
from cineeval.report.exports.shot_list import shot_rows
from cineeval.score.result import Retake


def shots_otio(analysis: Analysis, title: str, retakes: Sequence[Retake], video: Path | None) -> str:
    """A clip for each shot, with its sound if there is any, and a marker for each defect and retake."""
    # An editing system takes only the standard rates, and finds no media in a range outside its timecode.
    rate = opentime.RationalTime.nearest_smpte_timecode_rate(analysis.video.fps)
    first_frame = _first_frame(analysis.video, rate)

    def between(start_s: float, end_s: float, offset: int = 0) -> Any:
        # By time, not by frame number: an editing system conforms any frame rate to the timeline's.
        start, end = round(start_s * rate), round(end_s * rate)
        return opentime.TimeRange(
            opentime.RationalTime(offset + start, rate), opentime.RationalTime(end - start, rate)
        )

    def media() -> Any:
        whole = between(0, analysis.video.duration, first_frame)
        if video is None:
            return schema.MissingReference(name=title, available_range=whole)
        return schema.ExternalReference(video.resolve().as_uri(), whole)

    picture, sound = schema.Track("Shots"), schema.Track("Sound", kind=schema.TrackKind.Audio)
    for shot, row, entry in zip(
        analysis.shots, shot_rows(analysis), [None, *analysis.transitions], strict=False
    ):
        if entry and entry.type != "cut":
            kinds = schema.TransitionTypes
            picture.append(
                schema.Transition(
                    entry.type,
                    kinds.SMPTE_Dissolve if entry.type == "dissolve" else kinds.Custom,
                    in_offset=between(entry.start_time, shot.start_time).duration,
                    out_offset=between(shot.start_time, entry.end_time).duration,
                )
            )
        name, source = f"Shot {row['shot']}", between(shot.start_time, shot.end_time, first_frame)
        picture.append(schema.Clip(name, media(), source, {"cineeval": row}))
        sound.append(schema.Clip(name, media(), source))

    tracks = [picture, sound] if analysis.video.has_audio else [picture]
    timeline = schema.Timeline(title, tracks, opentime.RationalTime(0, rate))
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


def _first_frame(video: Video, rate: float) -> int:
    """The embedded timecode, in frames at `rate`; 0 where there is none that can be read."""
    with suppress(ValueError):
        seconds, frames = (video.timecode or "")[:9], int((video.timecode or "")[9:])
        conformed = frames * round(rate) // max(round(video.fps), 1)
        return int(opentime.from_timecode(f"{seconds}{conformed:02}", rate).to_frames())
    return 0
