"""Choosing a detector, and the default one: fades first, then cuts, then dissolves and wipes."""

import numpy as np

from cineeval.measure.analysis import Detector
from cineeval.measure.shots.adaptive import adaptive_joins
from cineeval.measure.shots.cuts import find_cuts
from cineeval.measure.shots.cutting import Cutting, Join, cutting_of
from cineeval.measure.shots.dissolves import find_dissolves
from cineeval.measure.shots.fades import Fades, find_fades
from cineeval.measure.shots.histogram import histogram_joins
from cineeval.measure.shots.pictures import Pictures
from cineeval.measure.shots.wipes import find_wipes
from cineeval.measure.timeline import Timeline


def find_cutting(timeline: Timeline, detector: Detector = "default") -> Cutting:
    pictures = Pictures(timeline.frames)
    fades = find_fades(timeline, pictures)
    match detector:
        case "histogram":
            joins = histogram_joins(timeline.frames)
        case "scenedetect":
            joins = adaptive_joins(timeline)
        case "default":
            joins = _default_joins(timeline, pictures, fades)
    return cutting_of(joins, fades.edges, len(timeline))


def given_cutting(timeline: Timeline, shot_starts: list[int]) -> Cutting:
    """The user's shots. One that starts in a measured transition keeps its type, and what fits of it."""
    measured = find_cutting(timeline)
    starts = sorted({0, *(frame for frame in shot_starts if 0 < frame < len(timeline)), len(timeline)})
    joins = []
    for before, frame, after in zip(starts, starts[1:], starts[2:], strict=False):
        around = (join for join in measured.joins if join.start_frame <= frame <= join.end_frame)
        join = next(around, Join(frame, frame, "cut"))
        if join.middle_frame != frame or join.start_frame <= before or join.end_frame >= after:
            reach = min(frame - max(join.start_frame, before), min(join.end_frame, after - 1) - frame)
            join = Join(frame - reach, frame + reach, join.type)
        joins.append(join)
    return cutting_of(joins, measured.edges, len(timeline))


def _default_joins(timeline: Timeline, pictures: Pictures, fades: Fades) -> list[Join]:
    cuts = find_cuts(timeline, pictures, fades.covered)
    joins = fades.joins + cuts
    is_broken = fades.covered | np.roll(fades.covered, 1)
    for cut in cuts:
        is_broken[cut.start_frame : cut.end_frame + 1] = True
    # Runs of unbroken steps; each also holds the frame that its first step leaves.
    changes = np.flatnonzero(np.diff(is_broken[1:], prepend=True, append=True)).tolist()
    for first, last in zip(changes[::2], changes[1::2], strict=True):
        dissolves = find_dissolves(timeline, pictures, first, last + 1)
        wipes = find_wipes(timeline, pictures, first, last + 1)
        joins += wipes + [one for one in dissolves if not any(map(one.overlaps, wipes))]
    return sorted(joins)
