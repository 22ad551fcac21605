"""How often a fault that is injected into a clean shot is found, named and placed."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from bench.clips import PoolShot, write_clip
from bench.clips.scenes import Image
from cineeval import analyze
from cineeval.measure.analysis import Defect

TOLERANCE_S = 0.2
CLIP_S = 4
MIN_SHOT_S = 2
# A freeze or a jump in a still picture, or a patch like what it covers, is nothing that a viewer could see.
MIN_HALF_SECOND_CHANGE = 3
MIN_PATCH_CHANGE = 25

Rng = np.random.Generator


def flicker(frames: list[Image], rng: Rng, depth: float = 0.08, pattern: str = "alternate") -> list[Image]:
    index = np.arange(len(frames))
    wave = {
        "alternate": (-1.0) ** index,
        "random": rng.uniform(-1, 1, len(frames)),
        "sine": np.sin(2 * np.pi * index / rng.uniform(3, 7)),
    }[pattern]
    return [
        cv2.convertScaleAbs(frame, alpha=1 + depth * swing) for frame, swing in zip(frames, wave, strict=True)
    ]


def flash(frames: list[Image], rng: Rng) -> list[Image]:
    white = rng.uniform(0.4, 1)
    gain, lift = [(1 - white, 255 * white), (1, rng.uniform(50, 120)), (rng.uniform(1.5, 2.2), 20)][
        rng.integers(3)
    ]
    return [cv2.convertScaleAbs(frame, alpha=gain, beta=lift) for frame in frames]


def glitch(frames: list[Image], rng: Rng) -> list[Image]:
    """Between 2% and 25% of the picture becomes noise, one colour, its negative or another part."""
    height, width, _ = frames[0].shape
    while True:
        rows, columns = (round(side * rng.uniform(0.15, 0.5)) for side in (height, width))
        here, elsewhere = (
            np.s_[top : top + rows, left : left + columns]
            for top, left in rng.integers(0, (height - rows, width - columns), (2, 2))
        )
        style, colour = rng.integers(4), rng.integers(0, 256, 3)
        damaged = [frame.copy() for frame in frames]
        for frame in damaged:
            noise = rng.integers(0, 256, (rows, columns, 3))
            frame[here] = [noise, colour, 255 - frame[here], frame[elsewhere].copy()][style]
        if cv2.absdiff(damaged[0][here], frames[0][here]).mean() >= MIN_PATCH_CHANGE:
            return damaged


def jitter(frames: list[Image], rng: Rng, reach: float = 0.012) -> list[Image]:
    """Each frame is displaced at random, by up to `reach` of its width."""
    size = frames[0].shape[1::-1]
    shifts = rng.uniform(-reach, reach, (len(frames), 2)) * size[0]
    return [
        cv2.warpAffine(frame, np.c_[np.eye(2), shift], size, borderMode=cv2.BORDER_REFLECT)
        for frame, shift in zip(frames, shifts, strict=True)
    ]


def blur(frames: list[Image], sigma: float = 0.01) -> list[Image]:
    """`sigma` is a share of the width."""
    return [cv2.GaussianBlur(frame, (0, 0), sigma * frame.shape[1]) for frame in frames]


# The shortest and longest that each fault lasts, in seconds, and what it does to those frames.
FAULTS: dict[str, tuple[float, float, Callable[[list[Image], Rng], list[Image]]]] = {
    "flicker": (0.75, 2, lambda f, rng: flicker(f, rng, 0.08, rng.choice(["alternate", "random", "sine"]))),
    "flash": (0.03, 0.11, flash),
    "freeze": (0.5, 1.5, lambda f, rng: [f[0]] * len(f)),
    "jump": (0.5, 0.6, lambda f, rng: []),
    "glitch": (0.03, 0.09, glitch),
    "jitter": (0.75, 2, lambda f, rng: jitter(f, rng, rng.uniform(0.008, 0.025))),
    "black": (0.03, 0.5, lambda f, rng: [np.zeros_like(frame) for frame in f]),
    "blur": (0.3, 1.5, lambda f, rng: blur(f, rng.uniform(0.005, 0.02))),
}


@dataclass(frozen=True)
class Case:
    kind: str
    start_s: float
    end_s: float
    shot: PoolShot
    frames: list[Image]

    def is_met_by(self, defect: Defect) -> bool:
        errors_s = abs(defect.start_time - self.start_s), abs(defect.end_time - self.end_s)
        return defect.type == self.kind and max(errors_s) <= TOLERANCE_S


@dataclass
class Result:
    injected: Counter[str] = field(default_factory=Counter)
    found: Counter[str] = field(default_factory=Counter)  # with the right type, and both ends within 0.2 s
    major: Counter[str] = field(default_factory=Counter)  # found, and called major
    clean_shots: int = 0
    false_major: int = 0  # clean shots with a major defect
    false_minor: int = 0  # and those with only minor ones

    def add_injected(self, kind: str, matches: list[Defect]) -> None:
        self.injected[kind] += 1
        self.found[kind] += bool(matches)
        self.major[kind] += any(defect.severity == "major" for defect in matches)

    def add_clean(self, defects: list[Defect]) -> None:
        severities = severities_of(defects)
        self.false_major += "major" in severities
        self.false_minor += severities == {"minor"}


def severities_of(defects: list[Defect]) -> set[str]:
    """Leaving out `still`: some shots are test cards, in which nothing does move."""
    return {defect.severity for defect in defects if defect.type != "still"}


def injected(pool: Sequence[PoolShot], count: int, seed: int) -> Result:
    """`count` faults of the picture, the kinds in turn; and every shot of the pool as it is."""
    result = Result(clean_shots=len(pool))
    with tempfile.TemporaryDirectory() as folder:

        def defects_of(frames: Sequence[Image], fps: float) -> list[Defect]:
            return analyze(write_clip(Path(folder) / "clip.mp4", frames, fps=fps), workers=1).defects

        for case in cases(pool, count, seed):
            found = defects_of(case.frames, case.shot.fps)
            result.add_injected(case.kind, list(filter(case.is_met_by, found)))
        for shot in pool:
            result.add_clean(defects_of(shot.frames, shot.fps))
    return result


def cases(pool: Sequence[PoolShot], count: int, seed: int) -> Iterator[Case]:
    shots = [shot for shot in pool if len(shot.frames) >= MIN_SHOT_S * shot.fps]
    for number in range(count):
        rng, kind = np.random.default_rng([seed, number]), list(FAULTS)[number % len(FAULTS)]
        for _ in range(100):
            if case := _draw(kind, shots[rng.integers(len(shots))], rng):
                yield case
                break


def _draw(kind: str, shot: PoolShot, rng: Rng) -> Case | None:
    shortest_s, longest_s, damage = FAULTS[kind]
    frames = list(shot.frames[: round(CLIP_S * shot.fps)])
    length, margin = max(1, round(rng.uniform(shortest_s, longest_s) * shot.fps)), round(0.4 * shot.fps)
    if length + 2 * margin >= len(frames):
        return None
    start = int(rng.integers(margin, len(frames) - length - margin))
    change = (
        cv2.absdiff(frames[start], frames[start + round(shot.fps / 2)])
        if kind in ("freeze", "jump")
        else None
    )
    if change is not None and change.mean() < MIN_HALF_SECOND_CHANGE:
        return None
    damaged = damage(frames[start : start + length], rng)
    # A stalled picture either carries on from where it stopped, or catches up.
    resume = start + 1 if kind == "freeze" and rng.random() < 0.5 else start + length
    edited = frames[:start] + damaged + frames[resume:]
    return Case(kind, start / shot.fps, (start + len(damaged)) / shot.fps, shot, edited)
