"""A question as a chat.completions request: what all dimensions share first, the question last."""

import base64
import json
from dataclasses import dataclass
from functools import lru_cache

from cineeval.judge.calling.dialect import Dialect
from cineeval.questions.question import Question
from cineeval.questions.schemas import Json, reply_schema

_PICTURES_KEPT = 256  # encoded, for the other calls that show them: those of a few videos


@dataclass(frozen=True)
class Attempt:
    """How one asking of a question differs from the next."""

    reply_tokens: int
    correction: str = ""  # what was wrong with the last reply
    score_required: bool = False


def request_body(question: Question, model: str, dialect: Dialect, attempt: Attempt) -> Json:
    text = question.text
    if "JSON" not in question.system + text:  # json_object is refused unless the prompt says the word
        text += f"\n\nAnswer in JSON, by this schema: {json.dumps(reply_schema(question, bounded=False))}"
    parts = [*_material_parts(question, dialect), _text_part(f"{text}\n\n{attempt.correction}".rstrip())]
    messages: list[Json] = (
        [{"role": "system", "content": question.system}, {"role": "user", "content": parts}]
        if dialect.system_role
        else [{"role": "user", "content": [_text_part(question.system), *parts]}]
    )
    body: Json = {"model": model, "messages": messages}
    if dialect.temperature:
        body["temperature"] = 0
    if dialect.token_parameter:
        body[dialect.token_parameter] = attempt.reply_tokens
    if dialect.reply_format == "json_schema":
        schema = reply_schema(question, bounded=dialect.schema_bounds, score_required=attempt.score_required)
        named = {"name": question.kind, "strict": True, "schema": schema}
        body["response_format"] = {"type": "json_schema", "json_schema": named}
    elif dialect.reply_format == "json_object":
        body["response_format"] = {"type": "json_object"}
    if dialect.cache_breakpoint:  # else the provider sets a breakpoint of its own, which is never read
        body["prompt_cache_options"] = {"mode": "explicit"}
    if dialect.stream:
        body["stream"] = True
        if dialect.stream_usage:
            body["stream_options"] = {"include_usage": True}
    return body


@lru_cache(_PICTURES_KEPT)
def _data_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


def _material_parts(question: Question, dialect: Dialect) -> list[Json]:
    parts: list[Json] = []
    for picture in question.pictures:
        url = _data_url(picture.jpeg)
        parts += [_text_part(picture.label), {"type": "image_url", "image_url": {"url": url}}]
    if parts and dialect.cache_breakpoint and question.shares_pictures:  # writing to the cache is billed
        parts[-1]["prompt_cache_breakpoint"] = {"mode": "explicit"}
    if sound := question.sound:
        data = ("data:;base64," if dialect.audio_as_data_url else "") + base64.b64encode(sound.wav).decode()
        parts += [
            _text_part(f"Audio from {sound.start_time:.3f}s to {sound.end_time:.3f}s of the video"),
            {"type": "input_audio", "input_audio": {"data": data, "format": "wav"}},
        ]
    return parts


def _text_part(text: str) -> Json:
    # A prompt typed in a mis-set terminal holds lone surrogates, which cannot be sent.
    return {"type": "text", "text": text.encode(errors="replace").decode()}
