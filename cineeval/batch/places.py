"""Paths in a batch's folder: where each report goes, and how nothing there comes to name the machine."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from cineeval.files import printable
from cineeval.paths import home_folder, portable

REPORTS_FOLDER = "reports"
_MAX_NAME_CHARS = 60  # of up to four bytes each, within the usual limit of 255
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(com|lpt)\d")
_ABSOLUTE_FOLDERS = re.compile(r"""(?<![^\s'"(：（])(?:[A-Za-z]:)?[/\\](?:[^/\\\s'"]+[/\\]+)+""")


def folder_name(item_id: str) -> str:
    """The id itself where that is safe; never the same for two ids, even on a disk that ignores case."""
    name = re.sub(r"[^\w-]+", "_", unicodedata.normalize("NFKC", item_id))[:_MAX_NAME_CHARS].lstrip("-")
    if name.casefold() == item_id == name and not _RESERVED_ON_WINDOWS.fullmatch(name):
        return name
    return f"{name}~{hashlib.sha256(item_id.encode()).hexdigest()[:10]}"


def without_machine_paths(text: str, out: Path, files: Iterable[str] = ()) -> str:
    """A message with `files` as seen from the folder `out`, and any other absolute path cut to its end."""
    known = {printable(file): printable(portable(file, out)) for file in files if Path(file).is_absolute()}
    for folder in (out.absolute(), out.resolve()):
        known[printable(folder)] = printable(folder.name)
    if len(Path(home := home_folder()).parts) > 1:
        known[printable(home)] = "~"
    whole_paths = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    text = re.sub(rf"(?<![\w.])(?:{whole_paths})(?![\w.-])", lambda found: known[found[0]], printable(text))
    return _ABSOLUTE_FOLDERS.sub("…/", text)
