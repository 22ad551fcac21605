"""How much moves, and how steadily, from the optical flow that is sampled six times a second."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.timeline import Floats, Indices, Timeline

SPEED_UNIT_S = 1 / 24  # the camera's
FASTEST_SHARE = 0.05  # of the picture: about a talking face
# Flow counts for half where texture fixes it this firmly, and for nothing on a flat wall.
FIRM_TEXTURE = 5
UNSEEN_SPEED = 0.00017  # a change of motion under this is lost on a viewer
_CHUNK_SAMPLES = 1024


@dataclass(frozen=True)
class Movement:
    """A row for each step between two samples. Speeds are in diagonals per 1/24 s."""

    start_frame: Indices
    end_frame: Indices
    speed: Floats  # the mean over all that has texture
    top_speed: Floats  # of the fastest part
    # The change of motion since the step before, over the motion in both: 0 is steady, 1 is turning back.
    erratic: Floats

    def inside(self, start_frame: int, end_frame: int) -> slice:
        """The steps that lie wholly within a range of frames."""
        first = int(np.searchsorted(self.start_frame, start_frame))
        return slice(first, max(first, int(np.searchsorted(self.end_frame, end_frame))))


def measure_movement(timeline: Timeline) -> Movement:
    flows = timeline.flows
    units = (np.diff(timeline.times_s[flows.frame]) / SPEED_UNIT_S).astype(np.float32)
    rows = np.zeros((3, len(units)), np.float32)
    for first in range(0, len(units), _CHUNK_SAMPLES):
        # Each chunk starts a step early, to have a motion to compare its first with.
        early, end = max(first - 1, 0), first + _CHUNK_SAMPLES
        rows[:, first:end] = _rows(flows.field[1:][early:end], units[early:end])[:, first - early :]
    return Movement(flows.frame[:-1], flows.frame[1:], *rows)


def _rows(fields: NDArray[np.float16], units: Floats) -> Floats:
    right, down, texture = fields.astype(np.float32).reshape(len(fields), 3, -1).transpose(1, 0, 2)
    velocity = (right + 1j * down) / units[:, None]
    speed, firmness = abs(velocity), texture / (texture + FIRM_TEXTURE)
    weight = firmness / (firmness.sum(axis=1, keepdims=True) + 1e-3)
    fastest = max(1, round(FASTEST_SHARE * speed.shape[1]))
    top_speed = np.sort(speed * np.minimum(1, 3 * firmness), axis=1)[:, -fastest:].mean(axis=1)
    change = abs(np.diff(velocity, axis=0)) / (speed[1:] + speed[:-1] + UNSEEN_SPEED)
    erratic = np.concatenate([[0], (change * weight[1:]).sum(axis=1)])
    return np.array([(speed * weight).sum(axis=1), top_speed, erratic], np.float32)
