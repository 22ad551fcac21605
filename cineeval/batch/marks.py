"""Short texts that change when an input does."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

# With its size, this much of a file's start tells it from one regenerated under the same name.
_SAMPLE_BYTES = 2**16
_CHUNK_BYTES = 2**23


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def prompt_key(prompt: str) -> str:
    """The same however the text is spaced or wrapped."""
    return digest(" ".join(prompt.split()))


def file_mark(path: str | Path) -> str:
    """Its size and start; of a folder, those of its first picture. Empty if it cannot be read."""
    try:
        with next(iter(_files(Path(path))), Path(path)).open("rb") as file:
            status, start = os.fstat(file.fileno()), file.read(_SAMPLE_BYTES)
    except OSError:
        return ""
    return f"{status.st_size}-{hashlib.sha256(start).hexdigest()[:16]}"


def video_stamp(path: str) -> str:
    """Its mark, then a digest of its times. Cheap, and the same for as long as nothing touches the video."""
    try:
        statuses = [file.stat() for file in _files(Path(path))]
    except OSError:
        return ""
    return (
        f"{file_mark(path)} {digest(str([(each.st_mtime_ns, each.st_ctime_ns) for each in statuses]))[:12]}"
    )


def same_content(path: str, stamp: str, old_stamp: str, old_digest: str) -> bool:
    """Only a video that starts as it did and has other times, as a copy has, is read through."""
    if not stamp or stamp.partition(" ")[0] != old_stamp.partition(" ")[0]:
        return False
    return stamp == old_stamp or content_digest(path) == old_digest


def content_digest(path: str, on_progress: Callable[[], None] = lambda: None) -> str:
    """Of every byte of a file, or of a folder's pictures. Empty if it cannot be read."""
    total = hashlib.sha256()
    try:
        for each in _files(Path(path)):
            with each.open("rb") as file:
                while chunk := file.read(_CHUNK_BYTES):
                    total.update(chunk)
                    if len(chunk) == _CHUNK_BYTES:
                        on_progress()
    except OSError:
        return ""
    return total.hexdigest()[:24]


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    from cineeval.media.probing import picture_files

    return picture_files(path)
