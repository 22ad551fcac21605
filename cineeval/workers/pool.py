"""Where the CPU work is done: what a pool offers, and the one on this machine."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from typing import Protocol

from cineeval.errors import CineevalError
from cineeval.workers.crew import Crew


class Stopped(CineevalError):
    """The run cannot go on, through no fault of one item."""


class Pool(Protocol):
    @property
    def size(self) -> int:
        """How many jobs it runs at once, which on a cluster changes."""

    async def run(self, job: bytes) -> bytes:
        """As `Crew.run`."""


class _LocalPool:
    def __init__(self, size: int, stall_s: float) -> None:
        self.size, self._stall_s = size, stall_s
        self._crew, self._threads = Crew(), ThreadPoolExecutor(size)

    async def run(self, job: bytes) -> bytes:
        return await asyncio.wrap_future(self._threads.submit(self._crew.run, job, self._stall_s))

    def close(self) -> None:
        self._crew.disband()
        self._threads.shutdown(cancel_futures=True)


@asynccontextmanager
async def local_pool(size: int, stall_s: float) -> AsyncIterator[Pool]:
    pool = _LocalPool(size, stall_s)
    try:
        yield pool
    finally:
        pool.close()
