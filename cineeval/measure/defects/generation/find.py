"""The defects of generators, joined with those of cameras and codecs so that each event is named once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.analysis import Defect
from cineeval.measure.defects.frames import SAME_PICTURE, likeness, steps_in_shots
from cineeval.measure.defects.generation.collapse import find_collapses
from cineeval.measure.defects.generation.drift import find_drift
from cineeval.measure.defects.generation.loop import find_loops
from cineeval.measure.defects.generation.regular_seam import find_regular_seams
from cineeval.measure.defects.generation.seam import find_single_seams
from cineeval.measure.defects.generation.sound_seam import find_sound_seams
from cineeval.measure.defects.generation.stall import find_stalls, find_stills
from cineeval.measure.quality.score import Soundness
from cineeval.measure.shots.cutting import Cutting
from cineeval.measure.sound import Soundtrack
from cineeval.measure.timeline import Timeline

SAME_EVENT_S = 0.1


def add_generation_defects(
    known: Sequence[Defect],
    timeline: Timeline,
    cutting: Cutting,
    soundness: Soundness,
    soundtrack: Soundtrack | None,
) -> list[Defect]:
    noise, blanks = find_collapses(timeline)
    is_noise = _covered([each.in_seconds(timeline) for each in noise], timeline)
    collapses = noise + [each for each in blanks if not is_noise[each.start_frame : each.end_frame].any()]
    defects = [each.in_seconds(timeline) for each in collapses]
    is_collapsed = _covered(defects, timeline)

    lasting = [each for wander in soundness.wanders for each in find_drift(wander)]
    lasting += find_stills(timeline, cutting, soundness.movement) + find_loops(timeline, cutting)
    lasting += [each for shot in cutting.shots for each in find_stalls(timeline, shot, soundness.movement)]
    others = [*known, *(each.in_seconds(timeline) for each in lasting)]
    defects += [
        each for each in others if each.is_audible or is_collapsed[_frames(each, timeline)].mean() < 0.5
    ]

    for seam in _seams(defects, timeline, cutting, soundtrack):
        defects = _with_seam(defects, seam)
    return sorted(defects, key=lambda defect: defect.start_time)


def _seams(
    defects: Sequence[Defect], timeline: Timeline, cutting: Cutting, soundtrack: Soundtrack | None
) -> list[Defect]:
    """Regular ones first, as they account for single ones."""
    in_shot, luma = steps_in_shots(cutting), timeline.frames.luma
    is_calm = ~_covered(
        [each for each in defects if each.type in ("flash", "glitch", "black", "blank")], timeline
    )
    is_noise = _covered([each for each in defects if each.type == "noise"], timeline)
    is_unsteady = _covered([each for each in defects if each.type in ("flicker", "blur")], timeline)
    # A strong seam in a regular series may have been taken for a cut.
    may_be_seam = in_shot | is_noise
    for cut in (each.start_frame for each in cutting.transitions if each.type == "cut"):
        may_be_seam[cut] |= likeness(luma[cut - 1], luma[cut]) > SAME_PICTURE
    seen = find_regular_seams(timeline, may_be_seam & is_calm)
    seen += find_single_seams(timeline, in_shot & is_calm & ~is_noise & ~is_unsteady)
    cuts_s = [timeline.time_s(each.middle_frame) for each in cutting.transitions]
    return [each.in_seconds(timeline) for each in seen] + (
        find_sound_seams(soundtrack, cuts_s) if soundtrack else []
    )


def _with_seam(defects: list[Defect], seam: Defect) -> list[Defect]:
    """A seam may also measure as a jump or a dropout, and be both seen and heard."""
    likes = ("seam", "dropout" if seam.is_audible else "jump")
    same = [
        each
        for each in defects
        if each.type in likes and (_is_case_of(each, seam) or _is_case_of(seam, each))
    ]
    if not same:
        return [*defects, seam]
    # A series names its cases. A slight seam alone says less than what was found first.
    is_slight = seam.severity == "minor" and not seam.period
    named = next((each for each in same if each.period or is_slight), seam)
    if any(each.severity == "major" for each in [seam, *same]):
        named = replace(named, severity="major")
    return [*(each for each in defects if each not in same), named]


def _is_case_of(case: Defect, series: Defect) -> bool:
    since_s = case.start_time - series.start_time
    if not -SAME_EVENT_S <= since_s <= series.end_time - series.start_time + SAME_EVENT_S:
        return False
    return not series.period or (since_s + SAME_EVENT_S) % series.period <= 2 * SAME_EVENT_S


def _frames(defect: Defect, timeline: Timeline) -> slice:
    """Its frames, and the one after, whose step is out of it."""
    start, end = np.searchsorted(
        timeline.times_s, (defect.start_time - 1e-5, defect.end_time - 1e-5)
    ).tolist()
    return slice(min(start, len(timeline) - 1), end + 1)


def _covered(defects: Sequence[Defect], timeline: Timeline) -> NDArray[np.bool_]:
    covered = np.zeros(len(timeline), np.bool_)
    for defect in defects:
        covered[_frames(defect, timeline)] = True
    return covered
