"""Naming what went wrong with a call. Providers agree on few codes, so their words are read too."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from cineeval.judge.endpoint import Endpoint
from cineeval.phrases import Lang, phrase
from cineeval.questions.question import Cause, Failure

_MESSAGE_CHARACTERS_READ = 2000
_MESSAGE_CHARACTERS_SHOWN = 300
_SHORTEST_SECRET = 3

# The first row that has the status, and words that are found in the error, names the cause.
_CAUSES: list[tuple[Cause, tuple[int, ...], str]] = [
    ("bad_key", (401,), ""),
    ("no_credit", (402,), ""),
    ("too_large", (413,), ""),
    ("too_large", (429,), r"request too large"),  # more than a whole minute's tokens: waiting cannot help
    # The word "quota" does not tell: at DashScope it is a limit per minute.
    ("no_credit", (429,), r"balance.exhausted|spend.limit|credits? (are|is) depleted|余额不足|欠费"),
    ("no_credit", (429,), r"insufficient.(balance|credit)|organization_usage_limit"),
    ("throttled", (429,), ""),
    ("no_credit", (400, 403), r"overdue"),
    ("not_allowed", (400, 403), r"unsupported.country|(location|region|territory)\b.{0,20}not supported"),
    ("no_credit", (400, 403), r"arrearage|billing|(balance|credit).{0,20}(low|insufficient)|余额不足|欠费"),
    ("no_credit", (400, 403), r"insufficient.(balance|credit|quota|user.quota)|FreeTierOnly"),
    ("bad_key", (400, 403), r"api.?key|unauthori[sz]ed|authenticat"),
    ("refused", (400, 403, 422, 451), r"content.?(filter|policy|management)|safety|moderation|flagged"),
    (
        "refused",
        (400, 403, 422, 451),
        r"inappropriate|data.?inspection|prohibited|sensitive.?(content|information)|敏感",
    ),
    ("no_audio", (400, 404, 422, 500), r"audio( input)?s? (is |are )?not supported|support (input )?audio\b"),
    ("no_audio", (400,), r"either text or image_url|at most 0 audio"),
    ("rejected", (500,), r"too many images"),
    ("rejected", (404, 500, 501), r"not support|unsupported|support image"),
    ("unknown_model", (404, 405), ""),
    (
        "unknown_model",
        (400, 403, 422),
        r"model.not.(found|exist)|(unknown|invalid|no such|not a valid) model",
    ),
    ("unknown_model", (400, 403, 422), r"model \S+ (does not exist|(is |was )?not found)|模型不存在"),
    ("too_large", (400, 422, 500), r"context.(length|size|window)|maximum model length|input length"),
    (
        "too_large",
        (400, 422),
        r"too long|(request|payload|body).{0,20}(too large|size)|max bytes|token count",
    ),
    ("too_large", (400, 422), r"max message tokens|exceeds max(imum)? length|prompt ?超长"),
    ("too_large", (400, 422), r"image.{0,40}(dimensions|pixels|resolution|file size|\d ?MB\b)"),
    ("refused", (403, 451), ""),
    ("server_error", (408, 409, *range(500, 600)), ""),
]

_WITH_ADVICE = (
    *("unknown_model", "unreachable", "timeout", "throttled", "too_large"),
    *("short_context", "too_few_frames", "not_allowed", "cut_off", "no_audio"),
)


class CallError(Exception):
    """One call went wrong. It stays inside this package: callers get a `Failure`."""

    def __init__(
        self, cause: Cause, message: str, *, status: int | None = None, retry_after: float | None = None
    ) -> None:
        super().__init__(message)
        self.cause: Cause = cause
        self.message = message[:_MESSAGE_CHARACTERS_READ]
        self.status = status
        self.retry_after = retry_after

    def mentions(self, pattern: str) -> bool:
        return re.search(pattern, self.message, re.IGNORECASE) is not None


class TooManyPictures(CallError):
    """The request may be taken with `limit` pictures. `lasting`: the server has that limit for all calls."""

    def __init__(self, refusal: CallError, limit: int, *, lasting: bool) -> None:
        super().__init__(refusal.cause, refusal.message, status=refusal.status)
        self.limit, self.lasting = limit, lasting


def http_error(status: int, body: object, headers: Mapping[str, str]) -> CallError:
    """The fault behind an error status, or behind an error in the body of a 200."""
    error = body[0] if isinstance(body, list) and body else body  # Gemini wraps it in a list
    if isinstance(error, dict) and error.get("error"):
        error = error["error"]
    code = error.get("code") if isinstance(error, dict) else None
    if status == 200:
        status = int(str(code)) if re.fullmatch(r"[45]\d\d", str(code)) else 502
    fault = CallError("rejected", _words(error), status=status, retry_after=_retry_after(headers))
    causes = (cause for cause, statuses, words in _CAUSES if status in statuses and fault.mentions(words))
    fault.cause = next(causes, "rejected")
    return fault


def failure(fault: CallError, endpoint: Endpoint, lang: Lang) -> Failure:
    """A fault in words for the user: one line, with no key and no address, since reports are sent on."""
    said = re.sub(r"\bsk-[\w*.-]{4,}", "[key]", endpoint.redacted(fault.message, shortest=_SHORTEST_SECRET))
    said = " ".join("".join(letter if letter.isprintable() else " " for letter in said).split())
    said = (f"HTTP {fault.status}: " if fault.status else "") + said[:_MESSAGE_CHARACTERS_SHOWN].rstrip(".")
    if lang != "en" or not said:
        cause = phrase(f"judge.cause.{fault.cause}", lang)
        said = phrase("judge.failure.quoting", lang, cause=cause, words=said) if fault.status else cause
    advice = phrase(f"judge.advice.{fault.cause}", lang) if fault.cause in _WITH_ADVICE else ""
    if fault.cause == "bad_key":
        variable = "CINEEVAL_AUDIO_API_KEY" if endpoint.foreign else "OPENAI_API_KEY"
        advice = phrase(f"judge.failure.{'check' if endpoint.key else 'set'}_key", lang, variable=variable)
    line = phrase("judge.failure.line", lang, model=endpoint.model, said=said, advice=advice)
    return Failure(fault.cause, line.rstrip())


def _words(error: object) -> str:
    if isinstance(error, dict) and "detail" in error and "message" not in error:
        error = error["detail"]
    if isinstance(error, list):  # FastAPI's findings, each of which also quotes the whole request
        return "; ".join(f"{each.get('loc')}: {each.get('msg')}" for each in error if isinstance(each, dict))
    if isinstance(error, dict) and error.get("message"):
        metadata = error.get("metadata")  # where OpenRouter passes on its provider's own words
        raw = metadata.get("raw") if isinstance(metadata, dict) else None
        # OpenAI's type tells an empty account; its others, such as "invalid_request_error", tell nothing.
        code, kind = error.get("code"), error.get("type")
        adds_something = kind == "insufficient_quota" and kind != code
        given = code, kind if adds_something else None, error.get("param"), raw
        extras = [extra for extra in given if isinstance(extra, str)]
        return str(error["message"]) + (f" ({', '.join(extras)})" if extras else "")
    if isinstance(error, str) and error.lstrip().startswith("<"):
        title = re.search(r"<title>([^<]{1,200})", error, re.IGNORECASE)
        return f"a web page, {title[1]!r}" if title else "a web page"
    return (error if isinstance(error, str) else json.dumps(error, ensure_ascii=False)) or "no message"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit_seconds in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) * unit_seconds)
    with suppress(KeyError, ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(headers["retry-after"]) - datetime.now(UTC)).total_seconds())
    return None
