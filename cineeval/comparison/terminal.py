"""A comparison's summary for a person at a terminal."""

from rich.table import Table as Grid
from rich.text import Text

from cineeval.comparison.result import BatchComparison
from cineeval.comparison.wording import ComparisonWording, ShownTable, interval_text, signed
from cineeval.report.console import COLOURS, new_console, new_table, plain
from cineeval.report.wording import score_text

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

    console.print()
    for rate in say.rates():
        line(" · ".join(filter(None, rate)))
    means = f"{score_text(comparison.baseline)} → {score_text(comparison.candidate)}"
    change = f"{signed(comparison.difference)} {interval_text(comparison)}"
    line(f"{say(f'metric.{comparison.metric}')} · {means} · {change}")
    line(say.record())
    line(say(f"headline.{comparison.verdict}"), f"bold {COLOURS[say.tone] or 'yellow'}")
    line(comparison.reason)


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
