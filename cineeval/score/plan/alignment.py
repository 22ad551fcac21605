"""Which detected shots deliver which planned ones, in order, allowing missing, extra and merged shots."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from cineeval.brief.model import PlannedShot
from cineeval.measure.analysis import Shot
from cineeval.score.result import PlanMatch
from cineeval.score.spans import Span, overlap_s

# What pairing two shots earns. Any pair earns more than all the likenesses together, so that one wrong
# shot is reported as wrong, and not as one missing and another extra.
_PAIR_POINTS = 200
_MOVE_POINTS = 60
_OVERLAP_POINTS = 50
_LENGTH_POINTS = 30
_LOOK_POINTS = 10  # each of temperature, key and depth
# A planned shot is sought this many shots either side of its expected place, which keeps the work linear.
_REACH_SHOTS = 400

_SKIP_PLANNED, _SKIP_DETECTED, _PAIR = range(3)


def align(plan: Sequence[PlannedShot], shots: Sequence[Shot]) -> list[PlanMatch]:
    """Every planned and detected shot, once each and in order. Empty without a plan."""
    if not plan:
        return []
    detected = _Detected(shots)
    # A video of another length may be the plan played faster or slower, or the plan cut short.
    written, stretched = planned_spans(plan), planned_spans(plan, shots[-1].end_time)
    timings = [written] if written == stretched else [written, stretched]
    trials = [(*_best_pairs(plan, spans, detected), spans) for spans in timings]
    _, pairs, spans = max(trials, key=lambda trial: trial[0])
    return list(_matches(pairs, plan, spans, shots))


def planned_spans(plan: Sequence[PlannedShot], duration_s: float | None = None) -> list[Span | None]:
    """Each shot's planned time, where it has one. With `duration_s`, the plan is made to end there."""
    first_s = plan[0].start_time or 0.0
    starts = [first_s, *(after.start_time or before.end_time for before, after in pairwise(plan))]
    ends = [shot.end_time or start for shot, start in zip(plan, [*starts[1:], None], strict=True)]
    origin_s, scale = 0.0, 1.0
    if ends[-1] is None:
        ends[-1] = duration_s if len(plan) > 1 else None
    elif duration_s and ends[-1] > first_s:
        origin_s, scale = first_s, duration_s / (ends[-1] - first_s)
    return [
        ((start - origin_s) * scale, (end - origin_s) * scale)
        if start is not None and end is not None and end > start
        else None
        for start, end in zip(starts, ends, strict=True)
    ]


class _Detected:
    """The detected shots as columns, to compare one planned shot with many at once."""

    def __init__(self, shots: Sequence[Shot]) -> None:
        self.starts = np.array([shot.start_time for shot in shots])
        self.ends = np.array([shot.end_time for shot in shots])
        self._has: dict[str, NDArray[np.bool_]] = {}
        for index, shot in enumerate(shots):
            looks = (shot.light.temperature, shot.light.key, shot.focus.depth)
            for trait in filter(None, (shot.camera.move, *shot.camera.moves, *looks)):
                if trait not in self._has:
                    self._has[trait] = np.zeros(len(shots), bool)
                self._has[trait][index] = True

    def points(self, planned: PlannedShot, span: Span | None, near: slice) -> NDArray[np.int64]:
        starts, ends = self.starts[near], self.ends[near]
        points = np.full(len(starts), float(_PAIR_POINTS))
        traits: list[tuple[str | None, float]] = [
            (move, _MOVE_POINTS / len(planned.moves)) for move in planned.moves
        ]
        traits += [(look, _LOOK_POINTS) for look in (planned.temperature, planned.key, planned.depth)]
        for trait, worth in traits:
            if trait in self._has:
                points += worth * self._has[trait][near]
        if span:
            lengths, length = ends - starts, span[1] - span[0]
            shared = (np.minimum(ends, span[1]) - np.maximum(starts, span[0])).clip(0)
            points += _OVERLAP_POINTS * shared / (lengths + length - shared)
            points += _LENGTH_POINTS * np.minimum(lengths, length) / np.maximum(lengths, length)
        return points.round().astype(np.int64)


def _best_pairs(
    plan: Sequence[PlannedShot], spans: Sequence[Span | None], detected: _Detected
) -> tuple[int, list[tuple[int, int]]]:
    """The heaviest order-keeping pairing, and its points: a weighted longest common subsequence."""
    count = len(detected.starts)
    best = np.zeros(count + 1, np.int64)  # best[n]: points so far, using the first n detected shots
    rows: list[tuple[int, NDArray[np.int8]]] = []
    place = high = 0
    for index, (planned, span) in enumerate(zip(plan, spans, strict=True)):
        expected = int(detected.starts.searchsorted(span[0])) if span else index * count // len(plan)
        place = max(place, expected)
        low, reached, high = max(0, place - _REACH_SHOTS), high, min(count, place + _REACH_SHOTS)
        best[reached : high + 1] = best[reached]
        paired = best[low:high] + detected.points(planned, span, slice(low, high))
        before = best[low : high + 1].copy()
        after = np.maximum.accumulate(np.maximum(before, np.concatenate([before[:1], paired])))
        # On a tie the later shot goes unpaired: a video that falls short usually lacks its ending.
        steps = np.select(
            [after[1:] == before[1:], after[1:] == after[:-1]], [_SKIP_PLANNED, _SKIP_DETECTED], _PAIR
        )
        rows.append((low, steps.astype(np.int8)))
        best[low : high + 1] = after

    pairs = []
    index, used = len(plan) - 1, count
    while index >= 0:
        low, steps = rows[index]
        used = min(used, low + len(steps))
        step = steps[used - low - 1] if used > low else _SKIP_PLANNED
        if step == _PAIR:
            pairs.append((index, used - 1))
        index -= int(step != _SKIP_DETECTED)
        used -= int(step != _SKIP_PLANNED)
    return int(best[high]), pairs[::-1]


def _matches(
    pairs: Sequence[tuple[int, int]],
    plan: Sequence[PlannedShot],
    spans: Sequence[Span | None],
    shots: Sequence[Shot],
) -> Iterator[PlanMatch]:
    """Each pair takes in the unpaired neighbours that belong to it; the rest are missing or extra."""

    def is_merged(planned: int, partner: int, shot: Shot) -> bool:
        span, own, home = spans[planned], spans[partner], (shot.start_time, shot.end_time)
        if span and own:
            return _lies_in(span, home) and shot.duration > own[1] - own[0]
        moves = set(plan[planned].moves) - {"static", *plan[partner].moves}
        return len(shots) == 1 or (bool(moves) and moves <= set(shot.camera.moves))

    def is_split(shot: Shot, span: Span | None) -> bool:
        return _lies_in((shot.start_time, shot.end_time), span) if span else len(plan) == 1

    next_planned = next_shot = 0  # the first not yet placed
    for (planned, shot), (planned_limit, shot_limit) in pairwise([*pairs, (len(plan), len(shots))]):
        first, last = planned, planned + 1
        while first > next_planned and is_merged(first - 1, planned, shots[shot]):
            first -= 1
        while last < planned_limit and is_merged(last, planned, shots[shot]):
            last += 1
        start, end = shot, shot + 1
        while start > next_shot and is_split(shots[start - 1], spans[planned]):
            start -= 1
        while end < shot_limit and is_split(shots[end], spans[planned]):
            end += 1
        yield from _unpaired(range(next_planned, first), range(next_shot, start))
        yield PlanMatch(planned=list(range(first + 1, last + 1)), detected=list(range(start + 1, end + 1)))
        next_planned, next_shot = last, end
    yield from _unpaired(range(next_planned, len(plan)), range(next_shot, len(shots)))


def _unpaired(planned: range, detected: range) -> Iterator[PlanMatch]:
    yield from (PlanMatch(planned=[index + 1], detected=[]) for index in planned)
    yield from (PlanMatch(planned=[], detected=[index + 1]) for index in detected)


def _lies_in(part: Span, whole: Span) -> bool:
    return 2 * overlap_s(part, whole) > part[1] - part[0]
