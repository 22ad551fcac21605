"""Signs that part of a file is missing. FFmpeg reads such a file to its end and raises nothing."""

import os
import re
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream
from numpy.typing import NDArray

from cineeval.media.packets import Packets

# A header may run past the picture by the sound's padding, but not by this much.
MAX_OVERSTATED_S = 0.5
# Recorders drop a frame or two. A step this many times the usual, and this long, is a hole.
HOLE_STEPS, HOLE_S = 4, 0.2

_PEEK_BYTES = 4096
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_MATROSKA_SEGMENT = b"\x18\x53\x80\x67"
_TRANSPORT_PACKET_BYTES = (188, 192, 204)


def find_missing_parts(
    path: Path,
    container: InputContainer,
    stream: VideoStream,
    packets: Packets,
    times_s: NDArray[np.float64],
    duration_s: float,
) -> list[str]:
    """A warning if the file is cut short, and one if its picture has a hole."""
    warnings = []
    if (
        packets.last_of_any_stream.is_corrupt
        or _lacks_its_last_bytes(path, container.format.name)
        or _overstated_s(container, stream, packets, duration_s) > MAX_OVERSTATED_S
    ):
        warnings.append(
            f"The file seems to be truncated: its picture stops at {duration_s:.2f} s. "
            "The results cover what could be read."
        )
    steps_s = np.diff(times_s)
    # A variable rate holds frames too, but then the frames' own durations fill the time.
    unfilled_s = duration_s - float(int(packets.durations.sum()) * (stream.time_base or 0))
    if len(steps_s) and min(steps_s.max(), unfilled_s) > max(HOLE_STEPS * np.median(steps_s), HOLE_S):
        warnings.append(
            f"The file has no frames for {steps_s.max():.2f} s "
            f"after {times_s[steps_s.argmax()]:.2f} s: it may be damaged."
        )
    return warnings


def _overstated_s(
    container: InputContainer, stream: VideoStream, packets: Packets, duration_s: float
) -> float:
    """How far the header's length runs past what the file holds."""
    # ASF gives every stream the whole file's length.
    if stream.duration and stream.time_base and container.format.name != "asf":
        return float(stream.duration * stream.time_base) - duration_s
    picture_end_s = max(0.0, float((stream.start_time or 0) * (stream.time_base or 0))) + duration_s
    if tag := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
        return int(tag[1]) * 3600 + int(tag[2]) * 60 + float(tag[3]) - picture_end_s
    last = packets.last_of_any_stream
    last_s = float((last.pts or 0) * (last.time_base or 0))
    return (container.duration or 0) / av.time_base - max(picture_end_s, last_s)


def _lacks_its_last_bytes(path: Path, format_name: str) -> bool:
    """Whether the file is shorter than its own framing says, in the formats that say."""
    with path.open("rb") as file:
        head = file.read(_PEEK_BYTES)
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - _PEEK_BYTES))
        tail = file.read()
    if format_name == "gif":
        return not tail.endswith(b";")
    if format_name == "apng":
        return b"IEND" not in tail
    if format_name == "mpegts":
        return all(size % each for each in _TRANSPORT_PACKET_BYTES)
    if format_name == "asf":
        return size < int.from_bytes(head.partition(_ASF_FILE_PROPERTIES)[2][24:32], "little")
    # A writer that could not go back to the header leaves every bit of the length set.
    if format_name == "avi":
        return size - 8 < int.from_bytes(head[4:8], "little") < 2**32 - 1
    if "matroska" in format_name and (rest := head.partition(_MATROSKA_SEGMENT)[2]):
        width = 9 - rest[0].bit_length()
        unknown = (1 << 7 * width) - 1
        return size - (len(head) - len(rest) + width) < int.from_bytes(rest[:width]) & unknown < unknown
    return False
