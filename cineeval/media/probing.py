"""Opening whatever was given as a video, and what can be learnt of a path without reading it through."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import isclose
from numbers import Real
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from cineeval.errors import InputError
from cineeval.media.notices import MediaError, Notice
from cineeval.media.source import MAX_DURATION_S, Source
from cineeval.media.sources.container import open_container
from cineeval.media.sources.video_file import probe_file, sound_stream

VIDEO_SUFFIXES = frozenset(
    f".{name}"
    for name in (
        *("mp4", "m4v", "mov", "3gp", "mkv", "webm", "avi", "ts", "mts", "m2ts", "mpg", "mpeg", "vob"),
        *("flv", "wmv", "asf", "ogv", "mxf", "y4m", "ivf", "nut", "dv", "gif", "apng"),
    )
)
# These are videos only if they move.
ANIMATION_SUFFIXES = frozenset([".webp", ".avif", ".png"])
MIN_FPS, MAX_FPS = 0.01, 1000
# Fewer numbered pictures than this, met among videos, are someone's reference photos.
MIN_FOLDER_PICTURES = 5


class ArrayLike(Protocol):
    """A NumPy array or a tensor."""

    @property
    def shape(self) -> Any: ...


VideoInput: TypeAlias = str | os.PathLike[str] | ArrayLike | Sequence[Any]


def probe(video: VideoInput, fps: float | None = None) -> Source:
    """Open a file, a folder of pictures or frames in memory. `fps` is the rate of the last two.

    Raises InputError if there is no usable video.
    """
    if fps is not None and not (isinstance(fps, Real) and MIN_FPS <= float(fps) <= MAX_FPS):
        raise InputError(f"fps must be a number from {MIN_FPS} to {MAX_FPS}, not {fps!r}")
    fps = None if fps is None else float(fps)
    # Pillow is imported only for the sources that need it.
    if not isinstance(video, str | os.PathLike):
        from cineeval.media.sources.memory import probe_frames

        source = probe_frames(video, fps)
    elif os.path.isdir(video):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
        from cineeval.media.sources.folder import probe_folder

        source = probe_folder(Path(video), fps)
    else:
        source = _probe_by_content(Path(video))
        if fps and not isclose(fps, own := len(source.times_s) / source.duration_s, rel_tol=0.02):
            unused = Notice("rate_unused", {"own": round(own, 3), "fps": fps})
            source = replace(source, notices=[*source.notices, unused])
    if source.duration_s > MAX_DURATION_S:
        raise MediaError(source.path or "frames", "too_long", {"hours": MAX_DURATION_S // 3600})
    return source


def is_video_file(path: Path) -> bool:
    """Whether the name is a video's, or that of a PNG, WebP or AVIF that moves."""
    if path.suffix.lower() in ANIMATION_SUFFIXES:
        from cineeval.media.sources.folder import is_animated

        return is_animated(path)
    return path.suffix.lower() in VIDEO_SUFFIXES


def picture_files(folder: Path) -> list[Path]:
    """The frames of a folder of numbered pictures, in order. Any other folder has none."""
    from cineeval.media.sources.folder import list_sequence

    with suppress(MediaError):
        return [folder / name for name in list_sequence(folder)[0]]
    return []


def is_picture_folder(folder: Path) -> bool:
    """Whether a folder met among videos is itself one, and not a home for videos, thumbnails or photos."""
    return len(picture_files(folder)) >= MIN_FOLDER_PICTURES and not any(
        path.suffix.lower() in VIDEO_SUFFIXES for path in folder.iterdir()
    )


def has_sound(path: Path) -> bool:
    """Whether the file has a sound track. One that cannot be read has none."""
    with suppress(MediaError), open_container(path) as container:
        return sound_stream(container) is not None
    return False


def _probe_by_content(path: Path) -> Source:
    brand = b""
    with suppress(OSError):  # opening it as a video says why
        if path.is_file():
            with path.open("rb") as file:
                brand = file.read(12)[8:]
    if brand not in (b"WEBP", b"avis"):
        return probe_file(path)
    from cineeval.media.sources.animation import probe_webp, with_transparency

    return probe_webp(path) if brand == b"WEBP" else with_transparency(probe_file(path), path)
