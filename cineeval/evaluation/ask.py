"""The second step: put the questions to a judge, which other videos may be sharing."""

import asyncio
from collections.abc import Sequence

from cineeval.evaluation.prepare import OnProgress
from cineeval.evaluation.prepared import Answers, Prepared
from cineeval.judge.client import Judge
from cineeval.questions.call import GATE, Call
from cineeval.questions.question import Answer, Failure, GateAnswer
from cineeval.score.gate import merge_gate
from cineeval.score.result import Gate, GateItem

Replies = Sequence[tuple[Call, Answer | Failure]]


async def ask(prepared: Prepared, judge: Judge, on_progress: OnProgress | None = None) -> Answers:
    """The gate first, since a video that fails it is not worth paying for; then every dimension at once."""
    answers, asker = Answers(), object()
    done = 0

    async def ask_one(call: Call) -> Answer | Failure:
        nonlocal done
        reply = await judge.ask(call.question, answers.usage, asker)
        done += 1
        if on_progress:
            on_progress("judging", done, len(prepared.calls))
        return reply

    async def ask_all(calls: list[Call]) -> None:
        for call, reply in zip(calls, await asyncio.gather(*map(ask_one, calls)), strict=True):
            answers.replies.setdefault(call.subject, []).append((call, reply))

    if on_progress:
        on_progress("judging", 0, len(prepared.calls))
    await ask_all([call for call in prepared.calls if call.subject == GATE])
    if gate_of(prepared, answers).passed is not False:
        await ask_all([call for call in prepared.calls if call.subject != GATE])
    answers.stopped = judge.stopped
    return answers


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
