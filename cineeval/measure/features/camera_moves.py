"""Naming what the camera does over a run of steps."""

from dataclasses import dataclass

import numpy as np

from cineeval.measure.analysis import Move
from cineeval.measure.features.camera_steps import Doubles, Steps, lengths_of

# Travel, in diagonals, that makes a move across, down, in and round: 33 px at 1080p, a 3.5% zoom or a
# 2 degree roll. A camera that is meant to be still drifts sideways more readily than it zooms.
MIN_TRAVEL = (0.015, 0.015, 0.01, 0.01)
# A brief shot needs only this much a second, down to where noise takes over.
BRIEF_TRAVEL_PER_S, NOISE_TRAVEL = 0.01, 0.004
# Diagonals a second that are not counted, or the fit's small bias would add up to a move in a long shot.
DRIFT_PER_S = 0.0005
# A lesser move is listed from this share of the main one's travel. Below it lie a slanting pan and parallax.
MIN_SECOND_SHARE = 0.3
# The typical swerve in one step, in diagonals, that a viewer sees as a hand: 2 px at 1080p.
MIN_SHAKE = 0.0008
# Fewer steps than this cannot show a swerve and its return.
MIN_SHAKE_STEPS = 5
# A slow sway hardly swerves, but it turns back: at least this many times, and this often.
MIN_TURNS, MIN_TURNS_PER_S = 3, 0.7
# A hand strays about this many times its swerve without meaning to go anywhere.
STRAY_PER_SHAKE = 6
# The shot is `unknown` if the motion could be measured for less of its time than this.
MIN_MEASURED_SHARE = 0.4
# A move is harder to measure than a rest, so it takes more to say that there is none.
MIN_STATIC_SHARE = 0.6
# A step shorter than this, in diagonals, is within the noise and has no direction.
MIN_DIRECTED_STEP = 0.0005
# Parallax leaks about this share of a step into the other directions.
STEP_ERROR_SHARE = 0.1

DIRECTIONS: tuple[Move, ...] = ("right", "down", "in", "roll", "left", "up", "out", "roll")


@dataclass(frozen=True)
class Tolerance:
    """What is no move in one shot."""

    travel: Doubles  # the camera must go this far across, down, in or round for a viewer to see a move
    is_handheld: bool


def tolerance_of(shot: Steps) -> Tolerance:
    seconds, travel = shot.measured()
    shake = max(_shake(seconds, travel), _sway(seconds, travel))
    min_travel = np.minimum(MIN_TRAVEL, max(NOISE_TRAVEL, BRIEF_TRAVEL_PER_S * seconds.sum()))
    return Tolerance(min_travel + STRAY_PER_SHAKE * shake, shake >= MIN_SHAKE)


def moves_of(steps: Steps, tolerance: Tolerance) -> list[Move]:
    """Strongest first, or `static` alone. Empty if too little could be measured to tell."""
    seconds, travel = steps.measured()
    if seconds.sum() <= MIN_MEASURED_SHARE * steps.duration_s:
        return []
    # The camera is taken to go on alike where it could not be measured.
    moves = _directions(seconds, travel * steps.duration_s / seconds.sum(), tolerance.travel)
    if not moves and seconds.sum() <= MIN_STATIC_SHARE * steps.duration_s:
        return []
    return [*moves, "handheld"] if tolerance.is_handheld else moves or ["static"]


def _directions(seconds: Doubles, travel: Doubles, min_travel: Doubles) -> list[Move]:
    """Each direction's strength is the longest run that way, so a pan and its return both count."""
    path = np.zeros((len(travel) + 1, 6))
    np.cumsum(travel, axis=0, out=path[1:])
    both_ways = np.hstack([path[:, :4], -path[:, :4]])
    both_ways[1:] -= DRIFT_PER_S * seconds.cumsum()[:, None]
    strengths = (both_ways - np.minimum.accumulate(both_ways)).max(axis=0).reshape(2, 4)
    # Ground sliding past stretches or shears the picture, which is half a zoom or half a roll.
    strengths[:, 2:] -= np.abs(path[-1, 4:])
    strengths[strengths < min_travel] = 0
    least = MIN_SECOND_SHARE * strengths.max()
    ranked = np.argsort(-strengths, axis=None, kind="stable")
    return list(dict.fromkeys(DIRECTIONS[index] for index in ranked if strengths.flat[index] > least))


def _shake(seconds: Doubles, travel: Doubles) -> float:
    """The median distance by which a step departs from the pace of the steps on either side."""
    if len(seconds) < MIN_SHAKE_STEPS:
        return 0.0
    velocity = travel[:, :2] / seconds[:, None]
    before, now, after = velocity[:-2], velocity[1:-1], velocity[2:]
    swerve = np.abs(now - (before + after) / 2)
    # Repeated frames make a pan's pace uneven by up to its own size, and that is no shake.
    swerve -= np.abs(before + now + after) / 3
    return max(0.0, float(np.median(swerve.max(axis=1) * seconds[1:-1])))


def _sway(seconds: Doubles, travel: Doubles) -> float:
    """If the camera keeps swinging to and fro, the shake that would stray by twice its typical swing."""
    swing = 0.0
    noise = np.maximum(MIN_DIRECTED_STEP, STEP_ERROR_SHARE * lengths_of(travel))
    for along in travel[:, :2].T:
        along = along[np.abs(along) >= noise]
        turns = np.flatnonzero(along[1:] * along[:-1] < 0) + 1
        if len(turns) >= max(MIN_TURNS, MIN_TURNS_PER_S * seconds.sum()):
            swing = max(swing, float(np.median(np.abs(np.add.reduceat(along, np.r_[0, turns])))))
    return 2 * swing / STRAY_PER_SHAKE
