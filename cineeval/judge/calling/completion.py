"""A server's response, whole or streamed, reduced to its text and its token counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cineeval.judge.calling.call_errors import CallError, http_error


@dataclass(frozen=True)
class Completion:
    text: str
    refusal: str
    finish_reason: str
    prompt_tokens: int  # all are 0 where the server does not say
    cached_tokens: int
    completion_tokens: int
    cache_write_tokens: int = 0
    is_from_ollama: bool = False


def read_completion(chunks: Sequence[object], headers: Mapping[str, str], *, streamed: bool) -> Completion:
    """Join a stream's chunks. A response that was not streamed is one chunk."""
    for chunk in chunks:
        if error := _at(chunk, "error") or _at(chunk, 0, "error") or _at(chunk, "choices", 0, "error"):
            raise http_error(200, error, headers)
    choices = [choice for chunk in chunks if (choice := _at(chunk, "choices", 0))]
    messages = [_at(choice, "delta" if streamed else "message") for choice in choices]
    finish_reason = next((str(why) for choice in choices if (why := _at(choice, "finish_reason"))), "")
    if not choices:
        raise CallError("invalid_reply", "the response holds no choices")
    if finish_reason == "error" or (streamed and not finish_reason):
        raise CallError("invalid_reply", "the response broke off before its end")
    usage = next((usage for chunk in reversed(chunks) if (usage := _at(chunk, "usage"))), None)
    prompt_tokens = _count(usage, "prompt_tokens")
    return Completion(
        text="".join(_text(_at(message, "content")) for message in messages),
        refusal="".join(_text(_at(message, "refusal")) for message in messages),
        finish_reason=finish_reason.lower(),
        prompt_tokens=prompt_tokens,
        cached_tokens=min(prompt_tokens, _count(usage, "prompt_tokens_details", "cached_tokens")),
        # Some servers bill for reasoning, and count it only in the total.
        completion_tokens=max(
            _count(usage, "completion_tokens"), _count(usage, "total_tokens") - prompt_tokens
        ),
        cache_write_tokens=min(prompt_tokens, _count(usage, "prompt_tokens_details", "cache_write_tokens")),
        is_from_ollama=_at(chunks, 0, "system_fingerprint") == "fp_ollama",
    )


def _at(document: Any, *path: str | int) -> Any:
    """What lies at `path`, or None: any field may be missing, null or of another type."""
    try:
        for step in path:
            document = document[step]
    except (LookupError, TypeError):
        return None
    return document


def _text(content: object) -> str:
    if isinstance(content, list):
        return "".join(_text(_at(part, "text")) for part in content)
    return content if isinstance(content, str) else ""


def _count(usage: object, *path: str) -> int:
    count = _at(usage, *path)
    return max(count, 0) if isinstance(count, int) else 0
