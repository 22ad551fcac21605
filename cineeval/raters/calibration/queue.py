"""Step 1: take a batch in as a round, list its borderline cases, and hand out blind sheets for them."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel

from cineeval.batch.results import Batch, load_batch
from cineeval.errors import InputError
from cineeval.files import read_bytes, write_atomically, writing
from cineeval.phrases import Lang
from cineeval.raters.agreement.job import rubric_source
from cineeval.raters.calibration import blind, sheets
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
EARLIER_FOLDER = "earlier"  # within the ratings: sheets that a later one of the same rater holds whole
MAX_NAME_CHARS = 60  # of a round or a rater, which names a file


class Queue(BaseModel):
    format: int = FORMAT
    round: str
    rubric_version: str
    items: int
    cases: list[Case]
    queue: str  # its file
    page: str  # in the folder to hand over, if one was asked for
    to_rate: int  # clips on it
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
    hand_over_to: Path | None = None,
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
        warnings = _take_in(folder, batch, name, lang) if batch and name else []
        entry = folder.round(name)
        entry.limit, entry.sample = limit or entry.limit, entry.sample if sample is None else sample
        record = RoundRecord(folder, entry, ledger.current(), lang)
        if ratings:
            _add_ratings(record, ratings)
            record = RoundRecord(folder, entry, ledger.current(), lang)
        folder.save()

        cases = find_cases(record)
        items = sheets.blind_items(record, cases)
        sheets.write_queue(record, cases, lang)
        page = blind.write_blind_page(record, items, lang)
        if hand_over_to:
            page = blind.hand_over(record, items, hand_over_to, lang)
        waiting = record.waiting
        for rater in raters or (DEFAULT_RATERS if is_new else ()):
            sheet = record.path / RATINGS_FOLDER / f"{file_name(rater.strip())}.csv"
            # Rating a clip twice would be neither blind nor one score.
            unseen = [each for each in items if fold(rater) not in map(fold, record.rated.get(each.id, ()))]
            if any(fold(each.stem) == fold(sheet.stem) for each in record.filled):
                warnings.append(sheets.say(lang, "warning.filled", rater=rater))
            elif unseen:
                sheets.write_blind_sheet(sheet, record, unseen, lang)
                waiting = [*waiting, sheet]
        return Queue(
            round=entry.name,
            rubric_version=entry.scans[-1],
            items=len(record.items),
            cases=cases,
            queue=str(record.path / QUEUE_FILE),
            page=str(page),
            to_rate=len(items),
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


def _take_in(folder: Folder, batch: Batch, name: str, lang: Lang) -> list[str]:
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

    found = {
        "other_rubric": run.method.rubric_hash != folder.rubric(version).content_hash,
        "old_version": version != folder.version,
        "unscored": batch.without_scores,
        "no_judge": not run.method.judge_model,
    }
    values = {
        "run": batch.folder,
        "version": version,
        "rubric": folder.rubric_file,
        "count": found["unscored"],
    }
    return [sheets.say(lang, f"warning.{key}", **values) for key, holds in found.items() if holds]


def _add_ratings(record: RoundRecord, files: Sequence[Path]) -> None:
    """Copy them into the round, once they are known to read well beside those that it has.

    A rater who goes on after handing in a sheet hands in a longer one, which takes its place.
    """

    def scores_in(sheet: Path) -> set[tuple[object, ...]]:
        given = ((item, *pair) for item, raters in record.read([sheet]).by_item() for pair in raters.items())
        return {(item, fold(rater), *each) for item, rater, scores in given for each in scores.items()}

    kept = {sheet: scores_in(sheet) for sheet in record.filled}
    copies: dict[Path, tuple[Path, bytes]] = {}
    for file in files:
        copy, content = record.path / RATINGS_FOLDER / file.name, read_bytes(file, max_bytes=MAX_FILE_BYTES)
        if copy in record.filled and read_bytes(copy, max_bytes=MAX_FILE_BYTES) == content:
            continue
        new = scores_in(file)
        kept = {sheet: scores for sheet, scores in kept.items() if not scores <= new}
        if copy in kept or copy in copies:
            raise InputError(
                f"{file}: would replace other scores in {copy}; rename it, or copy it there yourself"
            )
        copies[copy] = file, content
    record.read([*kept, *(file for file, _ in copies.values())])
    for sheet in (each for each in record.filled if each not in kept):
        earlier = sheet.parent / EARLIER_FOLDER / sheet.name
        write_atomically(earlier, read_bytes(sheet, max_bytes=MAX_FILE_BYTES))
        with writing(sheet):
            sheet.unlink()
    for copy, (_, content) in copies.items():
        write_atomically(copy, content)
