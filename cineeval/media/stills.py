"""Frames as upright JPEGs, for the judge and the report."""

import io
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Self

import numpy as np

from cineeval.media.orientation import WHOLE_FRAME, Orientation, Region
from cineeval.media.planes import Frame, rgbx_of
from cineeval.media.source import Source, UnreliableSpanError

# High enough that a judge does not take JPEG blocks for faults of the video.
JPEG_QUALITY = 85

Crop = tuple[int, Region]  # the number of a frame, and a region of it


@dataclass(frozen=True)
class Still:
    frame: int
    time_s: float
    jpeg: bytes


@dataclass(frozen=True)
class StillFormat:
    """Makes stills of one video. A still is never larger than the video, nor than `side_px` either way."""

    width: int  # of the video, as a viewer sees it
    height: int
    orientation: Orientation
    side_px: int
    region: Region = WHOLE_FRAME

    @classmethod
    def of(cls, source: Source, side_px: int, region: Region = WHOLE_FRAME) -> Self:
        return cls(source.width, source.height, source.orientation, side_px, region)

    def encode(self, frame: Frame) -> bytes:
        from PIL import Image

        left, top, right, bottom = self.region
        scale = min(1.0, self.side_px / max(self.width * (right - left), self.height * (bottom - top), 1))
        width, height = max(1, round(self.width * scale)), max(1, round(self.height * scale))
        stored = rgbx_of(frame, *self.orientation.turned(width, height))
        upright = self.orientation.upright(stored.transpose(2, 0, 1)).transpose(1, 2, 0)
        x, y = min(int(left * width), width - 1), min(int(top * height), height - 1)
        part = upright[y : max(round(bottom * height), y + 1), x : max(round(right * width), x + 1)]
        jpeg = io.BytesIO()
        image = Image.frombuffer("RGBX", part.shape[1::-1], np.ascontiguousarray(part), "raw", "RGBX", 0, 1)
        image.save(jpeg, "JPEG", quality=JPEG_QUALITY)
        return jpeg.getvalue()


def read_stills(source: Source, frames: Iterable[int], side_px: int, *, threads: int = 1) -> list[Still]:
    """Stills of the given frames in time order, each once, decoding from the keyframe before each.

    A frame that damage has taken is left out.
    """
    jpegs = read_crops(source, ((frame, WHOLE_FRAME) for frame in frames), side_px, threads=threads)
    return [Still(frame, float(source.times_s[frame]), jpeg) for (frame, _), jpeg in jpegs.items()]


def read_crops(source: Source, crops: Iterable[Crop], side_px: int, *, threads: int = 1) -> dict[Crop, bytes]:
    """As `read_stills`, decoding once however many regions there are."""
    regions: dict[int, list[Region]] = {}
    for number, region in sorted(set(crops)):
        if 0 <= number < len(source.times_s):
            regions.setdefault(number, []).append(region)

    def encode(numbered: Iterable[tuple[int, Frame]]) -> dict[Crop, bytes]:
        return {
            (number, region): StillFormat.of(source, side_px, region).encode(frame)
            for number, frame in numbered
            for region in regions[number]
        }

    if not regions:
        return {}
    try:
        return encode(_by_seeking(source, list(regions), threads))
    except UnreliableSpanError:
        with source.footage.decoder() as decoder:
            return encode(_pick(decoder.sequence(), list(regions)))


def _by_seeking(source: Source, wanted: list[int], threads: int) -> Iterator[tuple[int, Frame]]:
    if not source.keyframes:
        raise UnreliableSpanError
    starts = [span.first_frame for span in source.keyframes]
    with source.footage.decoder(threads=threads) as decoder:
        for keyframe, group in groupby(wanted, lambda frame: bisect_right(starts, frame) - 1):
            numbers = list(group)
            yield from zip(numbers, decoder.span(source.keyframes[keyframe], numbers), strict=True)


def _pick(frames: Iterator[Frame], wanted: list[int]) -> Iterator[tuple[int, Frame]]:
    chosen = set(wanted)
    for number, frame in zip(range(wanted[-1] + 1), frames, strict=False):
        if number in chosen:
            yield number, frame
