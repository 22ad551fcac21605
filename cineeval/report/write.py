"""Saving a report in its three forms, and opening a saved one."""

import json
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticSerializationError

from cineeval.errors import InputError
from cineeval.files import read_text, write_atomically
from cineeval.measure.analysis import MAX_FILE_BYTES, Analysis
from cineeval.media.stills import Still
from cineeval.report.html import Playback, render_html
from cineeval.report.markdown import render_markdown
from cineeval.report.thumbnails import ReferenceImages, Thumbnails
from cineeval.score.result import Report

COVER_FILE = "still.jpg"


class _SavedKind(BaseModel):
    format: int | None = None
    rubric: object = None  # a report has one, an analysis none


def write_report(
    report: Report,
    out_dir: Path,
    *,
    video: Path | None = None,
    stills: Iterable[Still] = (),
    references: ReferenceImages | None = None,
    origin_s: float = 0.0,
    in_batch: bool = False,
) -> list[Path]:
    """Write report.json, report.md and report.html, each whole or not at all, beside whatever is there.

    `origin_s` is the timestamp of the video's first frame: reports count from it, and browsers from zero.
    A report `in_batch` links to the batch's page, and leaves a still for its row there.
    """
    # The JSON is saved before the others are rendered, so that nothing they do can lose the result.
    paths = [out_dir / f"report.{suffix}" for suffix in ("json", "md", "html")]
    write_atomically(paths[0], _json(report) + "\n")
    write_atomically(paths[1], render_markdown(report))
    thumbnails = Thumbnails(report, stills, [0.0] if references and references.first_frame else [])
    if in_batch and (cover := thumbnails.cover()):
        write_atomically(out_dir / COVER_FILE, cover.jpeg)
    playback = Playback.of(video, out_dir, origin_s)
    write_atomically(paths[2], render_html(report, playback, thumbnails, references, in_batch=in_batch))
    return paths


def _json(report: Report) -> str:
    try:
        return report.model_dump_json(indent=2)
    except PydanticSerializationError:  # a file name that is not Unicode, which only the slow way takes
        return json.dumps(report.model_dump(), ensure_ascii=False, allow_nan=False, indent=2)


def load_measured(path: Path) -> tuple[Analysis, Report | None]:
    """The measurements in a saved analysis or report, and the report if it is one."""
    try:
        heading = _SavedKind.model_validate_json(read_text(path, max_bytes=MAX_FILE_BYTES))
    except ValidationError as error:
        raise InputError.from_validation(path, error) from error
    report = None if heading.rubric is None else Report.load(path)
    analysis = report.analysis if report else Analysis.load(path) if heading.format else None
    if not (analysis and analysis.shots):
        raise InputError(f"{path}: has no shots; give the result of `evaluate` or `analyze --json`")
    return analysis, report
