"""Writing frames, and perhaps sound, to a video file."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from bench.clips.scenes import Image

_FAST = {
    "libx264": {"preset": "veryfast"},
    "libx265": {"preset": "ultrafast", "x265-params": "log-level=none:pools=none"},
    "libvpx": {"deadline": "realtime", "cpu-used": "8"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8"},
}
_TICK = Fraction(1, 60000)
# Players take untagged video of this many lines for BT.709, so it is written that way, and tagged.
_HD_LINES = 720
_BT709, _BT601 = 1, 6


def write_clip(
    path: str | Path,
    frames: Iterable[Image],
    fps: float | Fraction = 24,
    *,
    times: Sequence[float] | None = None,
    audio: NDArray[np.floating] | None = None,
    sample_rate: int = 48000,
    audio_codec: str = "aac",
    codec: str = "libx264",
    pix_fmt: str = "yuv420p",
    gop: int | None = None,
    crf: int = 20,
    bit_rate: int | None = None,
    options: dict[str, str] | None = None,
) -> Path:
    """Encode RGB (or grey) frames, one at a time, in the container that the suffix names.

    `times` gives each frame's seconds, for a variable rate. `audio` holds samples in -1..1, as (n,) or
    (channels, n). `bit_rate` replaces `crf`, and `options` go to the encoder.
    """
    frames = iter(frames)
    first = next(frames)
    rate = Fraction(fps).limit_denominator(1001)
    tick = 1 / rate if times is None else _TICK
    quality = {} if bit_rate else {"crf": str(crf)}
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate, options=_FAST.get(codec, {}) | quality | (options or {}))
        encoder = stream.codec_context
        encoder.height, encoder.width = first.shape[:2]
        encoder.pix_fmt = pix_fmt
        encoder.time_base = stream.time_base = tick
        encoder.thread_count = 1
        matrix = "ITU709" if min(first.shape[:2]) >= _HD_LINES else "ITU601"
        if pix_fmt.startswith("yuv"):
            encoder.colorspace = _BT709 if matrix == "ITU709" else _BT601
        if gop:
            encoder.gop_size = gop
        if bit_rate:
            encoder.bit_rate = bit_rate
        sound = [] if audio is None else _encode_sound(container, audio, sample_rate, audio_codec)

        converter = av.video.reformatter.VideoReformatter()
        for index, image in enumerate(chain([first], frames)):
            frame = av.VideoFrame.from_ndarray(
                np.ascontiguousarray(image), "rgb24" if image.ndim == 3 else "gray"
            )
            frame = converter.reformat(frame, format=pix_fmt, dst_colorspace=matrix, threads=1)
            frame.time_base = tick
            frame.pts = index if times is None else round(times[index] / tick)
            container.mux(stream.encode(frame))
            while sound and sound[-1].pts * sound[-1].time_base <= frame.time:
                container.mux(sound.pop())
        container.mux(stream.encode() + sound[::-1])
    return Path(path)


def _encode_sound(
    container: av.container.OutputContainer, audio: NDArray[np.floating], sample_rate: int, codec: str
) -> list[av.Packet]:
    """The track's packets, last first."""
    samples = np.ascontiguousarray(np.atleast_2d(audio), np.float32)
    layout = {1: "mono", 2: "stereo", 6: "5.1"}[len(samples)]
    stream = container.add_stream(codec, sample_rate, layout=layout)
    frame = av.AudioFrame.from_ndarray(samples, "fltp", layout)
    frame.sample_rate, frame.time_base, frame.pts = sample_rate, Fraction(1, sample_rate), 0
    return (stream.encode(frame) + stream.encode())[::-1]
