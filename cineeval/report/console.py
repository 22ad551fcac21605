"""What every summary in a terminal is made of."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from cineeval.report.wording import Tone, one_line

COLOURS: dict[Tone, str] = {"good": "green", "fair": "yellow", "bad": "red", "none": ""}


def new_console() -> Console:
    return Console(highlight=False)


def new_table() -> Table:
    return Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="dim")


def plain(text: str, style: str = "") -> Text:
    """Text from a user or a model, on one line. rich reads a string as markup, but never a Text."""
    return Text(one_line(text), style)
