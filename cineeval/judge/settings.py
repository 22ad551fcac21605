"""Which judge to ask, where, and how much it may cost."""

import json
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

from cineeval.errors import InputError
from cineeval.judge.endpoint import Endpoint, digest_of, origin_of

if TYPE_CHECKING:  # `--help` shows these defaults, and must not load pydantic
    from cineeval.questions.question import Question

OPENAI_URL = "https://api.openai.com/v1"
_CACHE_WRITE_SURCHARGE = 0.25  # of the input price, from GPT-5.6 on
_OWN_FIELDS = ("model", "messages", "response_format", "stream", "n")
_NO_SECRETS: dict[str, Any] = {
    "base_url": OPENAI_URL,
    "api_key": "none",
    "audio_base_url": None,
    "audio_api_key": None,
    "extra_body": None,
}

# The lowest and highest value of each number. The highest are far above real use.
_RANGES = {
    "concurrency": (1, 1000),
    "repeats": (1, 25),
    "max_frames": (1, 1000),
    "frame_size": (64, 4096),
    "max_reply_tokens": (16, 1_000_000),
    "deadline_seconds": (0.01, 86_400),
    "retry_seconds": (0, 86_400),
    "max_calls": (0, math.inf),
    "max_tokens": (0, math.inf),
    "input_price": (0, 1e9),
    "cached_price": (0, 1e9),
    "output_price": (0, 1e9),
}


class Digests(NamedTuple):
    judge: str  # of the servers and models, or of --judge-id and the models
    extra_body: str | None


class JudgeKeywords(TypedDict, total=False):
    """The fields of `JudgeSettings`, as keywords that a type checker and an editor know."""

    model: str | None
    base_url: str | None
    api_key: str | None
    audio_model: str | None
    audio_base_url: str | None
    audio_api_key: str | None
    concurrency: int
    cache_dir: Path | str | None
    max_frames: int
    frame_size: int
    repeats: int
    max_calls: int | None
    max_tokens: int | None
    input_price: float | None
    cached_price: float | None
    output_price: float | None
    max_reply_tokens: int
    deadline_seconds: float
    retry_seconds: float
    stream: bool
    judge_id: str | None
    grouped: bool
    extra_body: Mapping[str, object] | str | None


@dataclass(frozen=True, kw_only=True)
class JudgeSettings:
    """Addresses, keys and the cache folder that are left out come from the environment, when first used."""

    model: str | None = None  # None: measure only
    base_url: str | None = field(default=None, repr=False)  # else OPENAI_BASE_URL, else OpenAI
    api_key: str | None = field(default=None, repr=False)  # else OPENAI_API_KEY, else none
    audio_model: str | None = None
    audio_base_url: str | None = field(default=None, repr=False)  # else the main server
    audio_api_key: str | None = field(default=None, repr=False)  # else CINEEVAL_AUDIO_API_KEY
    concurrency: int = 8
    cache_dir: Path | str | None = None  # else CINEEVAL_CACHE_DIR, else the user's cache folder
    max_frames: int = 30  # in one call
    frame_size: int = 768  # pixels on the longer side
    repeats: int = 1
    max_calls: int | None = None
    max_tokens: int | None = None
    input_price: float | None = None  # all three for a million tokens
    cached_price: float | None = None  # else the input price
    output_price: float | None = None
    max_reply_tokens: int = 4096  # mostly room for reasoning
    deadline_seconds: float = 300.0  # for one request, from sending to the last byte
    retry_seconds: float = 75.0  # per-minute limits lift within this
    stream: bool = False  # stream even where the server does not insist
    judge_id: str | None = None  # says that several addresses are one judge
    grouped: bool = False  # dimensions that share their frames are asked in one call
    extra_body: Mapping[str, object] | str | None = field(default=None, repr=False)  # added to each request

    def __post_init__(self) -> None:
        for name, (lowest, highest) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not lowest <= value <= highest:
                allowed = f"at least {lowest}" if highest == math.inf else f"from {lowest} to {highest:g}"
                raise InputError(f"{name.replace('_', ' ')} must be {allowed}, not {value}")
        if (self.input_price is None) != (self.output_price is None) or (
            self.cached_price is not None and self.input_price is None
        ):
            raise InputError("to show a cost, give both an input price and an output price")
        if self.audio_model and not self.model:
            raise InputError("an audio model was named without a model for the pictures (--model)")
        # Refuse a bad address, key or extra field before any video is decoded.
        _ = self.extra_fields
        if self.model:
            self.endpoint(audio=False)
        if self.audio_model and self.endpoint(audio=True).is_at("anthropic.com"):
            raise InputError(
                "Anthropic's server drops audio without a word: give --audio-base-url, or no --audio-model"
            )

    def endpoint(self, *, audio: bool) -> Endpoint:
        """Where questions go: those with sound if `audio`, else the rest."""
        model = self.audio_model if audio else self.model
        if not model:
            raise InputError("no audio model was named" if audio else "no model was named")
        url = (self.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL).strip()
        key = (self.api_key or os.environ.get("OPENAI_API_KEY", "")).strip() or None
        origin, foreign = origin_of(url), False
        if audio and self.audio_base_url:
            url = self.audio_base_url.strip()
            own_key = (self.audio_api_key or os.environ.get("CINEEVAL_AUDIO_API_KEY", "")).strip() or None
            foreign = origin_of(url) != origin
            key = own_key if foreign else own_key or key
        elif audio:
            # The variable may be left over from another provider, so it needs an address of its own.
            key = self.audio_api_key or key
        return Endpoint(model, url, key, foreign, self.judge_id)

    @property
    def extra_fields(self) -> dict[str, Any]:
        """`extra_body`, read and checked. No message quotes it, since a gateway's may hold a key."""
        extra = self.extra_body or {}
        try:
            parsed = json.loads(extra if isinstance(extra, str) else json.dumps(dict(extra)))
            json.dumps(parsed, allow_nan=False)
        except (ValueError, TypeError, RecursionError):
            parsed = None
        if not isinstance(parsed, dict):
            raise InputError('--extra-body must be a JSON object, such as {"reasoning_effort": "low"}')
        if taken := [name for name in _OWN_FIELDS if name in parsed]:
            raise InputError(f"--extra-body cannot set {', '.join(taken)}, which cineeval sets itself")
        return parsed

    def extra_fields_for(self, *, audio: bool) -> dict[str, Any]:
        """An audio model on another server gets none: they are one provider's, and may hold its key."""
        return {} if audio and self.audio_model and self.endpoint(audio=True).foreign else self.extra_fields

    @property
    def digests(self) -> Digests:
        hearers = [self.endpoint(audio=True).digest] if self.audio_model else []
        extra = self.extra_fields
        return Digests(
            digest_of(self.endpoint(audio=False).digest, *hearers), digest_of(extra) if extra else None
        )

    def without_secrets(self) -> "JudgeSettings":
        """For a process that writes questions and asks none: the same judge, with no key and no address."""
        if not self.model:
            return replace(self, **_NO_SECRETS)
        own = {each.name: getattr(self, each.name) for each in fields(JudgeSettings)}
        return _Anonymous(**own | _NO_SECRETS, known=self.digests)

    def model_for(self, question: "Question") -> str | None:
        return self.audio_model if question.sound else self.model

    def repeats_for(self, question: "Question") -> int:
        return self.repeats if question.kind in ("dimension", "dimensions") else 1

    @property
    def cache_folder(self) -> Path:
        from platformdirs import user_cache_path

        chosen = self.cache_dir or os.environ.get("CINEEVAL_CACHE_DIR")
        return Path(chosen).expanduser() if chosen else user_cache_path("cineeval", appauthor=False)

    def cost(
        self, prompt_tokens: int, cached_tokens: int, completion_tokens: int, written_tokens: int = 0
    ) -> float | None:
        """The price, or None without prices. Cached and written tokens are among the prompt's."""
        if self.input_price is None or self.output_price is None:
            return None
        cached_price = self.input_price if self.cached_price is None else self.cached_price
        return (
            (prompt_tokens - cached_tokens + _CACHE_WRITE_SURCHARGE * written_tokens) * self.input_price
            + cached_tokens * cached_price
            + completion_tokens * self.output_price
        ) / 1e6


@dataclass(frozen=True, kw_only=True)
class _Anonymous(JudgeSettings):
    known: Digests

    @property
    def digests(self) -> Digests:
        return self.known
