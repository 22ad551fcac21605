"""What `--dry-run` prints."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from cineeval.cli.output import print_json

if TYPE_CHECKING:
    from cineeval.judge.estimate import Estimate

DRY_RUN_FORMAT = 1


def print_estimate(estimate: "Estimate", as_json: bool) -> None:
    if as_json:
        print_json({"format": DRY_RUN_FORMAT, **asdict(estimate)})
        return
    click.echo(f"Calls:   {estimate.calls:,} to make, {estimate.cached:,} already answered")
    alone = (
        f" ({estimate.images + estimate.images_saved:,} without --grouped)" if estimate.images_saved else ""
    )
    click.echo(f"Images:  {estimate.images:,}{alone}")
    if estimate.audio_seconds:
        click.echo(f"Audio:   {estimate.audio_seconds:,.0f} s")
    click.echo(f"Tokens:  about {estimate.prompt_tokens:,} in and {estimate.completion_tokens:,} out")
    if estimate.cost is not None:
        click.echo(f"Cost:    about {estimate.cost:.4f}, before any discount for cached prefixes")
