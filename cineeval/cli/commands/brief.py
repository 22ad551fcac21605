"""`cineeval brief`: show how a brief is read."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from cineeval.cli.output import json_option, print_json

if TYPE_CHECKING:
    from cineeval.brief.model import Brief, PlannedShot, ShotRequest

_EXCERPT_CHARS = 70


@click.command("brief")
@click.argument("file", type=click.Path(path_type=Path))
@json_option
def command(file: Path, as_json: bool) -> None:
    """Show what a brief asks for, with the words that each expectation came from.

    To correct the reading, save it with --json, edit it, and give that file wherever a brief is wanted.

    \b
    Example:
      cineeval brief brief.txt --json > reading.json
    """
    from cineeval.brief.reader import load_brief

    brief = load_brief(file)
    if as_json:
        print_json(brief.model_dump(mode="json"))
        return
    modules: list[list[str]] = [[module, text] for module, text in brief.modules.items()]
    if brief.unmarked:
        modules.append(["(no module)", brief.unmarked])
    _show("Modules", ["Module", "Text"], modules, "none marked, so every dimension gets the whole text")
    _show("Expectations", ["Field", "Value", "From the words"], _expectations(brief), "none found")
    plan = [_planned(shot) for shot in brief.plan]
    _show("Shot plan", ["Shot", "Time", "Transition", "Asked", "Text"], plan, "none")


def _expectations(brief: "Brief") -> list[list[str]]:
    from cineeval.brief.expectations import range_text

    words: dict[tuple[str, str], list[str]] = {}
    for source in brief.sources:
        where = f" (shot {source.shot})" if source.shot else ""
        words.setdefault((source.field, source.value), []).append(f'"{source.words}"{where}')
    expect = brief.expect
    rows = []
    for field, asked in expect.model_dump(
        exclude_defaults=True, exclude={"speeds", "partial", "every_shot", "fades_between"}
    ).items():
        for value in asked if isinstance(asked, list) else [asked]:
            name = (
                range_text(value)
                if field == "shots"
                else f"{value:g}"
                if field == "duration"
                else str(value).lower()
            )
            notes = [expect.speeds.get(value), "some shots" if {field, value} & {*expect.partial} else None]
            notes.append("every shot" if value in expect.every_shot else None)
            shown = ", ".join(filter(None, [name, *notes]))
            rows.append([field, shown, ", ".join(words.get((field, name), ["(set by hand)"]))])
    return rows


def _asked(look: "ShotRequest") -> str:
    moves = [" ".join(filter(None, [look.speeds.get(move), move])) for move in look.moves]
    light = [look.temperature, look.key and f"{look.key} key", look.depth and f"{look.depth} focus"]
    refused = [f"no {move}" for move in look.forbidden_moves]
    return ", ".join(filter(None, [*moves, *refused, *light, "rack focus" if look.rack_focus else None]))


def _planned(shot: "PlannedShot") -> list[str]:
    from cineeval.phrases import clock

    times = "-".join(clock(time_s) for time_s in (shot.start_time, shot.end_time) if time_s is not None)
    return [str(shot.number), times, shot.transition or "", _asked(shot), shot.text]


def _show(title: str, columns: list[str], rows: list[list[str]], if_empty: str) -> None:
    from rich.console import Console
    from rich.table import Table

    if not rows:
        click.echo(f"{title}: {if_empty}.\n")
        return
    table = Table(*columns, title=title, title_justify="left", title_style="bold", box=None)
    for row in rows:
        table.add_row(*map(_excerpt, row))
    Console(markup=False, emoji=False, highlight=False).print(table, "")


def _excerpt(text: str) -> str:
    line = "".join(char for char in " ".join(text.split()) if char.isprintable())
    return line if len(line) <= _EXCERPT_CHARS else line[: _EXCERPT_CHARS - 1] + "…"
