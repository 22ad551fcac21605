"""Reading users' text files, and writing results so that a crash never leaves half a file."""

import os
import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from cineeval.errors import InputError

# What Notepad, Excel and WPS save. GB18030 includes GBK.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "cp950", "cp1252"]
# The bytes of a word in any of these: GB18030's four-byte letters hold digits, and UTF-16 is one word.
_WORD = re.compile(rb"\A[\xfe\xff]{2}.*|(?:[\x81-\xfe]\d[\x81-\xfe]\d|[@-\xff])++", re.DOTALL)


def reading(path: object) -> AbstractContextManager[None]:
    """Within it, a fault of the system's becomes a refusal that names `path`."""
    return _refusing(f"{path}: cannot be read")


def writing(path: object) -> AbstractContextManager[None]:
    """As `reading`."""
    return _refusing(f"{path}: cannot be written")


@contextmanager
def _refusing(message: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{message} ({error.strerror})") from error


def require_format(source: object, number: object, newest: int) -> None:
    """Refuse a file from a later version. A missing or malformed number is left to the caller."""
    if isinstance(number, int) and number > newest:
        raise InputError(f"{source}: has format {number}, which needs a newer cineeval")


def printable(name: str | Path) -> str:
    """A file's name as text that can be saved, even if it was unzipped in another encoding."""
    return os.fsencode(name).decode(errors="backslashreplace")


def read_bytes(path: Path, *, max_bytes: int) -> bytes:
    """A file's content, refused without being read whole if it is larger than `max_bytes`."""
    with reading(path):
        with path.open("rb") as file:
            data = b"" if path.stat().st_size > max_bytes else file.read(max_bytes + 1)
        too_large = max(len(data), path.stat().st_size) > max_bytes
    if too_large:
        raise InputError(f"{path}: is larger than the limit of {max_bytes / 2**20:g} MB")
    return data


def read_text(path: Path, *, max_bytes: int) -> str:
    """A text file in UTF-8, UTF-16, GBK, Big5 or Windows-1252, with its line ends as newlines."""
    import chardet

    data = read_bytes(path, max_bytes=max_bytes)
    # Shown the whole file, chardet lets English rows outvote the Chinese ones, and garbles those.
    sample = b"".join(dict.fromkeys(word + b"  " for word in _WORD.findall(data) if not word.isascii()))
    found = chardet.detect(
        sample, include_encodings=_ENCODINGS, no_match_encoding="utf-8", compat_names=False
    )
    with suppress(UnicodeError):
        if "\0" not in (text := data.decode(found["encoding"] or "utf-8")):
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InputError(f"{path}: is not text in UTF-8, UTF-16, GBK, Big5 or Windows-1252; save it as UTF-8")


def write_atomically(path: Path, content: str | bytes | Iterable[bytes]) -> None:
    """Write `path` whole or not at all, making its folder if need be. Text is saved as UTF-8."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    draft = path.parent / f".{uuid.uuid4().hex}.tmp"
    with writing(path):
        # Renaming over /dev/stdout or a pipe would replace it. A folder fails here, as it should.
        if path.exists() and (not path.is_file() or path.parent.as_posix() in ("/dev", "/dev/fd")):
            path.write_bytes(data if isinstance(data, bytes) else b"".join(data))
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            if isinstance(data, bytes):
                draft.write_bytes(data)
            else:
                with draft.open("wb") as file:
                    file.writelines(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
