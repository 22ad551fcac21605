"""What a run would cost, worked out without a call."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass

from cineeval.judge import tokens
from cineeval.judge.cache import FILE_NAME, ReplyCache, answer_key, prefix_key
from cineeval.judge.settings import JudgeSettings
from cineeval.questions.question import Answer, GroupAnswer, Question


@dataclass(frozen=True)
class Estimate:
    """All but `cached` count only the calls still to be made, each once and with no discount for a prefix."""

    calls: int = 0
    cached: int = 0
    images: int = 0
    audio_seconds: float = 0.0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float | None = None
    images_saved: int = 0  # by --grouped

    def __add__(self, other: "Estimate") -> "Estimate":
        costs = [cost for cost in (self.cost, other.cost) if cost is not None]
        return Estimate(
            self.calls + other.calls,
            self.cached + other.cached,
            self.images + other.images,
            self.audio_seconds + other.audio_seconds,
            self.prompt_tokens + other.prompt_tokens,
            self.completion_tokens + other.completion_tokens,
            sum(costs) if costs else None,
            self.images_saved + other.images_saved,
        )


def estimate(
    questions: Iterable[Question], settings: JudgeSettings, seen: set[str] | None = None
) -> Estimate:
    """`seen` holds the keys of calls that were counted before, and gains those of these."""
    total = Estimate(cost=settings.cost(0, 0, 0))
    seen = set() if seen is None else seen
    with _existing_cache(settings) as cache:
        for asked in questions:
            waiting = [asked]
            for question in waiting:
                prefix = prefix_key(question, settings)
                for repeat in range(settings.repeats_for(question)):
                    key = answer_key(prefix, question, repeat)
                    entry = cache.get(key) if cache else None
                    answered = key in seen or (entry is not None and not entry.correction)
                    total += Estimate(cached=1) if answered else _one_call(question, settings)
                    seen.add(key)
                    if entry and isinstance(entry.answer, GroupAnswer):
                        alone = (part for name, part in question.parts if name not in entry.answer.parts)
                        waiting += [part for part in alone if part not in waiting]
    return total


def cached_answer(question: Question, settings: JudgeSettings) -> Answer | None:
    with _existing_cache(settings) as cache:
        entry = cache and cache.get(answer_key(prefix_key(question, settings), question, 0))
    return entry.answer if entry else None


def _existing_cache(settings: JudgeSettings) -> AbstractContextManager[ReplyCache | None]:
    folder = settings.cache_folder
    return closing(ReplyCache(folder)) if (folder / FILE_NAME).exists() else nullcontext()


def _one_call(question: Question, settings: JudgeSettings) -> Estimate:
    prompt_tokens = tokens.prompt_tokens(question, settings.model_for(question))
    return Estimate(
        calls=1,
        images=len(question.pictures),
        images_saved=len(question.pictures) * len(question.parts[1:]),
        audio_seconds=tokens.audio_seconds(question),
        prompt_tokens=prompt_tokens,
        completion_tokens=tokens.reply_tokens(question),
        cost=settings.cost(prompt_tokens, 0, tokens.reply_tokens(question)),
    )
