"""Small rendered takes, and the ways in which a generator spoils them."""

from functools import cache

import cv2
import numpy as np

from bench.clips import Subject, camera_path, film, scene

FPS = 12
SIZE = (192, 108)
GENERATION_TYPES = ("blank", "noise", "still", "drift", "stall", "loop", "seam")


@cache
def still(seed=1):
    return scene(seed, (480, 270), sky=0)


def filmed(path, seed=1, **options):
    return list(film(still(seed), path, SIZE, seed=seed, **options))


def take(seconds, seed=1, fps=FPS, right=0.015, **options):
    """A slow pan, `right` diagonals a second, past a moving subject."""
    path = camera_path(round(seconds * fps), right=right * seconds)
    return filmed(path, seed, **{"subject": Subject(0.06, 0.3)} | options)


def panned(speeds, seed=1):
    """A pan at a given speed for each frame, in diagonals a second."""
    return filmed(np.outer(np.cumsum(speeds) / FPS, [1, 0, 0, 0]), seed)


def clipped(values):
    return np.clip(values, 0, 255).astype(np.uint8)


def gradually(frames, change):
    return [
        change(frame, amount) for frame, amount in zip(frames, np.linspace(0, 1, len(frames)), strict=True)
    ]


def from_frame(frames, first, change, amount):
    return frames[:first] + [change(frame, amount) for frame in frames[first:]]


def burnt(frame, amount):
    return clipped(frame * (1 + 1.3 * amount))


def tinted(frame, amount):
    return clipped(frame + amount * np.array([45, -35, 55]))


def saturated(frame, amount):
    grey = frame.mean(axis=2, keepdims=True)
    return clipped(grey + (frame - grey) * (1 + 2.5 * amount))


def hazy(frame, amount):
    return clipped(frame + 0.8 * amount * (185.0 - frame))


def smeared(frame, amount):
    return cv2.GaussianBlur(frame, (0, 0), 0.2 + 3 * amount)


def noise(count, cell_px=3, channels=3):
    rng, shape = np.random.default_rng(0), (SIZE[1] // cell_px, SIZE[0] // cell_px, channels)
    return [cv2.resize(clipped(rng.normal(120, 45, shape)), SIZE) for _ in range(count)]


def latents(count, contrast=1.0, hold=1):
    """Soft blotches of colour, as undenoised latents decode. Each pattern takes `hold` frames to change."""
    rng = np.random.default_rng(0)
    patterns = [
        cv2.resize(rng.normal(0, 30 * contrast, (18, 32, 3)), SIZE, interpolation=cv2.INTER_CUBIC)
        for _ in range(count // hold + 2)
    ]
    turns = [(number // hold, number % hold / hold * np.pi / 2) for number in range(count)]
    return [clipped(110 + patterns[at] * np.cos(by) + patterns[at + 1] * np.sin(by)) for at, by in turns]


def flat(count, colour):
    return [np.full((*SIZE[::-1], 3), colour, np.uint8)] * count


def titled(frames, text="THE END", colour=(0, 0, 0), row=60):
    return [
        cv2.putText(frame.copy(), text, (55, row), cv2.FONT_HERSHEY_SIMPLEX, 0.5, colour) for frame in frames
    ]


def named(analysis):
    return [(each.type, each.severity) for each in analysis.defects if each.type in GENERATION_TYPES]


def only(analysis, kind):
    (defect,) = (each for each in analysis.defects if each.type == kind)
    return defect
