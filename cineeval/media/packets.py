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

from cineeval.errors import InputError

# Six hours at 30 fps, or three at 60. Measuring keeps about 4 kB a frame.
MAX_FRAMES = 650_000
NO_TIMESTAMP = np.iinfo(np.int64).min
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


def list_packets(container: InputContainer, stream: VideoStream, path: Path) -> Packets:
    rows, index, is_trimmed = array("q"), stream.index, False
    decoded: list[av.VideoFrame] = []
    for packet in readable_packets(container, stream, *container.streams.audio):
        if packet.stream_index != index:
            continue
        if packet.is_discard:
            is_trimmed = True
        else:
            rows.extend(NO_TIMESTAMP if stamp is None else stamp for stamp in (packet.pts, packet.dts))
            rows.extend((packet.duration or 0, packet.size, packet.is_keyframe))
            if len(rows) > _COLUMNS * MAX_FRAMES:
                raise InputError(f"{path}: has more than the limit of {MAX_FRAMES:,} frames")
        if not decoded:
            with suppress(av.FFmpegError):
                decoded = stream.decode(packet)
    if not decoded:
        with suppress(av.FFmpegError):
            decoded = stream.decode(None)
    if not decoded or not rows:
        raise InputError(f"{path}: no frame can be decoded (damaged, encrypted, or over 8192x8192 pixels)")
    pts, dts, durations, sizes, is_keyframe = np.array(rows, np.int64).reshape(-1, _COLUMNS).T
    return Packets(pts, dts, durations, sizes, is_keyframe.astype(bool), is_trimmed, decoded[0], packet)


def readable_packets(container: InputContainer, *streams: Stream) -> Iterator["av.Packet[Any]"]:
    """The streams' packets, up to the end of the file or to damage that the demuxer cannot pass."""
    # PyAV raises IndexError when damage makes a new stream appear.
    with suppress(av.FFmpegError, OSError, IndexError):
        yield from (packet for packet in container.demux(*streams) if packet.size)
