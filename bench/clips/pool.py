"""Single shots as small frames, to be edited, damaged or refilmed: rendered ones, or real ones."""

import hashlib
import json
import os
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from bench.clips.filming import SIZE, Subject, camera_path, film
from bench.clips.scenes import Image, scene

MIN_FRAMES = 16
MAX_FRAMES = 120
_VIDEO_SUFFIXES = {".avi", ".gif", ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".ts", ".webm"}
# Labels of gradual transitions are a few frames out.
_GRADUAL_MARGIN_FRAMES = 6
_BAR_LEVEL = 24
_BLANK_DEVIATION = 3
_STILL_WIDTH = 1280


@dataclass(frozen=True)
class PoolShot:
    frames: Image  # (count, height, width, 3) RGB, read-only and mapped from the cache
    still: Image  # the middle frame at up to 1280 px, without bars
    fps: float
    source: str  # the clip it was cut from: shots of one source look alike
    first_frame: int  # where it starts in that clip


_Made = tuple[list[Image], Image, float, int]


def shot_pool(folder: str | Path | None = None, size: tuple[int, int] = SIZE) -> list[PoolShot]:
    """The real shots of `folder`, or rendered ones without it."""
    return real_shots(folder, size) if folder else rendered_shots(size=size)


def rendered_shots(count: int = 24, seed: int = 0, size: tuple[int, int] = SIZE) -> list[PoolShot]:
    """Shots of four seconds at 24 fps, each of its own scene, with a moving camera or a moving subject."""
    return [
        shot
        for number in range(1000 * seed, 1000 * seed + count)
        for shot in _cached(f"rendered-{number}", size, lambda number=number: [_render(number, size)])
    ]


def real_shots(folder: str | Path, size: tuple[int, int] = SIZE) -> list[PoolShot]:
    """The shots that the folder's manifest.json labels or, without one, each clip in it as one shot.

    Frames lose their black bars and are cropped to the shape of `size`.
    """
    folder = Path(folder)
    if (manifest := folder / "manifest.json").exists():
        truths = {
            entry["path"]: entry["truth"] for entry in json.loads(manifest.read_bytes()) if entry.get("truth")
        }
    else:
        truths = {
            path.name: {} for path in sorted(folder.iterdir()) if path.suffix.lower() in _VIDEO_SUFFIXES
        }
    shots = []
    for name, truth in truths.items():
        path = folder / name
        identity = (size, truth, str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns)
        shots += _cached(name, identity, lambda path=path, truth=truth: _cut(path, truth, size))
    return shots


def read_frames(path: str | Path) -> Iterator[tuple[float, Image]]:
    """Each frame's timestamp in seconds and its RGB pixels, as stored."""
    with av.open(str(path)) as container:
        converter = av.video.reformatter.VideoReformatter()
        for frame in container.decode(video=0):
            yield frame.time, converter.reformat(frame, format="rgb24", threads=1).to_ndarray()


def _render(number: int, size: tuple[int, int]) -> _Made:
    rng = np.random.default_rng([number, 4])
    sign = rng.choice([-1, 1])
    move = [
        {"right": sign * rng.uniform(0.08, 0.5)},
        {"zoom": rng.uniform(1.1, 1.4) ** sign},
        {},
        {"down": sign * rng.uniform(0.05, 0.2), "right": rng.uniform(-0.1, 0.1)},
        {"shake": 0.002, "right": rng.uniform(-0.1, 0.1)},
        {"right": sign * rng.uniform(0.1, 0.3), "zoom": rng.uniform(0.8, 1.25), "eased": True},
    ][number % 6]
    subject = Subject(rng.uniform(0.04, 0.15), sign * rng.uniform(0.15, 0.5), rng.uniform(-0.08, 0.08))
    still = scene(number, (size[0] * 5 // 2, size[1] * 5 // 2))
    path = camera_path(96, seed=number, **move)
    has_subject = not move or rng.random() < 0.5
    frames = film(still, path, size, subject=subject if has_subject else None, noise=1, seed=number)
    return list(frames), still, 24.0, 0


def _cut(path: Path, truth: dict[str, Any], size: tuple[int, int]) -> Iterator[_Made]:
    """The longest clear run of each shot. Two runs of one shot, joined, would make an arguable boundary."""
    starts = sorted([*truth.get("cuts", []), *(first for first, _, _ in truth.get("gradual", []))])
    for _, runs in groupby(_clear_runs(path, truth, size), key=lambda run: bisect(starts, run[3])):
        yield max(runs, key=lambda run: len(run[0]))


def _clear_runs(path: Path, truth: dict[str, Any], size: tuple[int, int]) -> Iterator[_Made]:
    starts = {*truth.get("cuts", []), *truth.get("jump_cuts", [])}
    unclear = {frame for first, last in truth.get("ignore", []) for frame in range(first, last + 1)}
    for first, last, _ in truth.get("gradual", []) + truth.get("edge_fades", []):
        unclear.update(range(first - _GRADUAL_MARGIN_FRAMES, last + _GRADUAL_MARGIN_FRAMES + 1))

    run: list[tuple[int, float, Image]] = []
    for index, (time, image) in enumerate(read_frames(path)):
        usable = index not in unclear and image[::8, ::8].std(axis=(0, 1)).max() > _BLANK_DEVIATION
        if index in starts or not usable:
            yield from _finish(run, size)
            run = []
        if usable and len(run) < MAX_FRAMES:
            scale = min(1, max(_STILL_WIDTH, *size) / max(image.shape))
            run.append(
                (index, time, cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA))
            )
    yield from _finish(run, size)


def _finish(run: list[tuple[int, float, Image]], size: tuple[int, int]) -> Iterator[_Made]:
    if len(run) < MIN_FRAMES:
        return
    indices, times, images = zip(*run, strict=True)
    lit = np.max(images[:: len(images) // 5], axis=0)[..., 1] > _BAR_LEVEL
    if not lit.any():
        return
    rows, columns = (_inside_bars(lit.mean(axis=axis) > 0.02) for axis in (1, 0))
    frames = [_fill(image[rows, columns], size) for image in images]
    fps = (len(times) - 1) / (max(times) - min(times))
    yield frames, images[len(images) // 2][rows, columns], fps, indices[0]


def _inside_bars(lit: Image) -> slice:
    """Bars come in equal pairs, which tells them from a dark side of the picture."""
    bar = min(lit.argmax(), lit[::-1].argmax(), len(lit) // 4)
    return slice(bar + 2, -bar - 2) if bar else slice(None)


def _fill(image: Image, size: tuple[int, int]) -> Image:
    height, width = image.shape[:2]
    scale = min(width / size[0], height / size[1])
    left, top = round((width - scale * size[0]) / 2), round((height - scale * size[1]) / 2)
    return cv2.resize(image[top : height - top, left : width - left], size, interpolation=cv2.INTER_AREA)


def _cached(source: str, identity: object, make: Callable[[], Iterable[_Made]]) -> list[PoolShot]:
    """The shots that `make` gives, kept on disk until `identity` or the code that makes them changes."""
    code = b"".join(
        Path(__file__).with_name(f"{name}.py").read_bytes() for name in ("filming", "pool", "scenes")
    )
    key = hashlib.sha256(repr((source, identity)).encode() + code).hexdigest()[:20]
    folder = Path(os.environ.get("CINEEVAL_BENCH_CACHE") or user_cache_path("cineeval-bench")) / key
    folder.mkdir(parents=True, exist_ok=True)
    index = folder / "shots.json"
    with FileLock(folder / "lock"):
        if not index.exists():
            made = []
            for number, (frames, still, fps, first_frame) in enumerate(make()):
                np.save(folder / f"frames-{number}.npy", frames)
                np.save(folder / f"still-{number}.npy", still)
                made.append((fps, first_frame))
            index.write_text(json.dumps(made))
    return [
        PoolShot(
            np.asarray(np.load(folder / f"frames-{number}.npy", mmap_mode="r")),
            np.asarray(np.load(folder / f"still-{number}.npy", mmap_mode="r")),
            fps,
            source,
            first_frame,
        )
        for number, (fps, first_frame) in enumerate(json.loads(index.read_bytes()))
    ]
