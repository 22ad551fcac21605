"""The workers of a batch, kept warm from item to item and replaced when one is lost."""

import threading

from cineeval.workers.process import Worker, WorkerLost


class Crew:
    """Any thread may call `run`, which takes an idle worker or starts one."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._disbanded = False

    def run(self, job: bytes, stall_s: float) -> bytes:
        with self._lock:
            if self._disbanded:
                raise WorkerLost("the batch was stopped")
            while self._idle and not self._idle[-1].is_alive():
                self._idle.pop().close()
            worker = self._idle.pop() if self._idle else Worker()
            self._busy.add(worker)
        try:
            return worker.run(job, stall_s)
        finally:
            with self._lock:
                self._busy.remove(worker)
                if worker.is_alive() and not self._disbanded:
                    self._idle.append(worker)
                else:
                    worker.close()

    def dismiss_idle(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def disband(self) -> None:
        with self._lock:
            self._disbanded = True
            for worker in self._busy:
                worker.kill()
        self.dismiss_idle()


_shared_crew = Crew()  # of a Dask worker's threads


def run_in_shared_crew(job: bytes, stall_s: float) -> bytes:
    return _shared_crew.run(job, stall_s)


def dismiss_shared_crew() -> None:
    _shared_crew.dismiss_idle()
