"""Short texts that change when an input does."""

import hashlib
import os
from pathlib import Path

# With its size, this much of a file's start tells it from one regenerated under the same name.
_SAMPLE_BYTES = 2**16


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


def prompt_key(prompt: str) -> str:
    """The same however the text is spaced or wrapped."""
    return digest(" ".join(prompt.split()))


def file_mark(path: str | Path, *, dated: bool = False) -> str:
    """Empty if it cannot be read. `dated` adds its time, which sees more changes but is lost in a copy."""
    try:
        with Path(path).open("rb") as file:
            status, start = os.fstat(file.fileno()), file.read(_SAMPLE_BYTES)
    except OSError:
        return ""
    mark = f"{status.st_size}-{hashlib.sha256(start).hexdigest()[:16]}"
    return f"{mark}-{status.st_mtime_ns}" if dated else mark
