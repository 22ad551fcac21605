"""Rough token counts. Each provider counts in its own way, and none says before the call."""

import io
import math

from cineeval.questions.question import Picture, Question

REPLY_TOKENS = 300  # a few sentences and citations, without hidden reasoning

_BYTES_PER_TOKEN = 4  # four letters of English, or about one Chinese character
_PATCH_PIXELS = 28  # Qwen-VL's; OpenAI's 32 is near enough
_GEMINI_PICTURE_TOKENS = 1120  # at any size
_AUDIO_TOKENS_PER_SECOND = 32
_SMALL_CONTEXTS = (2048, 4096)  # Ollama's defaults, to which it cuts a prompt without a word


def prompt_tokens(question: Question, model: str | None = None) -> int:
    if "gemini" in (model or "").lower():
        pictures = _GEMINI_PICTURE_TOKENS * len(question.pictures)
    else:
        pictures = sum(map(_picture_tokens, question.pictures))
    return _text_tokens(question) + pictures + round(audio_seconds(question) * _AUDIO_TOKENS_PER_SECOND)


def audio_seconds(question: Question) -> float:
    return question.sound.end_time - question.sound.start_time if question.sound else 0.0


def seems_cut(question: Question, counted_tokens: int) -> bool:
    """Whether the server counted fewer tokens than any tokenizer would, or just filled a small context."""
    if any(0.99 * size <= counted_tokens <= size for size in _SMALL_CONTEXTS):
        return prompt_tokens(question) > 1.25 * counted_tokens
    return 0 < counted_tokens < _text_tokens(question) / 3 + 8 * len(question.pictures)


def _text_tokens(question: Question) -> int:
    text = "".join([question.system, question.text, *(picture.label for picture in question.pictures)])
    return math.ceil(len(text.encode(errors="replace")) / _BYTES_PER_TOKEN)


def _picture_tokens(picture: Picture) -> int:
    from PIL import Image

    with Image.open(io.BytesIO(picture.jpeg)) as image:  # reads only the header
        return math.ceil(image.width / _PATCH_PIXELS) * math.ceil(image.height / _PATCH_PIXELS)
