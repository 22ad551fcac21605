"""The comparison: batch folders in, and out a verdict on the second of two, or a ranking of more."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import get_args, overload

from cineeval.batch.results import Batch, Run, load_batch
from cineeval.comparison.comparable import require_comparable
from cineeval.comparison.pairing import pair_up
from cineeval.comparison.result import BatchComparison, Side, Sweep
from cineeval.comparison.sides import sides_of
from cineeval.comparison.sweep import rank_runs
from cineeval.comparison.verdict import compare_pairs
from cineeval.documents import write_document
from cineeval.errors import InputError
from cineeval.files import write_atomically
from cineeval.phrases import Lang, phrase
from cineeval.rubric.loader import load_rubric
from cineeval.score.aggregate import outline_of
from cineeval.score.result import Outline

JSON_FILE = "comparison.json"
PAGE_FILE = "comparison.html"

RunFolder = str | Path


@overload
def compare(
    baseline: RunFolder, candidate: RunFolder, *, out: str | Path | None = None, lang: Lang | None = None
) -> BatchComparison: ...


@overload
def compare(
    first: RunFolder,
    second: RunFolder,
    third: RunFolder,
    /,
    *more: RunFolder,
    out: str | Path | None = None,
    lang: Lang | None = None,
) -> Sweep: ...


def compare(
    baseline: RunFolder,
    candidate: RunFolder,
    *more: RunFolder,
    out: str | Path | None = None,
    lang: Lang | None = None,
) -> BatchComparison | Sweep:
    """Compare folders that `evaluate_batch` wrote, pairing their items by id.

    Two give a `BatchComparison`, and more a `Sweep`. With `out`, comparison.json and comparison.html are
    written there. `lang` defaults to the last run's. Runs that were not scored in the same way, or that
    share no scored id, raise `InputError`.
    """
    return compare_runs([baseline, candidate, *more], None if out is None else Path(out), lang)


def compare_runs(
    folders: Sequence[RunFolder], out: Path | None, lang: Lang | None
) -> BatchComparison | Sweep:
    if lang not in (None, *get_args(Lang)):
        raise InputError(f"lang must be en or zh, not {lang!r}")
    batches = [load_batch(folder) for folder in folders]
    require_comparable(batches)
    lang = lang or batches[-1].run.lang
    sides, outline = sides_of(batches, out or Path()), _outline(batches[-1].run, lang)
    result: BatchComparison | Sweep
    if len(batches) == 2:
        pairing = pair_up(*batches)
        result = compare_pairs(batches, sides, pairing, outline, lang)
    else:
        _require_distinct(batches)
        result = rank_runs(batches, sides, outline, lang)
    result.warnings += _warnings(batches, sides, lang)
    if out is not None:
        from cineeval.comparison.page import render_comparison
        from cineeval.comparison.sweep_page import render_sweep

        write_document(out / JSON_FILE, result)
        if isinstance(result, BatchComparison):
            write_atomically(out / PAGE_FILE, render_comparison(result, pairing.scored, out))
        else:
            write_atomically(out / PAGE_FILE, render_sweep(result, out))
    return result


def _require_distinct(batches: Sequence[Batch]) -> None:
    folders = [batch.folder.resolve() for batch in batches]
    for batch, folder in zip(batches, folders, strict=True):
        if folders.count(folder) > 1:
            raise InputError(f"{batch.folder}: is given twice")


def _outline(run: Run, lang: Lang) -> Outline:
    """A run keeps its rubric's names in one language. The other's need the rubric itself."""
    if lang != run.lang:
        with suppress(InputError):
            rubric = load_rubric(run.rubric_source or run.rubric)
            if rubric.content_hash == run.method.rubric_hash:
                return outline_of(rubric, lang)
    return run.outline


def _warnings(batches: Sequence[Batch], sides: Sequence[Side], lang: Lang) -> Iterator[str]:
    if len({batch.run.method.judge_digest for batch in batches}) > 1:
        yield phrase("comparison.warning.other_judge", lang)
    for side in sides:
        for item, warnings in list(side.item_warnings.items())[:1]:
            values = {"name": side.name, "count": side.warned, "example": item, "warning": warnings[0]}
            yield phrase("comparison.warning.warned", lang, **values)
