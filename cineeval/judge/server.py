"""One model on one server: gets a question through to it, in whatever form it will take."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from cineeval.judge.call_errors import CallError, failure, without_key
from cineeval.judge.completion import Completion
from cineeval.judge.dialect import Dialect
from cineeval.judge.endpoint import Endpoint
from cineeval.judge.retry import RetryPolicy
from cineeval.judge.settings import JudgeSettings
from cineeval.judge.tokens import seems_cut
from cineeval.judge.wire import Attempt, request_body, thinned
from cineeval.questions.question import Failure, Question

if TYPE_CHECKING:
    from cineeval.judge.transport import Connection

_SHORTEST_REAL_KEY = 12


@dataclass(frozen=True)
class Exchange:
    sent: Question  # with only the pictures that the model was given
    completion: Completion
    warnings: tuple[str, ...]


class Server:
    def __init__(self, settings: JudgeSettings, *, audio: bool) -> None:
        self._endpoint: Endpoint = settings.endpoint(audio=audio)
        self._title = "The audio judge" if audio else "The judge"
        self._deadline_seconds = settings.deadline_seconds
        self._dialect = Dialect.first_guess(self._endpoint, stream=settings.stream)
        self._retries = RetryPolicy(settings.retry_seconds)
        self._connection: Connection | None = None

    @property
    def stopped(self) -> Failure | None:
        return self.failure(self._retries.stopped_by) if self._retries.stopped_by else None

    def failure(self, fault: CallError) -> Failure:
        endpoint = self._endpoint
        named = failure(fault, f"{endpoint.model} at {endpoint.origin}", endpoint.key)
        if fault.cause != "bad_key":
            return named
        variable = "CINEEVAL_AUDIO_API_KEY" if endpoint.foreign else "OPENAI_API_KEY"
        return replace(named, detail=f"{named.detail} {'Check' if endpoint.key else 'Set'} {variable}.")

    async def exchange(self, question: Question, attempt: Attempt) -> Exchange:
        """The model's reply, stepping down until the server takes the request, or else a `Fault`."""
        fitted = question
        guess: Dialect | None = None  # becomes the dialect of all calls only once it has worked
        while True:
            dialect = guess or self._dialect
            sent = thinned(fitted, dialect.max_pictures)
            try:
                completion = await self._retries.run(partial(self._send, sent, dialect, attempt))
            except CallError as fault:
                if fault.cause in ("rejected", "too_large") and not self._retries.stopped_by:
                    if not guess and dialect is not self._dialect:
                        continue  # another call has stepped down meanwhile
                    if not guess and (lower := dialect.step_down(fault, sent)):
                        self._dialect = lower
                        continue
                    if fault.cause == "too_large" and len(sent.pictures) > (0 if sent.sound else 1):
                        # Not remembered: the next question may be shorter.
                        fitted = thinned(question, len(sent.pictures) * 2 // 3)
                        continue
                    if not guess and not self._retries.answers and (guess := dialect.plainest()):
                        continue
                self._retries.record_loss(fault)
                raise
            self._dialect = guess or self._dialect
            return Exchange(sent, completion, self._warnings(question, sent, dialect, completion))

    async def close(self) -> None:
        if self._connection:
            await self._connection.close()

    async def _send(self, question: Question, dialect: Dialect, attempt: Attempt) -> Completion:
        from cineeval.judge.transport import Connection

        endpoint = self._endpoint
        self._connection = self._connection or Connection(endpoint, self._deadline_seconds)
        try:
            completion = await self._connection.send(request_body(question, endpoint.model, dialect, attempt))
        except CallError as fault:
            # Elsewhere the same code means a limit per minute.
            if endpoint.is_at("openai.com") and fault.mentions("insufficient_quota"):
                fault.cause = "no_credit"
            raise
        return replace(
            completion, text=without_key(completion.text, endpoint.key, shortest=_SHORTEST_REAL_KEY)
        )

    def _warnings(
        self, question: Question, sent: Question, dialect: Dialect, completion: Completion
    ) -> tuple[str, ...]:
        remarks = list(dialect.changes)
        if question.pictures and not sent.pictures:
            remarks.append("takes no pictures, so it judged the sound alone")
        elif len(sent.pictures) < len(question.pictures):
            remarks.append(f"took only {len(sent.pictures)} pictures a call, so frames were thinned evenly")
        if seems_cut(sent, completion.prompt_tokens):
            remarks.append(
                "counted too few prompt tokens, so its server may have cut the prompt short. "
                "Give it a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH) and use a new --cache-dir"
            )
        return tuple(f"{self._title} {remark}." for remark in remarks)
