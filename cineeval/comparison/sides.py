"""Each run on its own: its name, its warnings, and how often it has each defect and retake."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path

from cineeval.batch.results import Batch, ItemResult
from cineeval.batch.summary import MAX_ITEMS_LISTED
from cineeval.comparison.result import Side
from cineeval.files import printable
from cineeval.paths import portable


def sides_of(batches: Sequence[Batch], start: Path) -> list[Side]:
    """Their folders are given as seen from `start`."""
    folders = [batch.folder.resolve() for batch in batches]
    defect_rates = _rates(batches, lambda row: row.defect_types)
    retake_rates = _rates(batches, lambda row: row.retake_kinds)
    sides = []
    for at, (batch, name) in enumerate(zip(batches, _names(folders), strict=True)):
        warned = [row for row in batch.results if row.warnings]
        known = batch.run.has_decisions
        sides.append(
            Side(
                name=printable(name),
                folder=printable(portable(folders[at], start)),
                items=len(batch.results),
                warned=len(warned),
                item_warnings={row.id: row.warnings for row in islice(warned, MAX_ITEMS_LISTED)},
                regenerate_rate=share(batch, lambda row: row.decision == "regenerate") if known else None,
                defect_rates=defect_rates[at] if known else None,
                retake_rates=retake_rates[at] if known else None,
            )
        )
    return sides


def share(batch: Batch, counts: Callable[[ItemResult], bool]) -> float | None:
    """Of the items that were evaluated."""
    rows = _evaluated(batch)
    return sum(map(counts, rows)) / len(rows) if rows else None


def _evaluated(batch: Batch) -> list[ItemResult]:
    return [row for row in batch.results if not row.failed]


def _rates(
    batches: Sequence[Batch], keys_of: Callable[[ItemResult], Iterable[str]]
) -> list[dict[str, float] | None]:
    """Every run has the same keys, the commonest first."""
    evaluated = [_evaluated(batch) for batch in batches]
    counts = [Counter(key for row in rows for key in keys_of(row)) for rows in evaluated]
    keys = [key for key, _ in sum(counts, Counter[str]()).most_common()]
    return [
        {key: own[key] / len(rows) for key in keys} if rows else None
        for own, rows in zip(counts, evaluated, strict=True)
    ]


def _names(folders: list[Path]) -> list[str]:
    """Each folder's name, with as much more of its path as tells it from the others: v1/out and v2/out."""

    def name(folder: Path) -> str:
        others = [other.parts for other in folders if other != folder]
        depth = 1
        while any(parts[-depth:] == folder.parts[-depth:] for parts in others):
            depth += 1
        return Path(*folder.parts[-depth:]).as_posix()

    return [name(folder) for folder in folders]
