"""How well each frame follows from the last."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.quality.movement import Movement
from cineeval.measure.shots.cutting import Cutting
from cineeval.measure.timeline import Floats, Timeline

Values = NDArray[np.float64]

REACH_S = 1.0  # each signal is averaged this far either way
MIN_SHOT_S = 0.5  # a flurry of shorter shots is a picture that does not hold together
PLAINEST_SHARE = 0.1  # of the picture
RATED_FPS = 10  # of the clips that the weights were fitted to


@dataclass(frozen=True)
class Signal:
    floor: float  # under this, a difference is not seen
    typical: float
    weight: float  # of its logarithm, in the odds against a frame following well


SIGNALS = (
    Signal(0.5, 24, 1.2),  # edges that change in a way that no motion explains, in grey levels
    Signal(0.02, 0.45, 1.2),  # motion that keeps changing its speed and direction
    Signal(5, 270, -0.3),  # detail, which excuses some change: there are more edges to change
)
TYPICAL_ODDS = 0.3


def measure_signals(timeline: Timeline, cutting: Cutting, movement: Movement) -> Values:
    """(signals, frames): the logarithm of each signal over its typical value."""
    frames, reach = timeline.frames, timeline.frames_in(REACH_S)
    counts = _counted_steps(timeline, cutting)
    # Summed over a fixed time, so that the frame rate changes nothing. Changes add in squares.
    energy = timeline.fps / RATED_FPS * _near_means(np.square(frames.edge_change), counts, reach)
    is_whole = _unbroken(movement, counts)
    is_compared = is_whole & np.concatenate([[False], is_whole])[:-1]
    erratic = _near_steps(movement.erratic, is_compared, movement, timeline)
    if not is_compared.any():
        erratic[:] = SIGNALS[1].typical
    values = np.sqrt(np.maximum(energy, 0)), erratic, _near_means(_detail(timeline), counts, reach)
    return np.log([(value + each.floor) / each.typical for value, each in zip(values, SIGNALS, strict=True)])


def coherence_of(signals: Values) -> Values:
    """From 0 to 1, for each frame."""
    log_odds = np.einsum("s,sf->f", [each.weight for each in SIGNALS], signals)
    return np.asarray(1 / (1 + TYPICAL_ODDS * np.exp(log_odds)))


def measure_motion(timeline: Timeline, cutting: Cutting, movement: Movement) -> Values:
    """The mean speed around each frame, leaving out edits."""
    is_whole = _unbroken(movement, _counted_steps(timeline, cutting))
    return np.maximum(_near_steps(movement.speed, is_whole, movement, timeline), 0)


def _detail(timeline: Timeline) -> Values:
    """The Laplacian variance beyond that of the plainest part, since grain and dither add to every part."""
    cells = np.sort(timeline.looks.laplacian.reshape(len(timeline.looks.frame), -1), axis=1)
    detail = cells.mean(axis=1) - cells[:, round(PLAINEST_SHARE * cells.shape[1])]
    return np.asarray(np.interp(np.arange(len(timeline)), timeline.looks.frame, np.maximum(detail, 0)))


def _counted_steps(timeline: Timeline, cutting: Cutting) -> NDArray[np.bool_]:
    """The steps into each frame, but for those of an edit."""
    counts = np.ones(len(timeline), np.bool_)
    counts[0] = False
    for transition, *shots in zip(cutting.transitions, cutting.shots, cutting.shots[1:], strict=False):
        if min(shot.end_frame - shot.start_frame for shot in shots) >= timeline.frames_in(MIN_SHOT_S):
            counts[transition.start_frame : transition.end_frame + 1] = False
    for edge in cutting.edges:
        counts[edge.start_frame : edge.end_frame + 1] = False
    return counts


def _unbroken(movement: Movement, counts: NDArray[np.bool_]) -> NDArray[np.bool_]:
    breaks = np.cumsum(~counts)
    return np.asarray(breaks[movement.end_frame] == breaks[movement.start_frame])


def _near_steps(values: Floats, counts: NDArray[np.bool_], movement: Movement, timeline: Timeline) -> Values:
    """`_near_means` for each frame, of values that there is one of for each step of the flow."""
    if not len(values):
        return np.zeros(len(timeline))
    step = np.minimum(np.searchsorted(movement.end_frame, np.arange(len(timeline))), len(values) - 1)
    return _near_means(values[step], counts[step], timeline.frames_in(REACH_S))


def _near_means(values: NDArray[Any], counts: NDArray[Any], reach: int) -> Values:
    """The mean of the values that count within `reach` of each; of all that do, where none is so near."""
    sums = np.zeros((2, len(values) + 1))
    np.cumsum([values * counts, counts], axis=1, out=sums[:, 1:])
    index = np.arange(len(values))
    total, number = (
        sums[:, np.minimum(index + reach + 1, len(values))] - sums[:, np.maximum(index - reach, 0)]
    )
    overall = sums[0, -1] / max(sums[1, -1], 1)
    return np.asarray(np.where(number > 0, total / np.maximum(number, 1), overall))
