"""Step 1: take a batch in as a round, list its borderline cases, and hand out blind sheets for them."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from cineeval.batch.results import Batch, load_batch
from cineeval.errors import InputError
from cineeval.files import read_bytes, write_atomically
from cineeval.phrases import Lang
from cineeval.raters.agreement.job import rubric_source
from cineeval.raters.calibration import sheets
from cineeval.raters.calibration.cases import Case, find_cases
from cineeval.raters.calibration.folder import FORMAT, STATE_FILE, Folder, Round, editing, file_name
from cineeval.raters.calibration.rounds import RATINGS_FOLDER, RoundRecord
from cineeval.raters.calibration.rulings import QUEUE_FILE, Ledger
from cineeval.raters.calibration.scans import copy_of, same_video, save_scan
from cineeval.rubric.loader import parse_rubric, rubric_text
from cineeval.rubric.schema import fold
from cineeval.tables import MAX_FILE_BYTES

# The method has two people rate each case.
DEFAULT_RATERS = ("rater1", "rater2")
MAX_NAME_CHARS = 60  # of a round or a rater, which names a file


class Queue(BaseModel):
    format: int = FORMAT
    round: str
    rubric_version: str
    items: int
    cases: list[Case]
    queue: str  # its file
    page: str
    sheets: list[str]  # those that are still to be filled in
    warnings: list[str]


def queue_round(
    path: Path,
    run: Path | None = None,
    *,
    name: str | None = None,
    rubric: str | None = None,
    ratings: Sequence[Path] = (),
    raters: Sequence[str] = (),
    limit: int | None = None,
    sample: int | None = None,
    lang: Lang | None = None,
) -> Queue:
    """Without `run`, the latest round or that called `name` is brought up to date with its ratings."""
    batch = load_batch(run) if run else None
    if batch:
        name = (name or batch.folder.resolve().name).strip()
        if not batch.results:
            raise InputError(f"{batch.folder}: has no results yet")
    for each in [name, *raters] if name else raters:
        if not 0 < len(each.strip()) <= MAX_NAME_CHARS:
            raise InputError(f"{each!r}: a round's or a rater's name has 1 to {MAX_NAME_CHARS} characters")
    if batch and not (path / STATE_FILE).exists():
        _start(path, batch, rubric, lang)

    with editing(path) as folder:
        lang = lang or folder.state.lang
        is_new = bool(batch and name and not folder.find_round(name))
        ledger = Ledger(folder)
        if not is_new and ledger.in_queues([folder.round(name)]):
            file = folder.round_folder(folder.round(name).name) / QUEUE_FILE
            raise InputError(
                f"{file}: has rulings that would be lost; record them with `cineeval calibrate rule`"
            )
        warnings = _take_in(folder, batch, name) if batch and name else []
        entry = folder.round(name)
        entry.limit, entry.sample = limit or entry.limit, entry.sample if sample is None else sample
        record = RoundRecord(folder, entry, ledger.current())
        if ratings:
            _add_ratings(record, ratings)
            record = RoundRecord(folder, entry, ledger.current())
        folder.save()

        cases = find_cases(record)
        items = sheets.blind_items(record, cases)
        sheets.write_queue(record, cases, lang)
        sheets.write_blind_page(record, items, lang)
        waiting = record.waiting
        for rater in raters or (DEFAULT_RATERS if is_new else ()):
            sheet = record.path / RATINGS_FOLDER / f"{file_name(rater.strip())}.csv"
            # Rating a clip twice would be neither blind nor one score.
            unseen = [each for each in items if fold(rater) not in map(fold, record.rated.get(each.id, ()))]
            if any(fold(each.stem) == fold(sheet.stem) for each in record.filled):
                warnings.append(f"{rater} has filled in a sheet already, and it is left as it is")
            elif unseen:
                sheets.write_blind_sheet(sheet, record, unseen, lang)
                waiting = [*waiting, sheet]
        return Queue(
            round=entry.name,
            rubric_version=entry.scans[-1],
            items=len(record.items),
            cases=cases,
            queue=str(record.path / QUEUE_FILE),
            page=str(record.path / sheets.PAGE_FILE),
            sheets=list(dict.fromkeys(map(str, waiting))),
            warnings=warnings + record.warnings,
        )


def _start(path: Path, batch: Batch, rubric: str | None, lang: Lang | None) -> None:
    source = rubric or rubric_source(batch)
    text = rubric_text(source)
    found, run = parse_rubric(text, source), batch.run
    if (found.id, found.version) != (run.rubric, run.rubric_version):
        raise InputError(
            f"{batch.folder}: was scored by version {run.rubric_version} of the {run.rubric} rubric, which "
            f"{source} is not; give that one with --rubric"
        )
    Folder.create(path, text, found.version, lang or run.lang)


def _take_in(folder: Folder, batch: Batch, name: str) -> list[str]:
    """A batch of the same clips is the round again: resumed, or scored by another version."""
    run, version = batch.run, batch.run.rubric_version
    if run.rubric != folder.rubric().id or version not in folder.state.versions:
        raise InputError(
            f"{batch.folder}: was scored by version {version} of the {run.rubric} rubric, which "
            f"{folder.path} does not hold; make it with `cineeval calibrate update`, or give another --dir"
        )
    entry = folder.find_round(name)
    scan = copy_of(batch, folder, entry.name if entry else name)
    if entry:
        now = {result.id: result for result in scan.results}
        before = load_batch(folder.scan_folder(entry.name, entry.scans[0])).results
        if not all(each.id in now and same_video(each, now[each.id]) for each in before):
            raise InputError(f"{folder.path}: its round {name!r} has other clips; name this one with --round")
        entry.scans = [each for each in folder.state.versions if each in (*entry.scans, version)]
    else:
        folder.state.rounds.append(Round(name=name, scans=[version]))
    save_scan(scan)

    warnings = []
    if run.method.rubric_hash != folder.rubric(version).content_hash:
        warnings.append(f"{batch.folder}: its rubric calls itself version {version}, but differs from it")
    if version != folder.version:
        warnings.append(
            f"{batch.folder}: was scored by version {version}; give batches --rubric {folder.rubric_file}"
        )
    if lacking := batch.without_scores:
        warnings.append(
            f"{batch.folder}: items without scores: {lacking:,}; finish the batch, and queue it again"
        )
    if not run.method.judge_model:
        warnings.append(f"{batch.folder}: ran without a judge, so only people's ratings make cases")
    return warnings


def _add_ratings(record: RoundRecord, files: Sequence[Path]) -> None:
    """Copy them into the round, once they are known to read well beside those that it has."""
    copies: dict[Path, tuple[Path, bytes]] = {}
    for file in files:
        copy, content = record.path / RATINGS_FOLDER / file.name, read_bytes(file, max_bytes=MAX_FILE_BYTES)
        if copy in record.filled and read_bytes(copy, max_bytes=MAX_FILE_BYTES) == content:
            continue
        if copy in record.filled or copy in copies:
            raise InputError(
                f"{file}: would replace other scores in {copy}; rename it, or copy it there yourself"
            )
        copies[copy] = file, content
    record.read([*record.filled, *(file for file, _ in copies.values())])
    for copy, (_, content) in copies.items():
        write_atomically(copy, content)
