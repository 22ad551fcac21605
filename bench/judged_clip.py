"""A rendered clip, and a brief for it, on which every dimension of the film rubric is judged."""

from itertools import chain

import numpy as np

from bench.clips import camera_path, film, scene, write_clip

BRIEF = """\
Scene: A town of coloured blocks under a clear sky.
Characters: A courier in a red coat.
Narrative: The courier crosses the town, loses the way and finds it again.
Camera: A slow pan to the right in every shot.
Editing: 3 shots joined by hard cuts, at a regular pace.
Sound: A low hum, the courier's voice, and music that swells.
Mood: Curious and calm.
"""


def write_judged_clip(path, *, seconds, size, fps=24):
    frames = round(seconds * fps / 3)
    shots = (film(scene(seed), camera_path(frames, right=0.05), size) for seed in (1, 2, 3))
    hum = 0.2 * np.sin(2 * np.pi * 220 * np.arange(round(seconds * 48000)) / 48000)
    return write_clip(path, chain.from_iterable(shots), fps, audio=hum)
