"""Waiting for a coroutine from ordinary code, even in a notebook, whose own event loop is running."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any, TypeVar

Result = TypeVar("Result")


def run_blocking(coroutine: Coroutine[Any, Any, Result]) -> Result:
    if not _loop_is_running():
        return asyncio.run(coroutine)
    with closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as thread:
        task = loop.create_task(coroutine)
        try:
            return thread.submit(loop.run_until_complete, task).result()
        finally:
            # After an interrupt, the calls would otherwise go on being paid for.
            loop.call_soon_threadsafe(task.cancel)


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
