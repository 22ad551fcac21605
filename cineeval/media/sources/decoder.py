"""Decoding frames in display order: one span at a time, or the whole file in one sequence."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from cineeval.media.source import FrameSpan, UnreliableSpanError
from cineeval.media.sources.container import codec_of
from cineeval.media.sources.packets import readable_packets
from cineeval.media.viewed import as_viewed


class FileDecoder:
    def __init__(self, container: InputContainer, stream_index: int, threads: int) -> None:
        self._container = container
        self._stream = cast(VideoStream, container.streams[stream_index])
        self._codec = codec_of(self._stream, threads)
        self._at_start = True
        self.bad_packets = 0

    def sequence(self) -> Iterator[av.VideoFrame]:
        for packet in readable_packets(self._container, self._stream):
            yield from self._decode(packet)
        yield from self._decode(None)

    def span(self, span: FrameSpan, only: Sequence[int] | None = None) -> Iterator[av.VideoFrame]:
        wanted = (span.pts if only is None else span.pts[np.subtract(only, span.first_frame)]).tolist()
        due, needed, bad_before = iter(wanted), set(wanted), self.bad_packets
        for packet in self._packets_of(replace(span, pts=span.pts[span.pts <= wanted[-1]])):
            # A frame that is not wanted, and that no other refers to, need not be decoded.
            is_needed = only is None or packet is None or packet.pts in needed
            self._codec.skip_frame = "DEFAULT" if is_needed else "NONREF"
            for frame in self._decode(packet):
                is_within = frame.pts is None or wanted[0] <= frame.pts <= wanted[-1]
                if not is_within or (only is not None and frame.pts not in needed):
                    continue
                if frame.pts != next(due, None) or self.bad_packets > bad_before:
                    raise UnreliableSpanError
                yield frame
        if next(due, None) is not None:
            raise UnreliableSpanError

    def _packets_of(self, span: FrameSpan) -> Iterator["av.Packet[VideoStream] | None"]:
        """From the span's keyframe to its last packet, which in an open GOP follows the next keyframe."""
        first_pts, last_pts = int(span.pts[0]), int(span.pts[-1])
        # An edit list can hide the file's first keyframe, so the first span takes packets from the start.
        started = span.first_frame == 0
        if not (started and self._at_start):
            try:
                self._container.seek(span.seek_pts, stream=self._stream)
            except av.FFmpegError as error:
                raise UnreliableSpanError from error
            self._codec.flush_buffers()
        self._at_start = False
        left = len(span.pts)
        for packet in readable_packets(self._container, self._stream):
            started = started or packet.pts == first_pts
            if started:
                yield packet
                left -= (
                    packet.pts is not None and first_pts <= packet.pts <= last_pts and not packet.is_discard
                )
                if not left:
                    break
        yield None

    def _decode(self, packet: "av.Packet[VideoStream] | None") -> list[av.VideoFrame]:
        with suppress(av.FFmpegError):
            frames = self._codec.decode(packet)
            self.bad_packets += sum(frame.is_corrupt for frame in frames)
            return [as_viewed(frame) for frame in frames]
        self.bad_packets += 1
        return []
