"""How often the camera's move is named rightly: on seeded moves over stills, and on labelled real clips."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from bench.accuracy.one_shot import Tally, scan_whole, tally
from bench.clips import SIZE, Subject, camera_path, film, write_clip
from bench.clips.scenes import Image
from cineeval.measure.analysis import Camera
from cineeval.measure.features.camera import camera_of

KINDS = [
    "plain",
    "large subject",
    "dark",
    "8 fps",
    "parallax",
    "slow",
    "fast pan",
    "portrait",
    "short",
    "held frames",
    "compound",
    "handheld",
    "featureless",
    "over ground",
]
SHIFTS = ["left", "right", "up", "down"]
MOVES = [*SHIFTS, "in", "out", "roll", "static"]
SPEED_TOLERANCE = 0.2
# The RMS distance of a frame's points from its centre, in diagonals: what turns a zoom or roll into travel.
_RADIUS = 12**-0.5


@dataclass(frozen=True)
class Case:
    kind: str
    moves: list[str]  # strongest first
    speed: float | None  # None where it has no one answer
    fps: float
    frames: Iterator[Image]


def generated(stills: Sequence[Image], count: int, seed: int) -> Tally:
    """Right and total by kind, for `count` clips filmed from `stills`.

    A kind is right if the main move is; `compound` and `handheld` need each move, in order. The last two rows
    cover the same clips again: nothing listed beside the true moves, and the speed.
    """
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "clip.mp4"
        return marks(
            [
                (case, measure(write_clip(path, case.frames, case.fps, crf=23)))
                for case in cases(stills, count, seed)
            ]
        )


def real(folder: str | Path) -> Tally:
    """Right and total for the clips whose manifest entry names a camera move."""
    entries = json.loads((Path(folder) / "manifest.json").read_bytes())
    return tally(
        (
            "real clips",
            measure(Path(folder) / entry["path"]).move in [truth["camera"], *truth.get("also", [])],
        )
        for entry in entries
        if "camera" in (truth := entry.get("truth") or {})
    )


def measure(path: Path) -> Camera:
    return camera_of(*scan_whole(path))


def marks(results: Sequence[tuple[Case, Camera]]) -> Tally:
    return tally(
        [
            (case.kind, (found.moves or [found.move])[: len(case.moves)] == case.moves)
            for case, found in results
        ]
        + [("no extra move", set(found.moves) <= {*case.moves, "unknown"}) for case, found in results]
        + [
            ("speed within 20%", abs((found.speed or 0) / case.speed - 1) <= SPEED_TOLERANCE)
            for case, found in results
            if case.speed
        ]
    )


def cases(stills: Sequence[Image], count: int, seed: int) -> Iterator[Case]:
    for number in range(count):
        rng = np.random.default_rng([seed, number])
        yield _case(KINDS[number % len(KINDS)], stills[rng.integers(len(stills))], rng)


def _case(kind: str, still: Image, rng: np.random.Generator) -> Case:
    if kind == "over ground":
        move = str(rng.choice(["left", "right", "in", "out"]))
        return Case(kind, [move], None, 24, _over_ground(still, move, rng))
    move = str(
        rng.choice({"fast pan": SHIFTS, "parallax": MOVES[:6], "compound": MOVES[:7]}.get(kind, MOVES))
    )
    seconds = {"slow": 4, "short": rng.uniform(0.35, 0.8), "fast pan": rng.uniform(0.6, 1.2)}.get(
        kind, rng.uniform(1.5, 3)
    )
    # A hand may tremble, or sway slowly, which takes longer to show.
    shake_pace = rng.choice([0.4, 1, 3]) if kind == "handheld" else 1
    seconds *= 2 if shake_pace < 1 else 1
    fps = (
        8
        if kind == "8 fps"
        else int(rng.choice([24, 24, 25, 30] if kind == "fast pan" else [16, 24, 24, 30]))
    )
    count = round(seconds * fps)
    # In diagonals a second.
    rate = np.exp(rng.uniform(*np.log((0.03, 0.25) if move in SHIFTS else (0.015, 0.06))))
    if kind == "slow":
        rate = np.log(1.1) * _RADIUS / 4
    elif kind == "fast pan":
        rate = 24 * rng.uniform(0.02, 0.07)
    travel = rate * (count - 1) / fps

    moves, speed = [move], None if move == "static" else rate / 24
    totals = _totals(move, travel, rng)
    look = {"noise": rng.choice([0, 1, 2]), "seed": int(rng.integers(2**31))}
    shake = 0.0
    if kind == "large subject":
        heading = {"right": 1, "left": -1, "down": 1j, "up": -1j}.get(move) or rng.choice([-1, 1])
        # The background drifts against the camera, so the subject goes the other way by going with it.
        way = heading * rng.uniform(0.1, 0.4)
        look["subject"] = Subject(0.25, way.real, way.imag)
    elif kind == "dark":
        look |= {"gain": rng.uniform(14, 28) / max(28, still.mean()), "noise": rng.uniform(1, 3)}
    elif kind == "parallax":
        look["parallax"], speed = rng.uniform(1.5, 3), None
    elif kind == "compound":
        axis = [0, 0, 1, 1, 2, 2, 3]
        second = str(rng.choice([m for i, m in enumerate(MOVES[:7]) if axis[i] != axis[MOVES.index(move)]]))
        travel = rng.uniform(0.07, 0.15)
        totals = _totals(move, travel, rng) | _totals(second, travel * rng.uniform(0.45, 0.7), rng)
        moves, speed = [move, second], None
    elif kind == "handheld":
        shake, speed = rng.uniform(0.002, 0.008), None
        moves = ["handheld"] if rng.random() < 0.6 or move == "static" else [move, "handheld"]
        totals = _totals(moves[0], rng.uniform(0.1, 0.2), rng)
    elif kind == "featureless":
        still = np.full_like(still, rng.integers(256))
        look["noise"], moves, speed = rng.uniform(0, 6), ["unknown"], None

    eased = kind != "fast pan" and rng.random() < 0.3
    path = camera_path(count, **totals, shake=shake, eased=eased, fps=fps / shake_pace, seed=look["seed"])
    if kind == "held frames":
        hold = rng.integers(2, 4)
        path, look["noise"] = path[np.arange(count) // hold * hold], 0
    return Case(
        kind, moves, speed, fps, film(still, path, SIZE[::-1] if kind == "portrait" else SIZE, **look)
    )


def _totals(move: str, travel: float, rng: np.random.Generator) -> dict[str, float]:
    """The `camera_path` arguments that move the picture's points by `travel` diagonals, as an RMS."""
    return {
        "left": {"right": -travel},
        "right": {"right": travel},
        "up": {"down": -travel},
        "down": {"down": travel},
        "in": {"zoom": np.exp(travel / _RADIUS)},
        "out": {"zoom": np.exp(-travel / _RADIUS)},
        "roll": {"roll_degrees": rng.choice([-1, 1]) * np.degrees(travel / _RADIUS)},
    }.get(move, {})


def _over_ground(still: Image, move: str, rng: np.random.Generator) -> Iterator[Image]:
    """A truck or dolly past a floor, and perhaps walls: the nearer a point is, the faster it moves."""
    picture = next(film(still, camera_path(1)))
    centre = (np.array(SIZE, np.float32) - 1) / 2
    across, down = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in SIZE))
    horizon = rng.uniform(0.3, 0.6) * SIZE[1]
    across, down = across - centre[0], down - horizon
    nearness = np.maximum(down / down.max(), rng.uniform(0.1, 0.3))
    sign = 1 if move in ("right", "in") else -1
    if move in ("in", "out") and rng.random() < 0.5:
        nearness = np.maximum(nearness, np.abs(across) / across.max())
    for progress in np.linspace(0, 1, 48) * rng.uniform(0.25, 0.7):
        if move in ("in", "out"):
            # Backing out is going in, played backwards.
            growth = 1 + float(progress if sign > 0 else 0.7 - progress) * nearness
            x, y = across / growth, down / growth
        else:
            x, y = across + float(sign * (progress - 0.25) * SIZE[0] / 2) * nearness, down
        yield cv2.remap(picture, x + centre[0], y + horizon, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
