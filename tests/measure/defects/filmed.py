"""A small rendered shot to damage."""

from bench.clips import camera_path, film, scene

SIZE = (256, 144)


def shot(seed=1, subject=None, **move):
    return list(film(scene(seed, (640, 360)), camera_path(60, seed=seed, **move), SIZE, subject=subject))
