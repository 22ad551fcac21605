"""From the timeline's rows to the measurements of each shot and of the whole."""

from itertools import pairwise
from typing import Any

import numpy as np

from cineeval.measure.analysis import Continuity, EdgeFade, Overall, Shot, Transition
from cineeval.measure.camera import camera_of, overall_camera
from cineeval.measure.composition import composition_of
from cineeval.measure.continuity import continuity_of
from cineeval.measure.focus import focus_of, overall_focus
from cineeval.measure.light import light_of
from cineeval.measure.palette import dominant_hue_of, palette_of, sample_pixels
from cineeval.measure.shots.cutting import Cutting, Take
from cineeval.measure.shots.pictures import Pictures
from cineeval.measure.timeline import Indices, Timeline


def describe_shots(timeline: Timeline, cutting: Cutting) -> tuple[list[Shot], Overall, list[Continuity]]:
    looks = [_looks_of(timeline, take) for take in cutting.takes]
    key_looks = [_key_look(timeline, take, own) for take, own in zip(cutting.takes, looks, strict=True)]
    shots = [_shot(timeline, *parts) for parts in zip(cutting.takes, looks, key_looks, strict=True)]
    pictures = Pictures(timeline.frames)
    durations_s = [shot.duration for shot in shots]
    overall = Overall(
        camera=overall_camera([shot.camera for shot in shots], durations_s),
        focus=overall_focus([shot.focus for shot in shots], durations_s),
        **_picture(timeline, np.concatenate(looks)),
    )
    return (
        shots,
        overall,
        [continuity_of(timeline, pictures, shot, *pair) for shot, pair in enumerate(pairwise(key_looks))],
    )


def describe_transitions(timeline: Timeline, cutting: Cutting) -> tuple[list[Transition], list[EdgeFade]]:
    at = timeline.time_s
    transitions = [
        Transition(
            join.type,
            join.start_frame,
            join.end_frame,
            at(join.middle_frame),
            at(join.start_frame),
            at(join.end_frame),
        )
        for join in cutting.joins
    ]
    return transitions, [
        EdgeFade(edge.type, at(edge.start_frame), at(edge.end_frame)) for edge in cutting.edges
    ]


def _looks_of(timeline: Timeline, take: Take) -> Indices:
    """The looks that stand for a shot: those in its clear part, and of those the ones with a picture."""
    span = timeline.looks_in(take.clear_start_frame, take.clear_end_frame)
    looks = np.arange(span.start, span.stop)
    pictures = looks[~timeline.is_blank[timeline.looks.frame[looks]]]
    return pictures if len(pictures) else looks


def _key_look(timeline: Timeline, take: Take, looks: Indices) -> int:
    middle = (take.clear_start_frame + take.clear_end_frame - 1) / 2
    return int(looks[np.abs(timeline.looks.frame[looks] - middle).argmin()])


def _shot(timeline: Timeline, take: Take, looks: Indices, key_look: int) -> Shot:
    first, end = take.clear_start_frame, take.clear_end_frame
    key_frame = int(timeline.looks.frame[key_look])
    if key_frame < first:
        key_frame = (first + end) // 2
    return Shot(
        start_frame=take.start_frame,
        end_frame=take.end_frame,
        start_time=timeline.time_s(take.start_frame),
        end_time=timeline.time_s(take.end_frame),
        key_frame=key_frame,
        key_time=timeline.time_s(key_frame),
        camera=camera_of(timeline, first, end),
        focus=focus_of(timeline, first, end),
        **_picture(timeline, looks),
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
