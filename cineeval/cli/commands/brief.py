"""`cineeval brief`: show how a brief is read."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from cineeval.cli.evaluate_options import lang_option
from cineeval.cli.judge_options import judge_options
from cineeval.cli.output import json_option, print_json, print_warnings
from cineeval.judge.settings import JudgeSettings
from cineeval.phrases import Lang, phrase

if TYPE_CHECKING:
    from cineeval.brief.model import Beat, Brief, PlannedShot, ShotRequest

_EXCERPT_CHARS = 70


@click.command("brief")
@click.argument("file", type=click.Path(path_type=Path))
@lang_option
@judge_options
@json_option
def command(file: Path, lang: Lang, judge: JudgeSettings, as_json: bool) -> None:
    """Show what a brief asks for, with the words that each expectation came from.

    With --model, a judge reads it too, as it does in an evaluation.

    To correct the reading, save it with --json, edit it, and give that file wherever a brief is wanted.

    \b
    Example:
      cineeval brief brief.txt --json > reading.json
    """
    from cineeval.brief.reader import load_brief

    brief = load_brief(file)
    if judge.model:
        brief = _with_the_judge(brief, judge, lang)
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


def _with_the_judge(brief: "Brief", settings: JudgeSettings, lang: Lang) -> "Brief":
    from cineeval.evaluation.blocking import run_blocking
    from cineeval.evaluation.reading import read_with_judge

    reading = run_blocking(read_with_judge(brief, settings, lang))
    if reading.failure:
        print_warnings([phrase("evaluation.warning.unread", lang, cause=str(reading.failure).rstrip(".。"))])
    return reading.brief


def _expectations(brief: "Brief") -> list[list[str]]:
    from cineeval.brief.quotes import stated

    words: dict[tuple[str, str], list[str]] = {}
    for source in brief.sources:
        notes = [source.shot and f"shot {source.shot}", source.origin == "judge" and "read by the judge"]
        quoted = f'"{source.words}"' + "".join(f" ({note})" for note in notes if note)
        words.setdefault((source.field, source.value), []).append(
            "(set by hand)" if source.origin == "user" else quoted
        )
    expect = brief.expect
    speeds: dict[str, str] = {move: speed for move, speed in expect.speeds.items()}  # noqa: C416
    rows = []
    for field, value in stated(expect):
        is_move = field == "moves"
        notes = [
            is_move and speeds.get(value),
            bool({field, value} & {*expect.partial}) and ("a moment" if field == "effects" else "some shots"),
            is_move and " and ".join(_times(beat) for beat in expect.beats if value in beat.moves),
            is_move and value in expect.every_shot and "every shot",
            (value if is_move else field) in expect.suggested and "only suggested",
        ]
        shown = ", ".join([value, *(str(note) for note in notes if note)])
        rows.append([field, shown, ", ".join(words.get((field, value), []))])
    return rows


def _asked(look: "ShotRequest") -> str:
    moves = [" ".join(filter(None, [look.speeds.get(move), move])) for move in look.moves]
    light = [look.temperature, look.key and f"{look.key} key", look.depth and f"{look.depth} focus"]
    refused = [f"no {move}" for move in look.forbidden_moves]
    if look.sequence:
        moves = [" then ".join(look.sequence)]
    return ", ".join(filter(None, [*moves, *refused, *light, "rack focus" if look.rack_focus else None]))


def _planned(shot: "PlannedShot") -> list[str]:
    return [str(shot.number), _times(shot), shot.transition or "", _asked(shot), shot.text]


def _times(part: "PlannedShot | Beat") -> str:
    from cineeval.phrases import clock

    return "-".join(clock(time_s) for time_s in (part.start_time, part.end_time) if time_s is not None)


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
