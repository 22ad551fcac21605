"""Paths as results store them, so that a folder can be moved or sent and names nobody."""

import os
from pathlib import Path


def portable(file: str | Path, start: Path) -> str:
    """`file` as seen from the folder `start`, or from `~` where that would spell out the user's home."""
    file, start, home = Path(file).absolute(), start.resolve(), Path(os.path.realpath(home_folder()))
    # A home at the top of the disk, as containers have, names nobody.
    if len(home.parts) > 2 and file.is_relative_to(home) and not start.is_relative_to(home):
        return Path("~", file.relative_to(home)).as_posix()
    try:
        path = Path(os.path.relpath(file, start)).as_posix()
    except ValueError:  # on Windows there is no path from one drive to another
        return file.as_posix()
    return f"./{path}" if starts_at_home(path) else path


def located(stored: str, start: Path) -> Path:
    """The absolute path that `portable` was given. `start` has been resolved."""
    if starts_at_home(stored):
        return Path(os.path.realpath(home_folder())) / stored[2:]
    return Path(os.path.normpath(start / stored))


def starts_at_home(stored: str) -> bool:
    """Such a path is no use as a link in a page."""
    return stored.partition("/")[0] == "~"


def home_folder() -> str:
    return os.path.expanduser("~")  # noqa: PTH111, which raises for a user who has none
