"""F9: the camera's move, speed and continuity."""

from cineeval.measure.analysis import Camera
from cineeval.measure.timeline import Timeline


def camera_of(timeline: Timeline, first_frame: int, end_frame: int) -> Camera:
    return Camera("unknown", [], None, None, None)


def overall_camera(cameras: list[Camera], durations_s: list[float]) -> Camera:
    return cameras[durations_s.index(max(durations_s))]
