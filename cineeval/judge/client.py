"""Asking the judge: from the cache if it can be, else in turn, and again if the reply will not do."""

import asyncio
from collections import deque
from collections.abc import Hashable
from dataclasses import replace
from typing import Self, cast
from weakref import WeakValueDictionary

from cineeval.judge.budget import Budget, OverBudget
from cineeval.judge.cache import AsyncReplyCache, CacheEntry, answer_key, prefix_key
from cineeval.judge.calling.call_errors import CallError, TooManyPictures
from cineeval.judge.calling.completion import Completion
from cineeval.judge.calling.context import CountedCall, fills_a_context, load_of
from cineeval.judge.calling.server import Exchange, Server
from cineeval.judge.calling.wire import Attempt
from cineeval.judge.merging import mean_of, median_of
from cineeval.judge.replies import NoScore, read_answer
from cineeval.judge.settings import JudgeSettings
from cineeval.judge.tokens import text_tokens
from cineeval.judge.turns import Turns
from cineeval.phrases import Lang
from cineeval.questions.evidence import check_dismissals, check_evidence
from cineeval.questions.fitting import fitted, least_pictures
from cineeval.questions.question import (
    Answer,
    DimensionAnswer,
    Failure,
    GateAnswer,
    GroupAnswer,
    Question,
    ReadingAnswer,
)
from cineeval.score.result import Usage

# Each try is paid for. More are worth it once asking again has been seen to help: with 30% of replies
# spoilt at random, one question in 120 fails four times, and one in 15,000 fails eight.
_TRIES_FOR_A_VALID_REPLY, _TRIES_WHERE_IT_HELPS = 4, 8
_MOST_ROOM = 9  # times --max-reply-tokens, for a reply that keeps being cut off
_TOKENS_FOR_A_PART = 500  # more room, for each dimension of a grouped call
_ANSWERS_IN_DOUBT = 500  # a short context shows within a video or two


class Judge:
    """Shared by one evaluation or a whole batch: one concurrency limit, one budget, one pause per server."""

    def __init__(self, settings: JudgeSettings, lang: Lang = "en") -> None:
        self.settings = settings
        self._servers = {False: Server(settings, audio=False, lang=lang)}  # by whether it hears
        if settings.audio_model:
            self._servers[True] = Server(settings, audio=True, lang=lang)
        self._budget = Budget(settings, lang)
        self._turns = Turns(settings.concurrency)
        self._asking_again_helps = False
        self._checking_context = asyncio.Lock()
        self._latest: deque[tuple[Server, int, str]] = deque(maxlen=_ANSWERS_IN_DOUBT)  # with load and key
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
        repeats = range(self.settings.repeats_for(question))
        question = replace(question, shares_pictures=True) if len(repeats) > 1 else question
        results = await asyncio.gather(*(self._fitted(server, question, n, usage, asker) for n in repeats))
        failures = [result for result in results if isinstance(result, Failure)]
        if failures or len(results) == 1:
            return (failures or results)[0]
        if groups := [result for result in results if isinstance(result, GroupAnswer)]:
            keys = [key for key in groups[0].parts if all(key in group.parts for group in groups)]
            return replace(groups[0], parts={key: median_of([g.parts[key] for g in groups]) for key in keys})
        return median_of([result for result in results if isinstance(result, DimensionAnswer)])

    async def _fitted(
        self, server: Server, question: Question, repeat: int, usage: Usage, asker: Hashable
    ) -> Answer | Failure:
        """Ask with as many pictures as the server takes. Each call is cached as it was really sent."""
        calls = [question]
        while True:
            results = await asyncio.gather(*(self._answer(server, q, repeat, usage, asker) for q in calls))
            refusals = [result for result in results if isinstance(result, TooManyPictures)]
            if not refusals:
                break
            refusal = min(refusals, key=lambda each: each.limit)
            calls = fitted(question, refusal.limit)
            if question.parts and len(calls) != 1:
                return GroupAnswer({})  # each dimension is fitted alone
            if not calls:
                return _unanswerable(server, question, refusal)
        if failure := next((result for result in results if isinstance(result, Failure)), None):
            return failure
        answers = cast(list[Answer], results)
        answer = mean_of(cast(list[DimensionAnswer], answers)) if len(answers) > 1 else answers[0]
        if calls[0] is question or isinstance(answer, ReadingAnswer):
            return answer
        return _with_fewer_pictures(answer, server, len(calls[0].pictures), is_split=len(calls) > 1)

    async def _answer(
        self, server: Server, question: Question, repeat: int, usage: Usage, asker: Hashable
    ) -> Answer | Failure | TooManyPictures:
        prefix = prefix_key(question, self.settings)
        key = answer_key(prefix, question, repeat)
        # The same question may come from two videos at once; the second then finds it cached.
        async with self._being_asked.setdefault(key, asyncio.Lock()):
            entry = await self._cache.get(key)
            if entry and not entry.correction:
                usage.cache_hits += 1
                return entry.answer
            try:
                server.check_pictures(question)
                async with self._turns.take(prefix, asker):
                    if entry is None:
                        entry = await self._valid_reply(server, question, usage)
                        self._latest.append((server, load_of(question), key))
                        await self._cache.put(key, entry)
                    if entry.correction:
                        entry = await self._second_thoughts(server, question, entry, usage)
                        await self._cache.put(key, entry)
            except TooManyPictures as refusal:
                return refusal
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
        room = self.settings.max_reply_tokens + _TOKENS_FOR_A_PART * len(question.parts)
        attempt = Attempt(room, correction)
        failed = 0
        while True:
            exchange = await self._paid_exchange(server, question, attempt, usage)
            await self._require_whole(server, question, attempt, exchange.completion, usage)
            try:
                answer = replace(read_answer(exchange.completion, question), warnings=exchange.warnings)
            except CallError as fault:
                failed += 1
                tries = _TRIES_WHERE_IT_HELPS if self._asking_again_helps else _TRIES_FOR_A_VALID_REPLY
                if failed >= tries or fault.cause in ("refused", "no_audio"):
                    raise
                attempt = _after(fault, attempt, correction, _MOST_ROOM * room)
                continue
            self._asking_again_helps |= failed > 0
            return _checked(answer, question)

    async def _require_whole(
        self, server: Server, question: Question, attempt: Attempt, completion: Completion, usage: Usage
    ) -> None:
        """Stop a server that answers from part of its prompt, and forget what it may have so answered."""
        counted, watch = completion.prompt_tokens, server.context
        if fills_a_context(counted) and text_tokens(question) > counted:
            server.give_up(_cut_short(counted))
        elif doubted := watch.doubted(question, attempt, completion):
            async with self._checking_context:
                if not server.stopped and load_of(doubted.question) > watch.whole_load:
                    if await self._was_cut(server, doubted, usage):
                        server.give_up(_cut_short(doubted.counted_tokens))
                    else:
                        watch.whole_load = load_of(doubted.question)
        if server.stopped and server.stopped.cause == "short_context":
            await self._cache.forget(
                [key for by, load, key in self._latest if by is server and load > watch.whole_load]
            )
            raise _cut_short(counted)

    async def _was_cut(self, server: Server, call: CountedCall, usage: Usage) -> bool:
        shorter = replace(call.question, pictures=call.question.pictures[1:])
        try:
            again = await self._paid_exchange(server, shorter, call.attempt, usage)
        except TooManyPictures:
            return False  # a server that says so drops nothing in silence
        return again.completion.prompt_tokens == call.counted_tokens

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
        usage.cache_write_tokens += completion.cache_write_tokens
        usage.completion_tokens += completion.completion_tokens
        self._price(usage)
        return exchange

    def _price(self, usage: Usage) -> None:
        usage.cost = self.settings.cost(
            usage.prompt_tokens, usage.cached_tokens, usage.completion_tokens, usage.cache_write_tokens
        )


def _after(fault: CallError, attempt: Attempt, correction: str, most_tokens: int) -> Attempt:
    """The next attempt. It must differ, as at temperature 0 the same request gets the same reply."""
    advice = f"Your last reply could not be used: {fault.message}. Answer briefly, with one JSON object."
    return Attempt(
        reply_tokens=min(attempt.reply_tokens * (3 if fault.cause == "cut_off" else 1), most_tokens),
        correction=f"{correction}\n{advice}".lstrip(),
        score_required=attempt.score_required or isinstance(fault, NoScore),
    )


def _checked(answer: Answer, sent: Question) -> CacheEntry:
    match answer:
        case DimensionAnswer():
            return CacheEntry(*check_evidence(answer, sent))
        case GateAnswer():
            return CacheEntry(check_dismissals(answer, sent))
        case GroupAnswer():
            parts: dict[str, DimensionAnswer] = {}
            for key, part in sent.parts:
                if key in answer.parts:
                    checked, correction = check_evidence(
                        answer.parts[key], replace(part, pictures=sent.pictures)
                    )
                    if not correction:
                        parts[key] = checked
            return CacheEntry(replace(answer, parts=parts))
    return CacheEntry(answer)


def _cut_short(counted_tokens: int) -> CallError:
    return CallError(
        "short_context", f"read only the last {counted_tokens:,} tokens of a call, and lost frames"
    )


def _unanswerable(server: Server, question: Question, refusal: TooManyPictures) -> DimensionAnswer | Failure:
    """For a question that needs more pictures than the server takes."""
    if question.sound and refusal.lasting:
        # As where no judge hears: an error would leave every report of such a model incomplete.
        reason = server.remark("pictures.needs_both")
        return DimensionAnswer("", (), None, reason, warnings=(reason,), frames_taken=0)
    needed = f"this question needs {least_pictures(question)} pictures in a call"
    if not refusal.lasting:
        fault = CallError(
            "too_large", f"{needed}, and it has no room: {refusal.message}", status=refusal.status
        )
        server.record_loss(fault)
        return server.failure(fault)
    fault = CallError("too_few_frames", f"{needed}, and it takes only {refusal.limit}")
    server.give_up(fault)  # every video has such questions
    return server.failure(fault)


def _with_fewer_pictures(
    answer: DimensionAnswer | GateAnswer | GroupAnswer, server: Server, count: int, *, is_split: bool
) -> Answer:
    remark = server.remark(f"pictures.{'split' if is_split else 'thinned' if count else 'none'}", count=count)
    return replace(answer, warnings=(*answer.warnings, remark), frames_taken=count)
