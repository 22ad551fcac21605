"""A folder of numbered pictures as a video."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from av import AudioFrame, VideoFrame

from cineeval.files import printable
from cineeval.media.notices import MediaError, Notice
from cineeval.media.pictures import open_picture, read_picture, rgb_of
from cineeval.media.planes import frame_of
from cineeval.media.source import Source
from cineeval.media.sources.numbered import NumberedDecoder, numbered_source

PICTURE_SUFFIXES = frozenset(
    [".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff", ".avif", ".ppm", ".tga"]
)
_NUMBER = re.compile(r"\d+")


@dataclass(frozen=True)
class FolderFootage:
    folder: Path
    names: tuple[str, ...]

    def decoder(self, *, threads: int = 1) -> AbstractContextManager[NumberedDecoder]:
        return nullcontext(NumberedDecoder(len(self.names), self._frame_at))

    def sound(self, seek_s: float | None) -> Iterator[AudioFrame]:
        return iter(())

    def _frame_at(self, number: int) -> VideoFrame | None:
        with suppress(MediaError):
            return frame_of(rgb_of(read_picture(self.folder / self.names[number])))
        return None


def probe_folder(folder: Path, fps: float | None) -> Source:
    names, others = list_sequence(folder)
    notices = _skips(names)
    if others:
        notices.append(Notice("pictures_left_out", {"count": len(others), "name": printable(others[0])}))
    sizes_bytes = [(folder / name).stat().st_size for name in names]
    return numbered_source(FolderFootage(folder, tuple(names)), folder, sizes_bytes, fps, notices)


def list_sequence(folder: Path) -> tuple[list[str], list[str]]:
    """The names of the folder's one sequence, in natural order, and those of any other pictures."""
    alike: dict[str, list[str]] = defaultdict(list)
    try:
        for entry in os.scandir(folder):
            name = Path(entry.name)
            if name.suffix.lower() in PICTURE_SUFFIXES and entry.name[0] != "." and entry.is_file():
                alike[_NUMBER.sub("/", name.stem).casefold()].append(entry.name)
    except OSError as error:
        raise MediaError.from_os_error(folder, error) from error
    sequences = sorted(
        sorted(names, key=lambda name: (_numbers(name), name))
        for pattern, names in alike.items()
        if "/" in pattern and len(names) > 1
    )
    if not sequences or is_animated(folder / sequences[0][0]):
        raise MediaError(folder, "no_pictures")
    names = sequences[0]
    twice = [pair for pair in pairwise(names) if _numbers(pair[0]) == _numbers(pair[1])]
    if len(sequences) > 1 or twice:
        first, second = map(printable, twice[0] if twice else (names[0], sequences[1][0]))
        raise MediaError(folder, "two_sequences", {"first": first, "second": second})
    return names, sorted(name for group in alike.values() if names[0] not in group for name in group)


def is_animated(path: Path) -> bool:
    with suppress(MediaError), open_picture(path) as picture:
        # A phone's JPEG and a TIFF can hold several pictures too.
        return picture.format in ("PNG", "WEBP", "AVIF") and getattr(picture, "is_animated", False)
    return False


def _numbers(name: str) -> list[int]:
    return [int(digits) for digits in _NUMBER.findall(name)]


def _skips(names: list[str]) -> list[Notice]:
    """The first step that is longer than the usual one, where a single number counts the pictures."""
    counters = [column for column in zip(*map(_numbers, names), strict=True) if len(set(column)) > 1]
    steps = list(pairwise(counters[0])) if len(counters) == 1 else []
    usual = min((after - before for before, after in steps), default=0)
    skips = ({"before": before, "after": after} for before, after in steps if after - before > usual)
    return [Notice("numbers_skip", dict(skip))] if (skip := next(skips, None)) else []
