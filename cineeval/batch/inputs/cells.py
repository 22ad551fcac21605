"""A manifest's paths and lists, as people type them and as other programs save them."""

import os
import re
import stat
from pathlib import Path

from cineeval.errors import InputError
from cineeval.files import printable
from cineeval.media.probing import picture_files

_BETWEEN_TAGS = re.compile(r"[,;|\n，；、｜]")
_BETWEEN_PATHS = (re.compile(r"[;|\n；｜]"), _BETWEEN_TAGS)


def split_tags(cell: str) -> list[str]:
    return _BETWEEN_TAGS.split(_unbracketed(cell))


def split_paths(base: Path, cell: str) -> list[str]:
    """A name may hold a comma, so a cell is split only as far as it must be to name files."""
    cell = _unbracketed(cell)
    parts = [cell]
    for separator in _BETWEEN_PATHS:
        if all(os.path.isfile(base / part) for part in parts):  # noqa: PTH113
            break
        parts = [part.strip() for part in separator.split(cell) if part.strip()]
    return parts


def unquoted(text: str) -> str:
    """Windows' "Copy as path" adds quotes."""
    text = text.strip()
    return text[1:-1].strip() if text[:1] + text[-1:] in ('""', "''", "“”") else text


def _unbracketed(cell: str) -> str:
    """pandas saves a list as ['a', 'b']."""
    return cell[1:-1] if re.fullmatch(r"\[(['\"].*['\"])?\]", cell) else cell


def find_file(base: Path, typed: str, role: str = "", *, or_pictures: bool = False) -> str:
    """The absolute path of a file, or a folder of pictures, typed as on this system or as on Windows."""
    label = f"{role} {printable(typed)}".lstrip()
    if re.match(r"\w{2,}://", typed):
        raise InputError(f"{label}: is an address; download it and give its path")
    cause = "no such file"
    for spelling in dict.fromkeys([typed, os.path.expanduser(unquoted(typed).replace("\\", "/"))]):  # noqa: PTH111
        try:
            mode = (base / spelling).stat().st_mode
            if stat.S_ISREG(mode) or (or_pictures and stat.S_ISDIR(mode) and picture_files(base / spelling)):
                return str(base / spelling)
            cause = "is not a file"
        except (FileNotFoundError, ValueError):
            continue
        except OSError as error:
            cause = f"cannot be read ({error.strerror})"
    raise InputError(f"{label}: {cause}")
