"""What a video file holds, learnt from its packets: header figures for length and rate often lie."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.stream import Discard, Disposition
from av.video.stream import VideoStream
from numpy.typing import NDArray

from cineeval.media.notices import MediaError
from cineeval.media.orientation import Orientation
from cineeval.media.source import MAX_PIXELS, NO_TIMESTAMP, Source, frame_times, split_at_keyframes
from cineeval.media.sources.container import open_container
from cineeval.media.sources.damage import find_damage
from cineeval.media.sources.decoder import FileDecoder
from cineeval.media.sources.packets import list_packets, readable_packets
from cineeval.media.viewed import as_viewed

# Anamorphic pixels are at most about three times as wide as they are tall. Far more is a damaged header.
MAX_PIXEL_ASPECT = 10
# Assumed when neither the packets nor the header give a rate.
FALLBACK_FPS = 25
# A decoder needs the packets before the first sample that is wanted.
SEEK_LEAD_S = 1.0
_TIMECODE = re.compile(r"\d\d:\d\d:\d\d[:;.]\d{2,3}")


@dataclass(frozen=True)
class FileFootage:
    path: Path
    stream_index: int

    @contextmanager
    def decoder(self, *, threads: int = 1) -> Iterator[FileDecoder]:
        with open_container(self.path) as container:
            yield FileDecoder(container, self.stream_index, threads)

    def sound(self, seek_s: float | None) -> Iterator[av.AudioFrame]:
        with open_container(self.path) as container:
            stream = sound_stream(container)
            if stream is None:
                return
            stream.codec_context.thread_count = 1
            for other in container.streams:
                if other is not stream:
                    other.discard = Discard.all
            with suppress(av.FFmpegError):  # a file with no index is read from its start
                if seek_s is not None and stream.time_base:
                    container.seek(int((seek_s - SEEK_LEAD_S) / stream.time_base), stream=stream)
            for packet in chain(readable_packets(container, stream), [None]):
                with suppress(av.FFmpegError):
                    yield from stream.decode(packet)


def probe_file(path: Path) -> Source:
    """Demux the file once, and decode its first frame."""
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
        orientation = Orientation.of(first)
        width, height = orientation.turned(max(1, round(first.width * _pixel_aspect(stream))), first.height)
        missing_s, notices = find_damage(path, container, stream, packets, times_s, duration_s)
        return Source(
            footage=FileFootage(path, stream.index),
            path=path,
            width=width,
            height=height,
            orientation=orientation,
            time_base=time_base,
            origin_s=0.0 if pts.min() == NO_TIMESTAMP else float(int(pts.min()) * time_base),
            times_s=times_s,
            duration_s=duration_s,
            size_bytes=int(sizes.sum()),
            has_audio=sound_stream(container) is not None,
            keyframes=split_at_keyframes(pts, dts, sizes, packets.is_keyframe) if ordered else [],
            first_frame=as_viewed(first),
            timecode=_timecode(container, stream),
            missing_s=missing_s,
            notices=notices,
        )


def sound_stream(container: InputContainer) -> av.AudioStream | None:
    return next((stream for stream in container.streams.audio if stream.codec_context), None)


def timestamps_are_sound(pts: NDArray[np.int64], dts: NDArray[np.int64]) -> bool:
    """Whether every packet has its own timestamp, on a clock that never restarts."""
    known_dts = dts[dts != NO_TIMESTAMP]
    return bool(pts.min() != NO_TIMESTAMP and np.diff(np.sort(pts)).all() and (np.diff(known_dts) >= 0).all())


def _timecode(container: InputContainer, stream: VideoStream) -> str | None:
    """MOV keeps it on the picture's track or one of its own, and MXF on the file."""
    tags = stream.metadata, container.metadata, *(each.metadata for each in container.streams.data)
    found = (value for own in tags for name, value in own.items() if name.lower() == "timecode")
    return next(filter(_TIMECODE.fullmatch, found), None)


def _pixel_aspect(stream: VideoStream) -> float:
    aspect = float(stream.sample_aspect_ratio or 1)
    return aspect if 1 / MAX_PIXEL_ASPECT <= aspect <= MAX_PIXEL_ASPECT else 1.0


def _picture_stream(container: InputContainer, path: Path) -> VideoStream:
    # A thumbnail is not always marked as one.
    for stream in sorted(container.streams.video, key=lambda stream: stream.frames == 1):
        if stream.disposition & Disposition.attached_pic:
            continue
        if stream.codec_context is None:
            raise MediaError(path, "codec")
        if stream.codec_context.width * stream.codec_context.height > MAX_PIXELS:
            raise MediaError(path, "too_large")
        return stream
    raise MediaError(path, "audio_only" if container.streams.audio else "no_video")
