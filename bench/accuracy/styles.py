"""What film-makers and animators do on purpose, done to a clean shot. None of it is a major defect."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from bench.accuracy.defects import severities_of
from bench.accuracy.one_shot import Tally
from bench.clips import PoolShot, write_clip
from bench.clips.scenes import Image
from cineeval import analyze

FPS = 24
FRAMES = 60
AT = 28  # the frame at which a style's event comes

Rng = np.random.Generator
Frames = list[Image]


def held_pose(frames: Frames, rng: Rng) -> Frames:
    drawn = _stepped(frames, rng.integers(2, 4))
    return drawn[:AT] + [drawn[AT - 1]] * rng.integers(10, 18) + drawn[AT:]


def pose_snap(frames: Frames, rng: Rng) -> Frames:
    return _stepped(frames[:24] + frames[36:], rng.integers(2, 4))


def impact_frames(frames: Frames, rng: Rng) -> Frames:
    """Two frames of white, black or a harsh negative, and then the same scene from closer."""
    drawn = _stepped(frames, 2)
    negative = 255 * (drawn[AT] < np.median(drawn[AT])).astype(np.uint8)
    impact = [negative, np.full_like(negative, 255), 0 * negative][rng.integers(3)]
    return drawn[:AT] + [impact] * 2 + [_moved(frame, 0.2, 0.1, 1.5) for frame in drawn[AT:]]


def impact_shake(frames: Frames, rng: Rng) -> Frames:
    since = np.arange(len(frames)) - AT
    reach = 0.03 * np.exp(-np.maximum(since, 0) / rng.uniform(4, 12)) * (since >= 0) * (-1.0) ** since
    return [_moved(frame, *by * rng.uniform(0.5, 1, 2)) for frame, by in zip(frames, reach, strict=True)]


def stop_motion(frames: Frames, rng: Rng) -> Frames:
    """Each exposure is set up by hand, and moves the scene on by an uneven amount."""
    taken = np.minimum(np.cumsum(rng.integers(1, 6, len(frames) // 3)), len(frames) - 1)
    return [frames[index] for index in taken for _ in range(3)]


def time_lapse(frames: Frames, rng: Rng) -> Frames:
    """Passers-by are each there for one frame."""
    height, width, _ = frames[0].shape
    lapsed = [frame.copy() for frame in frames]
    for frame in lapsed:
        for x in rng.integers(width, size=rng.integers(1, 5)).tolist():
            colour = rng.integers(256, size=3).tolist()
            cv2.ellipse(frame, (x, height * 2 // 3), (width // 40, height // 7), 0, 0, 360, colour, -1)
    return lapsed


def speed_ramp(frames: Frames, rng: Rng) -> Frames:
    speed = 1 + rng.uniform(3, 6) * np.exp(-np.square((np.arange(len(frames)) - 18) / 2.5))
    return [frames[round(index)] for index in np.cumsum(speed) if index < len(frames) - 1]


def whip_pan(frames: Frames, rng: Rng) -> Frames:
    speed = rng.uniform(0.1, 0.2) * np.exp(-np.square((np.arange(len(frames)) - AT) / rng.uniform(2, 5)))
    return [
        cv2.blur(_moved(frame, right, 0), (1 + round(step * frame.shape[1]), 1))
        for frame, right, step in zip(frames, np.cumsum(speed), speed, strict=True)
    ]


def closing_freeze_frame(frames: Frames, rng: Rng) -> Frames:
    return frames + [frames[-1]] * rng.integers(12, 28)


def lightning(frames: Frames, rng: Rng) -> Frames:
    """Strokes of a frame or two, which light the picture from one side."""
    light = _glow(frames[0], rng.uniform(0.2, 0.8), 0, 0.45) * rng.uniform(120, 200)
    strokes = {AT: 1, AT + 1: 0.9, AT + 9: 0.7, AT + 16: 1}
    return [_lit(frame, 0.6, strokes.get(index, 0) * light) for index, frame in enumerate(frames)]


def muzzle_flash(frames: Frames, rng: Rng) -> Frames:
    light = 255 * _glow(frames[0], *rng.uniform(0.3, 0.7, 2), rng.uniform(0.05, 0.12))
    return [_lit(frame, 0.7, light * (index == AT)) for index, frame in enumerate(frames)]


def explosion(frames: Frames, rng: Rng) -> Frames:
    since = np.arange(len(frames)) - AT
    light = 255 * _glow(frames[0], *rng.uniform(0.3, 0.7, 2), 0.7)
    strength = np.exp(-np.maximum(since, 0) / rng.uniform(1.5, 5)) * (since >= 0)
    return [_lit(frame, 1, light * share) for frame, share in zip(frames, strength, strict=True)]


def firelight(frames: Frames, rng: Rng) -> Frames:
    near = _glow(frames[0], rng.random(), 1, 0.55)
    return [_lit(frame, 0.7 * (1 + rng.uniform(-0.3, 0.3) * near), 0) for frame in frames]


def rack_focus(frames: Frames, rng: Rng) -> Frames:
    half = frames[0].shape[1] // 2
    pulled = np.clip((np.arange(len(frames)) - AT) / rng.integers(3, 8), 0, 1)
    return [
        np.hstack([_soft(frame, share)[:, :half], _soft(frame // 2, 1 - share)[:, half:]])
        for frame, share in zip(frames, pulled, strict=True)
    ]


def coming_into_focus(frames: Frames, rng: Rng) -> Frames:
    softness = np.clip((AT - np.arange(len(frames))) / rng.integers(5, 12), 0, 1)
    return [_soft(frame, share) for frame, share in zip(frames, softness, strict=True)]


def end_card(frames: Frames, rng: Rng) -> Frames:
    """A name pops in, and the picture blurs behind it in up to a quarter of a second."""
    softness = np.minimum(np.arange(1, len(frames)) / rng.integers(1, 7), 1)
    blurred = map(_soft, frames[AT:], softness)
    return frames[:AT] + [_written(frame, "AURORA", 0.2, 0.55, 3) for frame in blurred]


def subtitles(frames: Frames, rng: Rng) -> Frames:
    lines = ["Where has the boat gone?", "", "It left at dawn.", "We shall have to walk, then."]
    each = rng.integers(8, 16)
    return [_written(frame, lines[index // each % 4], 0.1, 0.92, 1.2) for index, frame in enumerate(frames)]


def hopping_watermark(frames: Frames, rng: Rng) -> Frames:
    places = rng.uniform((0, 0.15), (0.7, 0.95), (len(frames), 2))
    return [_written(frame, "@studio", *places[index // 20], 1.2) for index, frame in enumerate(frames)]


def panel_pops_in(frames: Frames, rng: Rng) -> Frames:
    height, width, _ = frames[0].shape
    corners = (width // 2, height // 6), (round(width * rng.uniform(0.75, 0.95)), height * 3 // 4)
    panelled = (cv2.rectangle(frame.copy(), *corners, (240, 200, 40), -1) for frame in frames[AT:])
    return frames[:AT] + [_written(frame, "PLAY", 0.55, 0.5, 1.5) for frame in panelled]


def held_title(frames: Frames, rng: Rng) -> Frames:
    """It slides in at an even speed, waits, and slides out."""
    ground = np.full_like(frames[0], rng.integers(0, 160, 3))
    left = np.interp(np.arange(len(frames)), (0, 14, 42, 56), (-0.7, 0.15, 0.15, 1))
    return [_written(ground, "AURORA", x, 0.55, 3) for x in left]


def eased_hold(frames: Frames, rng: Rng) -> Frames:
    """A layout is flung in and settles, waits, and is flung out."""
    index, lag = np.arange(len(frames)), rng.uniform(1.5, 3)
    away = np.exp(-index / lag) * (index < 14) - np.exp((index - len(frames)) / lag) * (index > 45)
    return [_moved(frames[0], right, 0) for right in away]


def kinetic_type(frames: Frames, rng: Rng) -> Frames:
    """Words replace each other, always growing."""
    ground, words = np.full_like(frames[0], rng.integers(0, 160, 3)), ["FASTER", "LIGHTER", "BOLDER", "YOURS"]
    return [_written(ground, words[at // 15 % 4], 0.1, 0.6, 2.5 + at % 15 / 15) for at in range(len(frames))]


def opening_from_white(frames: Frames, rng: Rng) -> Frames:
    white = rng.uniform(0.5, 1) * np.clip(1 - np.arange(len(frames)) / rng.integers(4, 8), 0, 1)
    return [_lit(frame, 1 - share, 255 * share) for frame, share in zip(frames, white, strict=True)]


STYLES: list[Callable[[Frames, Rng], Frames]] = [
    *(held_pose, pose_snap, impact_frames, impact_shake, stop_motion),
    *(time_lapse, speed_ramp, whip_pan, closing_freeze_frame),
    *(lightning, muzzle_flash, explosion, firelight, opening_from_white),
    *(rack_focus, coming_into_focus, end_card),
    *(subtitles, hopping_watermark, panel_pops_in, held_title, eased_hold, kinetic_type),
]


def spared(pool: Sequence[PoolShot], count: int, seed: int) -> Tally:
    """How many of `count` styled shots, the styles in turn, get no major defect."""
    right = 0
    with tempfile.TemporaryDirectory() as folder:
        for _, frames in cases(pool, count, seed):
            defects = analyze(write_clip(Path(folder) / "clip.mp4", frames, fps=FPS), workers=1).defects
            right += "major" not in severities_of(defects)
    return {"styled shots: no major defect": (right, count)}


def cases(pool: Sequence[PoolShot], count: int, seed: int) -> Iterator[tuple[str, Frames]]:
    shots = [shot for shot in pool if len(shot.frames) >= FRAMES]
    for number in range(count):
        rng, style = np.random.default_rng([seed, number]), STYLES[number % len(STYLES)]
        yield style.__name__, style(list(shots[rng.integers(len(shots))].frames[:FRAMES]), rng)


def _stepped(frames: Frames, each: int) -> Frames:
    return [frames[index - index % each] for index in range(len(frames))]


def _moved(frame: Image, right: float, down: float, zoom: float = 1) -> Image:
    """`right` and `down` are shares of the width."""
    height, width, _ = frame.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), 0, zoom)
    matrix[:, 2] += right * width, down * width
    return cv2.warpAffine(frame, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)


def _soft(frame: Image, share: float) -> Image:
    return cv2.GaussianBlur(frame, (0, 0), 0.01 * share * frame.shape[1] + 0.01)


def _glow(frame: Image, x: float, y: float, radius: float) -> NDArray[np.float32]:
    """From 1 at that place, in shares of the frame, to 0 far from it. `radius` is a share of the width."""
    height, width, _ = frame.shape
    down, across = np.ogrid[:height, :width]
    distance = np.hypot(across - x * width, down - y * height) / (radius * width)
    return np.exp(-np.square(distance), dtype=np.float32)[..., np.newaxis]


def _lit(frame: Image, gain: float | NDArray[np.float32], lift: float | NDArray[np.float32]) -> Image:
    return np.clip(frame * np.float32(gain) + np.float32(lift), 0, 255).astype(np.uint8)


def _written(frame: Image, text: str, x: float, y: float, size: float) -> Image:
    height, width, _ = frame.shape
    place, scale = (round(x * width), round(y * height)), size * width / 640
    font, weight = cv2.FONT_HERSHEY_DUPLEX, max(1, round(2 * scale))
    return cv2.putText(frame.copy(), text, place, font, scale, (255, 255, 255), weight, cv2.LINE_AA)
