"""What a video file holds, learnt from its packets: header figures for length and rate often lie."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.frame import VideoFrame
from av.video.stream import VideoStream
from numpy.typing import NDArray

from cineeval.errors import InputError
from cineeval.media.container import DECODER_OPTIONS, MAX_PIXELS, open_container
from cineeval.media.damage import find_missing_parts
from cineeval.media.orientation import Orientation
from cineeval.media.packets import NO_TIMESTAMP, list_packets

MAX_DURATION_S = 12 * 3600
# Anamorphic pixels are at most about three times as wide as they are tall. Far more is a damaged header.
MAX_PIXEL_ASPECT = 10
# Assumed when neither the packets nor the header give a rate.
FALLBACK_FPS = 25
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


@dataclass(frozen=True)
class Source:
    path: Path
    stream_index: int
    width: int  # as a viewer sees it
    height: int
    orientation: Orientation
    time_base: Fraction
    origin_s: float  # the first frame's timestamp
    times_s: NDArray[np.float64]  # of each frame that the packets promise, from 0
    duration_s: float
    size_bytes: int  # of the video packets
    has_audio: bool
    keyframes: list[FrameSpan]  # a span for each; none when the file can only be decoded in one sequence
    first_frame: VideoFrame
    warnings: list[str]  # of parts that are missing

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


def probe(path: str | Path) -> Source:
    """Demux the file once, and decode its first frame. Raises InputError if it holds no usable video."""
    path = Path(path)
    with open_container(path) as container:
        stream = _picture_stream(container, path)
        packets = list_packets(container, stream, path)
        time_base = stream.time_base or Fraction(1, FALLBACK_FPS)
        usual_step_s = 1 / float(stream.average_rate or stream.guessed_rate or FALLBACK_FPS)
        pts, dts, sizes, first = packets.pts, packets.dts, packets.sizes, packets.first_frame
        is_avi = container.format.name == "avi"  # its timestamps follow decoding order, not display order
        ordered = timestamps_are_sound(pts, dts) and not is_avi
        times_s = frame_times(pts, time_base, usual_step_s, shuffled=ordered or is_avi)
        last_step_s = float(int(packets.durations[np.argmax(pts)]) * time_base) or usual_step_s
        duration_s = float(times_s[-1]) + last_step_s
        edit_end_s = float((stream.duration or 0) * time_base)
        if packets.is_trimmed and times_s[-1] < edit_end_s < duration_s - last_step_s / 2:
            duration_s = edit_end_s  # FFmpeg 9 stretches the last shown frame over those that are hidden
        if duration_s > MAX_DURATION_S:
            raise InputError(f"{path}: is longer than the limit of {MAX_DURATION_S // 3600} hours")
        orientation = Orientation.of(first)
        width, height = orientation.turned(max(1, round(first.width * _pixel_aspect(stream))), first.height)
        return Source(
            path=path,
            stream_index=stream.index,
            width=width,
            height=height,
            orientation=orientation,
            time_base=time_base,
            origin_s=0.0 if pts.min() == NO_TIMESTAMP else float(int(pts.min()) * time_base),
            times_s=times_s,
            duration_s=duration_s,
            size_bytes=int(sizes.sum()),
            has_audio=any(track.codec_context for track in container.streams.audio),
            keyframes=split_at_keyframes(pts, dts, sizes, packets.is_keyframe) if ordered else [],
            first_frame=first,
            warnings=find_missing_parts(path, container, stream, packets, times_s, duration_s),
        )


def timestamps_are_sound(pts: NDArray[np.int64], dts: NDArray[np.int64]) -> bool:
    """Whether every packet has its own timestamp, on a clock that never restarts."""
    known_dts = dts[dts != NO_TIMESTAMP]
    return bool(pts.min() != NO_TIMESTAMP and np.diff(np.sort(pts)).all() and (np.diff(known_dts) >= 0).all())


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


def _pixel_aspect(stream: VideoStream) -> float:
    aspect = float(stream.sample_aspect_ratio or 1)
    return aspect if 1 / MAX_PIXEL_ASPECT <= aspect <= MAX_PIXEL_ASPECT else 1.0


def _picture_stream(container: InputContainer, path: Path) -> VideoStream:
    # A thumbnail is not always marked as one.
    for stream in sorted(container.streams.video, key=lambda stream: stream.frames == 1):
        if stream.disposition & Disposition.attached_pic:
            continue
        if stream.codec_context is None:
            raise InputError(f"{path}: its video codec is not supported")
        if stream.codec_context.width * stream.codec_context.height > MAX_PIXELS:
            raise InputError(f"{path}: its frames are larger than the limit of 8192x8192 pixels")
        stream.codec_context.options = dict(DECODER_OPTIONS)
        stream.codec_context.thread_count = 1
        return stream
    raise InputError(f"{path}: has no video stream" + (" (audio only)" if container.streams.audio else ""))
