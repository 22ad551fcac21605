"""Which judge to ask, where, and how much it may cost."""

import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict
from urllib.parse import urlsplit

from cineeval.errors import InputError

if TYPE_CHECKING:  # `--help` shows these defaults, and must not load pydantic
    from cineeval.questions.question import Question

OPENAI_URL = "https://api.openai.com/v1"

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


@dataclass(frozen=True)
class Endpoint:
    """A model on a server, with the one key that may be sent there."""

    model: str
    url: str
    key: str | None = field(repr=False)
    foreign: bool = False  # not the server that the OPENAI_* variables are meant for

    def __post_init__(self) -> None:
        if self.key and not (self.key.isascii() and self.key.isprintable()):
            raise InputError(f"the API key for {self.model} holds a character that no key has")

    @property
    def origin(self) -> str:
        """The server's scheme, host and port, which are safe to show."""
        return _origin(self.url)

    def is_at(self, domain: str) -> bool:
        return f".{urlsplit(self.url).hostname}".endswith(f".{domain}")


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


@dataclass(frozen=True, kw_only=True)
class JudgeSettings:
    """Addresses, keys and the cache folder that are left out come from the environment, when first used."""

    model: str | None = None  # None: measure only
    base_url: str | None = None  # else OPENAI_BASE_URL, else OpenAI
    api_key: str | None = field(default=None, repr=False)  # else OPENAI_API_KEY, else none
    audio_model: str | None = None
    audio_base_url: str | None = None  # else the main server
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
        # Refuse a bad address or key before any video is decoded.
        if self.model:
            self.endpoint(audio=False)
        if self.audio_model:
            self.endpoint(audio=True)

    def endpoint(self, *, audio: bool) -> Endpoint:
        """Where questions go: those with sound if `audio`, else the rest."""
        model = self.audio_model if audio else self.model
        if not model:
            raise InputError("no audio model was named" if audio else "no model was named")
        url = _base(self.base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL)
        key = (self.api_key or os.environ.get("OPENAI_API_KEY", "")).strip() or None
        origin = _origin(url)
        if not audio:
            return Endpoint(model, url, key)
        if not self.audio_base_url:
            # The variable may be left over from another provider, so it needs an address of its own.
            return Endpoint(model, url, self.audio_api_key or key)
        audio_url = _base(self.audio_base_url)
        audio_key = (self.audio_api_key or os.environ.get("CINEEVAL_AUDIO_API_KEY", "")).strip() or None
        foreign = _origin(audio_url) != origin
        return Endpoint(model, audio_url, audio_key if foreign else audio_key or key, foreign)

    def model_for(self, question: "Question") -> str | None:
        return self.audio_model if question.sound else self.model

    def repeats_for(self, question: "Question") -> int:
        return self.repeats if question.kind == "dimension" else 1

    @property
    def cache_folder(self) -> Path:
        from platformdirs import user_cache_path

        chosen = self.cache_dir or os.environ.get("CINEEVAL_CACHE_DIR")
        return Path(chosen).expanduser() if chosen else user_cache_path("cineeval", appauthor=False)

    def cost(self, prompt_tokens: int, cached_tokens: int, completion_tokens: int) -> float | None:
        """The price of these tokens, or None without prices. Cached tokens are among the prompt's."""
        if self.input_price is None or self.output_price is None:
            return None
        cached_price = self.input_price if self.cached_price is None else self.cached_price
        return (
            (prompt_tokens - cached_tokens) * self.input_price
            + cached_tokens * cached_price
            + completion_tokens * self.output_price
        ) / 1e6


def _base(url: str) -> str:
    """Providers' examples show the whole address of the call, and people paste that."""
    return url.strip().rstrip("/").removesuffix("/chat/completions")


def _origin(url: str) -> str:
    # The address is not echoed: it may hold a password, or be a key pasted in the wrong place.
    refusal = InputError("a base URL must look like https://HOST/v1 or http://127.0.0.1:8080/v1")
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        raise refusal from None
    if parts.scheme not in ("http", "https") or not parts.hostname or not url.isprintable() or " " in url:
        raise refusal
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    usual_port = port in (None, {"http": 80, "https": 443}[parts.scheme])
    return f"{parts.scheme}://{host}" + ("" if usual_port else f":{port}")
