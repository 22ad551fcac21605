"""Opening a media file so that FFmpeg reads that file and nothing else."""

import io
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from cineeval.errors import InputError

# Twice an 8K frame: room for any real video, while a forged header cannot claim gigabytes.
MAX_PIXELS = 8192 * 8192

_CONTAINER_OPTIONS = {
    # Playlists and concat lists would open other files or addresses, and text would play as video.
    "protocol_whitelist": "none",
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,gif,flv,asf,ogg,mxf,"
    "apng,webp_anim,yuv4mpegpipe,ivf,nut,dv",
}
DECODER_OPTIONS = {"max_pixels": str(MAX_PIXELS)}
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
    """The file's streams, or an InputError that says why they cannot be read."""
    if path.parts[:1] in (("http:",), ("https:",)):
        raise InputError(f"{path}: is an address; download the video and give its path")
    with ExitStack() as stack:
        try:
            if path.exists() and not path.is_file():
                raise InputError(f"{path}: is not a file")
            file = stack.enter_context(_File(path))
        except OSError as error:
            raise InputError(f"{path}: cannot be read ({error.strerror})") from error
        if path.stat().st_size == 0:
            raise InputError(f"{path}: is empty")
        try:
            container = av.open(
                file, "r", options=dict(DECODER_OPTIONS), container_options=dict(_CONTAINER_OPTIONS), **_TAGS
            )
        except (av.FFmpegError, OSError) as error:
            raise InputError(f"{path}: {_why_unreadable(path)}") from error
        yield stack.enter_context(container)


def _why_unreadable(path: Path) -> str:
    if path.suffix.lower() == ".webp" and "webp_anim" not in av.formats_available:
        return "WebP needs PyAV 19, which needs Python 3.12 or later; or save the video as MP4"
    return (
        "is not a video that can be read (not MP4, MOV, MKV, WebM, AVI, MPEG, GIF, FLV, WMV, Ogg or MXF, "
        "or cut off before its index)"
    )
