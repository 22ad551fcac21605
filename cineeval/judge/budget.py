"""A run's limits on calls and tokens."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from cineeval.judge import tokens
from cineeval.judge.settings import JudgeSettings
from cineeval.phrases import Lang, phrase
from cineeval.questions.question import Failure, Question


class OverBudget(Exception):
    pass


@dataclass
class Charge:
    """What a call was expected to use, and what it did use: None until it has been answered."""

    expected_tokens: int
    used_tokens: int | None = None


class Budget:
    """Calls in flight hold their share, so that concurrency cannot overrun a limit."""

    def __init__(self, settings: JudgeSettings, lang: Lang) -> None:
        self._lang: Lang = lang
        self.stopped: Failure | None = None
        self._settings = settings
        self._calls = 0  # both include the calls in flight
        self._tokens = 0
        self._in_flight = 0
        self._settled = asyncio.Event()

    @asynccontextmanager
    async def charge(self, question: Question) -> AsyncIterator[Charge]:
        """Make room for one call, or raise `OverBudget`."""
        expected = 0
        if self._settings.max_tokens is not None:
            model = self._settings.model_for(question)
            expected = tokens.prompt_tokens(question, model) + tokens.reply_tokens(question)
        while not self.stopped and (limit := self._limit_passed(expected)):
            if self._in_flight:  # they may use less than they hold
                self._settled.clear()
                await self._settled.wait()
            else:
                self.stopped = Failure("budget", limit)
        if self.stopped:
            raise OverBudget(self.stopped.detail)
        charge = Charge(expected)
        self._calls += 1
        self._tokens += expected
        self._in_flight += 1
        try:
            yield charge
        finally:
            self._calls -= charge.used_tokens is None
            self._tokens += (charge.used_tokens or 0) - expected
            self._in_flight -= 1
            self._settled.set()

    def _limit_passed(self, expected_tokens: int) -> str | None:
        max_calls, max_tokens = self._settings.max_calls, self._settings.max_tokens
        if max_calls is not None and self._calls >= max_calls:
            return phrase("judge.budget.calls", self._lang, limit=max_calls)
        if max_tokens is not None and self._tokens + expected_tokens > max_tokens:
            return phrase("judge.budget.tokens", self._lang, limit=max_tokens, expected=expected_tokens)
        return None
