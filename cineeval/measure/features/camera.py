"""F9: the camera's moves, speed and continuity."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from cineeval.measure.analysis import Camera, CameraSpan, Move, SpeedClass
from cineeval.measure.features.camera_moves import DIRECTIONS, MIN_DIRECTED_STEP, tolerance_of
from cineeval.measure.features.camera_phases import Phase, phases_of
from cineeval.measure.features.camera_steps import Doubles, Steps, lengths_of, steps_of
from cineeval.measure.timeline import Timeline

SPEED_UNIT_S = 1 / 24
# The method's bands. Its lowest is `static`, but a real move that slow is `very_slow`.
SPEED_LIMITS = (0.005, 0.02, 0.05)
SPEED_CLASSES: tuple[SpeedClass, ...] = ("very_slow", "slow", "medium", "fast")

UNKNOWN = Camera("unknown", [], None, None, None)


def camera_of(timeline: Timeline, first_frame: int, end_frame: int) -> Camera:
    """The camera over a range of frames that holds no transition."""
    steps = steps_of(timeline, first_frame, end_frame)
    start_s, end_s = timeline.time_s(first_frame), timeline.time_s(end_frame)
    whole = Phase(steps, tolerance_of(steps), 0, len(steps))
    if not whole.moves:
        return replace(UNKNOWN, spans=[CameraSpan(start_s, end_s, "unknown", [], None)])
    phases = phases_of(whole)
    # A move with a stretch of the shot to itself is seen, however much larger the main one is.
    leads = [phase.moves[0] for phase in phases if phase.moves and phase.moves[0] in DIRECTIONS]
    moves: list[Move] = [move for move in dict.fromkeys(whole.moves + leads) if move != "static"]
    moves = sorted(moves, key=lambda move: move == "handheld") or whole.moves
    times_s = [start_s, *(round(float(phase.steps.times_s[0]), 6) for phase in phases[1:]), end_s]
    spans = [_span(phase, *ends) for phase, ends in zip(phases, pairwise(times_s), strict=True)]
    continuity = 1.0 if moves == ["static"] else _continuity(steps.measured()[1])
    return replace(_camera(moves, _speed(steps), continuity), spans=spans)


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
    return Camera(moves[0], moves, round(speed, 6), _speed_class(moves, speed), round(continuity, 3))


def _span(phase: Phase, start_s: float, end_s: float) -> CameraSpan:
    if not phase.moves:
        return CameraSpan(start_s, end_s, "unknown", [], None)
    return CameraSpan(
        start_s, end_s, phase.moves[0], phase.moves, _speed_class(phase.moves, _speed(phase.steps))
    )


def _speed(steps: Steps) -> float:
    seconds, travel = steps.measured()
    return float(lengths_of(travel).sum() / seconds.sum() * SPEED_UNIT_S)


def _speed_class(moves: list[Move], speed: float) -> SpeedClass:
    return "static" if moves == ["static"] else SPEED_CLASSES[bisect_right(SPEED_LIMITS, speed)]


def _continuity(travel: Doubles) -> float:
    """1 less the share of steps that turn by over 90 degrees."""
    directed = travel[lengths_of(travel) >= MIN_DIRECTED_STEP, :4]
    return 1 - int(((directed[1:] * directed[:-1]).sum(axis=1) < 0).sum()) / len(travel)
