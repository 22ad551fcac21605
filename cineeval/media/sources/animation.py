"""Animated WebP, which FFmpeg 8 cannot read, and AVIF with transparency, which it keeps in a second track."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
from av import AudioFrame, VideoFrame
from PIL import Image

from cineeval.media.notices import MediaError
from cineeval.media.pictures import PILLOW_ERRORS, open_picture, rgb_of
from cineeval.media.planes import frame_of
from cineeval.media.source import Source
from cineeval.media.sources.numbered import NumberedDecoder, numbered_source

# Browsers show a frame that claims this long or less for a tenth of a second.
_UNSET_MS, _UNSET_SHOWN_MS = 10, 100


@dataclass(frozen=True)
class AnimationFootage:
    path: Path
    count: int

    @contextmanager
    def decoder(self, *, threads: int = 1) -> Iterator[NumberedDecoder]:
        with open_picture(self.path) as picture:
            yield NumberedDecoder(self.count, partial(_frame_at, picture))

    def sound(self, seek_s: float | None) -> Iterator[AudioFrame]:
        return iter(())


def probe_webp(path: Path) -> Source:
    try:
        with open_picture(path):
            durations_ms = list(_frame_durations_ms(path))
    except MediaError as error:
        raise MediaError(path, "undecodable" if error.kind == "not_a_picture" else error.kind) from error
    if not durations_ms:
        raise MediaError(path, "still")
    ends_s = np.cumsum([0, *durations_ms]) / 1000
    count = len(durations_ms)
    footage, sizes_bytes = AnimationFootage(path, count), [path.stat().st_size // count] * count
    source = numbered_source(footage, path, sizes_bytes, count / ends_s[-1], [])
    # Each frame is drawn over the last, so there is no place to start but the first.
    return replace(source, times_s=ends_s[:-1], duration_s=float(ends_s[-1]), keyframes=[])


def with_transparency(avif: Source, path: Path) -> Source:
    """The same AVIF, decoded by Pillow if it has transparency."""
    with suppress(MediaError), open_picture(path) as picture:
        if picture.has_transparency_data and (first := _frame_at(picture, 0)):
            footage = AnimationFootage(path, len(avif.times_s))
            step_s = Fraction(avif.duration_s / footage.count)
            return replace(avif, footage=footage, first_frame=first, keyframes=[], time_base=step_s)
    return avif


def _frame_at(picture: Image.Image, number: int) -> VideoFrame | None:
    with suppress(*PILLOW_ERRORS):
        picture.seek(number)
        return frame_of(rgb_of(picture))
    return None


def _frame_durations_ms(path: Path) -> Iterator[int]:
    """From the chunks' headers: Pillow tells a frame's duration only once it has decoded it."""
    with path.open("rb") as file:
        file.seek(12)
        while len(head := file.read(24)) >= 8:
            if head[:4] == b"ANMF":
                stated_ms = int.from_bytes(head[20:23], "little")
                yield stated_ms if stated_ms > _UNSET_MS else _UNSET_SHOWN_MS
            length = int.from_bytes(head[4:8], "little")
            file.seek(8 + length + length % 2 - len(head), os.SEEK_CUR)
