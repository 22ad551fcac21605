"""Saved results: an analysis that stands in for its video, and a judged report that must outlast a rerun."""

import os
from pathlib import Path

from cineeval.errors import InputError
from cineeval.evaluation.settings import Settings
from cineeval.files import writing
from cineeval.measure.analysis import Analysis
from cineeval.score.result import Report

KEPT_STEM = "report.judged"


def saved_analysis(video: object, settings: Settings, *, judged: bool) -> Analysis | None:
    """The analysis that was given in a video's place: itself, or the JSON of `analyze` or of a report."""
    if isinstance(video, Analysis):
        analysis, name = video, "an Analysis"
    elif isinstance(video, str | os.PathLike) and Path(video).suffix.lower() == ".json":
        from cineeval.report.write import load_measured

        analysis, name = load_measured(Path(video))[0], f"{video}:"
    else:
        return None
    needs_frames = {
        "a judge": judged or None,
        "--shots": settings.shots,
        "--first-frame": settings.first_frame,
    }
    if needs := [need for need, value in needs_frames.items() if value is not None]:
        raise InputError(f"{name} holds no frames, which {needs[0]} needs; give the video, or do without")
    return analysis


def keep_judged_report(out: Path, new: Report) -> bool:
    """Move the folder's report aside if a judge put more into it than into `new`, and say whether."""
    old = _worth_of_file(out / "report.json")
    if old <= _worth(new) or old < _worth_of_file(out / f"{KEPT_STEM}.json"):
        return False
    with writing(out):
        for suffix in ("html", "md", "json"):  # the JSON last, so that a crash leaves it to be found again
            if (out / f"report.{suffix}").is_file():
                (out / f"report.{suffix}").replace(out / f"{KEPT_STEM}.{suffix}")
    return True


def _worth_of_file(path: Path) -> tuple[int, int]:
    try:
        return _worth(Report.load(path)) if path.is_file() else (0, 0)
    except InputError:
        return 0, 0


def _worth(report: Report) -> tuple[int, int]:
    """A judge's whole report, then its failing of the gate, then the more of its scores the better."""
    if report.method is None or not report.method.judge_model:
        return 0, 0
    if report.status == "complete":
        return 2, 0
    if report.status == "gate_failed":
        return int(report.usage.calls + report.usage.cache_hits > 0), 0
    return 0, sum(each.llm_score is not None for each in report.dimensions.values())
