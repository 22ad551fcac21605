"""One model on one server: gets a question through to it, in whatever form it will take."""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from cineeval.judge.calling.call_errors import CallError, TooManyPictures, failure
from cineeval.judge.calling.completion import Completion
from cineeval.judge.calling.context import ContextWatch
from cineeval.judge.calling.dialect import Dialect
from cineeval.judge.calling.retry import RetryPolicy
from cineeval.judge.calling.wire import Attempt, request_body
from cineeval.judge.endpoint import Endpoint
from cineeval.judge.settings import JudgeSettings
from cineeval.phrases import Lang, phrase
from cineeval.questions.fitting import fewer
from cineeval.questions.question import Failure, Question

if TYPE_CHECKING:
    from cineeval.judge.calling.transport import Connection

_SHORTEST_REAL_KEY = 12
_TOKEN_PARAMETERS = {"max_tokens", "max_completion_tokens"}  # servers refuse the two together


@dataclass(frozen=True)
class Exchange:
    completion: Completion
    warnings: tuple[str, ...]


class Server:
    def __init__(self, settings: JudgeSettings, *, audio: bool, lang: Lang = "en") -> None:
        self._lang: Lang = lang
        self._endpoint: Endpoint = settings.endpoint(audio=audio)
        self._title = phrase("judge.title.audio" if audio else "judge.title.pictures", lang)
        self.context = ContextWatch()
        self._extra_fields = settings.extra_fields_for(audio=audio)
        self._deadline_seconds = settings.deadline_seconds
        self._dialect = Dialect.first_guess(self._endpoint, stream=settings.stream)
        self._retries = RetryPolicy(settings.retry_seconds)
        self._has_judged = False
        self._connection: Connection | None = None

    @property
    def stopped(self) -> Failure | None:
        return self.failure(self._retries.stopped_by) if self._retries.stopped_by else None

    def failure(self, fault: CallError) -> Failure:
        return failure(fault, self._endpoint, self._lang)

    def remark(self, key: str, **values: object) -> str:
        """A sentence about this judge, for a report's warnings."""
        return phrase(f"judge.{key}", self._lang, judge=self._title, **values)

    def give_up(self, fault: CallError) -> None:
        self._retries.give_up(fault)

    def record_loss(self, fault: CallError) -> None:
        self._retries.record_loss(fault)

    def check_pictures(self, question: Question) -> None:
        """Raise `TooManyPictures` if the server is known not to take so many."""
        limit = self._dialect.max_pictures
        if limit is not None and len(question.pictures) > limit:
            raise TooManyPictures(CallError("rejected", "too many images"), limit, lasting=True)

    async def exchange(self, question: Question, attempt: Attempt) -> Exchange:
        """The model's reply, stepping down until the server takes the request, or else a `CallError`."""
        own: Dialect | None = None  # of this call alone
        is_guess = False  # then it becomes the dialect of all calls, once it has worked
        # What a server refuses of a reading's schema says nothing of the others.
        teaches = question.kind != "reading"
        while True:
            self.check_pictures(question)
            dialect = own or self._dialect
            try:
                completion = await self._retries.run(partial(self._send, question, dialect, attempt))
            except CallError as fault:
                if fault.cause in ("rejected", "too_large") and not self._retries.stopped_by:
                    if not own and dialect is not self._dialect:
                        continue  # another call has stepped down meanwhile
                    self._check_extra_fields(fault)
                    if not is_guess and (lower := dialect.step_down(fault, question)):
                        self._dialect, own = (lower, None) if teaches else (self._dialect, lower)
                        continue
                    if fault.cause == "too_large" and len(question.pictures) > (0 if question.sound else 1):
                        # Not lasting: the next question may be shorter.
                        limit = fewer(question, 2 / 3)
                        raise TooManyPictures(fault, limit, lasting=False) from None
                    if not self._has_judged and (own := dialect.plainest()):
                        is_guess = True
                        continue
                self._retries.record_loss(fault)
                raise
            if teaches:
                self._dialect, self._has_judged = own or self._dialect, True
            return Exchange(completion, tuple(self.remark(f"change.{change}") for change in dialect.changes))

    def _check_extra_fields(self, fault: CallError) -> None:
        """What a user added is never dropped, so every call would be refused alike."""
        named = [name for name in self._extra_fields if fault.mentions(rf"\b{re.escape(name)}\b")]
        if named and fault.cause == "rejected" and not fault.mentions("stream"):
            fault.message = f"refused {named[0]}, of --extra-body: {fault.message}"
            self.give_up(fault)
            raise fault

    async def close(self) -> None:
        if self._connection:
            await self._connection.close()

    async def _send(self, question: Question, dialect: Dialect, attempt: Attempt) -> Completion:
        from cineeval.judge.calling.transport import Connection

        endpoint = self._endpoint
        self._connection = self._connection or Connection(endpoint, self._deadline_seconds)
        if self._extra_fields.keys() & _TOKEN_PARAMETERS:
            dialect = replace(dialect, token_parameter=None)
        body = request_body(question, endpoint.model, dialect, attempt) | self._extra_fields
        try:
            completion = await self._connection.send(body)
        except CallError as fault:
            # Elsewhere the same code means a limit per minute.
            if endpoint.is_at("openai.com") and fault.mentions("insufficient_quota"):
                fault.cause = "no_credit"
            raise
        return replace(completion, text=endpoint.redacted(completion.text, shortest=_SHORTEST_REAL_KEY))
