"""Having the judge read a brief, once for each distinct text."""

import asyncio
from dataclasses import dataclass, field

from cineeval.brief.judged import with_judged
from cineeval.brief.model import Brief
from cineeval.judge.client import Judge
from cineeval.judge.estimate import cached_answer
from cineeval.judge.settings import JudgeSettings
from cineeval.phrases import Lang
from cineeval.questions.question import Answer, Failure, Question, ReadingAnswer
from cineeval.questions.reading import reading_question
from cineeval.score.result import Usage


@dataclass(frozen=True)
class JudgedBrief:
    brief: Brief  # the rules' reading, with what the judge added
    usage: Usage = field(default_factory=Usage)
    failure: Failure | None = None  # why it added nothing


class BriefReader:
    """Videos with one text get one reading, even a failed one, so that they are held to the same."""

    def __init__(self, judge: Judge, lang: Lang) -> None:
        self._judge = judge
        self._lang: Lang = lang
        self._answers: dict[Question, asyncio.Task[Answer | Failure]] = {}

    async def read(self, brief: Brief) -> JudgedBrief:
        question, usage = reading_question(brief, self._lang), Usage()
        if question is None:
            return JudgedBrief(brief)
        is_first = question not in self._answers
        if is_first:
            self._answers[question] = asyncio.create_task(self._judge.ask(question, usage, object()))
        answer = await self._answers[question]
        if isinstance(answer, Failure):
            return JudgedBrief(brief, usage, answer)
        usage.cache_hits += not is_first
        return JudgedBrief(_joined(brief, answer), usage)


async def read_with_judge(brief: Brief, settings: JudgeSettings, lang: Lang) -> JudgedBrief:
    async with Judge(settings, lang) as judge:
        return await BriefReader(judge, lang).read(brief)


def as_read_before(brief: Brief, settings: JudgeSettings, lang: Lang) -> Brief:
    """With the judge's reading if that is cached, so that a dry run counts the very calls of a real one."""
    question = reading_question(brief, lang)
    return _joined(brief, cached_answer(question, settings)) if question and settings.model else brief


def _joined(brief: Brief, answer: Answer | None) -> Brief:
    return with_judged(brief, list(answer.expectations)) if isinstance(answer, ReadingAnswer) else brief
