"""The batch's folder while it runs: each result on disk as soon as it exists."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from cineeval.batch.inputs.preflight import Item
from cineeval.batch.results import RESULTS_FILE, RUN_FILE, ItemResult, Run, load_run
from cineeval.batch.rows import labels
from cineeval.documents import write_document
from cineeval.errors import InputError
from cineeval.files import reading, write_atomically, writing

# Finished rows that no longer apply. A run with a forgotten --model would otherwise erase them.
REPLACED_FILE = "replaced.jsonl"
SUMMARY_FILE, SHEET_FILE, PAGE_FILE = "summary.json", "results.csv", "index.html"


class Store:
    """Holds where each row starts in results.jsonl, never the rows."""

    def __init__(self, folder: Path, items: Sequence[Item]) -> None:
        """Find the results that still hold. Nothing is written."""
        self._folder, self._items, self._path = folder, items, folder / RESULTS_FILE
        self._offsets: dict[str, int] = {}
        self._replaced: list[int] = []
        if (folder / RUN_FILE).exists():
            load_run(folder)  # refuses a newer format, and another program's run.json
        elif taken := [name for name in (RESULTS_FILE, SHEET_FILE, PAGE_FILE) if (folder / name).exists()]:
            raise InputError(f"{folder}: has a {taken[0]} that no batch wrote; give another --out")
        fingerprints = {item.id: item.fingerprint for item in items}
        for offset, row in self._finished_rows():
            if row.fingerprint != fingerprints.get(row.id):
                self._replaced.append(offset)
            elif row.report and _has_content(folder / row.report):
                self._offsets[row.id] = offset

    @property
    def replaced(self) -> int:
        return len(self._replaced)

    def missing(self) -> list[Item]:
        return [item for item in self._items if item.id not in self._offsets]

    def begin(self, run: Run) -> None:
        """In this order, a crash at any point leaves no row under a run.json that is not its own."""
        for draft in self._folder.glob(".*.tmp"):
            draft.unlink()
        for name in (SUMMARY_FILE, SHEET_FILE, PAGE_FILE):
            (self._folder / name).unlink(missing_ok=True)
        if self._replaced:
            replaced = self._folder / REPLACED_FILE
            with writing(replaced), replaced.open("ab") as file:
                file.writelines(line.rstrip() + b"\n" for line in self._lines(self._replaced))
        if self._path.exists():
            self.tidy()
        write_document(self._folder / RUN_FILE, run)
        with writing(self._path):
            self._path.touch()

    def add(self, row: ItemResult) -> None:
        with writing(self._path), self._path.open("ab", buffering=0) as file:
            offset, line = file.tell(), _line(row)
            try:
                while line:
                    line = line[file.write(line) :]
            except OSError:
                file.truncate(offset)  # a later row must not be joined to half of this one
                raise
        self._offsets[row.id] = offset

    def tidy(self) -> None:
        """Leave one row for each item that has one, in the source's order."""
        offsets: dict[str, int] = {}

        def lines() -> Iterator[bytes]:
            size = 0
            for row in self.rows():
                offsets[row.id], line = size, _line(row)
                size += len(line)
                yield line

        write_atomically(self._path, lines())
        self._offsets = offsets

    def rows(self) -> Iterator[ItemResult]:
        items = [item for item in self._items if item.id in self._offsets]
        for line, item in zip(self._lines([self._offsets[item.id] for item in items]), items, strict=True):
            yield ItemResult.model_validate_json(line).model_copy(update=labels(item))

    def _lines(self, offsets: list[int]) -> Iterator[bytes]:
        with self._path.open("rb") as file:
            for offset in offsets:
                file.seek(offset)
                yield file.readline()

    def _finished_rows(self) -> Iterator[tuple[int, ItemResult]]:
        """A damaged line is passed over, and so its item is done again."""
        with (
            reading(self._path),
            suppress(FileNotFoundError, NotADirectoryError),
            self._path.open("rb") as file,
        ):
            end = 0
            for line in file:
                end += len(line)
                try:
                    row = ItemResult.model_validate_json(line)
                except ValidationError:
                    continue
                if not row.failed:
                    yield end - len(line), row


def _line(row: ItemResult) -> bytes:
    """Scripts that use str.splitlines would break a row at these three, which JSON leaves unescaped."""
    text = row.model_dump_json()
    for character in "\x85\u2028\u2029":
        text = text.replace(character, f"\\u{ord(character):04x}")
    return text.encode() + b"\n"


def _has_content(path: Path) -> bool:
    """After a power cut, a file that was written last may be there but empty."""
    return path.is_file() and path.stat().st_size > 0
