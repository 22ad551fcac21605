"""A sweep as one page, on which checkpoints read as a curve."""

from math import ceil, floor
from pathlib import Path

from cineeval.batch.store import PAGE_FILE
from cineeval.comparison.page import warning_values
from cineeval.comparison.result import Sweep
from cineeval.paths import located
from cineeval.report.links import href
from cineeval.report.page import render_page
from cineeval.report.wording import Phrasebook
from cineeval.score.scale import HIGHEST_SCORE

# The finest keeps a difference that nobody would see from filling the chart.
_STEPS = (0.1, 0.25, 0.5, 1)
_MOST_STEPS = 5
_LEAST_STEPS = 3


def render_sweep(sweep: Sweep, page_dir: Path) -> str:
    say, judge = Phrasebook("comparison", sweep.lang, sweep.outline), sweep.method.judge_model
    folders = {run.name: located(run.folder, page_dir.resolve()) for run in sweep.runs}
    return render_page(
        "comparison/sweep.html.j2",
        lang=sweep.lang,
        title=f"{sweep.runs[0].name} … {sweep.runs[-1].name}",
        sweep=sweep,
        say=say,
        facts=[
            say("sweep.items", items=sweep.items),
            *([say("fact.prompts", prompts=sweep.prompts)] if sweep.prompts < sweep.items else []),
            sweep.outline.title or sweep.rubric,
            say("fact.judge", model=judge) if judge else say("fact.no_judge"),
        ],
        **warning_values(sweep.warnings, sweep.runs, say),
        marks=_marks([score for run in sweep.runs for score in (run.mean, *(run.ci or ()))]),
        links={
            name: (folder / PAGE_FILE).is_file() and f"{href(folder, page_dir, f'linked/{at}')}/{PAGE_FILE}"
            for at, (name, folder) in enumerate(folders.items())
        },
    )


def _marks(scores: list[float]) -> list[float]:
    """Round scores for the chart's axis, from under the lowest to over the highest."""
    low, high = min(scores), max(scores)
    step = next((step for step in _STEPS if high - low <= step * _MOST_STEPS), _STEPS[-1])
    last = max(ceil(high / step), min(floor(low / step) + _LEAST_STEPS, round(HIGHEST_SCORE / step)))
    return [round(at * step, 2) for at in range(min(floor(low / step), last - _LEAST_STEPS), last + 1)]
