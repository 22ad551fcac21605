"""Taking items through their steps: workers measure the next ones while the judge scores the last."""

import asyncio
import pickle
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar, cast

from cineeval.batch import steps
from cineeval.batch.inputs.preflight import Item
from cineeval.batch.results import ItemResult
from cineeval.batch.rows import error_row
from cineeval.batch.steps import ItemError, Work
from cineeval.evaluation.ask import ask
from cineeval.evaluation.prepared import Answers
from cineeval.evaluation.reading import BriefReader, JudgedBrief, as_read_before
from cineeval.judge.client import Judge
from cineeval.judge.settings import JudgeSettings
from cineeval.phrases import phrase
from cineeval.questions.question import Question
from cineeval.score.result import Usage
from cineeval.workers.pool import Pool, Stopped
from cineeval.workers.process import WorkerLost

Result = TypeVar("Result")

# One running and one waiting, so that no worker idles while its next job travels.
JOBS_PER_WORKER = 2
_RECHECK_S = 1.0  # a cluster may have grown
_NO_QUESTION = Question("", "")


class Flow:
    """At most JOBS_PER_WORKER items a worker are under way, and one for each call that may be in flight."""

    def __init__(self, work: Work, pool: Pool, judge: Judge | None = None) -> None:
        self._work, self._pool, self._judge = work, pool, judge
        self._under_way = self._measuring = 0
        self._changed = asyncio.Event()
        self._readings: dict[str, asyncio.Task[JudgedBrief | ItemError]] = {}  # by id

    async def evaluate(self, items: Iterable[Item], save: Callable[[ItemResult], None]) -> None:
        async def evaluate_one(item: Item) -> None:
            save(await (self._judged(item, self._judge) if self._judge else self._measured(item)))

        try:
            await self._each(self._read_ahead(items, self._judge) if self._judge else items, evaluate_one)
        finally:
            for reading in self._readings.values():
                reading.cancel()

    async def preview(
        self,
        items: Iterable[Item],
        judge: JudgeSettings,
        count: Callable[[Item, list[Question] | ItemError], None],
    ) -> None:
        lang = self._work.settings.lang

        async def preview_one(item: Item) -> None:
            brief = steps.guarded(lambda: as_read_before(steps.brief_of(item), judge, lang))
            if isinstance(brief, ItemError):
                self._measuring -= 1
                count(item, brief)
            else:
                count(item, await self._first_step(steps.questions, item, brief))

        await self._each(items, preview_one)

    def _read_ahead(self, items: Iterable[Item], judge: Judge) -> Iterator[Item]:
        """The judge reads the next items' briefs, so that no worker waits for one."""
        reader, ahead = BriefReader(judge, self._work.settings.lang), deque[Item]()

        async def read(item: Item) -> JudgedBrief | ItemError:
            brief = steps.guarded(steps.brief_of, item)
            return brief if isinstance(brief, ItemError) else await reader.read(brief)

        for item in items:
            self._readings[item.id] = asyncio.create_task(read(item))
            ahead.append(item)
            if len(ahead) > judge.settings.concurrency:
                yield ahead.popleft()
        yield from ahead

    async def _each(self, items: Iterable[Item], handle: Callable[[Item], Awaitable[None]]) -> None:
        async def handle_one(item: Item) -> None:
            try:
                await handle(item)
            finally:
                self._under_way -= 1
                self._changed.set()

        try:
            async with asyncio.TaskGroup() as tasks:
                for item in items:
                    await self._room()
                    self._under_way += 1
                    self._measuring += 1
                    tasks.create_task(handle_one(item))
        except ExceptionGroup as group:
            raise group.exceptions[0] from None

    async def _room(self) -> None:
        # An item has only one call in flight while its gate is asked.
        for_judge = self._judge.settings.concurrency if self._judge else 0
        while True:
            for_workers = JOBS_PER_WORKER * self._pool.size
            if self._measuring < for_workers and self._under_way < for_workers + for_judge:
                return
            self._changed.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(_RECHECK_S):
                    await self._changed.wait()

    async def _measured(self, item: Item) -> ItemResult:
        return self._row(item, await self._first_step(steps.measure_and_save, item), Usage())

    async def _judged(self, item: Item, judge: Judge) -> ItemResult:
        reading = await self._readings.pop(item.id)
        if isinstance(reading, ItemError):
            self._measuring -= 1
            return self._row(item, reading, Usage())
        if judge.stopped:  # measuring the rest would be for nothing
            self._measuring -= 1
            return error_row(item, self._say("not_tried", cause=judge.stopped), reading.usage)
        measured = await self._first_step(steps.measure, item, reading.brief)
        if isinstance(measured, ItemError):
            return self._row(item, measured, reading.usage)
        answers = _without_questions(await ask(measured.prepared, judge, reading=reading))
        measured = replace(measured, prepared=replace(measured.prepared, calls=[]))
        return self._row(item, await self._in_worker(steps.save, item, measured, answers), answers.usage)

    def _row(self, item: Item, result: ItemResult | ItemError, spent: Usage) -> ItemResult:
        if isinstance(result, ItemError):
            return error_row(item, result.text(self._work.settings.lang), spent)
        return result

    def _say(self, key: str, **values: object) -> str:
        return phrase(f"batch.error.{key}", self._work.settings.lang, **values)

    async def _first_step(self, step: Callable[..., Result], item: Item, *more: object) -> Result | ItemError:
        try:
            return await self._in_worker(step, item, *more)
        finally:
            self._measuring -= 1
            self._changed.set()

    async def _in_worker(self, step: Callable[..., Result], item: Item, *more: object) -> Result | ItemError:
        job = pickle.dumps(partial(steps.guarded, step, self._work, item, *more), pickle.HIGHEST_PROTOCOL)
        try:
            result = pickle.loads(await self._pool.run(job))
        except WorkerLost as error:
            return ItemError(self._say("worker_lost", video=item.video, cause=error))
        except OSError as error:
            raise Stopped(self._say("no_worker", cause=error.strerror)) from error
        if isinstance(result, ItemError) and result.ends_run:
            raise Stopped(result.message)
        return cast(Result | ItemError, result)


def _without_questions(answers: Answers) -> Answers:
    """Their pictures and sound need not travel back to a worker."""
    replies = {
        subject: [(replace(call, question=_NO_QUESTION, paragraphs=()), reply) for call, reply in pairs]
        for subject, pairs in answers.replies.items()
    }
    return replace(answers, replies=replies)
