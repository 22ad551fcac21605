"""The folder that a team keeps in git: where each file lies, and which rounds and versions there are."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, Field

from cineeval.batch.lock import LOCK_FILE, locked
from cineeval.documents import MAX_DOCUMENT_BYTES, read_document, write_document
from cineeval.errors import InputError
from cineeval.files import read_text, write_atomically
from cineeval.phrases import Lang
from cineeval.rubric.loader import load_rubric
from cineeval.rubric.schema import Rubric, fold

FORMAT = 1
STATE_FILE, RUBRIC_FILE, RULINGS_FILE = "calibration.json", "rubric.toml", "rulings.csv"
_LOCK_WAIT_S = 30
_IGNORED = f"{LOCK_FILE}\nruns/\n~$*\n"


class Round(BaseModel):
    """One batch of clips, with what people said of them."""

    name: str
    scans: Annotated[list[str], Field(min_length=1)]  # the rubric's versions that scored it, oldest first
    limit: int | None = None  # of the cases on its blind sheets
    sample: int = 0  # other items mixed in with them


class State(BaseModel):
    format: int = FORMAT
    lang: Lang = "en"
    versions: Annotated[list[str], Field(min_length=1)]  # of the rubric, oldest first
    rounds: list[Round] = []


class Folder:
    def __init__(self, path: Path, state: State) -> None:
        self.path, self.state = path, state
        self.rubric_file, self.rulings_file = path / RUBRIC_FILE, path / RULINGS_FILE
        self._rubrics: dict[str, Rubric] = {}

    @classmethod
    def open(cls, path: Path) -> Self:
        return cls(path, read_document(_state_file(path), State))

    @classmethod
    def create(cls, path: Path, rubric_text: str, version: str, lang: Lang) -> Self:
        folder = cls(path, State(lang=lang, versions=[version]))
        own = folder.rubric_file
        if own.exists() and read_text(own, max_bytes=MAX_DOCUMENT_BYTES) != rubric_text:
            raise InputError(
                f"{own}: is another rubric than the run's, and would be lost; give another --dir"
            )
        write_atomically(folder.version_file(version), rubric_text)
        write_atomically(own, rubric_text)
        if not (path / ".gitignore").exists():
            write_atomically(path / ".gitignore", _IGNORED)
        folder.save()
        return folder

    def save(self) -> None:
        write_document(self.path / STATE_FILE, self.state)

    @property
    def version(self) -> str:
        return self.state.versions[-1]

    def rubric(self, version: str | None = None) -> Rubric:
        """As it was when that version, by default the latest, was made."""
        version = version or self.version
        if version not in self._rubrics:
            self._rubrics[version] = load_rubric(self.version_file(version))
        return self._rubrics[version]

    def find_round(self, name: str) -> Round | None:
        return next((each for each in self.state.rounds if fold(each.name) == fold(name)), None)

    def round(self, name: str | None) -> Round:
        """By default the latest."""
        rounds = self.state.rounds
        if found := self.find_round(name) if name else rounds and rounds[-1]:
            return found
        names = ", ".join(each.name for each in rounds) or "none"
        raise InputError(f"{self.path}: has no round{f' {name!r}' if name else ''}; it has {names}")

    def version_file(self, version: str) -> Path:
        return self.path / "rubrics" / f"{version_name(version)}.toml"

    def round_folder(self, name: str) -> Path:
        return self.path / "rounds" / file_name(name)

    def scan_folder(self, name: str, version: str) -> Path:
        return self.round_folder(name) / version_name(version)

    def stored(self, file: str | Path) -> str:
        """A path as it is kept: relative to this folder, so that it holds in another checkout."""
        return relative(file, self.path)

    def resolve(self, stored: str) -> Path:
        return (self.path / stored).resolve()


@contextmanager
def editing(path: Path) -> Iterator[Folder]:
    """The folder, for one writer at a time."""
    _state_file(path)
    with locked(path, busy="another command is changing this folder", wait_s=_LOCK_WAIT_S):
        yield Folder.open(path)


def relative(file: str | Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(Path(file).resolve(), start.resolve())).as_posix()
    except ValueError:  # on another drive
        return Path(file).resolve().as_posix()


def file_name(name: str) -> str:
    """One part of a path on any system, and another for each name."""
    return re.sub(r'[\x00-\x1f<>:"/\\|?*%]|^[. ]|[. ]$', lambda found: f"%{ord(found[0]):02X}", name)


def version_name(version: str) -> str:
    return file_name(f"v{version}")


def _state_file(path: Path) -> Path:
    if not os.path.isfile(path / STATE_FILE):  # noqa: PTH113, which raises for a name that is too long
        raise InputError(
            f"{path}: has no {STATE_FILE}; start with `cineeval calibrate queue RUN`, or give --dir"
        )
    return path / STATE_FILE
