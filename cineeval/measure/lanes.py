"""Running jobs in this process and in a pool of others at once.

The workers are plain child processes on pipes. A general pool starts two more to track its semaphores,
which is a visible share of a short job, and its workers outlive a parent that is killed.
"""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from types import TracebackType
from typing import IO, Any, Self, TypeVar, cast

from cineeval.startup import ONE_THREAD_ENVIRONMENT, start_quickly

Job = TypeVar("Job")
Result = TypeVar("Result")


def usable_cores() -> int:
    """The cores that this process may use, within any container's CPU limit."""
    from loky import cpu_count

    return int(cpu_count())


class Lanes:
    """The caller is one lane, and each other is a process that never imports the caller's `__main__`.

    Workers import `module` at once, and take no job until they have, so a slow start delays nothing.
    """

    def __init__(self, count: int, module: str) -> None:
        self._workers: list[_Worker] = []
        with suppress(OSError):  # the caller can do without them
            self._workers.extend(_Worker(module) for _ in range(count - 1))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        for worker in self._workers:
            worker.close()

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

        def feed(worker: _Worker) -> None:
            while worker.is_sound and (job := take()) is not None:
                finished.put((job, worker.call(elsewhere, job)))

        for worker in self._workers:
            worker.thread.submit(feed, worker)
        try:
            for _ in range(left):
                job = take() if finished.empty() else None
                job, result = finished.get() if job is None else (job, None)
                yield here(job) if result is None else result
        finally:
            waiting.clear()


class _Worker:
    def __init__(self, module: str) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({module!r})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD_ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            process_group=0,  # Ctrl-C is for the parent to act on
        )
        self._calls = cast(IO[bytes], self._process.stdin)
        self.is_sound = True
        self.thread = ThreadPoolExecutor(1)
        self.thread.submit(self.call, bool, 1)  # answered once the imports are done

    def call(self, function: Callable[[Any], Result], argument: object) -> Result | None:
        try:
            _send(self._calls, (function, argument))
            return cast(Result | None, pickle.load(cast(IO[bytes], self._process.stdout)))
        except Exception:  # a pipe that breaks in mid-message can raise anything
            self.is_sound = False
            return None

    def close(self) -> None:
        self._process.kill()
        self.thread.shutdown()
        with suppress(OSError):
            self._process.__exit__(None, None, None)  # closes the pipes and waits


def _send(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve(module: str) -> None:
    """A worker's whole life, which ends when either pipe closes."""
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints stays out of the pipe
    start_quickly()
    import_module(module)
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            function, argument = pickle.load(sys.stdin.buffer)
            result = None
            with suppress(Exception):
                result = function(argument)
            _send(results, result)
    os._exit(0)
