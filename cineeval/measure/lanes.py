"""Running jobs in this process and in a pool of others at once."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from queue import SimpleQueue
from types import TracebackType
from typing import Any, Self, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

# Workers do no linear algebra worth a thread, and starting them costs time.
ONE_THREAD_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


def usable_cores() -> int:
    """The cores that this process may use, within any container's CPU limit."""
    from loky import cpu_count

    return int(cpu_count())


class Lanes:
    """The caller is one lane, and each other is a process that never imports the caller's `__main__`.

    Workers start warming up at once, and take no job until they are ready, so a slow start delays nothing.
    """

    def __init__(self, count: int, warm_up: Callable[[], None]) -> None:
        self._pool: Any = None
        self._warming: list[Future[None]] = []
        if count > 1:
            from loky import ProcessPoolExecutor

            self._pool = ProcessPoolExecutor(count - 1, env=ONE_THREAD_ENVIRONMENT)
            self._warming = [self._pool.submit(warm_up) for _ in range(count - 1)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    def map(
        self, jobs: Iterable[Job], here: Callable[[Job], Result], elsewhere: Callable[[Job], Result]
    ) -> Iterator[Result]:
        """Results in the order they finish. `elsewhere` must be picklable."""
        waiting = deque(jobs)
        left = len(waiting)
        finished: SimpleQueue[Future[Result]] = SimpleQueue()

        def feed(ready: Future[Any]) -> None:
            if ready.cancelled() or ready.exception():
                return
            try:
                job = waiting.popleft()
            except IndexError:
                return
            try:
                running = self._pool.submit(elsewhere, job)
            except RuntimeError as error:  # the pool is broken or shut down
                running = Future()
                running.set_exception(error)
            running.add_done_callback(finished.put)
            running.add_done_callback(feed)

        for warming in self._warming:
            warming.add_done_callback(feed)
        try:
            for _ in range(left):
                try:
                    job = waiting.popleft() if finished.empty() else None
                except IndexError:
                    job = None
                yield finished.get().result() if job is None else here(job)
        finally:
            waiting.clear()
