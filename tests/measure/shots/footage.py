"""Small rendered shots, and a way to read back how a list of frames is cut."""

from functools import cache

from bench.clips import Subject, camera_path, film, scene, write_clip
from cineeval import analyze

SIZE = (256, 144)
_MOVES = [{"right": 0.2}, {"zoom": 1.2}, {"right": -0.15, "down": 0.05}, {"shake": 0.002}]


@cache
def _filmed(seed, count):
    path = camera_path(96, seed=seed, **_MOVES[seed % len(_MOVES)])[:count]
    subject = Subject(0.08, 0.1) if seed % 2 else None
    return list(film(scene(seed, (640, 360)), path, SIZE, subject=subject, seed=seed))


def shot(seed, count=30):
    """A moving shot of a scene of its own."""
    return list(_filmed(seed, count))


def analyzed(folder, frames, fps=24, times=None, **options):
    return analyze(write_clip(folder / "clip.mp4", frames, fps, times=times), workers=1, **options)


def joins(analysis):
    return [(join.type, join.start_frame, join.end_frame) for join in analysis.transitions]


def cuts_at(*frames):
    return [("cut", frame, frame) for frame in frames]
