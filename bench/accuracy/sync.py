"""How well a known offset between sound and picture is read."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from bench.clips import PoolShot, write_clip
from bench.clips.editing import lengthened
from bench.clips.scenes import Image
from cineeval import analyze

RATE_HZ = 48_000
TOLERANCE_S = 0.06
OFFSETS_S = (0.0, 0.3, -0.3)
SIGHTS = ("flash", "cut", "patch", "bounce")
CLIP_S = 6
FPS = 24

Samples = NDArray[np.float64]


@dataclass(frozen=True)
class Case:
    sight: str
    offset_s: float | None  # None: the sounds have nothing to do with the picture
    frames: list[Image]
    audio: Samples


@dataclass
class Result:
    total: Counter[str] = field(default_factory=Counter)  # by what is seen, and "unrelated"
    right: Counter[str] = field(default_factory=Counter)  # within 60 ms; for "unrelated", no reading
    wrong: int = 0  # readings that are false, rather than withheld


def offsets(pool: Sequence[PoolShot], count: int, seed: int) -> Result:
    result = Result()
    with tempfile.TemporaryDirectory() as folder:
        for case in cases(pool, count, seed):
            path = write_clip(Path(folder) / "clip.mp4", case.frames, fps=FPS, audio=case.audio)
            read_s = analyze(path, workers=1).audio.sync_offset
            if case.offset_s is None:
                kind, is_right = "unrelated", read_s is None
            else:
                kind, is_right = case.sight, read_s is not None and abs(read_s - case.offset_s) <= TOLERANCE_S
            result.total[kind] += 1
            result.right[kind] += is_right
            result.wrong += read_s is not None and not is_right
    return result


def cases(pool: Sequence[PoolShot], count: int, seed: int) -> Iterator[Case]:
    """Four to eight events in six seconds, at even or uneven times. One clip in five has unrelated sounds."""
    for number in range(count):
        rng = np.random.default_rng([seed, number])
        sight, events = SIGHTS[number % len(SIGHTS)], _event_frames(rng)
        offset_s = None if number % 5 == 4 else OFFSETS_S[number % len(OFFSETS_S)]
        if offset_s is None:
            times_s = rng.uniform(0.2, CLIP_S - 0.2, len(events))
        else:
            times_s = np.array(events) / FPS + offset_s
        yield Case(sight, offset_s, show(sight, events, pool, rng), strikes(times_s, CLIP_S, rng))


def show(sight: str, events: list[int], pool: Sequence[PoolShot], rng: np.random.Generator) -> list[Image]:
    count = CLIP_S * FPS
    shots = [pool[index] for index in rng.permutation(len(pool))]
    frames = list(lengthened(shots[0].frames, count))
    height, width, _ = frames[0].shape
    length = rng.integers(1, 5)
    if sight == "bounce":
        ends = np.array([2 * events[0] - events[1], *events, 2 * events[-1] - events[-2]])
        phase = np.interp(np.arange(count), ends, np.arange(len(ends))) % 1
        heights = height * (0.85 - 2.6 * phase * (1 - phase))
        return [
            cv2.circle(frames[0].copy(), (width // 2, round(y)), height // 9, (250, 60, 40), -1)
            for y in heights
        ]
    for index, event in enumerate(events, 1):
        if sight == "cut":
            frames[event:] = lengthened(shots[index % len(shots)].frames, count - event)
        for frame in range(event, event + length) if sight != "cut" else []:
            frames[frame] = frames[frame].copy()
            region = (
                np.s_[:] if sight == "flash" else np.s_[height // 3 : -height // 3, width // 3 : -width // 3]
            )
            frames[frame][region] = cv2.convertScaleAbs(frames[frame][region], alpha=0.4, beta=153)
    return frames


def strikes(times_s: Sequence[float], duration_s: float, rng: np.random.Generator) -> Samples:
    """Beeps or knocks, over silence or a hum with hiss."""
    clock_s = np.arange(round(duration_s * RATE_HZ)) / RATE_HZ
    audio = rng.choice([0, 0.02, 0.05]) * (
        np.sin(2 * np.pi * 180 * clock_s) + rng.normal(0, 0.3, len(clock_s))
    )
    since_s = clock_s[: round(rng.uniform(0.03, 0.15) * RATE_HZ)]
    beep = np.sin(2 * np.pi * rng.uniform(300, 2000) * since_s)
    knock = rng.normal(0, 0.5, len(since_s)) * np.exp(-30 * since_s)
    strike = beep if rng.random() < 0.5 else knock
    for time_s in times_s:
        part = audio[round(time_s * RATE_HZ) :][: len(strike)]
        part += rng.uniform(0.25, 0.5) * strike[: len(part)]
    return audio


def _event_frames(rng: np.random.Generator) -> list[int]:
    gaps_s = np.full(12, rng.uniform(0.95, 1.3)) if rng.random() < 0.4 else rng.uniform(0.45, 1.3, 12)
    return [round(time_s * FPS) for time_s in np.cumsum(gaps_s) if time_s < CLIP_S - 0.45]
