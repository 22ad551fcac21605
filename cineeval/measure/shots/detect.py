"""Choosing a detector, and the default one: fades first, then cuts, then dissolves between them."""

import numpy as np

from cineeval.measure.analysis import Detector
from cineeval.measure.shots.cuts import find_cuts
from cineeval.measure.shots.cutting import Cutting, Join, cutting_of
from cineeval.measure.shots.dissolves import find_dissolves
from cineeval.measure.shots.fades import find_fades
from cineeval.measure.shots.pictures import Pictures
from cineeval.measure.timeline import Timeline


def find_cutting(timeline: Timeline, detector: Detector = "default") -> Cutting:
    pictures = Pictures(timeline.frames)
    fades = find_fades(timeline, pictures)
    cuts = find_cuts(timeline, pictures, fades.covered)
    joins = fades.joins + cuts
    is_broken = fades.covered | np.roll(fades.covered, 1)
    for cut in cuts:
        is_broken[cut.start_frame : cut.end_frame + 1] = True
    # Runs of unbroken steps; each also holds the frame that its first step leaves.
    changes = np.flatnonzero(np.diff(is_broken[1:], prepend=True, append=True)).tolist()
    for first, last in zip(changes[::2], changes[1::2], strict=True):
        joins += find_dissolves(timeline, pictures, first, last + 1)
    return cutting_of(sorted(joins), fades.edges, len(timeline))


def given_cutting(timeline: Timeline, shot_starts: list[int]) -> Cutting:
    return cutting_of([Join(frame, frame, "cut") for frame in shot_starts if frame], [], len(timeline))
