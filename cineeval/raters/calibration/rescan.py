"""Step 4: earlier rounds scored again by the latest version, and the verdicts that changed."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel

from cineeval.batch.job import OnProgress, OnResult, Request, run_batch
from cineeval.batch.marks import file_mark, prompt_key
from cineeval.batch.results import ItemResult, Run, load_batch
from cineeval.errors import InputError
from cineeval.evaluation.settings import Settings
from cineeval.files import write_atomically
from cineeval.judge.settings import JudgeSettings
from cineeval.phrases import Lang
from cineeval.raters.calibration.changes import Changes, find_changes, write_changes
from cineeval.raters.calibration.folder import FORMAT, Folder, Round, editing, file_name, version_name
from cineeval.raters.calibration.revision import pending_rulings
from cineeval.raters.calibration.rounds import RoundRecord
from cineeval.raters.calibration.rulings import Ledger
from cineeval.raters.calibration.scans import copy_of, save_scan
from cineeval.raters.calibration.sheets import say
from cineeval.rubric.loader import load_rubric
from cineeval.rubric.schema import Rubric
from cineeval.score.result import Usage

# What the judge is shown. Unless the user changes one, it stays as the round had it.
_KEPT_SETTINGS = ("max_frames", "frame_size", "repeats", "grouped")


class Rescan(BaseModel):
    format: int = FORMAT
    version: str
    complete: bool = True
    rounds: list[Changes] = []
    usage: Usage = Usage()
    warnings: list[str] = []


@dataclass(frozen=True)
class Job:
    """One round's batch."""

    round: str
    request: Request
    out: Path


def plan_rescan(
    folder: Folder, judge: JudgeSettings, names: Sequence[str], workers: int | None, lang: Lang
) -> tuple[list[Job], list[str]]:
    """A job for each round, of those named or all, that an older version first scored; and warnings."""
    if load_rubric(folder.rubric_file).content_hash != folder.rubric().content_hash:
        raise InputError(f"{folder.rubric_file}: has been edited; run `cineeval calibrate update` first")
    chosen = {each.name: each for each in map(folder.round, names)}.values() or folder.state.rounds
    rounds = [each for each in chosen if each.scans[0] != folder.version]
    if not rounds:
        raise InputError(
            f"{folder.path}: the scores are by the latest version, {folder.version}; make a new one with "
            "`cineeval calibrate update`"
        )
    warnings = []
    if pending := pending_rulings(folder, Ledger(folder).current()):
        warnings.append(say(lang, "warning.pending", count=pending))
    jobs = [job for each in rounds for job in _job(folder, each, judge, workers, warnings, lang)]
    if not jobs:
        raise InputError("\n".join([f"{folder.path}: has no clip that can be scored again", *warnings]))
    return jobs, warnings


def rescan(
    path: Path,
    judge: JudgeSettings,
    *,
    rounds: Sequence[str] = (),
    workers: int | None = None,
    lang: Lang | None = None,
    on_progress: OnProgress | None = None,
    on_result: OnResult | None = None,
) -> Rescan:
    """The same call resumes one that was cut short. The judge's limits hold for all rounds together."""
    if not judge.model:
        raise InputError("a re-scan needs a judge (--model), since only a judge reads the rulings")
    folder = Folder.open(path)
    lang = lang or folder.state.lang
    jobs, warnings = plan_rescan(folder, judge, rounds, workers, lang)
    result = Rescan(version=folder.version, warnings=warnings)
    for job in jobs:
        if (request := _within_budget(job.request, result.usage)) is None:
            result.complete = False
            result.warnings.append(say(lang, "warning.out_of_budget", round=job.round))
            break
        summary = run_batch(request, job.out, on_progress, on_result)
        result.usage.add(summary.usage)
        result.rounds.append(_record(path, job, result.version, result.warnings, lang))
        result.complete &= summary.complete
        if summary.stopped:
            result.warnings.append(say(lang, "warning.stopped", round=job.round, cause=summary.stopped))
            break
    return result


def _job(
    folder: Folder, entry: Round, judge: JudgeSettings, workers: int | None, warnings: list[str], lang: Lang
) -> Iterator[Job]:
    first = load_batch(folder.scan_folder(entry.name, entry.scans[0]))
    lines, left_out = [], dict[str, list[str]]()
    for result in first.results:
        if fault := _why_not(folder, result):
            left_out.setdefault(say(lang, f"left_out.{fault}"), []).append(result.id)
        else:
            lines.append(json.dumps(_manifest_entry(folder, result)) + "\n")
    warnings += [
        say(lang, "warning.left_out", round=entry.name, cause=cause, count=len(items), example=items[0])
        for cause, items in left_out.items()
    ]
    if lines:
        runs = folder.path / "runs" / file_name(entry.name)
        write_atomically(runs / "manifest.jsonl", "".join(lines))
        settings = _settings(first.run, folder.rubric(entry.scans[0]), judge, workers)
        request = Request(
            source=runs / "manifest.jsonl", rubric=folder.version_file(folder.version), settings=settings
        )
        yield Job(entry.name, request, runs / version_name(folder.version))


def _why_not(folder: Folder, result: ItemResult) -> str | None:
    """The name of the phrase that says why the item cannot be scored again."""
    if result.status == "error":
        return "failed"
    if not (mark := file_mark(folder.resolve(result.video))):
        return "video_gone"
    if result.fingerprint and mark != result.fingerprint:
        return "video_replaced"
    if not all(folder.resolve(photo).is_file() for photo in result.references):
        return "photo_gone"
    if not _brief_file(folder, result) and prompt_key(result.prompt) != result.prompt_key:
        return "prompt_cut"
    return None


def _brief_file(folder: Folder, result: ItemResult) -> Path | None:
    """A corrected reading says more than its text. Any other brief is used as the round recorded it."""
    file = folder.resolve(result.brief) if result.brief else None
    return file if file and file.suffix.lower() == ".json" and file.is_file() else None


def _manifest_entry(folder: Folder, result: ItemResult) -> dict[str, object]:
    file = _brief_file(folder, result)
    return {
        "id": result.id,
        "video": str(folder.resolve(result.video)),
        **({"brief": str(file)} if file else {"prompt": result.prompt}),
        "category": result.category,
        "reference": [str(folder.resolve(photo)) for photo in result.references],
        "first_frame": result.first_frame and str(folder.resolve(result.first_frame)),
        "tags": result.tags,
    }


def _settings(run: Run, rubric: Rubric, judge: JudgeSettings, workers: int | None) -> Settings:
    kept = {
        name: getattr(run.method, name)
        for name in _KEPT_SETTINGS
        if getattr(run.method, name) and getattr(judge, name) == getattr(JudgeSettings, name)
    }
    return Settings(
        judge=replace(judge, **kept),
        lang=run.lang,
        gate=run.method.gate if rubric.gate else not run.method.no_gate,
        weights=run.preset,
        custom_weights=run.custom_weights,
        fps=run.fps,
        workers=workers,
    )


def _within_budget(request: Request, spent: Usage) -> Request | None:
    judge = request.settings.judge
    calls = judge.max_calls and judge.max_calls - spent.calls
    tokens = judge.max_tokens and judge.max_tokens - spent.prompt_tokens - spent.completion_tokens
    if any(left is not None and left <= 0 for left in (calls, tokens)):
        return None
    judge = replace(judge, max_calls=calls, max_tokens=tokens)
    return replace(request, settings=replace(request.settings, judge=judge))


def _record(path: Path, job: Job, version: str, warnings: list[str], lang: Lang) -> Changes:
    """The folder is opened afresh, since others may have changed it while the batch ran."""
    with editing(path) as folder:
        entry = folder.round(job.round)
        save_scan(copy_of(load_batch(job.out), folder, entry.name))
        entry.scans = [each for each in folder.state.versions if each in (*entry.scans, version)]
        folder.save()
        record = RoundRecord(folder, entry, Ledger(folder).current())
        position = entry.scans.index(version)
        before, now = (scan.run.method for scan in record.scans[position - 1 : position + 1])
        if others := [
            name for name, value in now if name != "rubric_hash" and value != getattr(before, name)
        ]:
            warnings.append(say(lang, "warning.other_method", round=entry.name, fields=", ".join(others)))
        changes = find_changes(record, position)
        changes.reports = str(job.out / "index.html")
        write_changes(changes, folder.state.lang)
        return changes
