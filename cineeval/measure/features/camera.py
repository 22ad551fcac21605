"""F9: the camera's moves, speed and continuity."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np

from cineeval.measure.analysis import Camera, Move, SpeedClass
from cineeval.measure.features.camera_steps import Doubles, Steps, lengths_of, steps_of
from cineeval.measure.timeline import Timeline

SPEED_UNIT_S = 1 / 24
# The method's bands. Its lowest is `static`, but a real move that slow is `very_slow`.
SPEED_LIMITS = (0.005, 0.02, 0.05)
SPEED_CLASSES: tuple[SpeedClass, ...] = ("very_slow", "slow", "medium", "fast")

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
# A step shorter than this, in diagonals, is within the noise and has no direction.
MIN_DIRECTED_STEP = 0.0005
# Parallax leaks about this share of a step into the other directions.
STEP_ERROR_SHARE = 0.1

UNKNOWN = Camera("unknown", [], None, None, None)
_NAMES: tuple[Move, ...] = ("right", "down", "in", "roll", "left", "up", "out", "roll")


def camera_of(timeline: Timeline, first_frame: int, end_frame: int) -> Camera:
    """The camera over a range of frames that holds no transition."""
    steps = steps_of(timeline, first_frame, end_frame)
    if steps.measured_share < MIN_MEASURED_SHARE:
        return UNKNOWN
    shake = max(_shake(steps), _sway(steps))
    min_travel = np.minimum(MIN_TRAVEL, max(NOISE_TRAVEL, BRIEF_TRAVEL_PER_S * steps.seconds.sum()))
    moves = _moves(steps, min_travel + STRAY_PER_SHAKE * shake)
    if shake >= MIN_SHAKE:
        moves.append("handheld")
    lengths = lengths_of(steps.travel)
    speed = float(lengths.sum() / steps.seconds.sum() * SPEED_UNIT_S)
    if not moves:
        return _camera(["static"], speed, 1.0)
    return _camera(moves, speed, _continuity(steps.travel[:, :4], lengths))


def overall_camera(cameras: Sequence[Camera], durations_s: Sequence[float]) -> Camera:
    """The moves in order of the time that they lead, and the speed and continuity averaged over time."""
    known = [pair for pair in zip(cameras, durations_s, strict=True) if pair[0].move != "unknown"]
    if not known:
        return UNKNOWN
    time_s: dict[Move, tuple[float, float]] = {}
    for camera, duration_s in known:
        for move in camera.moves:
            leading_s, present_s = time_s.get(move, (0, 0))
            time_s[move] = leading_s + duration_s * (move == camera.move), present_s + duration_s
    moves = sorted(time_s, key=time_s.__getitem__, reverse=True)
    figures = [(camera.speed or 0, camera.continuity or 0) for camera, _ in known]
    speed, continuity = np.average(figures, axis=0, weights=[max(s, 1e-9) for _, s in known]).tolist()
    return _camera(moves, speed, continuity)


def _camera(moves: list[Move], speed: float, continuity: float) -> Camera:
    speed_class = "static" if moves == ["static"] else SPEED_CLASSES[bisect_right(SPEED_LIMITS, speed)]
    return Camera(moves[0], moves, round(speed, 6), speed_class, round(continuity, 3))


def _moves(steps: Steps, min_travel: Doubles) -> list[Move]:
    """Each direction's strength is the longest run that way, so a pan and its return both count."""
    path = np.zeros((len(steps.travel) + 1, 6))
    np.cumsum(steps.travel / steps.measured_share, axis=0, out=path[1:])
    both_ways = np.hstack([path[:, :4], -path[:, :4]])
    both_ways[1:] -= DRIFT_PER_S * steps.seconds.cumsum()[:, None]
    strengths = (both_ways - np.minimum.accumulate(both_ways)).max(axis=0).reshape(2, 4)
    # Ground sliding past stretches or shears the picture, which is half a zoom or half a roll.
    strengths[:, 2:] -= np.abs(path[-1, 4:])
    strengths[strengths < min_travel] = 0
    least = MIN_SECOND_SHARE * strengths.max()
    ranked = np.argsort(-strengths, axis=None, kind="stable")
    return list(dict.fromkeys(_NAMES[index] for index in ranked if strengths.flat[index] > least))


def _shake(steps: Steps) -> float:
    """The median distance by which a step departs from the pace of the steps on either side."""
    if len(steps.seconds) < MIN_SHAKE_STEPS:
        return 0.0
    velocity = steps.travel[:, :2] / steps.seconds[:, None]
    before, now, after = velocity[:-2], velocity[1:-1], velocity[2:]
    swerve = np.abs(now - (before + after) / 2)
    # Repeated frames make a pan's pace uneven by up to its own size, and that is no shake.
    swerve -= np.abs(before + now + after) / 3
    return max(0.0, float(np.median(swerve.max(axis=1) * steps.seconds[1:-1])))


def _sway(steps: Steps) -> float:
    """If the camera keeps swinging to and fro, the shake that would stray by twice its typical swing."""
    swing = 0.0
    noise = np.maximum(MIN_DIRECTED_STEP, STEP_ERROR_SHARE * lengths_of(steps.travel))
    for travel in steps.travel[:, :2].T:
        travel = travel[np.abs(travel) >= noise]
        turns = np.flatnonzero(travel[1:] * travel[:-1] < 0) + 1
        if len(turns) >= max(MIN_TURNS, MIN_TURNS_PER_S * steps.seconds.sum()):
            swing = max(swing, float(np.median(np.abs(np.add.reduceat(travel, np.r_[0, turns])))))
    return 2 * swing / STRAY_PER_SHAKE


def _continuity(travel: Doubles, lengths: Doubles) -> float:
    """1 less the share of steps that turn by over 90 degrees."""
    directed = travel[lengths >= MIN_DIRECTED_STEP]
    return 1 - int(((directed[1:] * directed[:-1]).sum(axis=1) < 0).sum()) / len(travel)
