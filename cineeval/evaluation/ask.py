"""The second step: put the questions to a judge, which other videos may be sharing."""

import asyncio

from cineeval.evaluation.conclude import gate_of
from cineeval.evaluation.prepare import OnProgress
from cineeval.evaluation.prepared import GATE, Answers, Call, Prepared
from cineeval.judge.client import Judge
from cineeval.judge.question import Answer, Failure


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
