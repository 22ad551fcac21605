"""Waiting for a coroutine from ordinary code, even in a notebook, whose own event loop is running."""

import asyncio
from collections.abc import Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any, TypeVar

Result = TypeVar("Result")


def run_blocking(coroutine: Coroutine[Any, Any, Result]) -> Result:
    if not _loop_is_running():
        return asyncio.run(coroutine)
    with running_aside(coroutine) as outcome:
        return outcome.result()


@contextmanager
def running_aside(coroutine: Coroutine[Any, Any, Result]) -> Iterator[Future[Result]]:
    """Run it in a thread of its own while the block runs, and cancel it if it outlasts the block."""
    with closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as thread:
        task = loop.create_task(coroutine)
        try:
            yield thread.submit(_run_to_the_end, loop, task)
        finally:
            # After an interrupt, the calls would otherwise go on being paid for.
            loop.call_soon_threadsafe(task.cancel)


def _run_to_the_end(loop: asyncio.AbstractEventLoop, task: asyncio.Task[Result]) -> Result:
    try:
        return loop.run_until_complete(task)
    finally:
        if left := asyncio.all_tasks(loop):
            for each in left:
                each.cancel()
            loop.run_until_complete(asyncio.wait(left))


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
