"""The one interface to a video, whether it is a file, a folder of pictures or frames in memory."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Protocol

import numpy as np
from av import AudioFrame, VideoFrame
from numpy.typing import NDArray

from cineeval.media.notices import Notice
from cineeval.media.orientation import Orientation

# Twice an 8K frame: room for any real video, while a forged header cannot claim gigabytes.
MAX_PIXELS = 8192 * 8192
# Six hours at 30 fps, or three at 60. Measuring keeps about 4 kB a frame.
MAX_FRAMES = 650_000
MAX_DURATION_S = 12 * 3600
NO_TIMESTAMP = np.iinfo(np.int64).min
# A span pays for a seek and a seam, so it should hold a couple of seconds...
MIN_SPAN_FRAMES = 48
# ...and a long file needs no more than this many to keep any pool evenly busy.
MAX_SPANS = 512


@dataclass(frozen=True)
class FrameSpan:
    """Frames that can be decoded on their own, starting at a keyframe."""

    first_frame: int
    pts: NDArray[np.int64]  # of each frame, in display order
    seek_pts: int
    size_bytes: int

    @property
    def end_frame(self) -> int:
        return self.first_frame + len(self.pts)


class UnreliableSpanError(Exception):
    """A span did not give the frames that were promised: the video must be read in sequence."""


class Decoder(Protocol):
    """Gives frames in display order, opaque and progressive, as a viewer sees them."""

    bad_packets: int

    def sequence(self) -> Iterator[VideoFrame]:
        """Every frame that can be decoded, passing over damage. The decoder must be new."""

    def span(self, span: FrameSpan, only: Sequence[int] | None = None) -> Iterator[VideoFrame]:
        """Exactly the span's frames, or those with the rising numbers `only`.

        Raises UnreliableSpanError rather than give any others.
        """


class Footage(Hashable, Protocol):
    """Where the frames and the sound lie. Unless they are in memory, it can be sent to another process."""

    def decoder(self, *, threads: int = 1) -> AbstractContextManager[Decoder]: ...

    def sound(self, seek_s: float | None) -> Iterator[AudioFrame]:
        """The first track, from a timestamp or a little before. Bad packets are passed over."""


@dataclass(frozen=True, kw_only=True)
class Source:
    footage: Footage
    path: Path | None  # None for frames in memory
    width: int  # as a viewer sees it
    height: int
    orientation: Orientation = field(default_factory=Orientation)
    time_base: Fraction
    origin_s: float = 0.0  # the first frame's timestamp
    times_s: NDArray[np.float64]  # of each frame that is promised, from 0
    duration_s: float
    size_bytes: int  # of the compressed pictures
    has_audio: bool = False
    keyframes: list[FrameSpan]  # a span for each; none when the video can only be decoded in one sequence
    first_frame: VideoFrame
    timecode: str | None = None  # of the first frame, such as 01:00:00:00
    missing_s: float = 0.0  # that the file should hold, and that damage has taken
    notices: list[Notice] = field(default_factory=list)

    def spans(self) -> list[FrameSpan]:
        """The keyframes' spans, joined into units of work. They depend on the file alone."""
        min_frames = max(MIN_SPAN_FRAMES, len(self.times_s) // MAX_SPANS)
        groups: list[list[FrameSpan]] = []
        for span in self.keyframes:
            if not groups or span.first_frame - groups[-1][0].first_frame >= min_frames:
                groups.append([])
            groups[-1].append(span)
        return [
            FrameSpan(
                group[0].first_frame,
                np.concatenate([span.pts for span in group]),
                group[0].seek_pts,
                sum(span.size_bytes for span in group),
            )
            for group in groups
        ]


def frame_times(
    pts: NDArray[np.int64], time_base: Fraction, usual_step_s: float, *, shuffled: bool
) -> NDArray[np.float64]:
    """Rising times from 0. Where timestamps are missing, repeat or restart, the usual step serves."""
    if pts.min() == NO_TIMESTAMP:
        return np.arange(len(pts), dtype=np.float64) * usual_step_s
    rising = np.sort(pts) if shuffled else pts
    steps = np.diff(rising)
    if (steps > 0).all():
        return np.asarray((rising - rising[0]) * float(time_base.numerator) / time_base.denominator)
    return np.concatenate([[0.0], np.cumsum(np.where(steps > 0, steps * float(time_base), usual_step_s))])


def split_at_keyframes(
    pts: NDArray[np.int64], dts: NDArray[np.int64], sizes: NDArray[np.int64], is_keyframe: NDArray[np.bool_]
) -> list[FrameSpan]:
    """Spans that hold every frame once. Frames shown before their keyframe go to the span before."""
    order = np.argsort(pts)
    pts, dts, sizes = pts[order], dts[order], sizes[order]
    starts = sorted({0, *np.flatnonzero(is_keyframe[order]).tolist()})
    # MPEG-TS seeks by decoding time, and would overshoot a keyframe's display time.
    seek_pts = np.where(dts == NO_TIMESTAMP, pts, np.minimum(pts, dts))
    return [
        FrameSpan(start, pts[start:end], int(seek_pts[start]), int(sizes[start:end].sum()))
        for start, end in zip(starts, [*starts[1:], len(pts)], strict=True)
    ]
