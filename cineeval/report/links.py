"""How a page points at files: relatively, and without spelling out anybody's home folder."""

import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from cineeval.paths import portable, starts_at_home


def href(target: Path, page_dir: Path, alias: str | None = None) -> str:
    """Where no path will do, it goes through a symbolic link in `page_dir`, by default of the same name."""
    path = portable(target.resolve(), page_dir)
    if starts_at_home(path) or Path(path).is_absolute():
        path = alias or target.name
        make_link(page_dir / path, target)
    return quote(os.fsencode(path))


def make_link(link: Path, target: Path) -> None:
    """A symbolic link, in place of an earlier one. It is relative if a page's own link would be."""
    with suppress(OSError, ValueError):  # a real file of that name stays, and Windows may allow no links
        link.parent.mkdir(parents=True, exist_ok=True)
        if link.is_symlink():
            link.unlink()
        path = portable(target.resolve(strict=True), link.parent)
        link.symlink_to(target.resolve() if starts_at_home(path) else path)


def video_links(video: Path, page_dir: Path) -> list[str]:
    """Where the page looks for the video: where it is now, then beside the page, as when both are sent."""
    return list(dict.fromkeys([href(video, page_dir), quote(os.fsencode(video.name))]))
