from pathlib import Path

import click

from cineeval.cli.evaluate_options import LANGUAGES
from cineeval.cli.output import EXIT_SHORT, json_option, print_json, print_warnings
from cineeval.phrases import Lang


@click.command("compare")
@click.argument("baseline", type=Path, metavar="BASELINE_DIR")
@click.argument("candidate", type=Path, metavar="CANDIDATE_DIR")
@click.option("--out", type=Path, metavar="DIR", help="Write comparison.json and comparison.html here.")
@click.option("--check", is_flag=True, help="Exit 1 if the candidate is worse.")
@click.option("--lang", type=LANGUAGES, help="The language of the result. By default, the candidate batch's.")
@json_option
def command(
    baseline: Path, candidate: Path, out: Path | None, check: bool, lang: Lang | None, as_json: bool
) -> None:
    """Say whether one batch is better than another, and where.

    Both are folders that `cineeval batch --out` wrote with the same rubric and judge. Their items are paired
    by id. Nothing is measured or judged again.

    \b
    Examples:
      cineeval compare runs/v1 runs/v2 --out runs/v1-v2
      cineeval compare runs/v1 runs/v2 --check --json
    """
    from cineeval.comparison.job import PAGE_FILE, compare
    from cineeval.comparison.terminal import print_comparison

    comparison = compare(baseline, candidate, out=out, lang=lang)
    print_warnings(comparison.warnings)
    if as_json:
        print_json(comparison.model_dump(mode="json"))
    else:
        print_comparison(comparison)
        if out:
            click.echo(f"\n{out / PAGE_FILE}")
    if check and comparison.verdict == "worse":
        click.echo("--check: the candidate is worse.", err=True)
        raise SystemExit(EXIT_SHORT)
