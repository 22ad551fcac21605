"""What the sources of separate pictures share: any frame can be had at once, and none has a time."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import numpy as np
from av import VideoFrame

from cineeval.media.notices import MediaError, Notice
from cineeval.media.source import MAX_FRAMES, MAX_PIXELS, Footage, FrameSpan, Source, UnreliableSpanError

ASSUMED_FPS = 24


class NumberedDecoder:
    """`frame_at` gives None for a frame that cannot be read."""

    def __init__(self, count: int, frame_at: Callable[[int], VideoFrame | None]) -> None:
        self._count, self._frame_at = count, frame_at
        self.bad_packets = 0

    def sequence(self) -> Iterator[VideoFrame]:
        return filter(None, map(self._read, range(self._count)))

    def span(self, span: FrameSpan, only: Sequence[int] | None = None) -> Iterator[VideoFrame]:
        for frame in map(self._read, only or range(span.first_frame, span.end_frame)):
            if frame is None:
                raise UnreliableSpanError
            yield frame

    def _read(self, number: int) -> VideoFrame | None:
        frame = self._frame_at(number)
        if frame is None:
            self.bad_packets += 1
        else:
            frame.pts = number
        return frame


def numbered_source(
    footage: Footage, path: Path | None, sizes_bytes: list[int], fps: float | None, notices: list[Notice]
) -> Source:
    """Frames at a steady rate. `sizes_bytes` has the compressed size of each."""
    subject, count = path or "frames", len(sizes_bytes)
    if count > MAX_FRAMES:
        raise MediaError(subject, "too_many_frames", {"frames": MAX_FRAMES})
    with footage.decoder() as decoder:
        first = next(decoder.sequence(), None)
    if first is None:
        raise MediaError(subject, "undecodable")
    if first.width * first.height > MAX_PIXELS:
        raise MediaError(subject, "too_large")
    step_s, pts = 1 / Fraction(fps or ASSUMED_FPS).limit_denominator(100_000), np.arange(count)
    return Source(
        footage=footage,
        path=path,
        width=first.width,
        height=first.height,
        time_base=step_s,
        times_s=pts * float(step_s.numerator) / step_s.denominator,
        duration_s=float(count * step_s),
        size_bytes=sum(sizes_bytes),
        keyframes=[FrameSpan(at, pts[at : at + 1], at, size) for at, size in enumerate(sizes_bytes)],
        first_frame=first,
        notices=notices if fps else [Notice("rate_assumed", {"fps": ASSUMED_FPS}), *notices],
    )
