"""The camera's movement through a shot, in steps of about a sixth of a second."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.consensus import fit_consensus
from cineeval.measure.timeline import MISFIT, Flows, Indices, Timeline

Doubles = NDArray[np.float64]

# The RMS distance of a frame's points from its centre, in diagonals, whatever its shape. It turns a zoom or
# a roll into the distance that the picture travels, so that all moves compare.
RADIUS = 12**-0.5
# Texture beyond this earns a point no more weight, or a detailed subject would outvote a dim background.
FIRM_TEXTURE = 0.3
# A fit counts if this share of the textured picture agrees with it, and this share of the whole picture.
MIN_AGREEMENT = 0.35
MIN_COVERAGE = 0.03
# Beyond this many diagonals a step, flow between samples loses its way, and that between frames takes over.
FLOW_REACH = 0.06
# Flow between frames is coarser, and counts only where it is within this share of the motion it shows.
MAX_FRAME_MISFIT = 0.25


@dataclass(frozen=True)
class Steps:
    """The steps that could be measured."""

    seconds: Doubles
    # (steps, 6): how far the camera goes right, down, in and anticlockwise, as the picture's travel in
    # diagonals; then the stretch and shear that no camera causes, but depth does.
    travel: Doubles
    measured_share: float  # of the shot's time


def steps_of(timeline: Timeline, first_frame: int, end_frame: int) -> Steps:
    """Only flow that begins and ends inside the range is used, so never any across a cut."""
    first, end = np.searchsorted(timeline.flows.frame, (first_frame, end_frame)).tolist()
    has_samples = end - first >= 2
    knots = timeline.flows.frame[first:end] if has_samples else np.array([first_frame, end_frame - 1])
    seconds = np.diff(timeline.times_s[knots])
    if seconds.sum() <= 0:
        return Steps(np.zeros(0), np.zeros((0, 6)), 0.0)

    motion, is_known = _between_frames(timeline, knots)
    if has_samples:
        sampled, is_sure = _between_samples(timeline.flows, slice(first + 1, end))
        is_sure &= ~(is_known & (np.hypot(motion[:, 0], motion[:, 1]) > FLOW_REACH))
        motion[is_sure] = sampled[is_sure]
        is_known |= is_sure
    is_known &= seconds > 0
    travel = motion[is_known] * (-1, -1, RADIUS, RADIUS, RADIUS, RADIUS)
    return Steps(seconds[is_known], travel, float(seconds[is_known].sum() / seconds.sum()))


def _between_samples(flows: Flows, samples: slice) -> tuple[Doubles, NDArray[np.bool_]]:
    x, y = np.meshgrid(flows.x, flows.y)
    places = np.stack([x.ravel(), y.ravel()])
    fields = flows.field[samples].astype(np.float32).reshape(-1, 3, x.size)
    # Subjects keep to the middle of the frame, so the rim says more about the camera.
    rim = np.maximum(np.abs(x) / np.ptp(x), np.abs(y) / np.ptp(y)).ravel()
    rim /= rim.sum()
    weights = rim * fields[:, 2] / (fields[:, 2] + FIRM_TEXTURE)

    motions, agreed = fit_consensus(places, fields[:, :2], weights)
    (shift_x, xx, xy), (shift_y, yx, yy) = motions.astype(np.float64).transpose(1, 2, 0)
    parts = np.stack([shift_x, shift_y, (xx + yy) / 2, (yx - xy) / 2, (xx - yy) / 2, (yx + xy) / 2], axis=1)
    return parts, agreed.sum(axis=1) > np.maximum(MIN_AGREEMENT * weights.sum(axis=1), MIN_COVERAGE)


def _between_frames(timeline: Timeline, knots: Indices) -> tuple[Doubles, NDArray[np.bool_]]:
    """The thumbnails' motion, summed from each knot to the next."""
    rows = timeline.frames.motion[knots[0] + 1 : knots[-1] + 1].astype(np.float64)
    sums = np.add.reduceat(rows, knots[:-1] - knots[0])
    motion = np.zeros((len(sums), 6))
    motion[:, :MISFIT] = sums[:, :MISFIT]
    return motion, sums[:, MISFIT] < MAX_FRAME_MISFIT * np.hypot(sums[:, 0], sums[:, 1])
