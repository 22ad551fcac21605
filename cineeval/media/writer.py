"""Writing a small video, for the self-test."""

from collections.abc import Sequence
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

_BITS_PER_PIXEL = 1  # generous, so that the encoder adds no faults of its own


def write_video(path: Path, frames: Sequence[NDArray[np.uint8]], fps: int) -> None:
    """RGB frames as MPEG-4 Part 2, which every build of FFmpeg can encode."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", fps)
        encoder = stream.codec_context
        encoder.height, encoder.width = frames[0].shape[:2]
        encoder.bit_rate = _BITS_PER_PIXEL * encoder.height * encoder.width * fps
        for rgb in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24")))
        container.mux(stream.encode())


def ffmpeg_version() -> str:
    return str(av.ffmpeg_version_info)
