"""index.html: the means, and a sortable table that links to each report."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath
from urllib.parse import quote

from cineeval.batch.results import ItemResult, Run
from cineeval.batch.summary import BatchSummary, Slice, group_scores
from cineeval.batch.views.wording import BatchWording
from cineeval.report.page import render_page

# A browser sorts this many rows at once. The sheet has them all.
MAX_ITEMS_SHOWN = 5000
MAX_SLICES_SHOWN = 200
_MAX_PROMPT_CHARS = 160


@dataclass(frozen=True, slots=True)
class _Line:
    number: int
    id: str
    link: str | None
    verdict: str
    score: float | None
    parts: list[float | None]
    retakes: int | None
    labels: list[str]
    note: str


def render_index(run: Run, summary: BatchSummary, rows: Iterable[ItemResult]) -> str:
    say = BatchWording(run, summary)
    groups = run.outline.roles or {key: [key] for key in run.outline.paths}
    columns = [key for key in groups if key in (summary.roles or summary.dimensions)]

    def line(number: int, row: ItemResult) -> _Line:
        parts = {} if row.status == "gate_failed" else group_scores(groups, run.dimension_scores(row))
        prompt = row.prompt[:_MAX_PROMPT_CHARS] + "…" * (len(row.prompt) > _MAX_PROMPT_CHARS)
        return _Line(
            number=number,
            id=row.id,
            link=row.report and quote(row.report),
            verdict=row.status if row.passed is None or row.failed else "passed" if row.passed else "failed",
            score=row.score(run.metric),
            parts=[parts.get(key) for key in columns],
            retakes=row.retakes if row.report else None,
            labels=[*([say.name(row.category)] if row.category else []), *row.tags],
            note=row.error or say.listed(map(say.name, row.gate_failed_items)) or prompt,
        )

    def urgency(each: _Line) -> tuple[float, int]:
        failed = each.verdict in ("error", "incomplete")
        return (0 if failed else float("inf") if each.score is None else each.score), each.number

    lines = heapq.nsmallest(MAX_ITEMS_SHOWN, (line(*pair) for pair in enumerate(rows)), key=urgency)
    return render_page(
        "batch/batch.html.j2",
        lang=run.lang,
        title=PurePath(summary.out).name,
        say=say,
        run=run,
        summary=summary,
        names=[say.name(key) for key in columns],
        lines=lines,
        tags=_largest(summary.tags),
        categories=_largest(summary.categories),
    )


def _largest(slices: dict[str, Slice]) -> dict[str, Slice]:
    return dict(heapq.nlargest(MAX_SLICES_SHOWN, slices.items(), key=lambda pair: pair[1].items))
