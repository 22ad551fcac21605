"""Keeping results that no longer apply. A run with a forgotten --model would otherwise erase paid work."""

from collections.abc import Iterable
from itertools import count
from pathlib import Path

from cineeval.batch.places import REPORTS_FOLDER, folder_name, without_machine_paths
from cineeval.batch.results import ItemResult, row_line
from cineeval.files import writing
from cineeval.paths import portable

REPLACED_FILE = "replaced.jsonl"
REPLACED_FOLDER = "replaced"  # as deep as reports/, so that its pages still find their videos


def set_aside(rows: Iterable[ItemResult], out: Path, *, with_reports: bool) -> None:
    """Add the rows to replaced.jsonl, and perhaps move their reports out of the way of the next."""
    with writing(out / REPLACED_FILE), (out / REPLACED_FILE).open("ab") as file:
        for old in rows:
            # Format 1 stored absolute paths.
            row = old.with_paths(lambda path: portable(path, out) if Path(path).is_absolute() else path)
            row.error = row.error and without_machine_paths(row.error, out, [old.video])
            row.report, row.best = _move_report(row, out) if with_reports else None, False
            file.write(row_line(row))
            file.flush()


def _move_report(row: ItemResult, out: Path) -> str | None:
    folder = out / REPORTS_FOLDER / folder_name(row.id)
    if not folder.is_dir():
        return None
    places = (Path(REPLACED_FOLDER, f"{folder.name}.{number}") for number in count(1))
    place = next(each for each in places if not (out / each).exists())
    (out / REPLACED_FOLDER).mkdir(exist_ok=True)
    folder.rename(out / place)
    return (place / "report.html").as_posix()
