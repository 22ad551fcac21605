"""The batch's folder while it runs: each result on disk as soon as it exists."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from cineeval.batch.inputs.preflight import Item
from cineeval.batch.marks import same_content
from cineeval.batch.places import REPORTS_FOLDER, folder_name
from cineeval.batch.replaced import set_aside
from cineeval.batch.results import RESULTS_FILE, RUN_FILE, ItemResult, Run, load_run, row_line
from cineeval.batch.rows import labels
from cineeval.documents import write_document
from cineeval.errors import InputError
from cineeval.files import printable, reading, write_atomically, writing
from cineeval.paths import portable
from cineeval.report.links import make_link

SUMMARY_FILE, SHEET_FILE, PAGE_FILE = "summary.json", "results.csv", "index.html"

_Standing = tuple[bool, bool, float, float]


class Store:
    """Holds where each row starts in results.jsonl, never the rows. Their paths are as on disk."""

    def __init__(self, folder: Path, items: Sequence[Item], *, fresh: bool = False) -> None:
        """Find the results that still hold, which with `fresh` is none. Nothing is written."""
        self._folder, self._items, self._path = folder, items, folder / RESULTS_FILE
        self._offsets: dict[str, int] = {}
        self._standings: dict[str, tuple[str, _Standing]] = {}  # by id, with the prompt's key
        self._replaced: list[int] = []
        self._moved: list[tuple[Item, str]] = []  # with the name that its report knows the video by
        # This refuses a newer format, and another program's run.json.
        self.earlier = load_run(folder) if (folder / RUN_FILE).exists() else None
        taken = [name for name in (RESULTS_FILE, SHEET_FILE, PAGE_FILE) if (folder / name).exists()]
        if taken and not self.earlier:
            raise InputError(f"{folder}: has a {taken[0]} that no batch wrote; give another --out")
        self._was_judged = bool(self.earlier and self.earlier.method.judge_model)
        by_id = {item.id: item for item in items}
        for offset, row in self._finished_rows():
            item = by_id.get(row.id)
            if fresh or not item or not _still_holds(row, item):
                self._replaced.append(offset)
            elif row.report and _has_content(folder / row.report):
                self._keep(row, offset)
                if row.video != printable(portable(item.video, folder)):
                    self._moved.append((item, Path(row.video).name))
            elif self._was_judged:
                self._replaced.append(offset)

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
            rows = map(ItemResult.model_validate_json, self._lines(self._replaced))
            set_aside(rows, self._folder, with_reports=self._was_judged)
        for item, name in self._moved:  # its page looks beside itself for a video of the old name
            if name and Path(item.video).is_file():
                make_link(self._folder / REPORTS_FOLDER / folder_name(item.id) / name, Path(item.video))
        if self._path.exists():
            self.tidy()
        write_document(self._folder / RUN_FILE, run)
        with writing(self._path):
            self._path.touch()

    def add(self, row: ItemResult) -> None:
        with writing(self._path), self._path.open("ab", buffering=0) as file:
            offset, line = file.tell(), row_line(self._as_stored(row))
            try:
                while line:
                    line = line[file.write(line) :]
            except OSError:
                file.truncate(offset)  # a later row must not be joined to half of this one
                raise
        self._keep(row, offset)

    def tidy(self) -> None:
        """Leave one row for each item that has one, in the source's order."""
        offsets: dict[str, int] = {}

        def lines() -> Iterator[bytes]:
            size = 0
            for row in self.rows():
                offsets[row.id], line = size, row_line(row)
                size += len(line)
                yield line

        write_atomically(self._path, lines())
        self._offsets = offsets

    def rows(self) -> Iterator[ItemResult]:
        items = [item for item in self._items if item.id in self._offsets]
        best = self._best()
        for line, item in zip(self._lines([self._offsets[item.id] for item in items]), items, strict=True):
            row = ItemResult.model_validate_json(line)
            yield self._as_stored(row.model_copy(update=labels(item) | {"best": item.id in best}))

    def _keep(self, row: ItemResult, offset: int) -> None:
        self._offsets[row.id] = offset
        if not row.failed:
            self._standings[row.id] = row.prompt_key, _standing(row)

    def _best(self) -> set[str]:
        """For each prompt, the id of its best video; of equals, the first."""
        leaders: dict[str, tuple[_Standing, str]] = {}
        for item in self._items:
            if item.id in self._standings:
                prompt, standing = self._standings[item.id]
                if prompt not in leaders or standing > leaders[prompt][0]:
                    leaders[prompt] = standing, item.id
        return {item_id for _, item_id in leaders.values()}

    def _as_stored(self, row: ItemResult) -> ItemResult:
        return row.with_paths(lambda path: portable(path, self._folder))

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


def _still_holds(row: ItemResult, item: Item) -> bool:
    return row.fingerprint == item.fingerprint(row.video_digest) and same_content(
        item.video, item.video_stamp, row.video_stamp, row.video_digest
    )


def _standing(row: ItemResult) -> _Standing:
    """By decision, then by score."""
    is_usable = row.decision in ("usable", "no_fault_found")
    return is_usable, row.status != "gate_failed", row.overall_score or 0, row.measured_score or 0


def _has_content(path: Path) -> bool:
    """After a power cut, a file that was written last may be there but empty."""
    return path.is_file() and path.stat().st_size > 0
