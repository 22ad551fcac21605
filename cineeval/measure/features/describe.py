"""From the timeline's rows to the measurements of each shot and of the whole."""

from itertools import pairwise
from typing import Any

import numpy as np

from cineeval.measure.analysis import Continuity, EdgeFade, Overall, Shot, Transition
from cineeval.measure.features.camera import camera_of, overall_camera
from cineeval.measure.features.composition import composition_of
from cineeval.measure.features.continuity import continuity_of
from cineeval.measure.features.focus import focus_of, overall_focus
from cineeval.measure.features.light import light_of
from cineeval.measure.features.palette import dominant_hue_of, palette_of, sample_pixels
from cineeval.measure.shots.cutting import Cutting, ShotFrames
from cineeval.measure.shots.pictures import Pictures
from cineeval.measure.timeline import Indices, Timeline


def describe_shots(timeline: Timeline, cutting: Cutting) -> tuple[list[Shot], Overall, list[Continuity]]:
    looks = [_looks_of(timeline, shot) for shot in cutting.shots]
    key_looks = [_key_look(timeline, shot, own) for shot, own in zip(cutting.shots, looks, strict=True)]
    fields = [_picture(timeline, own) for own in looks]
    shots = [_shot(timeline, *parts) for parts in zip(cutting.shots, fields, key_looks, strict=True)]
    pictures = Pictures(timeline.frames)
    durations_s = [shot.duration for shot in shots]
    overall = Overall(
        camera=overall_camera([shot.camera for shot in shots], durations_s),
        focus=overall_focus([shot.focus for shot in shots], durations_s),
        **(fields[0] if len(shots) == 1 else _picture(timeline, np.concatenate(looks))),
    )
    return (
        shots,
        overall,
        [continuity_of(timeline, pictures, shot, *pair) for shot, pair in enumerate(pairwise(key_looks))],
    )


def describe_transitions(timeline: Timeline, cutting: Cutting) -> tuple[list[Transition], list[EdgeFade]]:
    at = timeline.time_s
    transitions = []
    for each in cutting.transitions:
        middle = each.middle_frame
        start, end = (middle, middle) if each.type == "cut" else (each.start_frame, each.end_frame)
        transitions.append(Transition(each.type, start, end, at(middle), at(start), at(end)))
    return transitions, [
        EdgeFade(edge.type, at(edge.start_frame), at(edge.end_frame)) for edge in cutting.edges
    ]


def _looks_of(timeline: Timeline, shot: ShotFrames) -> Indices:
    """The looks that stand for a shot: those in its clear part, and of those the ones with a picture."""
    span = timeline.looks_in(shot.clear_start_frame, shot.clear_end_frame)
    looks = np.arange(span.start, span.stop)
    pictures = looks[~timeline.is_blank[timeline.looks.frame[looks]]]
    return pictures if len(pictures) else looks


def _key_look(timeline: Timeline, shot: ShotFrames, looks: Indices) -> int:
    middle = (shot.clear_start_frame + shot.clear_end_frame - 1) / 2
    return int(looks[np.abs(timeline.looks.frame[looks] - middle).argmin()])


def _shot(timeline: Timeline, shot: ShotFrames, picture: dict[str, Any], key_look: int) -> Shot:
    first, end = shot.clear_start_frame, shot.clear_end_frame
    key_frame = int(timeline.looks.frame[key_look])
    if key_frame < first:
        key_frame = (first + end) // 2
    return Shot(
        start_frame=shot.start_frame,
        end_frame=shot.end_frame,
        start_time=timeline.time_s(shot.start_frame),
        end_time=timeline.time_s(shot.end_frame),
        key_frame=key_frame,
        key_time=timeline.time_s(key_frame),
        camera=camera_of(timeline, first, end),
        focus=focus_of(timeline, first, end),
        **picture,
    )


def _picture(timeline: Timeline, looks: Indices) -> dict[str, Any]:
    """The fields that a shot and the whole video both take from their looks."""
    rgb = sample_pixels(timeline.looks.pixels, looks)
    return {
        "light": light_of(timeline.looks.light[looks]),
        "palette": palette_of(rgb),
        "dominant_hue": dominant_hue_of(rgb),
        "composition": composition_of(timeline, looks),
    }
