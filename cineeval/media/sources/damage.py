"""Signs that part of a file is missing. FFmpeg reads such a file to its end and raises nothing."""

import os
import re
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream
from numpy.typing import NDArray

from cineeval.media.notices import Notice
from cineeval.media.sources.packets import Packets

# A header may run past the picture by the sound's padding, but not by this much.
MAX_OVERSTATED_S = 0.5
# Recorders drop a frame or two. A step this many times the usual, and this long, is a hole.
HOLE_STEPS, HOLE_S = 4, 0.2
# About the most that a container spends on each frame, beyond its packets.
FRAMING_BYTES = 40

# The length of these is that of what is there, so the loss is judged by bytes, and is at least a frame.
_NO_STATED_LENGTH = ("gif", "mpegts", "mpeg", "asf")
_PEEK_BYTES = 4096
_APNG_PEEK_BYTES = 2**20  # a generator's graph may come before the count of frames
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_MATROSKA_SEGMENT = b"\x18\x53\x80\x67"
_FLV_TAG_HEADER_BYTES = 11
_TRANSPORT_PACKET_BYTES = (188, 192, 204)


def find_damage(
    path: Path,
    container: InputContainer,
    stream: VideoStream,
    packets: Packets,
    times_s: NDArray[np.float64],
    duration_s: float,
) -> tuple[float, list[Notice]]:
    """The seconds that are really lost, and a notice for each sign of loss."""
    missing_s, notices = 0.0, []
    size_bytes = path.stat().st_size
    stated_s = duration_s + _overstated_s(path, container, stream, packets, duration_s)
    is_overstated = stated_s - duration_s > MAX_OVERSTATED_S
    lacking_bytes = _lacking_bytes(path, container.format.name, stream)
    is_whole = lacking_bytes == 0
    if lacking_bytes or packets.last_of_any_stream.is_corrupt or (is_overstated and not is_whole):
        kind = "broken_off" if container.format.name in _NO_STATED_LENGTH else "truncated"
        notices.append(Notice(kind, {"end_s": round(duration_s, 2)}))
        step_s = duration_s / len(times_s)
        if kind == "broken_off":
            missing_s = max(step_s, duration_s * (lacking_bytes or 0) / size_bytes)
        elif stated_s - duration_s > step_s / 2:
            missing_s = stated_s - duration_s
    elif is_overstated:
        notices.append(Notice("header_off", {"stated_s": round(stated_s, 2), "end_s": round(duration_s, 2)}))

    steps_s = np.diff(times_s)
    # A variable rate holds frames too, but then the frames' own durations fill the time.
    unfilled_s = duration_s - float(int(packets.durations.sum()) * (stream.time_base or 0))
    if len(steps_s) and min(steps_s.max(), unfilled_s) > max(HOLE_STEPS * np.median(steps_s), HOLE_S):
        start_s, length_s = float(times_s[steps_s.argmax()]), float(steps_s.max())
        notices.append(Notice("hole", {"length_s": round(length_s, 2), "start_s": round(start_s, 2)}))
        # A screen recorder leaves holes too. Damage also leaves the bytes of the frames that it took.
        usual_bytes = float(np.median(packets.sizes)) * unfilled_s / float(np.median(steps_s) or 1)
        if size_bytes - packets.read_bytes > max(usual_bytes / 2, FRAMING_BYTES * len(times_s) + _PEEK_BYTES):
            missing_s += unfilled_s
    return missing_s, notices


def _overstated_s(
    path: Path, container: InputContainer, stream: VideoStream, packets: Packets, duration_s: float
) -> float:
    """How far the header's length runs past what the file holds."""
    if container.format.name == "apng":
        return duration_s * (_stated_apng_frames(path) / len(packets.pts) - 1)
    # FFmpeg scales a cut AVI's length to the bytes that are left, but keeps its count of frames.
    if container.format.name == "avi" and stream.frames and stream.time_base:
        return float(stream.frames * stream.time_base) - duration_s
    # ASF gives every stream the whole file's length.
    if stream.duration and stream.time_base and container.format.name != "asf":
        return float(stream.duration * stream.time_base) - duration_s
    picture_end_s = max(0.0, float((stream.start_time or 0) * (stream.time_base or 0))) + duration_s
    if tag := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
        return int(tag[1]) * 3600 + int(tag[2]) * 60 + float(tag[3]) - picture_end_s
    last = packets.last_of_any_stream
    last_s = float((last.pts or 0) * (last.time_base or 0))
    return (container.duration or 0) / av.time_base - max(picture_end_s, last_s)


def _stated_apng_frames(path: Path) -> int:
    with path.open("rb") as file:
        return int.from_bytes(file.read(_APNG_PEEK_BYTES).partition(b"acTL")[2][:4])


def _lacking_bytes(path: Path, format_name: str, stream: VideoStream) -> int | None:
    """How much shorter the file is than its framing says: 1 where it gives no amount, None if nothing."""
    with path.open("rb") as file:
        head = file.read(_PEEK_BYTES)
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - _PEEK_BYTES))
        tail = file.read()
        if format_name == "flv":  # each tag is followed by its length
            length = int.from_bytes(tail[-4:])
            file.seek(max(0, size - length - 3))
            return int(int.from_bytes(file.read(3)) + _FLV_TAG_HEADER_BYTES != length)
    if format_name == "gif":
        return int(not tail.rstrip(b"\0\r\n").endswith(b";"))
    if format_name == "apng":
        return int(b"IEND" not in tail)
    if format_name == "mpegts":
        return int(all(size % each for each in _TRANSPORT_PACKET_BYTES))
    stated = _stated_size_bytes(head, format_name, stream)
    return None if stated is None else max(0, stated - size)


def _stated_size_bytes(head: bytes, format_name: str, stream: VideoStream) -> int | None:
    if "mov" in format_name and (count := len(stream.index_entries)):
        last = stream.index_entries[count - 1]
        return last.pos + last.size
    if format_name == "asf":
        return int.from_bytes(head.partition(_ASF_FILE_PROPERTIES)[2][24:32], "little")
    # A writer that could not go back to the header leaves every bit of the length set.
    if format_name == "avi" and (length := int.from_bytes(head[4:8], "little")) < 2**32 - 1:
        return length + 8
    if "matroska" in format_name and (rest := head.partition(_MATROSKA_SEGMENT)[2]):
        width = 9 - rest[0].bit_length()
        unknown = (1 << 7 * width) - 1
        if (length := int.from_bytes(rest[:width]) & unknown) < unknown:
            return len(head) - len(rest) + width + length
    return None
