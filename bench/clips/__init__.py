"""Clips whose truth is exact: rendered scenes, a camera to film them, a writer, and a pool of shots."""

from bench.clips.filming import SIZE, Subject, camera_path, film
from bench.clips.pool import PoolShot, read_frames, real_shots, rendered_shots, shot_pool
from bench.clips.scenes import scene
from bench.clips.writing import write_clip

__all__ = [
    "SIZE",
    "PoolShot",
    "Subject",
    "camera_path",
    "film",
    "read_frames",
    "real_shots",
    "rendered_shots",
    "scene",
    "shot_pool",
    "write_clip",
]
