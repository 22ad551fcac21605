"""Listing a file's packets, which is far quicker than decoding them."""

from array import array
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.stream import Stream
from av.video.stream import VideoStream
from numpy.typing import NDArray

from cineeval.media.notices import MediaError
from cineeval.media.source import MAX_FRAMES, NO_TIMESTAMP
from cineeval.media.sources.container import codec_of

_COLUMNS = 5


@dataclass(frozen=True)
class Packets:
    """The picture's shown packets, in the order in which they are stored."""

    pts: NDArray[np.int64]
    dts: NDArray[np.int64]
    durations: NDArray[np.int64]
    sizes: NDArray[np.int64]
    is_keyframe: NDArray[np.bool_]
    is_trimmed: bool  # an edit list hides some packets
    first_frame: av.VideoFrame
    last_of_any_stream: "av.Packet[Any]"
    read_bytes: int  # of picture and sound


def list_packets(container: InputContainer, stream: VideoStream, path: Path) -> Packets:
    rows, index, is_trimmed = array("q"), stream.index, False
    codec, read_bytes = codec_of(stream), 0
    decoded: list[av.VideoFrame] = []
    for packet in readable_packets(container, stream, *container.streams.audio):
        read_bytes += packet.size
        if packet.stream_index != index:
            continue
        if packet.is_discard:
            is_trimmed = True
        else:
            rows.extend(NO_TIMESTAMP if stamp is None else stamp for stamp in (packet.pts, packet.dts))
            rows.extend((packet.duration or 0, packet.size, packet.is_keyframe))
            if len(rows) > _COLUMNS * MAX_FRAMES:
                raise MediaError(path, "too_many_frames", {"frames": MAX_FRAMES})
        if not decoded:
            with suppress(av.FFmpegError):
                decoded = codec.decode(packet)
    if not decoded:
        with suppress(av.FFmpegError):
            decoded = codec.decode(None)
    if not decoded or not rows:
        raise MediaError(path, "undecodable")
    pts, dts, durations, sizes, is_keyframe = np.array(rows, np.int64).reshape(-1, _COLUMNS).T
    return Packets(
        pts, dts, durations, sizes, is_keyframe.astype(bool), is_trimmed, decoded[0], packet, read_bytes
    )


def readable_packets(container: InputContainer, *streams: Stream) -> Iterator["av.Packet[Any]"]:
    """The streams' packets, up to the end of the file or to damage that the demuxer cannot pass."""
    # PyAV raises IndexError when damage makes a new stream appear.
    with suppress(av.FFmpegError, OSError, IndexError):
        yield from (packet for packet in container.demux(*streams) if packet.size)
