"""results.csv: a row for each item, and a column for each score."""

from collections.abc import Iterable
from pathlib import Path

from cineeval.batch.results import ItemResult, Run
from cineeval.batch.summary import group_scores
from cineeval.tables import write_csv

_DECIMALS = 4
_FIRST = ("id", "status", "overall_score", "rule_score", "passed", "gate_passed", "error", "category", "tags")
_LAST = (
    *("gate_failed_items", "retakes", "warnings", "prompt", "video", "report"),
    *("decision", "best", "measured_score", "causes", "defect_types", "unchecked", "prompt_source"),
)


def write_sheet(path: Path, run: Run, rows: Iterable[ItemResult]) -> None:
    outline = run.outline
    groups = {f"role:{key}": keys for key, keys in outline.roles.items()}
    groups |= {f"layer:{key}": keys for key, keys in outline.layers.items()}

    def cells(row: ItemResult) -> list[object]:
        # The lowest score that a gate failure counts as in a mean is no score of its own.
        scores = {} if row.status == "gate_failed" else run.dimension_scores(row)
        means = group_scores(groups, scores)
        values = [getattr(row, name) for name in _FIRST]
        values += [*map(means.get, groups), *map(scores.get, outline.paths)]
        return [_cell(value) for value in (*values, *(getattr(row, name) for name in _LAST))]

    write_csv(path, [*_FIRST, *groups, *outline.paths, *_LAST], map(cells, rows))


def _cell(value: object) -> object:
    if isinstance(value, list):
        return "; ".join(value)
    return round(value, _DECIMALS) if isinstance(value, float) else value
