"""Taking back a reading that `cineeval brief --json` printed and a user has corrected."""

import json
import re
from typing import Any, get_args

from pydantic import ValidationError

from cineeval.brief.layout import json_document
from cineeval.brief.model import FORMAT, AskedMove, Brief, Expectations
from cineeval.brief.quotes import current_sources
from cineeval.errors import InputError


def is_reading(text: str) -> bool:
    """Whether `text` is a reading, even one whose JSON was broken in the editing, and not a brief in JSON."""
    document = json_document(text)
    if document is not None:
        return isinstance(document, dict) and (
            isinstance(document.get("expect"), dict) or {"format", "text", "plan"} <= document.keys()
        )
    return text.lstrip().startswith(("{", "//", "/*", "```")) and bool(re.search(r'"expect"\s{0,9}:', text))


def load_reading(text: str) -> Brief:
    try:
        document: dict[str, Any] = json_document(text) or json.loads(text)
        if isinstance(document.get("format"), int) and document["format"] > FORMAT:
            raise InputError(f"format: {document['format']} needs a newer version of cineeval")
        brief = Brief.model_validate(document, extra="forbid")
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"is not valid JSON ({error})") from error
    except ValidationError as error:
        raise InputError.from_validation("corrected reading", error) from error
    _check(brief)
    return as_corrected(brief)


def as_corrected(brief: Brief) -> Brief:
    """`brief` marked as its user's, with sources for just what it now expects."""
    return brief.model_copy(update={"format": FORMAT, "corrected": True, "sources": current_sources(brief)})


def _check(brief: Brief) -> None:
    if not brief.text.strip():
        raise InputError("text: the brief is empty")
    expect = brief.expect
    if expect.shots and not 1 <= expect.shots[0] <= expect.shots[1]:
        raise InputError("expect.shots: must be [fewest, most], from 1 up")
    if expect.duration is not None and not 0 < expect.duration < float("inf"):
        raise InputError("expect.duration: must be a number of seconds above 0")
    if expect.aspect and not 0 < expect.aspect[0] <= expect.aspect[1] < float("inf"):
        raise InputError("expect.aspect: must be [lowest, highest], each a width over a height")
    for name in expect.suggested:
        if name not in (*Expectations.model_fields, *get_args(AskedMove)):
            raise InputError(f"expect.suggested: {name!r} is neither a field nor a move")
    if expect.silent and expect.sound:
        raise InputError("expect.silent: cannot be true while expect.sound is true")
    for index, beat in enumerate(expect.beats):
        if not 0 <= beat.start_time < beat.end_time < float("inf"):
            raise InputError(
                f"expect.beats.{index}: must run from a start_time of 0 or more to a later end_time"
            )
    for index, shot in enumerate(brief.plan):
        if shot.number != index + 1:
            raise InputError(f"plan.{index}.number: must be {index + 1}, as shots count up from 1")
        start_time = shot.start_time or 0
        if not 0 <= start_time < float("inf"):
            raise InputError(f"plan.{index}.start_time: must be a number of seconds from 0 up")
        if shot.end_time is not None and not start_time < shot.end_time < float("inf"):
            raise InputError(f"plan.{index}.end_time: must be later than start_time")
