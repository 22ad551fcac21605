from pathlib import Path

import click

from cineeval.cli.evaluate_options import LANGUAGES
from cineeval.cli.output import EXIT_SHORT, echo, json_option, print_json, print_warnings
from cineeval.phrases import Lang


@click.command("compare")
@click.argument("runs", type=Path, nargs=-1, metavar="RUN RUN [RUN...]")
@click.option("--out", type=Path, metavar="DIR", help="Write comparison.json and comparison.html here.")
@click.option("--check", is_flag=True, help="Exit 1 if the last run is worse than the first.")
@click.option("--lang", type=LANGUAGES, help="The language of the result. By default, the last run's.")
@json_option
def command(runs: tuple[Path, ...], out: Path | None, check: bool, lang: Lang | None, as_json: bool) -> None:
    """Say whether one batch is better than another, or rank several.

    Each is a folder that `cineeval batch --out` wrote, with the same rubric and judge. Of two, the first is
    the baseline and the second the candidate. Items are paired by id. Nothing is measured or judged again.

    \b
    Examples:
      cineeval compare runs/v1 runs/v2 --out runs/v1-v2
      cineeval compare runs/v1 runs/v2 --check --json
      cineeval compare runs/step1000 runs/step2000 runs/step3000 --out runs/sweep
    """
    from cineeval.comparison.job import PAGE_FILE, compare_runs
    from cineeval.comparison.result import Sweep
    from cineeval.comparison.terminal import print_comparison, print_sweep

    if len(runs) < 2:
        raise click.UsageError("Give two runs or more.")
    comparison = compare_runs(runs, out, lang)
    print_warnings(comparison.warnings)
    if as_json:
        print_json(comparison.model_dump(mode="json"))
    elif isinstance(comparison, Sweep):
        print_sweep(comparison)
    else:
        print_comparison(comparison)
    if out and not as_json:
        echo(f"\n{out / PAGE_FILE}")
    if check and comparison.verdict == "worse":
        last = "the candidate is worse" if len(runs) == 2 else "the last run is worse than the first"
        echo(f"--check: {last}.", err=True)
        raise SystemExit(EXIT_SHORT)
