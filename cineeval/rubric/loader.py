"""Opening a built-in rubric by name, or a user's own by path."""

import tomllib
from decimal import Decimal
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from cineeval.errors import InputError
from cineeval.files import read_text, require_format
from cineeval.rubric.mistakes import key_mistakes, syntax_mistake
from cineeval.rubric.schema import FORMAT, Rubric, fold

BUILT_IN = ("film", "product")
# The film rubric takes 25 kB, and a ruled example a few hundred bytes.
MAX_FILE_BYTES = 4 * 2**20
_WORDING = {"question", "checkpoints", "anchors"}


def load_rubric(source: str | Path | Rubric) -> Rubric:
    """`source` is `film`, `product` or the path of a TOML file."""
    if isinstance(source, Rubric):
        return source
    if isinstance(source, str) and fold(source) in BUILT_IN:
        return _built_in(fold(source))
    return parse_rubric(rubric_text(source), source)


def rubric_text(source: str | Path) -> str:
    """The rubric's file as it was written."""
    if isinstance(source, str) and fold(source) in BUILT_IN:
        return (files(__package__) / f"{fold(source)}.toml").read_text(encoding="utf-8")
    path = Path(source)
    if not path.suffix and not path.exists():
        raise InputError(f"{source}: is neither a built-in rubric ({', '.join(BUILT_IN)}) nor a file")
    return read_text(path, max_bytes=MAX_FILE_BYTES)


@cache
def _built_in(name: str) -> Rubric:
    return parse_rubric(rubric_text(name), name)


def parse_rubric(text: str, source: str | Path) -> Rubric:
    """`source` names the text in messages."""
    try:
        table = tomllib.loads(text, parse_float=Decimal)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{source}: {syntax_mistake(text, error)}") from error
    require_format(source, table.get("format"), FORMAT)
    if "extends" in table:
        base = fold(str(table.pop("extends")))
        if base not in BUILT_IN:
            raise InputError(f"{source}: extends: must be one of {', '.join(BUILT_IN)}")
        table = _overlay(tomllib.loads(rubric_text(base), parse_float=Decimal), table)
    try:
        return Rubric.model_validate(table)
    except ValidationError as error:
        raise InputError("\n".join(f"{source}: {mistake}" for mistake in key_mistakes(error))) from error


def _overlay(base: Any, changes: Any) -> Any:
    """Tables merge key by key; anything else is replaced. So is a text, lest one language keep old words."""
    if isinstance(base, dict) and isinstance(changes, dict) and "en" not in base:
        if "instead" in base and not _WORDING.isdisjoint(changes):
            # Else a team's own question would go unasked whenever the brief is a plain prompt.
            others = {case: each for case, each in base["instead"].items() if case != "plain_prompt"}
            base = base | {"instead": others}
        return base | {key: _overlay(base.get(key), value) for key, value in changes.items()}
    return changes
