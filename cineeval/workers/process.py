"""A warm worker process that does one job at a time, so that a crash or a hang has one culprit.

It never imports the caller's `__main__`. The usual pools will not do: one dead worker fails all their jobs,
a hung one cannot be stopped, theirs outlive a killed parent, and a Dask worker, being a daemon, may not start
one. They also start processes to track their semaphores, which is a visible share of a short job.
"""

import gc
import math
import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any, cast

from cineeval.errors import CineevalError
from cineeval.startup import ONE_THREAD_ENVIRONMENT, start_quickly

# Time is counted in ticks, not by the clock, so that a run that was suspended does not take all for hung.
_TICK_S = 0.25
_START_UP_S = 120.0  # imports from a cold network disk
# glibc would hand each clip's frames back to the system, and the next clip would fault them in again.
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(4 * 2**20), "MALLOC_TRIM_THRESHOLD_": str(128 * 2**20)}
_results: IO[bytes] | None = None  # in a worker, the pipe to its parent


class WorkerLost(CineevalError):
    """The worker crashed or hung on this job."""


class Worker:
    def __init__(self) -> None:
        import_path = {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_KEEP_MEMORY | os.environ | ONE_THREAD_ENVIRONMENT | import_path,
            process_group=0,  # Ctrl-C is for the parent to act on
        )
        self._jobs, self._results = (
            cast(IO[bytes], self._process.stdin),
            cast(IO[bytes], self._process.stdout),
        )
        self._ready = False

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(self, job: bytes, stall_s: float = math.inf) -> bytes:
        """`job` is a pickled call without arguments; the result is what it returns, pickled."""
        self._allowed_s = stall_s if self._ready else max(stall_s, _START_UP_S)
        self._spent_s, self._hung = 0.0, False
        answered = threading.Event()
        watchdog = threading.Thread(target=self._watch, args=[answered], daemon=True)
        watchdog.start()
        try:
            _send(self._jobs, job)
            while (result := pickle.load(self._results)) is None:
                if not self._ready:
                    self._ready, self._spent_s = True, 0.0
                # A long film's last steps report no progress, but take less time than its decoding did.
                self._allowed_s = 2 * self._spent_s + stall_s
            return cast(bytes, result)
        except (EOFError, OSError, pickle.UnpicklingError):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(1)
            code = self._process.returncode
            self.kill()
            if self._hung:
                raise WorkerLost(f"its worker hung, with no progress for {stall_s:g} s") from None
            cause = signal.strsignal(-code) if code and code < 0 else f"exit code {code}"
            raise WorkerLost(f"its worker crashed ({cause})") from None
        finally:
            answered.set()
            watchdog.join()

    def _watch(self, answered: threading.Event) -> None:
        while not answered.wait(_TICK_S):
            self._spent_s += _TICK_S
            if self._spent_s > self._allowed_s:
                self._hung = True
                self.kill()
                return

    def kill(self) -> None:
        _kill_with_children(self._process.pid)
        with suppress(subprocess.TimeoutExpired):  # one stuck on a dead network disk cannot be killed
            self._process.wait(5)

    def close(self) -> None:
        if self.is_alive():
            self.kill()
        for pipe in (self._jobs, self._results):
            with suppress(OSError):
                pipe.close()


def _kill_with_children(pid: int) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)


def _send(pipe: IO[bytes], message: bytes | None) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def report_progress(*_: object) -> None:
    """From a job: tell the parent that it is not hung."""
    if _results:
        _send(_results, None)


def serve() -> None:
    """The worker's whole life. It ends with its parent, however that dies, even in the middle of a job."""
    global _results
    start_quickly()
    _results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints stays out of the pipe
    jobs: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                jobs.put(pickle.load(sys.stdin.buffer))
        _kill_with_children(os.getpid())

    threading.Thread(target=listen, daemon=True).start()
    with suppress(BrokenPipeError):
        while True:
            call = pickle.loads(jobs.get())
            report_progress()
            _send(_results, pickle.dumps(call(), pickle.HIGHEST_PROTOCOL))
            gc.collect(0)  # few objects, so Python would wait long, but they may hold frames
    _kill_with_children(os.getpid())
