"""Fitting a question to a server that takes fewer pictures than it holds."""

from collections.abc import Sequence
from dataclasses import replace

from cineeval.questions.question import Question

# A beginning, an end and two moments between. Fewer cannot show that anything happened.
LEAST_FRAMES = 4


def least_pictures(question: Question) -> int:
    """The fewest pictures in a call from which the question can be answered."""
    if question.may_split:
        return min(len(question.pictures), 2)
    frames = sum(picture.time is not None for picture in question.pictures)
    return min(frames, LEAST_FRAMES) + (frames < len(question.pictures))


def fewer(question: Question, share: float) -> int:
    """The next number of pictures to try. The least that will do is never stepped over."""
    count, least = len(question.pictures), least_pictures(question)
    return max(int(count * share), least if count > least else 0)


def fitted(question: Question, limit: int) -> list[Question]:
    """The calls that put `question` with at most `limit` pictures each; none if that cannot be done."""
    pictures = question.pictures
    if len(pictures) <= limit:
        return [question]
    if limit < least_pictures(question):
        unseen = question.text_unseen
        return [replace(question, pictures=(), text=unseen)] if unseen else []
    if question.may_split:
        # Each call starts where the last one ended, so that every two neighbours are seen together.
        starts = range(0, len(pictures) - 1, limit - 1)
        return [replace(question, pictures=pictures[start : start + limit]) for start in starts]
    photos = [index for index, picture in enumerate(pictures) if picture.time is None]
    frames = [index for index, picture in enumerate(pictures) if picture.time is not None]
    frames.sort(key=lambda index: pictures[index].time or 0.0)  # close crops come last in a call
    count = min(len(frames), max(limit - len(photos), limit - limit // 2, LEAST_FRAMES))
    kept = sorted([*photos[: limit - count], *_evenly(frames, count)])
    return [replace(question, pictures=tuple(pictures[index] for index in kept))]


def _evenly(items: Sequence[int], count: int) -> list[int]:
    """The first and the last among them."""
    return [items[round(step * (len(items) - 1) / max(count - 1, 1))] for step in range(count)]
