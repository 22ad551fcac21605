"""Which frames a judge is shown, and how they are shared out when one call cannot hold them all."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from math import ceil
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.analysis import Analysis, Defect, Shot
from cineeval.media.orientation import Region
from cineeval.rubric.schema import StillSet
from cineeval.score.segments import Segment, shots_in

# A longer shot also gives the frames at its thirds.
LONG_SHOT_S = 10
# Between the frames of a run. Neighbouring frames look identical to a model; these show the motion.
STEP_S = 0.25
# A shot's run holds its two ends and at least its middle.
RUN_LENGTHS = (3, 8)
# Each crop costs a second decoding of its frame.
MAX_CROPS = 4
# Half the width and half the height of the 8x8 focus grid.
CROP_CELLS = 4


class Footage(Protocol):
    @property
    def analysis(self) -> Analysis: ...

    @property
    def frame_times(self) -> NDArray[np.float64]: ...

    def frame_at(self, time_s: float) -> int: ...

    def frame_near(self, time_s: float, first_frame: int, end_frame: int) -> int: ...


@dataclass(frozen=True)
class Selection:
    """The frames of one call, in order, and the stretch of the video that they stand for."""

    span: Segment
    frames: tuple[int, ...]
    crops: tuple[tuple[int, Region], ...] = ()


def shot_at(analysis: Analysis, frame: int) -> int:
    """The index of the shot that holds `frame`."""
    return max(bisect_right(analysis.shots, frame, key=lambda shot: shot.start_frame) - 1, 0)


def thin(frames: Sequence[int], count: int) -> list[int]:
    """At most `count` of `frames`, evenly spread."""
    if len(frames) <= count:
        return list(frames)
    return [frames[(2 * step + 1) * len(frames) // (2 * count)] for step in range(count)]


class FramePicker:
    """Picks frames of one video, at most `limit` for a call."""

    def __init__(self, footage: Footage, limit: int) -> None:
        self._footage = footage
        self._analysis = footage.analysis
        self._limit = limit

    def select(self, sets: Sequence[StillSet], span: Segment, *, every_shot: bool = False) -> list[Selection]:
        """The calls that show `sets` over `span`. Defects and crops take up to half of each."""
        crops = self._crops(span)[: self._limit // 4] if "crops" in sets else ()
        faults = self._faults(span, self._limit // 2 - len(crops)) if "defects" in sets else []
        room = self._limit - len(crops) - len(faults)
        groups = [group for name in sets for group in self._groups(name, span, room)]
        if "uniform" in sets or (sets and not groups and not faults and not crops):
            frames = sorted({*self.uniform(span, room), *(frame for group in groups for frame in group)})
            # Dealt out like cards, so that each call sees the story from beginning to end.
            hands = ceil(len(frames) / room) if every_shot else 1
            calls = [(span, thin(frames[hand::hands], room)) for hand in range(hands)]
        else:
            calls = self._pack(sorted(groups), span, room)
        return [Selection(part, tuple(sorted({*frames, *faults})), crops) for part, frames in calls]

    def uniform(self, span: Segment, count: int) -> list[int]:
        """One a second, up to `count`. A shot that they miss takes the place of a less needed frame."""
        count = min(count, max(round(span.duration), 2))
        frames = {self._near(span.start_time + span.duration * (n + 0.5) / count, span) for n in range(count)}
        per_shot = Counter(shot_at(self._analysis, frame) for frame in frames)
        for index in shots_in(self._analysis, span):
            if index not in per_shot:
                frames.add(self._middle(self._analysis.shots[index], span))
        ordered = sorted(frames)
        while len(ordered) > count:
            spare = [n for n, frame in enumerate(ordered) if per_shot[shot_at(self._analysis, frame)] > 1]
            if not spare:
                break
            padded = [
                self._footage.frame_at(span.start_time),
                *ordered,
                self._footage.frame_at(span.end_time),
            ]
            least_missed = min(spare, key=lambda n: padded[n + 2] - padded[n])
            per_shot[shot_at(self._analysis, ordered.pop(least_missed))] -= 1
        return ordered

    def key_frames(self, shot: Shot, span: Segment) -> list[int]:
        """The middle of what `span` holds of a shot, and its thirds if that is long."""
        part = _overlap(shot, span)
        thirds = (1, 2) if part.duration > LONG_SHOT_S else ()
        frames = {self._near(part.start_time + part.duration * third / 3, span) for third in thirds}
        return sorted({self._middle(shot, span), *frames})

    def _groups(self, name: StillSet, span: Segment, room: int) -> list[list[int]]:
        """Frames that mean something only together, and so go in one call."""
        shots = [self._analysis.shots[index] for index in shots_in(self._analysis, span)]
        match name:
            case "key_frames":
                return _neighbours([self.key_frames(shot, span) for shot in shots])
            case "shot_pairs":
                return _neighbours([[self._middle(shot, span)] for shot in shots])
            case "consecutive":
                length = min(max(room // len(shots), RUN_LENGTHS[0]), RUN_LENGTHS[1])
                return [self._run(index, span, length) for index in shots_in(self._analysis, span)]
            case "transitions":
                return self._transition_windows(span)
            case "uniform" | "defects" | "crops":
                return []

    def _run(self, index: int, span: Segment, length: int) -> list[int]:
        """A shot's two ends, to show a slow move, and a burst round its middle, to show a quick one."""
        transitions = self._analysis.transitions
        part = _overlap(self._analysis.shots[index], span)
        start_s = max(part.start_time, transitions[index - 1].end_time) if index else part.start_time
        end_s = (
            min(part.end_time, transitions[index].start_time) if index < len(transitions) else part.end_time
        )
        clear = Segment(start_s, end_s) if start_s < end_s else part
        step_s = min(STEP_S, clear.duration / (length - 1))
        middle_s = clear.start_time + clear.duration / 2
        burst = [middle_s + (n - (length - 3) / 2) * step_s for n in range(length - 2)]
        first, end = self._frame_range(clear)
        return sorted({self._footage.frame_near(time_s, first, end) for time_s in [*clear, *burst]})

    def _transition_windows(self, span: Segment) -> list[list[int]]:
        near, windows = self._footage.frame_near, []
        for join, (before, after) in zip(
            self._analysis.transitions, pairwise(self._analysis.shots), strict=True
        ):
            if span.start_time <= join.time < span.end_time:
                inside = self._within(Segment(join.start_time, join.end_time)) if join.type != "cut" else []
                first = near(join.start_time, before.start_frame, join.start_frame)
                last = near(join.end_time, join.end_frame, after.end_frame)
                windows.append(sorted({first, *inside, last}))
        for fade in self._analysis.edge_fades:
            if span.start_time <= fade.start_time < span.end_time:
                windows.append(self._within(Segment(fade.start_time, fade.end_time)))
        return windows + [defect.frames for defect in self._defects(span) if defect.type == "jump"]

    def _within(self, change: Segment) -> list[int]:
        """Three frames of a gradual change, each sought only nearby so that a fade shows its black."""
        frames = set()
        for share in (1 / 6, 1 / 2, 5 / 6):
            time_s = change.start_time + change.duration * share
            nearby = Segment(max(time_s - STEP_S, change.start_time), min(time_s + STEP_S, change.end_time))
            frames.add(self._footage.frame_near(time_s, *self._frame_range(nearby)))
        return sorted(frames)

    def _faults(self, span: Segment, room: int) -> list[int]:
        """The frames of the measured defects, the worst first, for as long as there is room."""
        frames: set[int] = set()
        for defect in sorted(self._defects(span), key=lambda defect: defect.severity != "major"):
            if len(frames | set(defect.frames)) <= room:
                frames.update(defect.frames)
        return sorted(frames)

    def _defects(self, span: Segment) -> Iterable[Defect]:
        return (defect for defect in defects_in(self._analysis, span) if defect.frames)

    def _crops(self, span: Segment) -> tuple[tuple[int, Region], ...]:
        crops = []
        for number, frame in enumerate(thin(self.uniform(span, self._limit), MAX_CROPS)):
            shot = self._analysis.shots[shot_at(self._analysis, frame)]
            # Products stand near the centre, and foliage behind one has more detail still; so a crop
            # follows the detail by one cell at most, and every other crop not at all.
            shifts = (0,) if number % 2 else (0, -1, 1)
            crops.append((frame, _sharpest_region(shot, self._analysis.video.picture_area, shifts)))
        return tuple(crops)

    def _pack(self, groups: list[list[int]], span: Segment, room: int) -> list[tuple[Segment, list[int]]]:
        calls: list[set[int]] = [set()]
        for group in groups:
            frames = set(thin(group, room))
            if len(calls[-1] | frames) > room:
                calls.append(set())
            calls[-1] |= frames
        if len(calls) == 1:
            return [(span, sorted(calls[0]))]
        return [(self._reach(call, span), sorted(call)) for call in calls]

    def _reach(self, frames: set[int], span: Segment) -> Segment:
        """From the start of the first frame's shot to the end of the last one's."""
        first, last = (self._analysis.shots[shot_at(self._analysis, end(frames))] for end in (min, max))
        return Segment(max(first.start_time, span.start_time), min(last.end_time, span.end_time))

    def _middle(self, shot: Shot, span: Segment) -> int:
        part = _overlap(shot, span)
        if part == (shot.start_time, shot.end_time):
            return shot.key_frame
        return self._near(part.start_time + part.duration / 2, span)

    def _near(self, time_s: float, span: Segment) -> int:
        """A frame that is cheap to get, near `time_s` and in the same shot."""
        shot = self._analysis.shots[shot_at(self._analysis, self._footage.frame_at(time_s))]
        return self._footage.frame_near(time_s, *self._frame_range(_overlap(shot, span)))

    def _frame_range(self, span: Segment) -> tuple[int, int]:
        times = self._footage.frame_times
        # Times in an Analysis are rounded; no two frames are this close.
        first, end = np.searchsorted(times, [span.start_time - 0.001, span.end_time - 0.001]).tolist()
        first = min(first, len(times) - 1)
        return first, max(end, first + 1)


def defects_in(analysis: Analysis, span: Segment) -> list[Defect]:
    return [d for d in analysis.defects if d.start_time < span.end_time and d.end_time >= span.start_time]


def _overlap(shot: Shot, span: Segment) -> Segment:
    return Segment(max(shot.start_time, span.start_time), min(shot.end_time, span.end_time))


def _neighbours(per_shot: list[list[int]]) -> list[list[int]]:
    return [before + after for before, after in pairwise(per_shot)] or per_shot


def _sharpest_region(shot: Shot, picture_area: Region, shifts: Sequence[int]) -> Region:
    """The central quarter of the picture, moved across and down by the `shifts` that take in most detail."""
    grid = np.log1p(np.array(shot.focus.grid))  # so that one glinting cell does not decide
    middle = (len(grid) - CROP_CELLS) // 2
    corners = product([middle + shift for shift in shifts], repeat=2)
    row, column = max(corners, key=lambda at: grid[at[0] :, at[1] :][:CROP_CELLS, :CROP_CELLS].sum())
    left, top, right, bottom = picture_area
    width, height = (right - left) / len(grid), (bottom - top) / len(grid)
    left, top = left + column * width, top + row * height
    return left, top, left + CROP_CELLS * width, top + CROP_CELLS * height
