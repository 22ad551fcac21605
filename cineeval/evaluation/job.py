"""The main job: a video and its brief in, a report out."""

import asyncio
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Unpack

from cineeval.brief.model import Brief
from cineeval.brief.reader import read_brief
from cineeval.evaluation.blocking import running_aside
from cineeval.evaluation.conclude import conclude
from cineeval.evaluation.overlap import Overlap
from cineeval.evaluation.prepare import OnProgress, prepare
from cineeval.evaluation.prepared import Answers, Prepared
from cineeval.evaluation.saved import KEPT_STEM, keep_judged_report
from cineeval.evaluation.settings import EvaluateKeywords, Settings
from cineeval.files import writing
from cineeval.measure.analysis import Analysis
from cineeval.media.probing import VideoInput
from cineeval.phrases import phrase
from cineeval.rubric.loader import load_rubric
from cineeval.rubric.schema import Rubric
from cineeval.score.result import Report


def evaluate(
    path: VideoInput | Analysis,
    brief: str | Path | Brief,
    *,
    rubric: str | Path | Rubric = "film",
    out: str | Path | None = None,
    on_progress: OnProgress | None = None,
    **settings: Unpack[EvaluateKeywords],
) -> Report:
    """Evaluate the video at `path` against `brief`, which is text, a file or a `Brief`.

    `path` is a file, a folder of numbered pictures, frames in memory, or an analysis to be scored offline.
    `settings` are the command's options: `model`, `base_url`, `api_key`, `audio_model`, `lang`, `gate`,
    `weights`, `custom_weights`, `category`, `references`, `first_frame`, `fps`, `shots`, `workers` and the
    judge's limits.

    With no model, the video is measured and given its rule scores, offline. With `out`, the report is also
    written to that folder. Bad input raises `InputError`; a judge's failure is in the report's status.
    """
    return run(
        path, read_brief(brief), load_rubric(rubric), Settings.from_keywords(**settings), out, on_progress
    )


async def evaluate_async(
    path: VideoInput | Analysis,
    brief: str | Path | Brief,
    *,
    rubric: str | Path | Rubric = "film",
    out: str | Path | None = None,
    on_progress: OnProgress | None = None,
    **settings: Unpack[EvaluateKeywords],
) -> Report:
    """As `evaluate`, leaving the event loop free while the video is measured."""
    chosen = Settings.from_keywords(**settings)
    given, loaded = await asyncio.to_thread(lambda: (read_brief(brief), load_rubric(rubric)))
    if not chosen.judge.model:
        return await asyncio.to_thread(run, path, given, loaded, chosen, out, on_progress)
    overlap = Overlap(given, chosen, on_progress)
    judging = asyncio.create_task(overlap.judge())
    try:
        prepared = await asyncio.to_thread(overlap.prepare, partial(_prepare, path, loaded, chosen, out))
        answers = await judging
    finally:
        judging.cancel()
        await asyncio.gather(judging, return_exceptions=True)
    return await asyncio.to_thread(finish, prepared, answers, out)


def run(
    video: VideoInput | Analysis,
    brief: Brief,
    rubric: Rubric,
    settings: Settings,
    out: str | Path | None = None,
    on_progress: OnProgress | None = None,
) -> Report:
    measure = partial(_prepare, video, rubric, settings, out)
    if not settings.judge.model:
        return finish(measure(brief, on_progress), None, out)
    overlap = Overlap(brief, settings, on_progress)
    with running_aside(overlap.judge()) as judging:
        prepared = overlap.prepare(measure)
        answers = judging.result()
    return finish(prepared, answers, out)


def _prepare(
    video: VideoInput | Analysis,
    rubric: Rubric,
    settings: Settings,
    out: str | Path | None,
    brief: Brief | Callable[[], Brief],
    on_progress: OnProgress | None,
) -> Prepared:
    if out is not None:
        _check_writable(Path(out))
    return prepare(video, brief, rubric, settings, for_page=out is not None, on_progress=on_progress)


def finish(
    prepared: Prepared, answers: Answers | None, out: str | Path | None, *, in_batch: bool = False
) -> Report:
    report = conclude(prepared, answers)
    if out is not None:
        from cineeval.report.write import write_report

        if keep_judged_report(Path(out), report):
            report.warnings.append(phrase("media.saved.kept", report.lang, name=f"{KEPT_STEM}.html"))
        write_report(
            report,
            Path(out),
            video=prepared.video,
            stills=prepared.stills,
            references=prepared.references,
            origin_s=prepared.origin_s,
            in_batch=in_batch,
        )
    return report


def _check_writable(out: Path) -> None:
    """Before anything is paid for, and without leaving a folder behind if the input is then refused."""
    with writing(out):
        existing = next(folder for folder in (out, *out.parents) if folder.exists())
        tempfile.TemporaryFile(dir=existing).close()
