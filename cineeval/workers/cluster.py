"""The pool on a Dask cluster. Its workers only measure and write: the judge and its limits stay here."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from cineeval.errors import InputError
from cineeval.workers.crew import dismiss_shared_crew, run_in_shared_crew
from cineeval.workers.pool import Pool, Stopped
from cineeval.workers.process import WorkerLost

try:
    import distributed
except ImportError as missing:
    raise InputError('--scheduler needs Dask: pip install "cineeval[cluster]"') from missing

_DASK: Any = distributed  # its client is barely typed
CONNECT_S = 10.0
_COUNT_WORKERS_EVERY_S = 2.0


class _ClusterPool:
    def __init__(self, client: Any, address: str, stall_s: float) -> None:
        self._client, self._address, self._stall_s = client, address, stall_s
        self._threads: int | None = None

    @property
    def size(self) -> int:
        # A cluster that grows on demand starts no worker until it has a job.
        return self._threads or 1

    async def run(self, job: bytes) -> bytes:
        """The scheduler gives a lost worker's jobs to another."""
        try:
            future = self._client.submit(run_in_shared_crew, job, self._stall_s, pure=False)
            result: bytes = await future
        except _DASK.KilledWorker as error:
            raise WorkerLost("every Dask worker that was given it died") from error
        except WorkerLost:
            raise
        except Exception as error:  # a job's own faults come back as values, so this is the cluster's
            raise Stopped(
                f"{self._address}: the cluster was lost or cannot run cineeval "
                f"({type(error).__name__}: {error})"
            ) from error
        return result

    async def count_workers(self) -> None:
        threads = sum((await self._client.nthreads()).values())
        if not threads and self._threads != 0:
            logging.getLogger("cineeval").warning("%s has no workers; waiting for one.", self._address)
        self._threads = threads

    async def keep_counting(self) -> None:
        with suppress(Exception):  # a lost scheduler fails the jobs too, which says so
            while True:
                await asyncio.sleep(_COUNT_WORKERS_EVERY_S)
                await self.count_workers()


@asynccontextmanager
async def cluster_pool(address: str, stall_s: float) -> AsyncIterator[Pool]:
    try:
        client = await _DASK.Client(address, asynchronous=True, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"--scheduler {address}: cannot be reached ({error})") from error
    pool = _ClusterPool(client, address, stall_s)
    counting = asyncio.create_task(pool.keep_counting())
    try:
        await pool.count_workers()
        yield pool
    finally:
        counting.cancel()
        with suppress(Exception):
            await asyncio.wait_for(client.run(dismiss_shared_crew, on_error="ignore"), CONNECT_S)
        with suppress(Exception):
            await asyncio.wait_for(client.close(), CONNECT_S)
