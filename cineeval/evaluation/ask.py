"""The second step: put the questions to a judge, which other videos may be sharing."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap
from typing import Any

from cineeval.evaluation.prepare import OnProgress
from cineeval.evaluation.prepared import Answers, Prepared
from cineeval.evaluation.reading import JudgedBrief
from cineeval.judge.client import Judge
from cineeval.questions.call import GATE, Call
from cineeval.questions.grouping import askings
from cineeval.questions.question import Answer, Failure, GateAnswer, GroupAnswer, Question
from cineeval.score.gate import merge_gate
from cineeval.score.result import Gate, GateItem

Replies = Sequence[tuple[Call, Answer | Failure]]


async def ask(
    prepared: Prepared,
    judge: Judge,
    on_progress: OnProgress | None = None,
    reading: JudgedBrief | None = None,
) -> Answers:
    """The gate first, since a video that fails it is not worth paying for; then every dimension at once."""
    answers, asker = Answers(), object()
    if reading:
        answers.usage.add(reading.usage)
        answers.reading_failure = reading.failure
    replies: dict[int, Answer | Failure] = {}  # by the id of each call

    async def ask_one(question: Question, calls: list[Call]) -> None:
        reply = await judge.ask(question, answers.usage, asker)
        given = _parts_of(reply) if question.parts else {calls[0].subject: reply}
        replies.update({id(call): given[call.subject] for call in calls if call.subject in given})
        if on_progress:
            on_progress("judging", len(replies), len(prepared.calls))
        await ask_each([call for call in calls if call.subject not in given], grouped=False)

    async def ask_each(calls: list[Call], *, grouped: bool) -> None:
        await asyncio.gather(*starmap(ask_one, askings(calls, prepared.screening.lang, grouped=grouped)))

    async def ask_all(calls: list[Call]) -> None:
        await ask_each(calls, grouped=prepared.method.grouped)
        for call in calls:
            answers.replies.setdefault(call.subject, []).append((call, replies[id(call)]))

    if on_progress:
        on_progress("judging", 0, len(prepared.calls))
    await ask_all([call for call in prepared.calls if call.subject == GATE])
    if gate_of(prepared, answers).passed is not False:
        await ask_all([call for call in prepared.calls if call.subject != GATE])
    answers.stopped = judge.stopped
    return answers


def _parts_of(reply: Answer | Failure) -> dict[str, Answer | Failure]:
    """What a grouped call settled. The rest is asked again alone."""
    if not isinstance(reply, GroupAnswer):
        return {}
    shared: dict[str, Any] = {"warnings": reply.warnings, "frames_taken": reply.frames_taken}
    return {key: replace(part, **shared) for key, part in reply.parts.items()}


def gate_of(prepared: Prepared, answers: Answers) -> Gate:
    """An item fails if it fails in any segment."""
    views = [view for _, view in gate_views(answers)]
    failed = {view.item: view for view in reversed(views) if view.passed is False}
    gate = (
        merge_gate(prepared.gate, [failed.get(view.item, view) for view in views]) if views else prepared.gate
    )
    if gate.passed and first_failure(answers.replies.get(GATE, [])):
        return gate.model_copy(update={"passed": None})
    return gate


def gate_views(answers: Answers) -> list[tuple[Call, GateItem]]:
    return [
        (call, GateItem(item=view.item, passed=view.passed, note=view.note))
        for call, reply in answers.replies.get(GATE, [])
        if isinstance(reply, GateAnswer)
        for view in reply.items
    ]


def first_failure(replies: Replies) -> Failure | None:
    return next((reply for _, reply in replies if isinstance(reply, Failure)), None)
