"""A result laid out once as titled tables, then shown in a terminal or on a page."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.console import Console
from rich.text import Text

from cineeval.phrases import Lang
from cineeval.report.console import COLOURS, new_console, new_table, plain
from cineeval.report.page import render_page
from cineeval.report.wording import NO_SCORE, Tone

# The rest are in the JSON, the page or the CSV.
MAX_TERMINAL_ROWS = 80


@dataclass(frozen=True)
class Cell:
    text: str
    tone: Tone = "none"
    shade: float = 0.0  # 0-1, for a heat map on a page


@dataclass(frozen=True)
class Section:
    title: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[Cell | str]] = ()
    notes: Sequence[Cell | str] = ()
    parts: Sequence["Section"] = ()  # small tables, side by side on a page


def figure(value: float | None, form: str = ".2f") -> str:
    return NO_SCORE if value is None else format(value, form)


def print_sections(sections: Sequence[Section], console: Console | None = None) -> None:
    console = console or new_console()
    for section in sections:
        if section.title:
            console.print(plain(section.title, "bold"))
        if section.rows:
            table = new_table()
            table.collapse_padding = True
            for heading in section.header:
                table.add_column(_text(heading), overflow="fold")
            for row in section.rows[:MAX_TERMINAL_ROWS]:
                table.add_row(*map(_text, row))
            console.print(table)
            if len(section.rows) > MAX_TERMINAL_ROWS:
                console.print(f"… +{len(section.rows) - MAX_TERMINAL_ROWS:,}")
        for note in section.notes:
            console.print(_text(note), soft_wrap=True)  # a path broken over two lines cannot be copied
        console.print()
        print_sections(section.parts[:MAX_TERMINAL_ROWS], console)


def render_sections(title: str, sections: Sequence[Section], warnings: Sequence[str], lang: Lang) -> str:
    return render_page("sections.html.j2", title=title, sections=sections, warnings=warnings, lang=lang)


def _text(cell: Cell | str) -> Text:
    return plain(cell) if isinstance(cell, str) else plain(cell.text, COLOURS[cell.tone])
