"""A model on a server: what of its address may be shown, and what must never be."""

import base64
import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlsplit

from cineeval.errors import InputError


@dataclass(frozen=True)
class Endpoint:
    """A model on a server, with the one key that may be sent there."""

    model: str
    url: str = field(repr=False)  # as it was typed, with any password and query
    key: str | None = field(repr=False)
    foreign: bool = False  # not the server that the OPENAI_* variables are meant for
    judge_id: str | None = None  # stands for the address, where several are one judge

    def __post_init__(self) -> None:
        if self.key and not (self.key.isascii() and self.key.isprintable()):
            raise InputError(f"the API key for {self.model} holds a character that no key has")

    @property
    def origin(self) -> str:
        """The server's scheme, host and port, which are safe to show."""
        return origin_of(self.url)

    @property
    def base_url(self) -> str:
        """Without the query. Providers' examples show the whole address of the call, and people paste it."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/').removesuffix('/chat/completions')}"

    @property
    def query(self) -> dict[str, str]:
        """Such as Azure's api-version. A plus in a key is a plus."""
        return dict(parse_qsl(urlsplit(self.url).query.replace("+", "%2B"), keep_blank_values=True))

    @cached_property
    def digest(self) -> str:
        """Who answers. A new key, password or query leaves it as it is."""
        return digest_of(self.judge_id or [self.origin, urlsplit(self.base_url).path], self.model)

    @cached_property
    def secrets(self) -> list[str]:
        """Each form in which a server could echo a credential, longest first."""
        parts = urlsplit(self.url)
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        plain = [self.key or "", password or user, *self.query.values()]
        forms = {*plain, *map(quote_plus, plain), *map(quote, plain), parts.password or "", parts.query}
        if user or password:
            forms.add(base64.b64encode(f"{user}:{password}".encode()).decode().rstrip("="))
        return sorted(filter(None, forms), key=len, reverse=True)

    def redacted(self, text: str, *, shortest: int) -> str:
        """Secrets under `shortest` characters stay: they are placeholders such as "none", found in prose."""
        for secret in self.secrets:
            if len(secret) >= shortest:
                text = text.replace(secret, "[key]")
        return text

    def is_at(self, domain: str) -> bool:
        return f".{urlsplit(self.url).hostname}".endswith(f".{domain}")


def digest_of(*fields: object) -> str:
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()[:16]


def origin_of(url: str) -> str:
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
