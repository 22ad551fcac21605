"""What the pass leaves behind, kept out of memory until it is wanted."""

import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from cineeval.errors import InputError

# Enough that a short clip needs no disk.
_IN_MEMORY_BYTES = 8 * 2**20

Content = bytes | Callable[[], bytes]


class Spool:
    """Bytes under the number of a frame, or a function that makes them if they are asked for."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._places: dict[int, tuple[int, int]] = {}
        self._makers: dict[int, Callable[[], bytes]] = {}

    def add(self, frame: int, content: Content) -> None:
        if callable(content):
            self._makers[frame] = content
            return
        self._file = self._file or tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115 - see `clear`
        try:
            self._places[frame] = (self._file.seek(0, os.SEEK_END), len(content))
            self._file.write(content)
            self._file.flush()
        except OSError as error:
            raise InputError(
                f"the temporary folder cannot be written ({error.strerror}): set TMPDIR to one with room"
            ) from error

    def __contains__(self, frame: int) -> bool:
        return frame in self._places or frame in self._makers

    def __getitem__(self, frame: int) -> bytes:
        if frame in self._makers:
            return self._makers[frame]()
        offset, size = self._places[frame]
        assert self._file
        self._file.seek(offset)
        return self._file.read(size)

    def clear(self) -> None:
        if self._file:
            with suppress(OSError):  # closing tries once more to write what would not fit
                self._file.close()
        self._file, self._places, self._makers = None, {}, {}
