"""All the faults of the picture, each event named once."""

import numpy as np

from cineeval.measure.analysis import Defect
from cineeval.measure.defects.blur import find_blur
from cineeval.measure.defects.exposure import find_black, find_flashes, find_flicker
from cineeval.measure.defects.fault import Fault
from cineeval.measure.defects.glitch import find_glitches
from cineeval.measure.defects.motion import find_freezes, find_jitter, find_jumps
from cineeval.measure.shots.cutting import Cutting
from cineeval.measure.timeline import Timeline


def find_picture_defects(timeline: Timeline, cutting: Cutting) -> list[Defect]:
    # Whether the step into each frame lies inside one shot, clear of its transitions.
    in_shot = np.zeros(len(timeline), np.bool_)
    for take in cutting.takes:
        in_shot[take.clear_start_frame + 1 : take.clear_end_frame] = True
    is_explained = np.zeros(len(timeline) + 1, np.bool_)
    faults: list[Fault] = []

    def keep(found: list[Fault], *, unless_explained: bool = False) -> None:
        """A flash is also a glitch and two jumps, so the finders that know most go first."""
        for fault in found:
            steps = is_explained[fault.start_frame : fault.end_frame + 1]
            if not (unless_explained and steps.mean() >= 0.5):
                faults.append(fault)
                steps[:] = True

    keep(find_black(timeline, in_shot))
    keep(find_flicker(timeline, in_shot & ~is_explained[:-1]))
    keep(find_jitter(timeline, in_shot))
    keep(find_flashes(timeline, in_shot), unless_explained=True)
    keep([fault for take in cutting.takes for fault in find_blur(timeline, take)], unless_explained=True)
    keep(find_glitches(timeline), unless_explained=True)
    keep(find_freezes(timeline, in_shot & ~timeline.is_blank))
    keep(find_jumps(timeline, in_shot), unless_explained=True)
    return [_in_seconds(fault, timeline) for fault in sorted(faults, key=lambda fault: fault.start_frame)]


def _in_seconds(fault: Fault, timeline: Timeline) -> Defect:
    return Defect(
        fault.type,
        timeline.time_s(fault.start_frame),
        timeline.time_s(fault.end_frame),
        "major" if fault.is_major else "minor",
        sorted({min(max(frame, 0), len(timeline) - 1) for frame in fault.shown_by}),
    )
