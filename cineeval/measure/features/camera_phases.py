"""Splitting a shot where the camera starts, stops or turns: "holds, then pushes in" is two phases."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from cineeval.measure.analysis import Move
from cineeval.measure.features.camera_moves import DIRECTIONS, Tolerance, moves_of
from cineeval.measure.features.camera_steps import Doubles, Steps

# A shorter phase is a hesitation, unless it goes this many times as far as a move must, like a snap zoom.
MIN_PHASE_S, SNAP_TRAVELS = 0.75, 3
# Two stretches are one move within 45 degrees and this share of the pace, like the slow ends of an eased one.
SAME_WAY_COSINE, SAME_PACE_SHARE = 0.7, 0.2
# The path bends where it leaves a straight line by this share of the least travel that makes a move.
BEND_SHARE = 0.3
# Bends are looked for within this many steps at a time, so that time grows only with the length.
_STEPS_AT_ONCE = 1024


@dataclass(frozen=True)
class Phase:
    shot: Steps
    tolerance: Tolerance
    first: int
    end: int

    @cached_property
    def steps(self) -> Steps:
        return self.shot.part(self.first, self.end)

    @cached_property
    def moves(self) -> list[Move]:
        return moves_of(self.steps, self.tolerance)

    @cached_property
    def velocity(self) -> Doubles:
        seconds, travel = self.steps.measured()
        return np.asarray(travel[:, :4].sum(axis=0) / max(seconds.sum(), 1e-9))

    @property
    def is_brief(self) -> bool:
        duration_s = self.steps.duration_s
        return duration_s < MIN_PHASE_S and not (
            self.moves and (abs(self.velocity) * duration_s >= SNAP_TRAVELS * self.tolerance.travel).any()
        )


def phases_of(whole: Phase) -> list[Phase]:
    """The phases of a shot, in order. Neighbours differ in their main move."""
    shot = whole.shot
    bends = _bends(shot, whole.tolerance) if whole.moves[0] in DIRECTIONS else []
    knots = sorted({0, len(shot), *bends, *_ends_of_gaps(shot)})
    if len(knots) == 2:
        return [whole]
    phases = [Phase(shot, whole.tolerance, *ends) for ends in pairwise(knots)]
    # The pieces of a slow move must come together before any is named, or dropped as too brief.
    phases = _joined(_joined(phases, _go_alike), _share_a_name)
    return _joined(_without_brief(phases), _share_a_name)


def _bends(shot: Steps, tolerance: Tolerance) -> list[int]:
    """The steps at which the path through time changes course, by Douglas and Peucker's method."""
    seconds, travel = shot.measured()
    clock_s = np.r_[0, seconds.cumsum()]
    path = np.vstack([np.zeros(4), travel[:, :4].cumsum(axis=0)]) / tolerance.travel
    bends = list(range(_STEPS_AT_ONCE, len(seconds), _STEPS_AT_ONCE))
    pending = list(pairwise([0, *bends, len(seconds)]))
    while pending:
        first, last = pending.pop()
        shares = (clock_s[first:last, None] - clock_s[first]) / (clock_s[last] - clock_s[first])
        strays = np.square(path[first:last] - path[first] - shares * (path[last] - path[first])).sum(axis=1)
        if strays.max() > BEND_SHARE**2:
            bends.append(first + int(strays.argmax()))
            pending += [(first, bends[-1]), (bends[-1], last)]
    return list(np.flatnonzero(shot.is_measured)[bends].tolist())


def _ends_of_gaps(shot: Steps) -> list[int]:
    """Where a stretch that could not be measured starts and ends, if it is long enough to hide a move."""
    gaps = np.flatnonzero(np.diff(~shot.is_measured, prepend=False, append=False)).reshape(-1, 2)
    return list(gaps[np.diff(shot.times_s[gaps])[:, 0] >= MIN_PHASE_S].ravel().tolist())


def _go_alike(one: Phase, other: Phase) -> bool:
    slow, fast = sorted(float(np.linalg.norm(phase.velocity)) for phase in (one, other))
    return slow > SAME_PACE_SHARE * fast and bool(
        one.velocity @ other.velocity > SAME_WAY_COSINE * slow * fast
    )


def _share_a_name(one: Phase, other: Phase) -> bool:
    return one.moves[:1] == other.moves[:1]


def _joined(phases: list[Phase], belong_together: Callable[[Phase, Phase], bool]) -> list[Phase]:
    joined: list[Phase] = []
    for phase in phases:
        joined.append(phase)
        while len(joined) > 1 and belong_together(*joined[-2:]):
            joined[-2:] = [_stretched(phase, joined[-2].first, phase.end)]
    return joined


def _without_brief(phases: list[Phase]) -> list[Phase]:
    """A brief phase goes to a neighbour that moves, if it has one, since it could pass for a hold's move."""
    kept = [phase for phase in phases if not phase.is_brief] or phases[:1]
    knots = [
        later.first if set(earlier.moves) & set(DIRECTIONS) else earlier.end
        for earlier, later in pairwise(kept)
    ]
    ends = pairwise([0, *knots, phases[-1].end])
    return [_stretched(phase, *pair) for phase, pair in zip(kept, ends, strict=True)]


def _stretched(phase: Phase, first: int, end: int) -> Phase:
    return (
        phase if (first, end) == (phase.first, phase.end) else Phase(phase.shot, phase.tolerance, first, end)
    )
