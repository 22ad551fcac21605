"""Writing a clip again with its frames in any order, holding one picture at a time."""

import io
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import IO

import av
import numpy as np
from av.video.reformatter import Colorspace, VideoReformatter
from numpy.typing import NDArray
from PIL import Image

from cineeval.errors import InputError
from cineeval.files import writing
from cineeval.media.audio import WAV_RATE_HZ
from cineeval.media.source import Source
from cineeval.media.stills import StillFormat

Picture = NDArray[np.uint8]  # upright RGB, with shape (height, width, 3)
Samples = NDArray[np.int16]  # mono, at WAV_RATE_HZ

_TICK_S = Fraction(1, 90_000)
_ENCODER_OPTIONS = {"preset": "superfast", "crf": "16"}
# The encoder's output depends on its number of threads, and a rerun must find its replies in the cache.
_ENCODER_THREADS = 4
_BT709 = 1


class FrameStore:
    """A clip's frames in a temporary file, from which any can be had at once."""

    def __init__(self, file: IO[bytes], ends: list[int], source: Source) -> None:
        self._file = file
        self._offsets = [0, *ends]
        durations_s = np.diff(source.times_s, append=source.duration_s)
        # A damaged file gives other frames than its packets promise.
        self.durations_s: NDArray[np.float64] = np.resize(durations_s, len(ends))

    def __len__(self) -> int:
        return len(self.durations_s)

    def picture(self, frame: int) -> Picture:
        self._file.seek(self._offsets[frame])
        jpeg = self._file.read(self._offsets[frame + 1] - self._offsets[frame])
        return np.asarray(Image.open(io.BytesIO(jpeg)))


@contextmanager
def store_frames(source: Source, side_px: int) -> Iterator[FrameStore]:
    """Decode the clip once. Its pictures are kept as a viewer sees them, no larger than `side_px`."""
    still_format = StillFormat.of(source, side_px)
    with tempfile.TemporaryFile() as file:
        ends = []
        with writing(tempfile.gettempdir()):
            with source.footage.decoder() as decoder:
                for frame in decoder.sequence():
                    file.write(still_format.encode(frame))
                    ends.append(file.tell())
            file.flush()
        yield FrameStore(file, ends, source)


def write_mp4(
    path: Path, pictures: Iterable[Picture], durations_s: Sequence[float], sound: Samples | None
) -> None:
    """H.264 and AAC. The same pictures and sound always give the same file."""
    ticks = [max(1, round(duration_s / _TICK_S)) for duration_s in durations_s]
    try:
        with path.open("wb") as file, av.open(file, "w", format="mp4") as container:
            rate = (len(ticks) / (sum(ticks) * _TICK_S)).limit_denominator(1001) or Fraction(1, 1001)
            video = container.add_stream("libx264", rate, options=dict(_ENCODER_OPTIONS))
            audio = None if sound is None else container.add_stream("aac", WAV_RATE_HZ, layout="mono")
            for packet in _picture_packets(video, pictures, ticks):
                container.mux(packet)
            if audio is not None and sound is not None:
                track = av.AudioFrame.from_ndarray(sound[np.newaxis], "s16", "mono")
                track.sample_rate, track.pts = WAV_RATE_HZ, 0
                container.mux([*audio.encode(track), *audio.encode()])
    except (OSError, av.FFmpegError) as error:
        raise InputError(f"{path}: cannot be written ({error.strerror})") from error


def _picture_packets(
    stream: av.VideoStream, pictures: Iterable[Picture], ticks: list[int]
) -> Iterator["av.Packet[av.VideoStream]"]:
    encoder, reformatter = stream.codec_context, VideoReformatter()
    encoder.time_base = stream.time_base = _TICK_S
    encoder.colorspace = _BT709
    encoder.thread_count, encoder.thread_type = _ENCODER_THREADS, "FRAME"
    # Without B-frames, packets leave in order and each can be given its own duration.
    encoder.max_b_frames = 0

    def packets() -> Iterator["av.Packet[av.VideoStream]"]:
        pts = 0
        for picture, duration in zip(pictures, ticks, strict=True):
            if not pts:
                encoder.height, encoder.width = (max(2, side - side % 2) for side in picture.shape[:2])
            frame = reformatter.reformat(
                av.VideoFrame.from_ndarray(picture, "rgb24"),
                encoder.width,
                encoder.height,
                "yuv420p",
                dst_colorspace=Colorspace.ITU709,
                threads=1,
            )
            frame.time_base, frame.pts = _TICK_S, pts
            pts += duration
            yield from stream.encode(frame)
        yield from stream.encode()

    for packet, duration in zip(packets(), ticks, strict=True):
        packet.duration = duration
        yield packet
