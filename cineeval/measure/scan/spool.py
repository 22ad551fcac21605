"""What the pass leaves behind, kept out of memory until it is wanted."""

import os
import tempfile
from contextlib import suppress
from typing import IO

from cineeval.errors import InputError
from cineeval.media.planes import Frame

# Enough that a short clip needs no disk.
_IN_MEMORY_BYTES = 8 * 2**20


class Spool:
    """Bytes under the number of a frame."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._places: dict[int, tuple[int, int]] = {}

    def add(self, frame: int, content: bytes) -> None:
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
        return frame in self._places

    def __getitem__(self, frame: int) -> bytes:
        offset, size = self._places[frame]
        assert self._file
        self._file.seek(offset)
        return self._file.read(size)

    def clear(self) -> None:
        if self._file:
            with suppress(OSError):  # closing tries once more to write what would not fit
                self._file.close()
        self._file, self._places = None, {}


class StillSpool(Spool):
    """JPEGs, and the frames that a short clip holds instead: those give a still of any size, or a crop."""

    def __init__(self) -> None:
        super().__init__()
        self.held: dict[int, Frame] = {}

    def clear(self) -> None:
        super().clear()
        self.held = {}
