"""How well each frame follows from the last."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.quality.movement import Movement
from cineeval.measure.shots.cutting import Cutting
from cineeval.measure.timeline import MISFIT, Timeline

Values = NDArray[np.float64]

REACH_S = 1.0  # each signal is averaged this far either way
MIN_SHOT_S = 0.5  # a flurry of shorter shots is a picture that does not hold together
RATED_FPS = 10  # of the clips that the weights were fitted to


@dataclass(frozen=True)
class Signal:
    floor: float  # under this, a difference is not seen
    typical: float
    weight: float  # of its logarithm, in the odds against a frame following well


SIGNALS = (
    Signal(0.02, 0.6, 2.1),  # motion that keeps changing its speed and direction
    Signal(0.3, 6, 0.7),  # change that no motion explains, in grey levels
    Signal(3e-5, 0.002, 0.7),  # motion that bends the picture, as no camera does, in diagonals
    Signal(1e-4, 0.0025, -0.35),  # speed, which excuses some of those
)
TYPICAL_ODDS = 0.45


def measure_signals(timeline: Timeline, cutting: Cutting, movement: Movement) -> Values:
    """(signals, frames): the logarithm of each signal over its typical value."""
    frames, reach = timeline.frames, timeline.frames_in(REACH_S)
    counts = _counted_steps(timeline, cutting)
    # Summed over a fixed time, so that repeating frames changes nothing. Residuals add in squares.
    rate = timeline.fps / RATED_FPS
    residual = np.sqrt(np.maximum(rate * _near_means(np.square(frames.residual), counts, reach), 0))
    misfit = rate * _near_means(frames.motion[:, MISFIT], counts, reach)
    is_whole = _unbroken(movement, counts)
    is_compared = is_whole & np.concatenate([[False], is_whole])[:-1]
    erratic, speed = (
        _near_means(
            _by_frame(values, movement, len(timeline)), _by_frame(known, movement, len(timeline)), reach
        )
        for values, known in ((movement.erratic, is_compared), (movement.speed, is_whole))
    )
    if not is_compared.any():
        erratic[:] = SIGNALS[0].typical
    values = erratic, residual, misfit, speed
    return np.log([(value + each.floor) / each.typical for value, each in zip(values, SIGNALS, strict=True)])


def coherence_of(signals: Values) -> Values:
    """From 0 to 1, for each frame."""
    log_odds = np.einsum("s,sf->f", [each.weight for each in SIGNALS], signals)
    return np.asarray(1 / (1 + TYPICAL_ODDS * np.exp(log_odds)))


def motion_of(signals: Values) -> Values:
    speed = SIGNALS[-1]
    return np.asarray(np.maximum(np.exp(signals[-1]) * speed.typical - speed.floor, 0))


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


def _by_frame(values: NDArray[Any], movement: Movement, count: int) -> NDArray[Any]:
    if not len(values):
        return np.zeros(count)
    return np.asarray(np.take(values, np.searchsorted(movement.end_frame, np.arange(count)), mode="clip"))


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
