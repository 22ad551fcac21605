"""A batch from start to finish: check it, do what is missing, and sum it up."""

import json
import uuid
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from cineeval.batch import DEFAULT_STALL_S
from cineeval.batch.flow import Flow
from cineeval.batch.inputs.preflight import Plan, preflight
from cineeval.batch.inputs.prompts import GivenPrompts
from cineeval.batch.lock import locked
from cineeval.batch.marks import prompt_key
from cineeval.batch.places import folder_name, without_machine_paths
from cineeval.batch.replaced import REPLACED_FILE
from cineeval.batch.results import ItemResult, Run
from cineeval.batch.steps import Work
from cineeval.batch.store import PAGE_FILE, SHEET_FILE, SUMMARY_FILE, Store
from cineeval.batch.summary import BatchSummary, summarise
from cineeval.batch.views.page import render_index
from cineeval.batch.views.sheet import write_sheet
from cineeval.documents import write_document
from cineeval.errors import CineevalError, InputError
from cineeval.evaluation.blocking import run_blocking
from cineeval.evaluation.prepare import method_of
from cineeval.evaluation.settings import Settings, SharedKeywords
from cineeval.files import printable, write_atomically
from cineeval.judge.client import Judge
from cineeval.judge.settings import JudgeSettings
from cineeval.paths import portable
from cineeval.phrases import phrase
from cineeval.rubric.loader import BUILT_IN, load_rubric
from cineeval.rubric.schema import Rubric, fold
from cineeval.score.aggregate import outline_of
from cineeval.score.result import Usage
from cineeval.workers.lanes import usable_cores
from cineeval.workers.pool import Pool, local_pool

OnProgress = Callable[[int, int], None]  # items done, and items to do in this run
OnResult = Callable[[ItemResult], None]


@dataclass(frozen=True, kw_only=True)
class Request:
    source: Path
    rubric: str | Path | Rubric
    settings: Settings
    brief: Path | None = None
    prompt: str | None = None
    prompts: Path | None = None
    fresh: bool = False
    scheduler: str | None = None
    stall_s: float = DEFAULT_STALL_S

    def __post_init__(self) -> None:
        if not self.stall_s > 0:
            raise InputError(f"stall seconds must be more than 0, not {self.stall_s}")
        if self.settings.workers is not None and self.settings.workers < 1:
            raise InputError(f"workers must be 1 or more, not {self.settings.workers}")
        if self.settings.shots:
            raise InputError("a shot list belongs to one video, and a batch takes none")
        if self.settings.first_frame is not None:
            raise InputError("a first frame belongs to one video; give it in a manifest's first_frame column")

    def plan(self, rubric: Rubric) -> Plan:
        given = GivenPrompts(brief=self.brief, prompt=self.prompt, prompts=self.prompts)
        return preflight(self.source, rubric, self.settings, given)

    def fresh_name(self, earlier: Run | None) -> str | None:
        """It stays with the folder, so that a fresh run that is resumed is not served older replies."""
        return uuid.uuid4().hex[:12] if self.fresh else earlier.fresh if earlier else None

    def judge(self, fresh_name: str | None) -> JudgeSettings:
        """A fresh run has a reply cache of its own: another checkpoint may now answer at the same address."""
        judge = self.settings.judge
        if not (fresh_name and judge.model):
            return judge
        return replace(judge, cache_dir=judge.cache_folder / f"fresh-{folder_name(fresh_name)}")

    def pool(self, items: int) -> AbstractAsyncContextManager[Pool]:
        if self.scheduler:
            from cineeval.workers.cluster import cluster_pool

            return cluster_pool(self.scheduler, self.stall_s)
        return local_pool(min(self.settings.workers or usable_cores(), items), self.stall_s)

    def work(self, rubric: Rubric, out: Path | None, items: int) -> Work:
        settings = self.settings
        # Only this process talks to the judge.
        judge = settings.judge.without_secrets()
        # With cores to spare, a long video is split among them as `evaluate` would.
        spare = not self.scheduler and not settings.workers and 2 * items <= usable_cores()
        own = replace(settings, judge=judge, workers=None if spare else 1)
        return Work(rubric, own, method_of(rubric, settings), out and out.resolve())


def evaluate_batch(
    source: str | Path,
    out: str | Path,
    *,
    rubric: str | Path | Rubric = "film",
    brief: str | Path | None = None,
    prompt: str | None = None,
    prompts: str | Path | None = None,
    fresh: bool = False,
    scheduler: str | None = None,
    stall_seconds: float = DEFAULT_STALL_S,
    on_progress: OnProgress | None = None,
    on_result: OnResult | None = None,
    **settings: Unpack[SharedKeywords],
) -> BatchSummary:
    """Evaluate the videos of a manifest or folder into the folder `out`, resuming whatever is there.

    `settings` are those of `evaluate`. `brief` (a file), `prompt`, `prompts` (a list or suite), `category`
    and `references` serve the items that name none. `fresh` does every item again. Bad input raises
    `InputError` before anything is spent. An item's failure, or a full disk, raises nothing: see the
    summary's `complete`.
    """
    request = Request(
        source=Path(source),
        rubric=rubric,
        settings=Settings.from_keywords(**settings),
        brief=None if brief is None else Path(brief),
        prompt=prompt,
        prompts=None if prompts is None else Path(prompts),
        fresh=fresh,
        scheduler=scheduler,
        stall_s=stall_seconds,
    )
    return run_batch(request, Path(out), on_progress, on_result)


def run_batch(
    request: Request, out: Path, on_progress: OnProgress | None = None, on_result: OnResult | None = None
) -> BatchSummary:
    rubric = load_rubric(request.rubric)
    plan = request.plan(rubric)
    with locked(out, busy="another batch is running in this folder"):
        session = _Session(request, rubric, plan, out, on_progress, on_result)
        try:
            run_blocking(session.run())
        except KeyboardInterrupt:
            if session.begun:
                session.conclude("interrupted")
            raise
        except CineevalError as error:
            if not session.begun:
                raise
            return session.conclude(str(error))
        return session.conclude(session.judge_stopped)


class _Session:
    def __init__(
        self,
        request: Request,
        rubric: Rubric,
        plan: Plan,
        out: Path,
        on_progress: OnProgress | None,
        on_result: OnResult | None,
    ) -> None:
        self._request, self._rubric, self._plan, self._out = request, rubric, plan, out
        self._on_progress, self._on_result = on_progress, on_result
        self._store = Store(out, plan.items, fresh=request.fresh)
        self._record = _record(request, rubric, plan, out, request.fresh_name(self._store.earlier))
        self._missing = {item.id: item for item in self._store.missing()}
        self._done, self._usage = 0, Usage()
        self.begun = False
        self.judge_stopped: str | None = None

    async def run(self) -> None:
        request, count = self._request, len(self._missing)
        if not count:
            self._begin()
            return
        async with AsyncExitStack() as stack:
            # A cluster or cache that is refused leaves the folder as it was.
            pool = await stack.enter_async_context(request.pool(count))
            settings = request.judge(self._record.fresh)
            judge = (
                await stack.enter_async_context(Judge(settings, request.settings.lang))
                if settings.model
                else None
            )
            self._begin()
            flow = Flow(request.work(self._rubric, self._out, count), pool, judge)
            await flow.evaluate(self._missing.values(), self._save)
            self.judge_stopped = str(judge.stopped) if judge and judge.stopped else None

    def _begin(self) -> None:
        self._store.begin(self._record)
        self.begun = True
        if self._on_progress:
            self._on_progress(0, len(self._missing))

    def _save(self, row: ItemResult) -> None:
        files = self._missing[row.id].files
        row.error = row.error and without_machine_paths(row.error, self._out, files)
        self._store.add(row)
        self._done += 1
        self._usage.add(row.usage)
        if self._on_result:
            self._on_result(row)
        if self._on_progress:
            self._on_progress(self._done, len(self._missing))

    def conclude(self, stopped: str | None) -> BatchSummary:
        store, out, record = self._store, self._out, self._record
        warnings = list(self._plan.warnings)
        if store.replaced:
            warnings.append(
                phrase("batch.gap.replaced", record.lang, count=store.replaced, file=REPLACED_FILE)
            )
        summary = summarise(
            record,
            store.rows(),
            has_pass_rule=self._rubric.pass_rule is not None,
            resampled="prompts"
            if len({prompt_key(item.prompt) for item in self._plan.items}) > 1
            else "videos",
            out=printable(out.resolve().name),
            left_out=self._plan.left_out,
            reused=record.items - len(self._missing),
            usage=self._usage,
            stopped=stopped and without_machine_paths(stopped, out),
            warnings=[printable(warning) for warning in warnings],
        )
        try:
            store.tidy()
            write_document(out / SUMMARY_FILE, summary)
            write_sheet(out / SHEET_FILE, record, store.rows())
            write_atomically(out / PAGE_FILE, render_index(record, summary, store.rows()))
        except InputError as error:  # a full disk; the rows are safe
            summary.complete, summary.stopped = (
                False,
                summary.stopped or without_machine_paths(str(error), out),
            )
        return summary


def _record(request: Request, rubric: Rubric, plan: Plan, out: Path, fresh_name: str | None) -> Run:
    settings, named, custom = request.settings, request.rubric, request.settings.custom_weights
    if isinstance(named, Rubric):
        source = ""
    elif isinstance(named, str) and fold(named) in BUILT_IN:
        source = fold(named)
    else:
        source = portable(Path(named).resolve(), out)
    return Run(
        rubric=rubric.id,
        rubric_version=rubric.version,
        rubric_source=printable(source),
        method=method_of(rubric, settings),
        lang=settings.lang,
        weights={
            category: {key: float(weight) for key, weight in weighting.weights.items()}
            for category, weighting in plan.weightings.items()
        },
        preset=settings.weights,
        custom_weights=custom
        if custom is None or isinstance(custom, str)
        else json.dumps(custom, default=str),
        outline=outline_of(rubric, settings.lang),
        source=printable(portable(plan.source, out)),
        relative_paths=True,
        fps=settings.fps,
        fresh=fresh_name,
        items=len(plan.items),
    )
