"""What is wrong in a rubric file, said in terms of the keys that its author typed."""

import re
from difflib import get_close_matches
from tomllib import TOMLDecodeError

from pydantic import BaseModel, ValidationError

from cineeval.rubric import schema

_MAX_LISTED = 10
_MAX_QUOTED_CHARS = 80
_PLAINER = {
    "missing": "is missing",
    "string_too_short": "is empty",
    "string_type": "must be text in quotes",
    "string_pattern_mismatch": "may hold only letters, digits, _ and -",
    "decimal_parsing": "must be a plain number, such as 3.5",
    "list_type": 'must be a list, such as ["..."]',
}
_TEXT = 'must be text in quotes, or { en = "...", zh = "..." }'


def syntax_mistake(text: str, error: TOMLDecodeError | RecursionError) -> str:
    message = f"is not valid TOML ({error})"
    if not (place := re.search(r"at line (\d+), column (\d+)", str(error))):
        return message
    line, column = text.split("\n")[int(place[1]) - 1], int(place[2]) - 1
    if not line[column : column + 1].isascii():
        message += '; outside plain "quotes", TOML takes no Chinese or full-width characters'
    return f"{message}: {line.strip()[:_MAX_QUOTED_CHARS]}"


def key_mistakes(error: ValidationError) -> list[str]:
    """Unknown keys first, since a misspelt one also leaves its right spelling missing."""
    mistakes: dict[str, str] = {}
    meant = set()
    for each in sorted(error.errors(), key=lambda each: each["type"] != "extra_forbidden"):
        steps = [str(step) for step in each["loc"] if step != "[key]"]
        cause = _PLAINER.get(each["type"], each["msg"].removeprefix("Value error, "))
        if each["type"] == "extra_forbidden":
            close = [key for key in get_close_matches(steps[-1], _known_keys()) if key != steps[-1]][:1]
            meant |= {(*steps[:-1], key) for key in close}
            cause = "is not a key here" + "".join(f"; did you mean {key!r}?" for key in close)
        elif each["type"] == "model_type":
            cause = _TEXT if each["ctx"]["class_name"] == "Text" else "must be a table"
        elif each["type"] == "string_too_short" and steps[-1] in ("en", "zh"):
            steps.pop()
        if tuple(steps) not in meant:
            mistakes.setdefault(".".join(steps), cause)
    return [f"{key}: {cause}" if key else cause for key, cause in mistakes.items()][:_MAX_LISTED]


def _known_keys() -> set[str]:
    tables = [
        each for each in vars(schema).values() if isinstance(each, type) and issubclass(each, BaseModel)
    ]
    return {"extends", *(key for table in tables for key in table.model_fields)}
