"""Rough token counts. Each provider counts in its own way, and none says before the call."""

import io
import math

from cineeval.questions.question import Picture, Question

_REPLY_TOKENS = 300  # a few sentences and citations, without hidden reasoning

_BYTES_PER_TOKEN = 4  # four letters of English, or about one Chinese character
_PATCH_PIXELS = 28  # Qwen-VL's; OpenAI's 32 is near enough
_GEMINI_PICTURE_TOKENS = 1120  # at any size
_AUDIO_TOKENS_PER_SECOND = 32


def prompt_tokens(question: Question, model: str | None = None) -> int:
    if "gemini" in (model or "").lower():
        pictures = _GEMINI_PICTURE_TOKENS * len(question.pictures)
    else:
        pictures = sum(map(_picture_tokens, question.pictures))
    return text_tokens(question) + pictures + round(audio_seconds(question) * _AUDIO_TOKENS_PER_SECOND)


def audio_seconds(question: Question) -> float:
    return question.sound.end_time - question.sound.start_time if question.sound else 0.0


def reply_tokens(question: Question) -> int:
    return _REPLY_TOKENS * max(len(question.parts), 1)


def text_tokens(question: Question) -> int:
    text = "".join([question.system, question.text, *(picture.label for picture in question.pictures)])
    return math.ceil(len(text.encode(errors="replace")) / _BYTES_PER_TOKEN)


def _picture_tokens(picture: Picture) -> int:
    from PIL import Image

    with Image.open(io.BytesIO(picture.jpeg)) as image:  # reads only the header
        return math.ceil(image.width / _PATCH_PIXELS) * math.ceil(image.height / _PATCH_PIXELS)
