"""Stills from the pass, kept on disk until it is known which are wanted."""

import os
import tempfile
from typing import IO


class StillSpool:
    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._places: dict[int, tuple[int, int]] = {}

    def add(self, jpegs: dict[int, bytes]) -> None:
        for frame, jpeg in jpegs.items():
            self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115 - closed by `clear`
            self._places[frame] = (self._file.seek(0, os.SEEK_END), len(jpeg))
            self._file.write(jpeg)

    def get(self, frame: int) -> bytes | None:
        if self._file is None or frame not in self._places:
            return None
        offset, size = self._places[frame]
        self._file.seek(offset)
        return self._file.read(size)

    def clear(self) -> None:
        if self._file:
            self._file.close()
        self._file, self._places = None, {}
