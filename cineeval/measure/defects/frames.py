"""A defect of the picture while it is still counted in frames."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cineeval.defect_types import DefectType
from cineeval.measure.analysis import Defect
from cineeval.measure.shots.cutting import Cutting
from cineeval.measure.timeline import Bytes, Timeline

# Two thumbnails that correlate this well show the same thing, whatever their exposure.
SAME_PICTURE = 0.7
VISIBLE_LEVELS = 12  # a change in a thumbnail's pixel that coding does not make
CYCLE_S = 0.2  # covers the cycle of step-printed film and of animation on threes


@dataclass(frozen=True)
class DefectFrames:
    type: DefectType
    start_frame: int
    end_frame: int  # a jump has no frames of its own, and ends where it starts
    is_major: bool
    shown_by: tuple[int, ...]
    period_s: float | None = None

    def in_seconds(self, timeline: Timeline) -> Defect:
        return Defect(
            self.type,
            timeline.time_s(self.start_frame),
            timeline.time_s(self.end_frame),
            "major" if self.is_major else "minor",
            sorted({min(max(frame, 0), len(timeline) - 1) for frame in self.shown_by}),
            self.period_s,
        )


def steps_in_shots(cutting: Cutting) -> NDArray[np.bool_]:
    """Whether the step into each frame lies inside one shot, clear of its transitions."""
    in_shot = np.zeros(cutting.shots[-1].end_frame, np.bool_)
    for shot in cutting.shots:
        in_shot[shot.clear_start_frame + 1 : shot.clear_end_frame] = True
    return in_shot


def likeness(first: Bytes, second: Bytes) -> float:
    """The correlation of two thumbnails; 0 if either is flat."""
    one, other = (picture - picture.mean(dtype=np.float32) for picture in (first, second))
    return float((one * other).sum() / (np.sqrt(np.square(one).sum() * np.square(other).sum()) + 1e-6))


def steps_beside(
    in_shot: NDArray[np.bool_], last_before: int, first_after: int, reach: int
) -> list[NDArray[np.intp]]:
    """Up to `reach` steps back from one step, and on from another, as far as the shot goes."""
    sides = (
        np.arange(last_before, max(last_before - reach, 0), -1),
        np.arange(first_after, min(first_after + reach, len(in_shot))),
    )
    return [steps[np.logical_and.accumulate(in_shot[steps])] for steps in sides]


def quartered(planes: Bytes) -> Bytes:
    """Means of 4x4 pixels, which is the size of the chroma."""
    height, width = (side // 4 * 4 for side in planes.shape[-2:])
    rows = sum(planes[..., offset:height:4, :].astype(np.uint16) for offset in range(4))
    return np.asarray(sum(np.asarray(rows)[..., offset:width:4] for offset in range(4)) // 16, np.uint8)
