"""Seeded random edits of a pool of shots, where the truth is exact."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from bench.clips import PoolShot, editing, write_clip
from bench.clips.editing import Boundary, Edit
from bench.clips.scenes import Image

# Each edit has one treatment, taken in turn. About half are left plain.
TREATMENTS = (
    *["plain"] * 10,
    "wipes",
    "flash",
    "whip pan",
    "stage lights",
    "crossing",
    "greyscale",
    "dark and noisy",
    "letterboxed",
    "small on white",
    "step-printed",
    "8-12 fps",
)
# Edits in which every join is of one kind, taken in turn.
EFFECTS = ("push or slide", "zoom", "interpolated cut", "dissolve under a banner", "cut to a closer view")
SHOTS_IN_EDIT = 4
DISSOLVE_FRAMES = (3, 6, 8, 12, 18, 24, 36, 60)
MAX_SMEAR_FRAMES = 4  # at 24 fps
# Each shot is on screen alone for at least this long.
MIN_CLEAR_FRAMES = 14


def write_edit(path: Path, pool: list[PoolShot], seed: int, number: int) -> tuple[str, list[Boundary]]:
    """Write edit `number`, and return its treatment and its boundaries."""
    rng = np.random.default_rng([seed, number])
    treatment = TREATMENTS[number % len(TREATMENTS)]
    step = int(rng.integers(2, 4)) if treatment == "8-12 fps" else 1
    joins = [_draw_join(rng, step) for _ in range(SHOTS_IN_EDIT - 1)]
    edit = Edit([])
    no_join = ("cut", 0, 0)
    for (before, after), source in zip(
        pairwise([no_join, *joins, no_join]), _draw_shots(rng, pool), strict=True
    ):
        clear = int(rng.integers(MIN_CLEAR_FRAMES, 48))
        shot = editing.lengthened(source.frames, step * (before[2] + clear + after[1]))[::step]
        shot = _treat_shot(shot, treatment, before[2] + clear // 2, rng, pool)
        kind, out_frames, in_frames = before
        if not edit.frames:
            edit.frames = shot
        elif kind == "cut":
            edit.cut(shot)
        elif kind == "dissolve" and treatment == "wipes":
            edit.wipe(shot, in_frames, [0, 45, 90, 180, 270, None][rng.integers(6)])
        elif kind == "dissolve":
            edit.dissolve(shot, in_frames, eased=rng.random() < 0.25)
        else:
            edit.dip(
                shot, out_frames, int(rng.choice([1, 1, 4, 12, 48])), in_frames, int(rng.choice([0, 0, 255]))
            )
    finish = {
        "greyscale": editing.grey,
        "dark and noisy": lambda frame: editing.dark_and_noisy(frame, rng, gain=0.25),
        "letterboxed": editing.letterboxed,
    }.get(treatment, lambda frame: frame)
    write_clip(path, map(finish, edit.frames), 24 // step, crf=23)
    # So brief a blend is what frame interpolation makes of a cut.
    return treatment, [
        (first, last, "cut" if kind == "dissolve" and step * (last - first + 1) <= MAX_SMEAR_FRAMES else kind)
        for first, last, kind in edit.boundaries
    ]


def write_effect(path: Path, pool: list[PoolShot], seed: int, number: int) -> tuple[str, list[Boundary]]:
    """Write edit `number` of those with one kind of join, and return that kind and the boundaries."""
    rng = np.random.default_rng([seed, number, 1])
    effect = EFFECTS[number % len(EFFECTS)]
    sources = _draw_shots(rng, pool)
    edit = Edit(editing.lengthened(sources[0].frames, 48))
    for index, source in enumerate(sources[1:], 1):
        length = int(rng.choice([6, 8, 12, 18, 24]))
        shot = editing.lengthened(source.frames, length + 40)
        match effect:
            case "push or slide":
                way = rng.choice(["push", "push", "cover", "uncover"])
                edit.slide(shot, length, way, int(rng.integers(4)), eased=rng.random() < 0.5)
            case "zoom":
                edit.zoom(shot, max(length, 8), rng.choice(["through", "fade", "grow"]))
            case "interpolated cut":
                edit.smeared_cut(shot[:24], int(rng.integers(1, 5)), warped=rng.random() < 0.5)
            case "dissolve under a banner":
                edit.dissolve(shot, length)
            case _:
                scale, right = (rng.uniform(1.3, 2), rng.uniform(-1, 1)) if index % 2 else (1, 0)
                later = editing.lengthened(sources[0].frames, 24 * (index + 2))[-24:]
                edit.cut([editing.reframed(frame, scale, right) for frame in later])
    is_marked = effect == "dissolve under a banner"
    write_clip(path, map(editing.under_banner, edit.frames) if is_marked else edit.frames, crf=23)
    return effect, edit.boundaries


def _draw_join(rng: np.random.Generator, step: int) -> tuple[str, int, int]:
    """A transition's type, and how many frames it takes of the shots before and after."""
    kind = str(rng.choice(["cut", "dissolve", "fade"], p=[0.55, 0.28, 0.17]))
    if kind == "dissolve":
        length = max(2, int(rng.choice(DISSOLVE_FRAMES)) // step)
        return kind, length, length
    down, up = (rng.integers(6, 25, 2) // step).tolist() if kind == "fade" else (0, 0)
    return kind, down, up


def _draw_shots(rng: np.random.Generator, pool: list[PoolShot]) -> list[PoolShot]:
    """A third of the shots follow their neighbour in the pool, which is often a reverse shot of one scene."""
    indices = [int(rng.integers(len(pool)))]
    while len(indices) < SHOTS_IN_EDIT:
        indices.append(
            (indices[-1] + (1 if rng.random() < 1 / 3 else int(rng.integers(1, len(pool))))) % len(pool)
        )
    return [pool[index] for index in indices]


def _treat_shot(
    shot: list[Image], treatment: str, middle: int, rng: np.random.Generator, pool: list[PoolShot]
) -> list[Image]:
    match treatment:
        case "flash":
            return editing.flash(shot, middle, int(rng.integers(1, 4)), int(rng.integers(80, 256)))
        case "whip pan":
            return editing.whip_pan(shot, middle - 4, 8, rng.uniform(0.5, 1.8))
        case "stage lights":
            return editing.stage_lights(shot, rng)
        case "crossing":
            length, thing = int(rng.integers(6, 13)), pool[rng.integers(len(pool))].frames[0]
            return editing.crossing(shot, middle - length // 2, length, thing, rng.uniform(0.3, 1.1))
        case "small on white":
            return [editing.on_white(frame) for frame in shot]
        case "step-printed":
            return editing.step_printed(shot)
    return shot
