"""The clips that speed is measured on: made once from real footage or from rendered scenes, and kept."""

import hashlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, count, cycle, islice
from pathlib import Path

import av
import cv2
import numpy as np
from filelock import FileLock
from platformdirs import user_cache_path

from bench.clips import camera_path, film, read_frames, scene, write_clip
from bench.clips.scenes import Image
from cineeval.media.probing import probe

FPS = 24
TRAILER_NAME = "sintel_trailer_720p.mp4"
# Raised when a recipe changes, so that kept clips are made again.
RECIPE = 1
# From each source, so that many are seen. They start this far in, past any titles.
EXCERPT_FRAMES, EXCERPT_START_FRAME = 4 * FPS, 12
# Smaller sources would be all blur when enlarged, and unusually cheap to decode.
MIN_SOURCE_WIDTH_PX = 640
SMALL_BYTES = 1_500_000


@dataclass(frozen=True)
class Clips:
    footage: Path | None = None  # a folder of real videos; without it, scenes are rendered
    video: Path | None = None  # the user's own, in place of the 1080p minute
    generated: Path | None = None  # a folder of generators' clips; without it, they are rendered

    def minute(self) -> Path:
        return self.video or self.encoded((1920, 1080), seconds=61, bit_rate=6_000_000)

    def trailer(self) -> Path:
        """The Sintel trailer or, without it, a clip of its size, length and bit rate."""
        found = sorted(self.footage.rglob(TRAILER_NAME)) if self.footage else []
        return found[0] if found else self.encoded((1280, 720), seconds=52, bit_rate=1_000_000)

    def short(self) -> Path:
        if self.generated:
            return min(self._small_clips(), key=lambda path: abs(probe(path).duration_s - 5))
        return self.encoded((1280, 720), seconds=5, bit_rate=3_000_000)

    def frames(self) -> Path:
        """What a validation step makes: 81 frames of 832x480."""
        return self.encoded((832, 480), seconds=81 / FPS, bit_rate=2_500_000)

    def fill_batch(self, folder: Path, items: int) -> Path:
        """Short clips in turn. Each copy has its own bytes and brief, so nothing is saved on a repeat."""
        folder.mkdir()
        for number, clip in zip(range(items), cycle(self._small_clips())):
            padding = (12).to_bytes(4) + b"free" + number.to_bytes(4)  # a box that players pass over
            (folder / f"{number}.mp4").write_bytes(clip.read_bytes() + padding)
            (folder / f"{number}.txt").write_text(f"A courier with parcel {number} crosses town. Pan right.")
        return folder

    def _small_clips(self) -> list[Path]:
        if not self.generated:
            return [self.frames(), self.encoded((1280, 720), seconds=5, bit_rate=2_000_000)]
        found = [path for path in sorted(self.generated.glob("*.mp4")) if path.stat().st_size < SMALL_BYTES]
        if not found:
            raise ValueError(f"{self.generated}: has no MP4 under {SMALL_BYTES / 1e6:g} MB")
        return found

    def instant(self) -> Path:
        """Too little to take any time, so that a run on it is all start-up."""
        return self.encoded((320, 180), seconds=0.25, bit_rate=500_000)

    def ten_times(self) -> Path:
        return repeated(self.minute(), 10)

    def uhd(self) -> Path:
        return repeated(self.encoded((3840, 2160), seconds=3, bit_rate=25_000_000), 8)

    def encoded(self, size: tuple[int, int], *, seconds: float, bit_rate: int) -> Path:
        """H.264 with stereo AAC, and keyframes wherever the encoder puts them."""

        def write(path: Path) -> None:
            frames = _real_frames(self.footage, size) if self.footage else _rendered_frames(size)
            wanted = islice(frames, round(seconds * FPS))
            write_clip(path, wanted, FPS, audio=_sound(seconds), bit_rate=bit_rate)

        return _kept((self.footage and self.footage.resolve(), size, seconds, bit_rate), write)


def describe(video: Path) -> str:
    source = probe(video)
    name = "Sintel trailer" if video.name == TRAILER_NAME else f"{min(source.width, source.height)}p"
    return f"{name}, {source.duration_s:.0f} s, {8e-6 * source.size_bytes / source.duration_s:.1f} Mbit/s"


def repeated(video: Path, times: int) -> Path:
    """The video's packets over and over, with no encoding."""

    def write(path: Path) -> None:
        with av.open(str(video)) as first, av.open(str(path), "w") as out:
            streams = [first.streams.video[0], *first.streams.audio[:1]]
            copies = {stream.index: out.add_stream_from_template(stream) for stream in streams}
            length_s, last_dts = probe(video).duration_s, {}
            for turn in range(times):
                with av.open(str(video)) as source:
                    for packet in source.demux(*(source.streams[index] for index in copies)):
                        if not packet.size:
                            continue
                        index, shift = packet.stream.index, round(turn * length_s / packet.time_base)
                        stamps = packet.pts, packet.dts
                        packet.pts, packet.dts = (None if each is None else each + shift for each in stamps)
                        # Sound runs a packet or two past the picture, into the next turn.
                        if packet.dts is None or packet.dts > last_dts.get(index, -np.inf):
                            last_dts[index], packet.stream = packet.dts or -np.inf, copies[index]
                            out.mux(packet)

    status = video.stat()
    return _kept((video.resolve(), status.st_size, status.st_mtime_ns, times), write, video.suffix)


def _real_frames(folder: Path, size: tuple[int, int]) -> Iterator[Image]:
    sources = [path for path in sorted(folder.rglob("*.mp4")) if _is_usable(path)]
    if not sources:
        raise ValueError(f"{folder}: has no upright 8-bit MP4 at least {MIN_SOURCE_WIDTH_PX} pixels wide")
    for path in cycle(sorted(sources, key=lambda path: -path.stat().st_size)):
        frames = islice(read_frames(path), EXCERPT_START_FRAME, EXCERPT_START_FRAME + EXCERPT_FRAMES)
        yield from (cv2.resize(image, size) for _, image in frames)


def _is_usable(path: Path) -> bool:
    with av.open(str(path)) as container:
        if not container.streams.video:
            return False
        frame = next(container.decode(video=0))
        is_plain = frame.format.name == "yuv420p" and not frame.rotation
        has_enough = container.streams.video[0].frames > EXCERPT_START_FRAME
        return is_plain and has_enough and frame.width >= max(MIN_SOURCE_WIDTH_PX, frame.height)


def _rendered_frames(size: tuple[int, int]) -> Iterator[Image]:
    moves = cycle([{"right": 0.3}, {"zoom": 1.3}, {"shake": 0.003}, {"down": -0.1}])
    filmed = (min(size[0], 960), min(size[1], 540))
    shots = (
        film(scene(seed, filmed), camera_path(EXCERPT_FRAMES, **move), filmed, noise=2)
        for seed, move in zip(count(), moves)
    )
    return (cv2.resize(image, size) for image in chain.from_iterable(shots))


def _sound(seconds: float, rate_hz: int = 48000) -> np.ndarray:
    times_s = np.arange(round(seconds * rate_hz)) / rate_hz
    hiss = np.random.default_rng(0).normal(0, 0.02, (2, len(times_s)))
    return hiss + 0.2 * np.sin(2 * np.pi * 220 * times_s) * np.sin(times_s) ** 2


def _kept(identity: object, write: Callable[[Path], None], suffix: str = ".mp4") -> Path:
    folder = Path(os.environ.get("CINEEVAL_BENCH_CACHE") or user_cache_path("cineeval-bench")) / "speed"
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{hashlib.sha256(repr((RECIPE, identity)).encode()).hexdigest()[:20]}{suffix}"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            write(draft := path.with_suffix(f".draft{suffix}"))
            draft.replace(path)
    return path
