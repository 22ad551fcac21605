"""What is said about a video's file, kept as a kind and its figures so that it can be put in any language."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Self

from cineeval.errors import InputError
from cineeval.phrases import Lang, phrase


@dataclass(frozen=True)
class Notice:
    """A warning: the video was read, with this reservation."""

    kind: str
    values: dict[str, int | float | str] = field(default_factory=dict)

    def text(self, lang: Lang) -> str:
        return phrase(f"media.notice.{self.kind}", lang, **self.values)


class MediaError(InputError):
    """A refusal of the file or folder `subject`."""

    def __init__(
        self, subject: object, kind: str, values: dict[str, object] | None = None, lang: Lang = "en"
    ) -> None:
        super().__init__(subject, kind, values, lang)  # so that it can be pickled
        self.subject, self.kind, self.values, self.lang = subject, kind, values or {}, lang

    @classmethod
    def from_os_error(cls, subject: object, error: OSError) -> Self:
        if isinstance(error, FileNotFoundError):
            return cls(subject, "absent")
        if isinstance(error, PermissionError):
            return cls(subject, "forbidden")
        return cls(subject, "unreadable", {"cause": error.strerror})

    @property
    def cause(self) -> str:
        return phrase(f"media.refusal.{self.kind}", self.lang, **self.values)

    def __str__(self) -> str:
        return f"{self.subject}: {self.cause}"


@contextmanager
def refusing_in(lang: Lang) -> Iterator[None]:
    """Within it, a MediaError is worded in that language."""
    try:
        yield
    except MediaError as error:
        raise MediaError(error.subject, error.kind, error.values, lang) from error.__cause__
