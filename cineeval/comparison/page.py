"""A comparison as one page, with the worst regressions side by side."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cineeval.batch.results import ItemResult
from cineeval.comparison.pairing import ItemPair
from cineeval.comparison.result import BatchComparison, Difference, Regression
from cineeval.comparison.wording import ComparisonWording, interval_text, signed
from cineeval.errors import InputError
from cineeval.media.probing import probe
from cineeval.media.stills import read_stills
from cineeval.paths import located
from cineeval.report.links import video_links
from cineeval.report.page import render_page
from cineeval.score.result import Report

# Ten regressions then take one or two megabytes.
STILLS = 4
STILL_SIDE_PX = 480
# Stills are decoded from the keyframe before each, so a long film shows only its opening.
MAX_FRAME = 1500
MAX_SLICES = 100
MAX_UNPAIRED = 500
FALLS_SHOWN = 3
_AXIS_ENDS = (0.1, 0.25, 0.5, 1, 2, 3, 4)


@dataclass(frozen=True)
class PlayerSide:
    """One side of a regression. Whatever has since been moved or deleted is left out."""

    score: float
    video: str | None
    stills: list[str]  # data URLs
    report: str | None
    reasons: dict[str, str]  # why it scored as it did, by dimension or gate item


@dataclass(frozen=True)
class SideBySide:
    regression: Regression
    prompt: str
    falls: dict[str, tuple[float, float]]
    takes: dict[str, PlayerSide]


def render_comparison(comparison: BatchComparison, pairs: Sequence[ItemPair], page_dir: Path) -> str:
    say = ComparisonWording(comparison)
    folders = {side: located(run.folder, page_dir.resolve()) for side, run in comparison.runs.items()}
    by_id = {pair.baseline.id: pair for pair in pairs}

    def side_by_side(regression: Regression) -> SideBySide:
        pair = by_id[regression.id]
        # A gate failure lowers every dimension alike, so the gate's own findings say more.
        falls = [] if regression.gate_failed_items else list(regression.dimensions.items())[:FALLS_SHOWN]
        one_file = pair.baseline.video == pair.candidate.video
        takes: dict[str, PlayerSide] = {
            side: _take(getattr(pair, side), getattr(regression, side), folder, page_dir, one_file)
            for side, folder in folders.items()
        }
        return SideBySide(regression, pair.candidate.prompt, dict(falls), takes)

    return render_page(
        "comparison/comparison.html.j2",
        lang=comparison.lang,
        title=say.title(),
        comparison=comparison,
        say=say,
        signed=signed,
        interval_text=interval_text,
        axis_end=_axis_end,
        slices=[say.table(kind, MAX_SLICES) for kind in ("categories", "tags")],
        regressions=[side_by_side(regression) for regression in comparison.regressions],
        unpaired=comparison.unpaired[:MAX_UNPAIRED],
    )


def _axis_end(differences: Sequence[Difference]) -> float:
    """Room for every mean and for the usual interval. The widest, of the smallest slices, run off the end."""
    reaches = [max(map(abs, each.ci)) for each in differences if each.ci]
    usual = np.quantile(reaches, 0.75, method="higher") if reaches else 0
    needed = max(usual, *(abs(each.difference) for each in differences))
    return next((end for end in _AXIS_ENDS if end >= needed), _AXIS_ENDS[-1])


def _take(result: ItemResult, score: float, folder: Path, page_dir: Path, one_file: bool) -> PlayerSide:
    def link(path: Path | None) -> str | None:
        return video_links(path, page_dir)[0] if path and path.is_file() else None

    video, page = Path(result.video), folder / result.report if result.report else None
    report = _report(page.with_suffix(".json")) if page and page.is_file() else None
    reasons = {}
    if report:
        reasons = {key: each.reason or each.rule_reason for key, each in report.dimensions.items()}
        reasons |= {key: e.rule_reason for key, e in report.dimensions.items() if e.status == "not_judged"}
        reasons |= {item.item: item.note for item in report.gate.items}
    # A new checkpoint's clips are often written over the old, and must not be shown as the baseline's.
    if not video.is_file() or (one_file and page and report and video.stat().st_mtime > page.stat().st_mtime):
        return PlayerSide(score, None, [], link(page), reasons)
    return PlayerSide(score, link(video), _stills(video), link(page), reasons)


def _report(path: Path) -> Report | None:
    try:
        return Report.load(path)
    except InputError:
        return None


def _stills(video: Path) -> list[str]:
    try:
        source = probe(video)
        frames = min(len(source.times_s), MAX_FRAME)
        stills = read_stills(
            source, [frames * (2 * n + 1) // (2 * STILLS) for n in range(STILLS)], STILL_SIDE_PX
        )
    except InputError:
        return []
    return [f"data:image/jpeg;base64,{base64.b64encode(still.jpeg).decode()}" for still in stills]
