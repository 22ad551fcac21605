"""What every command shares: exit codes, `--json`, warnings, and text that cannot drive a terminal."""

import json
import re
from collections.abc import Iterable

import click

EXIT_SHORT = 1  # finished, but short of --check or --fail-under
EXIT_REFUSED = 2
EXIT_INCOMPLETE = 3
EXIT_INTERRUPTED = 130  # as a shell reports Ctrl-C

# Control characters but the tab and the line feed, and the overrides that reorder the text round them.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON document and nothing else."
)


def escaped(text: str) -> str:
    """Control characters spelt out, as JSON spells them. A file's name may hold any."""
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def echo(text: str, *, err: bool = False) -> None:
    """For any line that holds a name, or other text from outside."""
    click.echo(escaped(text), err=err)


def print_json(document: object) -> None:
    text = json.dumps(document, ensure_ascii=False, allow_nan=False, indent=2).encode(errors="replace")
    # As bytes, so that it is UTF-8 whatever the console's code page.
    click.echo(escaped(text.decode()).encode())


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        echo(f"Warning: {warning}", err=True)
