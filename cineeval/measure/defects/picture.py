"""All the faults of the picture, each event named once."""

import numpy as np

from cineeval.measure.analysis import Defect
from cineeval.measure.defects.blur import find_blur
from cineeval.measure.defects.ends import find_burnt_ends
from cineeval.measure.defects.exposure import find_black, find_flashes
from cineeval.measure.defects.flicker import find_flicker
from cineeval.measure.defects.frames import DefectFrames, steps_in_shots
from cineeval.measure.defects.freeze import find_freezes
from cineeval.measure.defects.glitch import find_glitches
from cineeval.measure.defects.jitter import find_jitter
from cineeval.measure.defects.jump import find_jumps
from cineeval.measure.shots.cutting import Cutting
from cineeval.measure.timeline import Timeline


def find_picture_defects(timeline: Timeline, cutting: Cutting) -> list[Defect]:
    in_shot = steps_in_shots(cutting)
    is_explained = np.zeros(len(timeline) + 1, np.bool_)
    defects: list[DefectFrames] = []

    def keep(found: list[DefectFrames], *, unless_explained: bool = False) -> None:
        """A flash is also a glitch and two jumps, so the finders that know most go first."""
        for defect in found:
            steps = is_explained[defect.start_frame : defect.end_frame + 1]
            if not (unless_explained and steps.mean() >= 0.5):
                defects.append(defect)
                steps[:] = True

    keep(find_black(timeline, in_shot))
    keep(find_flicker(timeline, in_shot & ~is_explained[:-1]))
    keep(find_jitter(timeline, in_shot))
    keep(find_burnt_ends(timeline, cutting), unless_explained=True)
    keep(find_flashes(timeline, in_shot), unless_explained=True)
    keep([defect for shot in cutting.shots for defect in find_blur(timeline, shot)], unless_explained=True)
    keep(find_glitches(timeline, in_shot), unless_explained=True)
    keep(find_freezes(timeline, in_shot & ~timeline.is_blank))
    keep(find_jumps(timeline, in_shot), unless_explained=True)
    return [defect.in_seconds(timeline) for defect in sorted(defects, key=lambda defect: defect.start_frame)]
