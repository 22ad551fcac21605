"""A comparison as one page, with the worst regressions side by side."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count as count_up
from pathlib import Path

import numpy as np

from cineeval.batch.results import ItemResult
from cineeval.comparison.pairing import ItemPair
from cineeval.comparison.result import BatchComparison, Difference, Regression, Side
from cineeval.comparison.wording import ComparisonWording, interval_text, signed
from cineeval.errors import InputError
from cineeval.paths import located
from cineeval.report.html import saved_stills
from cineeval.report.links import href
from cineeval.report.page import render_page
from cineeval.report.wording import Phrasebook
from cineeval.score.result import Report, Retake

# Of each side, from its report's own page. Ten regressions then take two or three megabytes.
STILLS = 4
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
    top_retake: Retake | None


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

    numbers = count_up(1)

    def link(file: Path) -> str:
        return href(file, page_dir, f"linked/{next(numbers)}{file.suffix}")

    def side_by_side(regression: Regression) -> SideBySide:
        pair = by_id[regression.id]
        # A gate failure lowers every dimension alike, so the gate's own findings say more.
        falls = [] if regression.gate_failed_items else list(regression.dimensions.items())[:FALLS_SHOWN]
        one_file = pair.baseline.video == pair.candidate.video
        takes: dict[str, PlayerSide] = {
            side: _take(getattr(pair, side), getattr(regression, side), folder, link, one_file)
            for side, folder in folders.items()
        }
        return SideBySide(regression, pair.candidate.prompt, dict(falls), takes)

    return render_page(
        "comparison/comparison.html.j2",
        lang=comparison.lang,
        title=say.title(),
        comparison=comparison,
        say=say,
        **warning_values(comparison.warnings, comparison.runs.values(), say),
        signed=signed,
        interval_text=interval_text,
        axis_end=_axis_end,
        slices=[say.table(kind, MAX_SLICES) for kind in ("categories", "tags")],
        regressions=[side_by_side(regression) for regression in comparison.regressions],
        unpaired=comparison.unpaired[:MAX_UNPAIRED],
    )


def warning_values(warnings: Sequence[str], runs: Iterable[Side], say: Phrasebook) -> dict[str, object]:
    """For `warnings.html.j2`. It lists each run's own, so the line that quotes one of them is left out."""
    warned = [(say("heading.warned", name=run.name, count=run.warned), run) for run in runs]
    quoted = tuple(own[0] for _, run in warned for own in run.item_warnings.values())
    return {"cautions": [line for line in warnings if not line.endswith(quoted)], "warned": warned}


def _axis_end(differences: Sequence[Difference]) -> float:
    """Room for every mean and for the usual interval. The widest, of the smallest slices, run off the end."""
    reaches = [max(map(abs, each.ci)) for each in differences if each.ci]
    usual = np.quantile(reaches, 0.75, method="higher") if reaches else 0
    needed = max(usual, *(abs(each.difference) for each in differences))
    return next((end for end in _AXIS_ENDS if end >= needed), _AXIS_ENDS[-1])


def _take(
    result: ItemResult, score: float, folder: Path, link: Callable[[Path], str], one_file: bool
) -> PlayerSide:
    video, page = Path(result.video), folder / result.report if result.report else None
    if not (page and page.is_file()):
        return PlayerSide(score, link(video) if video.is_file() else None, [], None, {}, None)
    reasons = {}
    if report := _report(page.with_suffix(".json")):
        reasons = {key: each.reason or each.rule_reason for key, each in report.dimensions.items()}
        reasons |= {key: e.rule_reason for key, e in report.dimensions.items() if e.status == "not_judged"}
        reasons |= {item.item: item.note for item in report.gate.items}
    # A new checkpoint's clips are often written over the old, and must not be shown as the baseline's.
    playable = video.is_file() and not (one_file and video.stat().st_mtime > page.stat().st_mtime)
    stills = saved_stills(page)
    count = min(STILLS, len(stills))
    stills = [stills[len(stills) * (2 * at + 1) // (2 * count)] for at in range(count)]
    top_retake = report.retakes[0] if report and report.retakes else None
    return PlayerSide(score, link(video) if playable else None, stills, link(page), reasons, top_retake)


def _report(path: Path) -> Report | None:
    try:
        return Report.load(path)
    except InputError:
        return None
