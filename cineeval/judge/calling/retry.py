"""The one retry policy: when to try a call again, when to pause them all, and when to give a server up."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, wait_random_exponential

from cineeval.judge.calling.call_errors import CallError
from cineeval.judge.calling.completion import Completion
from cineeval.questions.question import Cause

# How often a call may meet each passing fault. With 30% of calls failing, one in 50,000 fails nine times.
# Throttling and an outage are bounded by time; their counts only catch a call that alone keeps failing.
_TRIES: dict[Cause, int] = {
    "server_error": 9,
    "invalid_reply": 9,
    "timeout": 3,
    "throttled": 100,
    "unreachable": 100,
}
_FATAL: tuple[Cause, ...] = ("bad_key", "unknown_model", "no_credit", "not_allowed", "no_audio")

# Waits double from the shortest to the longest, which is 5 s with the default patience of 75 s.
_SHORTEST_WAIT_SHARE, _LONGEST_WAIT_SHARE = 1 / 300, 1 / 15
_LONGEST_WAIT_SECONDS = 5.0
_WRONG_ADDRESS_SECONDS = 2.0  # a server that has never answered is not restarting

# Calls given up in a row. After a few, retrying is plainly no use; after two videos' worth, nor is asking.
_LOSSES_BEFORE_NO_RETRIES = 3
_LOSSES_BEFORE_STOP = 60


class RetryPolicy:
    """Shared by all calls to one server."""

    def __init__(self, patience_seconds: float) -> None:
        self.answers = 0
        self.stopped_by: CallError | None = None
        self._patience_seconds = patience_seconds
        longest = min(patience_seconds * _LONGEST_WAIT_SHARE, _LONGEST_WAIT_SECONDS)
        shortest = longest * _SHORTEST_WAIT_SHARE / _LONGEST_WAIT_SHARE
        self._backoff = wait_random_exponential(multiplier=2 * shortest, min=shortest, max=longest)
        self._stop = asyncio.Event()
        self._resume_at = 0.0
        # These three are since the last answer.
        self._held_off_since: float | None = None
        self._timeouts = 0
        self._losses = 0

    async def run(self, send: Callable[[], Awaitable[Completion]]) -> Completion:
        """What `send` returns, or the `CallError` that ended the tries."""
        met: Counter[Cause] = Counter()

        def worth_retrying(error: BaseException) -> bool:
            if not isinstance(error, CallError) or self.stopped_by:
                return False
            met[error.cause] += 1
            hopeless = self._losses >= _LOSSES_BEFORE_NO_RETRIES and not _holds_off_all(error)
            return met[error.cause] < _TRIES.get(error.cause, 1) and not hopeless

        retrying = AsyncRetrying(
            retry=retry_if_exception(worth_retrying), wait=self._wait_seconds, sleep=self._sleep
        )
        completion: Completion = await retrying(self._try, send)
        return completion

    def record_loss(self, fault: CallError) -> None:
        """Note that a call was given up. One that was refused for its content says nothing of the server."""
        if fault.cause != "refused":
            self._losses += 1
        if self._losses >= _LOSSES_BEFORE_STOP:
            self.give_up(fault)

    async def _try(self, send: Callable[[], Awaitable[Completion]]) -> Completion:
        while not self.stopped_by and (pause := self._resume_at - time.monotonic()) > 0:
            await self._sleep(pause)
        if stop := self.stopped_by:
            # A copy, as raising one exception again and again would lengthen its traceback without end.
            raise CallError(stop.cause, stop.message, status=stop.status)
        answers_before = self.answers
        try:
            completion = await send()
        except CallError as fault:
            if fault.cause == "timeout" and self.answers == answers_before:
                self._timeouts += 1
            if fault.cause in _FATAL or self._timeouts > _TRIES["timeout"] or self._out_of_patience(fault):
                self.give_up(fault)
            raise
        self.answers += 1
        self._held_off_since, self._timeouts, self._losses = None, 0, 0
        return completion

    def _out_of_patience(self, fault: CallError) -> bool:
        if not _holds_off_all(fault):
            return False
        if (fault.retry_after or 0) > self._patience_seconds:
            fault.message = f"asked to wait {fault.retry_after:.0f} s: {fault.message}"
            return True
        patience = self._patience_seconds
        if fault.cause == "unreachable" and not self.answers:
            patience = min(patience, _WRONG_ADDRESS_SECONDS)
        self._held_off_since = self._held_off_since or time.monotonic()
        return time.monotonic() - self._held_off_since >= patience

    def _wait_seconds(self, state: RetryCallState) -> float:
        fault = state.outcome.exception() if state.outcome else None
        seconds = self._backoff(state)
        if isinstance(fault, CallError) and _holds_off_all(fault):
            seconds = fault.retry_after or seconds
            self._resume_at = max(self._resume_at, time.monotonic() + seconds)
        return seconds

    async def _sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stop.wait(), seconds)

    def give_up(self, fault: CallError) -> None:
        if not self.stopped_by:
            self.stopped_by = fault
            self._stop.set()


def _holds_off_all(fault: CallError) -> bool:
    """Whether the fault is about the server's state, which any other call would meet too."""
    busy = fault.cause == "server_error" and fault.retry_after is not None
    return busy or fault.cause in ("throttled", "unreachable")
