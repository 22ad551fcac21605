"""One writer at a time in a folder of results."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from cineeval.errors import InputError
from cineeval.files import writing

LOCK_FILE = ".lock"


@contextmanager
def locked(folder: Path, *, busy: str, wait_s: float = 0) -> Iterator[None]:
    """Refuse with the cause `busy` if another process still holds the folder after `wait_s`.

    The system drops the lock when its holder dies, so a killed run leaves nothing to clear by hand.
    """
    with ExitStack() as stack:
        with writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            try:
                stack.enter_context(FileLock(folder / LOCK_FILE, timeout=wait_s))
            except Timeout:
                raise InputError(f"{folder}: {busy}") from None
        yield
