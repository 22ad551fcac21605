"""A comparison's summary for a person at a terminal."""

from collections.abc import Iterable
from itertools import islice

from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from cineeval.comparison.result import BatchComparison, Side, Sweep
from cineeval.comparison.wording import ComparisonWording, ShownTable, interval_text, signed
from cineeval.phrases import phrase
from cineeval.report.console import COLOURS, new_console, new_table, plain
from cineeval.report.wording import NO_SCORE, Phrasebook, score_text

# The page and the JSON have the rest.
MAX_SLICES = 10
MAX_ITEMS = 5


def print_comparison(comparison: BatchComparison) -> None:
    """The verdict comes last, where the eye is when the output ends."""
    console, say = new_console(), ComparisonWording(comparison)

    def line(text: str, style: str = "") -> None:
        console.print(plain(text, style))

    line(say.title(), "bold")
    line(" · ".join(say.facts()), "dim")
    for kind in ("dimensions", "categories", "tags"):
        table = say.table(kind, MAX_SLICES)
        if table.rows:
            console.print("", _grid(table, say), sep="\n")
        if table.left_out:
            line(say("note.more", count=table.left_out), "dim")

    if comparison.regressions:
        console.print()
        line(say("heading.regressions"), "bold")
    for each in comparison.regressions[:MAX_ITEMS]:
        cause = say("heading.gate_failed") if each.gate_failed_items else ""
        cause = cause or say.dimension(next(iter(each.dimensions), ""))
        line(f"{each.id} · {score_text(each.baseline)} → {score_text(each.candidate)} · {cause}")
    if comparison.unpaired:
        console.print()
        line(f"{say('heading.unpaired')} ({len(comparison.unpaired):,})", "bold")
    for item in comparison.unpaired[:MAX_ITEMS]:
        line(f"{item.id} · {' → '.join(say.unpaired(item))}")
    if len(comparison.unpaired) > MAX_ITEMS:
        line(say("note.more", count=len(comparison.unpaired) - MAX_ITEMS), "dim")
    _print_item_warnings(console, comparison.runs.values(), say)

    console.print()
    for rate in say.rates():
        line(" · ".join(filter(None, rate)))
    means = f"{score_text(comparison.baseline)} → {score_text(comparison.candidate)}"
    change = f"{signed(comparison.difference)} {interval_text(comparison)}"
    line(f"{say(f'metric.{comparison.metric}')} · {means} · {change}")
    line(say.record())
    line(say(f"headline.{comparison.verdict}"), f"bold {COLOURS[say.tone] or 'yellow'}")
    line(comparison.reason)


def print_sweep(sweep: Sweep) -> None:
    console, say = new_console(), Phrasebook("comparison", sweep.lang, sweep.outline)
    judge, listed = sweep.method.judge_model, phrase("report.join.list", sweep.lang).join
    facts = [
        say("sweep.items", items=sweep.items),
        *([say("fact.prompts", prompts=sweep.prompts)] if sweep.prompts < sweep.items else []),
        sweep.outline.title or sweep.rubric,
        say("fact.judge", model=judge) if judge else say("fact.no_judge"),
    ]
    console.print(plain(" · ".join(facts), "dim"))
    _print_item_warnings(console, sweep.runs, say)

    grid = new_table()
    grid.add_column(say("column.rank"), justify="right")
    grid.add_column(say("column.run"), overflow="fold")
    for key in (f"metric.{sweep.metric}", "column.interval", "column.regenerate"):
        grid.add_column(say(key), justify="right")
    grid.add_column(say("column.tied_with"), overflow="fold")
    for run in sorted(sweep.runs, key=lambda run: run.rank):
        grid.add_row(
            str(run.rank),
            plain(run.name),
            score_text(run.mean),
            "–".join(map(score_text, run.ci)) if run.ci else NO_SCORE,
            NO_SCORE if run.regenerate_rate is None else f"{run.regenerate_rate:.0%}",
            plain(listed(run.tied_with)),
        )
    top = sweep.ranking[0]
    headline = say(
        "sweep.tied" if top.tied_with else "sweep.best", name=top.name, others=listed(top.tied_with)
    )
    console.print("", grid, "", plain(say("sweep.level"), "dim"), plain(headline, "bold"), sep="\n")


def _print_item_warnings(console: Console, sides: Iterable[Side], say: Phrasebook) -> None:
    for side in sides:
        if side.warned:
            console.print(
                "", plain(say("heading.warned", name=side.name, count=side.warned), "bold"), sep="\n"
            )
        for item, warnings in islice(side.item_warnings.items(), MAX_ITEMS):
            console.print(plain(f"{item} · {' '.join(warnings)}"))


def _grid(table: ShownTable, say: ComparisonWording) -> Grid:
    grid = new_table()
    grid.collapse_padding = True
    grid.add_column(say(f"column.{table.kind}"), overflow="fold")
    for column in ("pairs", "means", "change", "interval"):
        grid.add_column(say(f"column.{column}"), justify="right", no_wrap=True)
    grid.add_column(no_wrap=True)
    for row in table.rows:
        found = row.found
        grid.add_row(
            plain(row.name),
            f"{found.pairs:,}",
            f"{score_text(found.baseline)} → {score_text(found.candidate)}",
            signed(found.difference),
            Text(interval_text(found)),
            row.verdict or "",
            style=COLOURS[row.tone],
        )
    return grid
