"""Opening a media file so that FFmpeg reads that file and nothing else."""

import io
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, cast

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from cineeval.media.notices import MediaError
from cineeval.media.source import MAX_PIXELS

_CONTAINER_OPTIONS = {
    # Playlists and concat lists would open other files or addresses, and text would play as video.
    "protocol_whitelist": "none",
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,gif,flv,asf,ogg,mxf,apng,yuv4mpegpipe,ivf,nut,dv",
}
DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS)}
# FFmpeg's own decoders pass over the transparency that WebM keeps beside each packet.
_ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}
# PyAV 18 fails on a title in GBK unless told otherwise. PyAV 19 does not, and has dropped the option.
_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


class _File(io.FileIO):
    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        """Fail as FFmpeg expects. A damaged index asks for impossible places, and PyAV prints exceptions."""
        try:
            return super().seek(offset, whence)
        except OSError:
            return -1


@contextmanager
def open_container(path: Path) -> Iterator[InputContainer]:
    """The file's streams, or a MediaError that says why they cannot be read."""
    if path.parts[:1] in (("http:",), ("https:",)):
        raise MediaError(path, "address")
    with ExitStack() as stack:
        try:
            if path.exists() and not path.is_file():
                raise MediaError(path, "not_a_file")
            file = stack.enter_context(_File(path))
        except OSError as error:
            raise MediaError.from_os_error(path, error) from error
        if path.stat().st_size == 0:
            raise MediaError(path, "empty")
        try:
            container = av.open(
                file, "r", options=dict(DECODER_OPTIONS), container_options=dict(_CONTAINER_OPTIONS), **_TAGS
            )
        except (av.FFmpegError, OSError) as error:
            raise MediaError(path, "not_a_video") from error
        yield stack.enter_context(container)


def codec_of(stream: VideoStream, threads: int = 1) -> av.VideoCodecContext:
    """What decodes the stream's packets."""
    codec = stream.codec_context
    has_alpha = any(name.lower() == "alpha_mode" and value == "1" for name, value in stream.metadata.items())
    if has_alpha and codec.name in _ALPHA_DECODERS:
        own = codec
        codec = cast(av.VideoCodecContext, av.CodecContext.create(_ALPHA_DECODERS[own.name], "r"))
        codec.colorspace, codec.color_range = own.colorspace, own.color_range
    codec.options = dict(DECODER_OPTIONS)
    codec.thread_count, codec.thread_type = threads, "AUTO"
    return codec
