"""Asking the judge: from the cache if it can be, else in turn, and again if the reply will not do."""

import asyncio
import statistics
from collections.abc import Hashable
from dataclasses import replace
from typing import Self
from weakref import WeakValueDictionary

from cineeval.judge.budget import Budget, OverBudget
from cineeval.judge.cache import AsyncReplyCache, CacheEntry, answer_key, prefix_key
from cineeval.judge.call_errors import CallError
from cineeval.judge.replies import NoScore, read_answer
from cineeval.judge.server import Exchange, Server
from cineeval.judge.settings import JudgeSettings
from cineeval.judge.turns import Turns
from cineeval.judge.wire import Attempt
from cineeval.questions.evidence import check_evidence
from cineeval.questions.question import Answer, DimensionAnswer, Failure, Question
from cineeval.score.result import Usage

# Each try is paid for. More are worth it once asking again has been seen to help: with 30% of replies
# spoilt at random, one question in 120 fails four times, and one in 15,000 fails eight.
_TRIES_FOR_A_VALID_REPLY, _TRIES_WHERE_IT_HELPS = 4, 8
_MOST_ROOM = 9  # times --max-reply-tokens, for a reply that keeps being cut off


class Judge:
    """Shared by one evaluation or a whole batch: one concurrency limit, one budget, one pause per server."""

    def __init__(self, settings: JudgeSettings) -> None:
        self.settings = settings
        self._servers = {False: Server(settings, audio=False)}  # by whether it hears
        if settings.audio_model:
            self._servers[True] = Server(settings, audio=True)
        self._budget = Budget(settings)
        self._turns = Turns(settings.concurrency)
        self._asking_again_helps = False
        self._being_asked: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def __aenter__(self) -> Self:
        self._cache = AsyncReplyCache(self.settings.cache_folder)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._cache.close()
        for server in self._servers.values():
            await server.close()

    @property
    def stopped(self) -> Failure | None:
        """Why calls have ended for good, to one server or to all. Cached answers are still given."""
        reasons = [*(server.stopped for server in self._servers.values()), self._budget.stopped]
        return next(filter(None, reasons), None)

    async def ask(self, question: Question, usage: Usage, asker: Hashable = None) -> Answer | Failure:
        """A valid answer with its evidence checked, or why there is none. Adds what it spent to `usage`.

        Those who share a judge each name an `asker` of their own, to be served in turn.
        """
        server = self._servers.get(question.sound is not None)
        if server is None:
            return Failure("no_audio", "no audio model was named.")
        self._price(usage)
        prefix = prefix_key(question, self.settings.model_for(question))
        repeats = range(self.settings.repeats_for(question))
        results = await asyncio.gather(
            *(self._answer(server, question, prefix, n, usage, asker) for n in repeats)
        )
        failures = [result for result in results if isinstance(result, Failure)]
        if failures or len(results) == 1:
            return (failures or results)[0]
        return _median([result for result in results if isinstance(result, DimensionAnswer)])

    async def _answer(
        self, server: Server, question: Question, prefix: str, repeat: int, usage: Usage, asker: Hashable
    ) -> Answer | Failure:
        key = answer_key(prefix, question, repeat)
        # The same question may come from two videos at once; the second then finds it cached.
        async with self._being_asked.setdefault(key, asyncio.Lock()):
            entry = await self._cache.get(key)
            if entry and not entry.correction:
                usage.cache_hits += 1
                return entry.answer
            try:
                async with self._turns.take(prefix, asker):
                    if entry is None:
                        entry = await self._valid_reply(server, question, usage)
                        await self._cache.put(key, entry)
                    if entry.correction:
                        entry = await self._second_thoughts(server, question, entry, usage)
                        await self._cache.put(key, entry)
            except CallError as fault:
                return server.failure(fault)
            except OverBudget as error:
                return Failure("budget", str(error))
            return entry.answer

    async def _second_thoughts(
        self, server: Server, question: Question, first: CacheEntry, usage: Usage
    ) -> CacheEntry:
        """Ask once more for evidence that checks out. The first answer stands unless the second has some."""
        try:
            second = (await self._valid_reply(server, question, usage, first.correction)).answer
        except CallError:
            if server.stopped:
                raise  # a resumed run picks up here
            return CacheEntry(first.answer)
        supported = isinstance(second, DimensionAnswer) and second.score is not None and second.evidence
        return CacheEntry(second if supported else first.answer)

    async def _valid_reply(
        self, server: Server, question: Question, usage: Usage, correction: str = ""
    ) -> CacheEntry:
        attempt = Attempt(self.settings.max_reply_tokens, correction)
        failed = 0
        while True:
            exchange = await self._paid_exchange(server, question, attempt, usage)
            try:
                answer = replace(read_answer(exchange.completion, question), warnings=exchange.warnings)
            except CallError as fault:
                failed += 1
                tries = _TRIES_WHERE_IT_HELPS if self._asking_again_helps else _TRIES_FOR_A_VALID_REPLY
                if failed >= tries or fault.cause == "refused":
                    raise
                attempt = _after(fault, attempt, correction, _MOST_ROOM * self.settings.max_reply_tokens)
                continue
            self._asking_again_helps |= failed > 0
            if isinstance(answer, DimensionAnswer):
                return CacheEntry(*check_evidence(answer, exchange.sent))
            return CacheEntry(answer)

    async def _paid_exchange(
        self, server: Server, question: Question, attempt: Attempt, usage: Usage
    ) -> Exchange:
        async with self._budget.charge(question) as charge:
            exchange = await server.exchange(question, attempt)
            completion = exchange.completion
            charge.used_tokens = (
                completion.prompt_tokens + completion.completion_tokens or charge.expected_tokens
            )
        usage.calls += 1
        usage.prompt_tokens += completion.prompt_tokens
        usage.cached_tokens += completion.cached_tokens
        usage.completion_tokens += completion.completion_tokens
        self._price(usage)
        return exchange

    def _price(self, usage: Usage) -> None:
        usage.cost = self.settings.cost(usage.prompt_tokens, usage.cached_tokens, usage.completion_tokens)


def _after(fault: CallError, attempt: Attempt, correction: str, most_tokens: int) -> Attempt:
    """The next attempt. It must differ, as at temperature 0 the same request gets the same reply."""
    advice = f"Your last reply could not be used: {fault.message}. Answer briefly, with one JSON object."
    return Attempt(
        reply_tokens=min(attempt.reply_tokens * (3 if fault.cause == "cut_off" else 1), most_tokens),
        correction=f"{correction}\n{advice}".lstrip(),
        score_required=attempt.score_required or isinstance(fault, NoScore),
    )


def _median(answers: list[DimensionAnswer]) -> DimensionAnswer:
    """The median score, with the words of the answer nearest to it. Not applicable if most say so."""
    scores = [answer.score for answer in answers if answer.score is not None]
    warnings = tuple(dict.fromkeys(warning for answer in answers for warning in answer.warnings))
    if 2 * len(scores) < len(answers):
        return replace(next(answer for answer in answers if answer.score is None), warnings=warnings)
    median = statistics.median(scores)
    nearest = min(
        (answer for answer in answers if answer.score is not None),
        key=lambda answer: (abs((answer.score or 0) - median), answer.unsupported),
    )
    return replace(nearest, score=median, spread=max(scores) - min(scores), warnings=warnings)
