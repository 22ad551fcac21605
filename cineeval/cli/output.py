"""What every command shares: exit codes, `--json` and warnings."""

import json
from collections.abc import Iterable

import click

EXIT_SHORT = 1  # finished, but short of --check or --fail-under
EXIT_REFUSED = 2
EXIT_INCOMPLETE = 3
EXIT_INTERRUPTED = 130  # as a shell reports Ctrl-C

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON document and nothing else."
)


def print_json(document: object) -> None:
    # As bytes, so that it is UTF-8 whatever the console's code page.
    click.echo(json.dumps(document, ensure_ascii=False, allow_nan=False, indent=2).encode(errors="replace"))


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)
