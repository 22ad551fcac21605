"""What reports and prompts say, in English and Chinese. Each TOML file serves one part of the product."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, Literal

Lang = Literal["en", "zh"]


@cache
def _table(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__name__) / f"{name}.toml").read_text(encoding="utf-8"))


def phrase(key: str, lang: Lang, /, **values: object) -> str:
    """The phrase at `file.table.entry`, such as `terms.move.left`, with its `{blanks}` filled."""
    name, *steps = key.split(".")
    entry = _table(name)
    for step in steps:
        entry = entry[step]
    return str(entry[lang]).format(**values)


def clock(time_s: float) -> str:
    """A time as people read it on a player: 0:04.5."""
    minutes, tenths = divmod(round(time_s * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
