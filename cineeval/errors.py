"""The exceptions that callers may catch."""

from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from pydantic import ValidationError


class CineevalError(Exception):
    """Base of every error that cineeval raises on purpose. Its message is written for the user."""


class InputError(CineevalError, ValueError):
    """A file or setting was refused. The message names it and the cause."""

    @classmethod
    def from_validation(cls, source: object, error: "ValidationError") -> Self:
        """Name the first key of `source` that pydantic refused."""
        first = error.errors()[0]
        key = ".".join(str(step) for step in first["loc"])
        cause = first["msg"].removeprefix("Value error, ")
        return cls(f"{source}: {key}: {cause}" if key else f"{source}: {cause}")
