"""From times and shots to frames, preferring those that are cheap to get."""

from bisect import bisect_right
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.analysis import Analysis, Shot
from cineeval.measure.timeline import Timeline
from cineeval.score.segments import Segment


class MeasuredFrames(Protocol):
    @property
    def analysis(self) -> Analysis: ...

    @property
    def frame_times(self) -> NDArray[np.float64]: ...

    @property
    def timeline(self) -> Timeline: ...

    def frame_at(self, time_s: float) -> int: ...

    def frame_near(self, time_s: float, first_frame: int, end_frame: int) -> int: ...


class FrameFinder:
    def __init__(self, footage: MeasuredFrames) -> None:
        self.footage, self.analysis = footage, footage.analysis

    def clear(self, index: int, span: Segment) -> Segment:
        """What `span` holds of a shot, without its transitions."""
        transitions = self.analysis.transitions
        part = overlap(self.analysis.shots[index], span)
        start_s = max(part.start_time, transitions[index - 1].end_time) if index else part.start_time
        end_s = (
            min(part.end_time, transitions[index].start_time) if index < len(transitions) else part.end_time
        )
        return Segment(start_s, end_s) if start_s < end_s else part

    def middle(self, shot: Shot, span: Segment) -> int:
        part = overlap(shot, span)
        if part == (shot.start_time, shot.end_time):
            return shot.key_frame
        return self.near(part.start_time + part.duration / 2, span)

    def near(self, time_s: float, span: Segment) -> int:
        """A frame that is cheap to get, near `time_s` and in the same shot."""
        shot = self.analysis.shots[shot_at(self.analysis, self.footage.frame_at(time_s))]
        return self.footage.frame_near(time_s, *self.frame_range(overlap(shot, span)))

    def frame_range(self, span: Segment) -> tuple[int, int]:
        times = self.footage.frame_times
        # Times in an Analysis are rounded; no two frames are this close.
        first, end = np.searchsorted(times, [span.start_time - 0.001, span.end_time - 0.001]).tolist()
        first = min(first, len(times) - 1)
        return first, max(end, first + 1)


def shot_at(analysis: Analysis, frame: int) -> int:
    """The index of the shot that holds `frame`."""
    return max(bisect_right(analysis.shots, frame, key=lambda shot: shot.start_frame) - 1, 0)


def overlap(shot: Shot, span: Segment) -> Segment:
    return Segment(max(shot.start_time, span.start_time), min(shot.end_time, span.end_time))
