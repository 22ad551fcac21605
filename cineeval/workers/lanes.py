"""Running jobs in this process and in a pool of others at once."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib import import_module
from queue import SimpleQueue
from types import TracebackType
from typing import Self, TypeVar, cast

from cineeval.workers.process import Worker

Job = TypeVar("Job")
Result = TypeVar("Result")


def usable_cores() -> int:
    """The cores that this process may use, within any container's CPU limit."""
    from loky import cpu_count

    return int(cpu_count())


class Lanes:
    """The caller is one lane, and each other is a worker process.

    Workers import `module` at once, and take no job until they have, so a slow start delays nothing.
    """

    def __init__(self, count: int, module: str) -> None:
        self._others: list[_Lane] = []
        with suppress(OSError):  # the caller can do without them
            self._others.extend(_Lane(module) for _ in range(count - 1))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        for lane in self._others:
            lane.close()

    def map(
        self, jobs: Iterable[Job], here: Callable[[Job], Result], elsewhere: Callable[[Job], Result]
    ) -> Iterator[Result]:
        """Results in the order they finish. Neither jobs nor results may be None; `elsewhere` is pickled.

        A job that fails in a worker, or kills it, is done again here, where any error is raised.
        """
        waiting = deque(jobs)
        left = len(waiting)
        finished: SimpleQueue[tuple[Job, Result | None]] = SimpleQueue()

        def take() -> Job | None:
            with suppress(IndexError):
                return waiting.popleft()
            return None

        def feed(lane: _Lane) -> None:
            while lane.is_sound and (job := take()) is not None:
                finished.put((job, lane.call(elsewhere, job)))

        for lane in self._others:
            lane.thread.submit(feed, lane)
        try:
            for _ in range(left):
                job = take() if finished.empty() else None
                job, result = finished.get() if job is None else (job, None)
                yield here(job) if result is None else result
        finally:
            waiting.clear()


class _Lane:
    def __init__(self, module: str) -> None:
        self._worker = Worker()
        self.is_sound = True
        self.thread = ThreadPoolExecutor(1)
        self.thread.submit(self.call, _load, module)

    def call(self, function: Callable[[Job], Result], argument: Job) -> Result | None:
        try:
            job = pickle.dumps(partial(_attempt, function, argument), pickle.HIGHEST_PROTOCOL)
            return cast(Result | None, pickle.loads(self._worker.run(job)))
        except Exception:  # whatever it was, the caller does the job and meets it again if it must
            self.is_sound = False
            return None

    def close(self) -> None:
        if self._worker.is_alive():
            self._worker.kill()
        self.thread.shutdown()
        self._worker.close()


def _load(module: str) -> None:
    import_module(module)


def _attempt(function: Callable[[Job], Result], argument: Job) -> Result | None:
    with suppress(Exception):
        return function(argument)
    return None
