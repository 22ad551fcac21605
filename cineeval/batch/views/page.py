"""index.html: what is wrong with a batch's videos, each linked to its report, and then the means."""

import heapq
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath, PurePosixPath
from urllib.parse import quote

from cineeval.batch.results import ItemResult, Run
from cineeval.batch.summary import BatchSummary, Slice, group_scores
from cineeval.batch.views.wording import BatchWording
from cineeval.report.headline import DECISION_TONES, standing_key
from cineeval.report.page import render_page
from cineeval.report.wording import Phrasebook, Tone, fault_name
from cineeval.report.write import COVER_FILE
from cineeval.score.result import Decision, Retake

# A browser sorts this many rows at once. The sheet has them all.
MAX_ITEMS_SHOWN = 5000
MAX_SLICES_SHOWN = 200
_MAX_TEXT_CHARS = 160
_FAILED = "failed"  # stands for the decision of an item that has none


@dataclass(frozen=True, slots=True)
class _Line:
    number: int
    id: str
    link: str | None
    still: str | None
    prompt: str
    prompt_key: str
    decision: Decision | None
    status: str  # where it adds to the decision
    best: bool
    score: float | None
    parts: list[float | None]
    retakes: int
    top_retake: Retake | None
    causes: list[str]
    labels: list[str]
    note: str
    warnings: list[str]

    @property
    def urgency(self) -> tuple[int, float, int]:
        rank = 0 if self.decision is None else 1 if self.decision == "regenerate" else 2
        return rank, float("inf") if self.score is None else self.score, self.number


@dataclass(frozen=True)
class _Chip:
    """A filter. It keeps the rows that have its flag."""

    flag: str
    name: str
    count: int
    tone: Tone = "none"


def render_index(run: Run, summary: BatchSummary, rows: Iterable[ItemResult]) -> str:
    say = BatchWording(run, summary)
    own, report = (Phrasebook(file, run.lang, run.outline) for file in ("pages", "report"))
    groups = run.outline.roles or {key: [key] for key in run.outline.paths}
    axes = [key for key in groups if key in (summary.roles or summary.dimensions)]
    # Without a judge most of these would be empty, and the rest would crowd out the retakes.
    columns = axes if run.method.judge_model else []

    def status(row: ItemResult) -> str:
        if row.status == "gate_failed":
            return report("verdict.gate_failed")
        if row.passed is None or row.failed:
            return ""
        return report(standing_key(row.passed, row.decision))

    def line(number: int, row: ItemResult) -> _Line:
        parts = {} if row.status == "gate_failed" else group_scores(groups, run.dimension_scores(row))
        return _Line(
            number=number,
            id=row.id,
            link=row.report and quote(row.report),
            still=row.report and quote(str(PurePosixPath(row.report).with_name(COVER_FILE))),
            prompt=_shortened(row.prompt),
            prompt_key=row.prompt_key or row.id,
            decision=row.decision,
            status=status(row),
            best=row.best,
            score=row.score(run.metric),
            parts=[parts.get(key) for key in columns],
            retakes=row.retakes,
            top_retake=row.top_retake,
            causes=list(row.causes),
            labels=[*([say.name(row.category)] if row.category else []), *row.tags],
            note=row.error
            or " ".join(report("explain.failed_item", item=say.name(key)) for key in row.gate_failed_items),
            warnings=row.warnings,
        )

    lines = heapq.nsmallest(
        MAX_ITEMS_SHOWN, (line(*pair) for pair in enumerate(rows)), key=lambda each: each.urgency
    )
    by_prompt: dict[str, list[_Line]] = {}
    for each in lines:
        by_prompt.setdefault(each.prompt_key, []).append(each)
    decisions = {
        key or _FAILED: _Chip(
            key or _FAILED,
            report(f"decision.{key}") if key else own("list.failed"),
            sum(each.decision == key for each in lines),
            tone,
        )
        for key, tone in DECISION_TONES.items()
    }
    causes = Counter(cause for each in lines for cause in each.causes)
    faults = {key: _Chip(key, fault_name(key, run.lang), count) for key, count in causes.most_common()}
    has_seeds = len(by_prompt) < len(lines)
    return render_page(
        "batch/batch.html.j2",
        lang=run.lang,
        title=PurePath(summary.out).name,
        say=say,
        own=own,
        run=run,
        summary=summary,
        axes=[say.name(key) for key in axes],
        columns=[say.name(key) for key in columns],
        prompts=[sorted(seeds, key=lambda each: not each.best) for seeds in by_prompt.values()],
        shown=len(lines),
        shortened=_shortened,
        decisions=decisions,
        faults=faults,
        others=[
            _Chip("best", own("list.best_ones"), sum(each.best for each in lines) * has_seeds),
            _Chip("warned", own("list.warned"), sum(bool(each.warnings) for each in lines)),
        ],
        tags=_largest(summary.tags),
        categories=_largest(summary.categories),
    )


def _shortened(text: str) -> str:
    return text[:_MAX_TEXT_CHARS] + "…" * (len(text) > _MAX_TEXT_CHARS)


def _largest(slices: dict[str, Slice]) -> dict[str, Slice]:
    return dict(heapq.nlargest(MAX_SLICES_SHOWN, slices.items(), key=lambda pair: pair[1].items))
