"""Choosing a detector, and the default one: fades, slides and cuts, then dissolves and wipes."""

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.analysis import Detector
from cineeval.measure.shots.adaptive import adaptive_transitions
from cineeval.measure.shots.cuts import find_cuts
from cineeval.measure.shots.cutting import Cutting, TransitionFrames, cutting_of
from cineeval.measure.shots.dissolves import find_dissolves
from cineeval.measure.shots.fades import Fades, find_fades
from cineeval.measure.shots.failures import joins_shots
from cineeval.measure.shots.histogram import histogram_transitions
from cineeval.measure.shots.pictures import Pictures
from cineeval.measure.shots.slides import find_slides
from cineeval.measure.shots.wipes import find_wipes
from cineeval.measure.shots.zooms import with_zoom
from cineeval.measure.timeline import Timeline


def find_cutting(timeline: Timeline, detector: Detector = "default") -> Cutting:
    pictures = Pictures(timeline.frames)
    fades = find_fades(timeline, pictures)
    match detector:
        case "histogram":
            transitions = histogram_transitions(timeline.frames)
        case "scenedetect":
            transitions = adaptive_transitions(timeline)
        case "default":
            transitions = _default_transitions(timeline, pictures, fades)
    return cutting_of(transitions, fades.edges, len(timeline))


def given_cutting(timeline: Timeline, shot_starts: list[int]) -> Cutting:
    """The user's shots. One that starts in a measured transition keeps its type, and what fits of it."""
    measured = find_cutting(timeline)
    starts = sorted({0, *(frame for frame in shot_starts if 0 < frame < len(timeline)), len(timeline)})
    transitions = []
    for before, frame, after in zip(starts, starts[1:], starts[2:], strict=False):
        around = (
            transition
            for transition in measured.transitions
            if transition.start_frame <= frame <= transition.end_frame
        )
        transition = next(around, TransitionFrames(frame, frame, "cut"))
        if (
            transition.middle_frame != frame
            or transition.start_frame <= before
            or transition.end_frame >= after
        ):
            reach = min(
                frame - max(transition.start_frame, before), min(transition.end_frame, after - 1) - frame
            )
            transition = TransitionFrames(frame - reach, frame + reach, transition.type)
        transitions.append(transition)
    return cutting_of(transitions, measured.edges, len(timeline))


def _default_transitions(timeline: Timeline, pictures: Pictures, fades: Fades) -> list[TransitionFrames]:
    is_broken = fades.covered | np.roll(fades.covered, 1)
    slides = [slide for run in _unbroken_runs(is_broken) for slide in find_slides(timeline, pictures, *run)]
    is_covered = fades.covered.copy()
    for slide in slides:
        is_covered[slide.start_frame : slide.end_frame] = True
    cuts = find_cuts(timeline, pictures, is_covered)
    for transition in slides + cuts:
        is_broken[transition.start_frame : transition.end_frame + 1] = True
    transitions = fades.transitions + slides + cuts
    for run in _unbroken_runs(is_broken):
        dissolves, wipes = find_dissolves(timeline, pictures, *run), find_wipes(timeline, pictures, *run)
        transitions += wipes + [one for one in dissolves if not any(map(one.overlaps, wipes))]
    transitions = sorted(one for one in transitions if joins_shots(timeline, one))
    for index, transition in enumerate(transitions):
        floor = transitions[index - 1].end_frame if index else 0
        ceiling = transitions[index + 1].start_frame if index + 1 < len(transitions) else len(timeline)
        transitions[index] = with_zoom(timeline, transition, floor, ceiling)
    return transitions


def _unbroken_runs(is_broken: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """The first and end frame of each run of unbroken steps, with the frame that its first step leaves."""
    changes = np.flatnonzero(np.diff(is_broken[1:], prepend=True, append=True)).tolist()
    return [(first, last + 1) for first, last in zip(changes[::2], changes[1::2], strict=True)]
