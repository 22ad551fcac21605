"""The judge's side of one evaluation: it reads the brief while another thread measures the video."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Literal

from cineeval.brief.model import Brief
from cineeval.evaluation.ask import ask
from cineeval.evaluation.prepare import OnProgress
from cineeval.evaluation.prepared import Answers, Prepared
from cineeval.evaluation.reading import BriefReader
from cineeval.evaluation.settings import Settings
from cineeval.judge.client import Judge

# Measures a video, given a way to get its brief and a way to tell its progress.
Prepare = Callable[[Callable[[], Brief], OnProgress], Prepared]


class Overlap:
    """Run `judge` in an event loop, and `prepare` in another thread."""

    def __init__(self, brief: Brief, settings: Settings, on_progress: OnProgress | None) -> None:
        self._brief, self._settings, self._on_progress = brief, settings, on_progress
        self._begun: Future[None] = Future()  # nothing is paid for until the video has proved readable
        self._read: Future[Brief] = Future()
        self._prepared: Future[Prepared] = Future()

    def prepare(self, prepare: Prepare) -> Prepared:
        prepared = prepare(self._wait_for_brief, self._tell)
        with suppress(InvalidStateError):  # the judge's side has been cancelled
            self._prepared.set_result(prepared)
        return prepared

    async def judge(self) -> Answers:
        try:
            await asyncio.wrap_future(self._begun)
            async with Judge(self._settings.judge, self._settings.lang) as judge:
                reading = await BriefReader(judge, self._settings.lang).read(self._brief)
                self._read.set_result(reading.brief)
                prepared = await asyncio.wrap_future(self._prepared)
                return await ask(prepared, judge, self._on_progress, reading)
        except BaseException as error:
            if not self._read.done():
                self._read.set_exception(error)
            raise

    def _tell(self, stage: Literal["measuring", "judging"], done: int, total: int) -> None:
        self._begin()
        if self._on_progress:
            self._on_progress(stage, done, total)

    def _wait_for_brief(self) -> Brief:
        self._begin()
        return self._read.result()

    def _begin(self) -> None:
        with suppress(InvalidStateError):
            self._begun.set_result(None)
