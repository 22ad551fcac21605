"""The camera's movement through a shot, in steps of about a sixth of a second."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.features.consensus import fit_consensus
from cineeval.measure.timeline import MISFIT, Flows, Indices, Timeline

Doubles = NDArray[np.float64]

# The RMS distance of a frame's points from its centre, in diagonals, whatever its shape. It turns a zoom or
# a roll into the distance that the picture travels, so that all moves compare.
RADIUS = 12**-0.5
# Texture under this is compression noise. Beyond it a point earns no more weight, or a detailed subject
# would outvote a dim background.
FIRM_TEXTURE = 0.3
# A fit counts if this share of the textured picture agrees with it, and this share of the whole picture.
MIN_AGREEMENT = 0.35
MIN_COVERAGE = 0.03
# A point denies a motion of this many diagonals or more by following under this share of it. If those weigh
# this much against those that agree, nothing says which is the camera: a face fills half the frame, or near
# and far things go opposite ways.
VISIBLE_FLOW, DENYING_SHARE, MAX_DISSENT = 0.001, 0.2, 0.75
# Beyond this many diagonals a step, flow between samples can lose its way and still agree with itself.
FLOW_REACH = 0.06
# Flow between frames stands in where that between samples fails, as in a fast move. It is coarser, and
# counts only if it strays from its fit by less than this share of the motion.
MAX_FRAME_MISFIT = 0.4
# Flow that leaves this share of the picture's contrast unexplained has matched unrelated things. Real motion
# leaves under 0.3, and a cut about 1.
MAX_RESIDUAL = 0.5
# A camera takes time to start and stop. One step this many times its neighbours, and this much more, is a
# jump, a graphic or something close to the lens.
LONE_RATIO, LONE_TRAVEL = 5, 0.004

_AS_TRAVEL = np.array([-1, -1, RADIUS, RADIUS, RADIUS, RADIUS])


@dataclass(frozen=True)
class Steps:
    times_s: Doubles  # when each step starts, then when the last one ends
    # (steps, 6): how far the camera goes right, down, in and anticlockwise, as the picture's travel in
    # diagonals; then the stretch and shear that no camera causes, but depth does. Zero where not measured.
    travel: Doubles
    is_measured: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.travel)

    @property
    def duration_s(self) -> float:
        return float(self.times_s[-1] - self.times_s[0])

    def part(self, first: int, end: int) -> "Steps":
        return Steps(self.times_s[first : end + 1], self.travel[first:end], self.is_measured[first:end])

    def measured(self) -> tuple[Doubles, Doubles]:
        """The seconds and the travel of the steps that could be measured."""
        return np.diff(self.times_s)[self.is_measured], self.travel[self.is_measured]


def steps_of(timeline: Timeline, first_frame: int, end_frame: int) -> Steps:
    """Only flow that begins and ends inside the range is used, so never any across a cut."""
    first, end = np.searchsorted(timeline.flows.frame, (first_frame, end_frame)).tolist()
    has_samples = end - first >= 2
    knots = timeline.flows.frame[first:end] if has_samples else np.array([first_frame, end_frame - 1])
    times_s = timeline.times_s[knots]
    if times_s[-1] <= times_s[0]:
        return Steps(times_s[:1], np.zeros((0, 6)), np.zeros(0, np.bool_))

    motion, is_known = _between_frames(timeline, knots)
    if has_samples:
        sampled, is_sure, is_disputed = _between_samples(timeline.flows, slice(first + 1, end))
        is_sure &= ~is_known | (lengths_of(motion * _AS_TRAVEL) <= FLOW_REACH)
        motion[is_sure] = sampled[is_sure]
        is_known = (is_known | is_sure) & ~(is_sure & is_disputed)
    is_known &= (np.diff(times_s) > 0) & _is_trackable(timeline, knots)
    is_known &= ~_is_lone(lengths_of(motion * _AS_TRAVEL), is_known)
    return Steps(times_s, motion * _AS_TRAVEL * is_known[:, None], is_known)


def lengths_of(travel: Doubles) -> Doubles:
    """The RMS distance that the picture's points cover in each step."""
    return np.asarray(np.linalg.norm(travel[:, :4], axis=1))


def _is_lone(lengths: Doubles, is_known: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Whether each step is far longer than the nearest measured ones on either side."""
    known = lengths[is_known]
    is_lone = np.zeros_like(is_known)
    if len(known) > 2:
        padded = np.pad(known, 1)
        is_lone[is_known] = known > LONE_RATIO * np.maximum(padded[:-2], padded[2:]) + LONE_TRAVEL
    return is_lone


def _is_trackable(timeline: Timeline, knots: Indices) -> NDArray[np.bool_]:
    """Whether every frame from each knot to the next shows something, and the same thing as the last."""
    rows = slice(knots[0] + 1, knots[-1] + 1)
    is_lost = timeline.is_blank[rows] | (
        timeline.frames.residual[rows] > MAX_RESIDUAL * timeline.frames.std[rows]
    )
    return ~np.logical_or.reduceat(is_lost, knots[:-1] - knots[0])


def _between_samples(flows: Flows, samples: slice) -> tuple[Doubles, NDArray[np.bool_], NDArray[np.bool_]]:
    """The motion of each step, whether enough of the picture shares it, and whether as much denies it."""
    x, y = np.meshgrid(flows.x, flows.y)
    places = np.stack([x.ravel(), y.ravel()])
    fields = flows.field[samples].astype(np.float32).reshape(-1, 3, x.size)
    # Subjects keep to the middle of the frame, so the rim says more about the camera.
    rim = np.maximum(np.abs(x) / np.ptp(x), np.abs(y) / np.ptp(y)).ravel()
    rim /= rim.sum()
    texture = fields[:, 2] ** 2
    weights = rim * texture / (texture + FIRM_TEXTURE**2)

    motions, support = fit_consensus(places, fields[:, :2], weights)
    (shift_x, xx, xy), (shift_y, yx, yy) = motions.astype(np.float64).transpose(1, 2, 0)
    parts = np.stack([shift_x, shift_y, (xx + yy) / 2, (yx - xy) / 2, (xx - yy) / 2, (yx + xy) / 2], axis=1)
    expected = motions[..., :1] + motions[..., 1:] @ places
    squares = np.square(expected).sum(axis=1)
    denies = (squares > VISIBLE_FLOW**2) & ((fields[:, :2] * expected).sum(axis=1) < DENYING_SHARE * squares)
    is_shared = support > np.maximum(MIN_AGREEMENT * weights.sum(axis=1), MIN_COVERAGE)
    return parts, is_shared, (weights * denies).sum(axis=1) > MAX_DISSENT * support


def _between_frames(timeline: Timeline, knots: Indices) -> tuple[Doubles, NDArray[np.bool_]]:
    """The thumbnails' motion, summed from each knot to the next."""
    rows = timeline.frames.motion[knots[0] + 1 : knots[-1] + 1].astype(np.float64)
    sums = np.add.reduceat(rows, knots[:-1] - knots[0])
    motion = np.zeros((len(sums), 6))
    motion[:, :MISFIT] = sums[:, :MISFIT]
    return motion, sums[:, MISFIT] < MAX_FRAME_MISFIT * lengths_of(motion * _AS_TRAVEL)
