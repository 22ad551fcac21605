"""Which frames a judge is shown, and how they are shared out when one call cannot hold them all."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

import numpy as np

from cineeval.measure.analysis import Analysis, Defect, Shot
from cineeval.media.orientation import Region
from cineeval.questions import attention
from cineeval.questions.finder import FrameFinder, MeasuredFrames, overlap, shot_at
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
# Of a whole clip, however short: generators fit a whole action into two seconds.
LEAST_OVERVIEW = 8
# Between the gate's frames. It looks only for gross faults, and the brief ones have been measured.
GATE_STEP_S = 2


@dataclass(frozen=True)
class Selection:
    """The frames of one call, in order, and the stretch of the video that they stand for."""

    span: Segment
    frames: tuple[int, ...]
    crops: tuple[tuple[int, Region], ...] = ()


def thin(frames: Sequence[int], count: int) -> list[int]:
    """At most `count` of `frames`, evenly spread."""
    if len(frames) <= count:
        return list(frames)
    return [frames[(2 * step + 1) * len(frames) // (2 * count)] for step in range(count)]


class FramePicker:
    """Picks frames of one video, at most `limit` for a call."""

    def __init__(self, footage: MeasuredFrames, limit: int, photos: Sequence[bytes] = ()) -> None:
        self._photos = photos
        self._footage, self._find = footage, FrameFinder(footage)
        self._analysis = footage.analysis
        self._limit = limit

    def select(self, sets: Sequence[StillSet], span: Segment, *, every_shot: bool = False) -> list[Selection]:
        """The calls that show `sets` over `span`. Close looks take up to half of each."""
        spare = self._spare() if "uniform" in sets else self._limit // 2
        crops = self._crops(span)[: min(self._limit // 4, spare)] if "crops" in sets else ()
        looks = _as_many_as_fit(self._close_looks(sets, span), spare - len(crops))
        room = self._limit - len(crops) - len(looks)
        groups = [group for name in sets for group in self._groups(name, span, room)]
        if "uniform" in sets or (sets and not groups and not looks and not crops):
            overview = self.overview(span, room)
            others = sorted({frame for group in groups for frame in group}.difference(overview))
            frames = sorted([*overview, *thin(others, max(room - len(overview), 0))])
            # Dealt out like cards, so that each call sees the story from beginning to end.
            hands = ceil((len(frames) - 2) / (room - 2)) if every_shot and len(frames) > room > 2 else 1
            calls = [(span, _with_ends(frames, hand, hands, room)) for hand in range(hands)]
        else:
            calls = self._pack(sorted(groups), span, room)
        return [Selection(part, tuple(sorted({*frames, *looks})), crops) for part, frames in calls]

    def for_gate(self, span: Segment, suspects: Sequence[Defect]) -> list[tuple[Selection, list[Defect]]]:
        """As many calls as it takes to show each suspect from both sides, with the suspects of each."""
        room = max(self._limit // 2, self._limit - LEAST_OVERVIEW)
        shares: list[tuple[set[int], list[Defect]]] = [(set(), [])]
        for suspect in suspects:
            frames = set(self.both_sides(suspect))
            if len(frames) > room:
                continue
            if len(shares[-1][0] | frames) > room:
                shares.append((set(), []))
            shares[-1][0].update(frames)
            shares[-1][1].append(suspect)
        calls = []
        for frames, own in shares:
            looks = _as_many_as_fit(self._close_looks(["defects"], span), self._spare(), frames)
            count = min(max(round(span.duration / GATE_STEP_S), LEAST_OVERVIEW), self._limit - len(looks))
            overview = _with_ends(self.overview(span, count), 0, 1, count)
            calls.append((Selection(span, tuple(sorted({*overview, *looks}))), own))
        return calls

    def both_sides(self, defect: Defect) -> list[int]:
        """A defect's own frames, with one from before it and one from after it where they lack that."""
        first, end = self._find.frame_range(Segment(defect.start_time, defect.end_time))
        frames = set(defect.frames or [first, end - 1])
        if min(frames) >= first > 0:
            frames.add(first - 1)
        if max(frames) < end < len(self._footage.frame_times):
            frames.add(end)
        return sorted(frames)

    def overview(self, span: Segment, count: int) -> list[int]:
        """From the first frame to the last, one a second and at least eight, up to `count`."""
        count = min(count, max(round(span.duration), LEAST_OVERVIEW))
        if count < 2:
            return self.uniform(span, count)
        first, end = self._find.frame_range(span)
        times = self._footage.frame_times
        frames = np.linspace(first, end - 1, count).round().astype(int).tolist()
        if span.duration / count >= 2 * STEP_S:  # far enough apart to take the nearest that is cheap
            between = np.linspace(times[first], times[end - 1], count)[1:-1].tolist()
            cheap = [first, *(self._find.near(time_s, span) for time_s in between), end - 1]
            frames = cheap if len(set(cheap)) == count else frames
        return self._with_every_shot(set(frames), span, count, fixed=(first, end - 1))

    def uniform(self, span: Segment, count: int) -> list[int]:
        """The middle of each second, up to `count`."""
        count = min(count, max(round(span.duration), 2))
        frames = {
            self._find.near(span.start_time + span.duration * (n + 0.5) / count, span) for n in range(count)
        }
        return self._with_every_shot(frames, span, count)

    def _with_every_shot(
        self, frames: set[int], span: Segment, count: int, fixed: Sequence[int] = ()
    ) -> list[int]:
        """A shot that `frames` miss takes the place of a less needed frame."""
        per_shot = Counter(shot_at(self._analysis, frame) for frame in frames)
        for index in shots_in(self._analysis, span):
            if index not in per_shot:
                frames.add(self._find.middle(self._analysis.shots[index], span))
        ordered = sorted(frames)
        while len(ordered) > count:
            spare = [
                n
                for n, frame in enumerate(ordered)
                if per_shot[shot_at(self._analysis, frame)] > 1 and frame not in fixed
            ]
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
        part = overlap(shot, span)
        thirds = (1, 2) if part.duration > LONG_SHOT_S else ()
        frames = {self._find.near(part.start_time + part.duration * third / 3, span) for third in thirds}
        return sorted({self._find.middle(shot, span), *frames})

    def _groups(self, name: StillSet, span: Segment, room: int) -> list[list[int]]:
        """Frames that mean something only together, and so go in one call."""
        shots = [self._analysis.shots[index] for index in shots_in(self._analysis, span)]
        match name:
            case "key_frames":
                return _neighbours([self.key_frames(shot, span) for shot in shots])
            case "shot_pairs":
                return _neighbours([[self._find.middle(shot, span)] for shot in shots])
            case "consecutive":
                length = min(max(room // len(shots), RUN_LENGTHS[0]), RUN_LENGTHS[1])
                return [self._run(index, span, length) for index in shots_in(self._analysis, span)]
            case "transitions":
                return self._transition_windows(span)
            case _:
                return []

    def _run(self, index: int, span: Segment, length: int) -> list[int]:
        """A shot's two ends, to show a slow move, and a burst round its middle, to show a quick one."""
        clear = self._find.clear(index, span)
        step_s = min(STEP_S, clear.duration / (length - 1))
        middle_s = clear.start_time + clear.duration / 2
        burst = [middle_s + (n - (length - 3) / 2) * step_s for n in range(length - 2)]
        first, end = self._find.frame_range(clear)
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
            frames.add(self._footage.frame_near(time_s, *self._find.frame_range(nearby)))
        return sorted(frames)

    def _spare(self) -> int:
        """The room in a call for close looks, which never crowd out the overview."""
        return max(min(self._limit // 2, self._limit - LEAST_OVERVIEW), 0)

    def _close_looks(self, sets: Sequence[StillSet], span: Segment) -> list[list[int]]:
        """Frames that go together, the most telling first."""
        defects = list(self._defects(span)) if "defects" in sets else []
        runs = attention.adjacent_runs(self._find, span) if "adjacent" in sets else []
        return [
            *runs[:1],
            *(defect.frames for defect in defects if defect.severity == "major"),
            *(attention.close_ups(self._find, span) if "close_ups" in sets else []),
            *runs[1:],
            *(defect.frames for defect in defects if defect.severity != "major"),
        ]

    def _defects(self, span: Segment) -> Iterable[Defect]:
        return (defect for defect in defects_in(self._analysis, span) if defect.frames)

    def _crops(self, span: Segment) -> tuple[tuple[int, Region], ...]:
        """Where the product seems to be, and in case that is wrong the centre and the next best place."""
        colours = attention.product_colours(self._photos)
        left, top, right, bottom = self._analysis.video.picture_area
        crops = []
        for number, frame in enumerate(thin(self.overview(span, self._limit), MAX_CROPS)):
            best, second = attention.product_regions(self._footage.timeline, frame, colours)
            region = (best, attention.region_around(0.5, 0.5), best, second)[number]
            across = [left + share * (right - left) for share in region[::2]]
            down = [top + share * (bottom - top) for share in region[1::2]]
            crops.append((frame, (across[0], down[0], across[1], down[1])))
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


def defects_in(analysis: Analysis, span: Segment) -> list[Defect]:
    return [d for d in analysis.defects if d.start_time < span.end_time and d.end_time >= span.start_time]


def _neighbours(per_shot: list[list[int]]) -> list[list[int]]:
    return [before + after for before, after in pairwise(per_shot)] or per_shot


def _as_many_as_fit(groups: Iterable[list[int]], room: int, taken: Iterable[int] = ()) -> set[int]:
    frames = set(taken)
    for group in groups:
        if len(frames.union(group)) <= room:
            frames.update(group)
    return frames


def _with_ends(frames: list[int], hand: int, hands: int, room: int) -> list[int]:
    """One of several shares of `frames`, each of which has the first and the last."""
    if room < 2:
        return thin(frames, room)
    own = {frames[0], *thin(frames[1:-1][hand::hands], room - 2), frames[-1]}
    lacking = max(min(LEAST_OVERVIEW, room) - len(own), 0)
    return sorted(own.union(thin([frame for frame in frames if frame not in own], lacking)))
