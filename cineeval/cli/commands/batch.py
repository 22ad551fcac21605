from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cineeval.batch import DEFAULT_STALL_S
from cineeval.cli.estimate import DRY_RUN_FORMAT, print_estimate
from cineeval.cli.evaluate_options import evaluate_options
from cineeval.cli.output import (
    EXIT_INCOMPLETE,
    EXIT_INTERRUPTED,
    echo,
    json_option,
    print_json,
    print_warnings,
)
from cineeval.cli.thresholds import fail_under_option, hold_batch, refuse_check_without_judge
from cineeval.evaluation.settings import Settings

if TYPE_CHECKING:
    from cineeval.batch.dry_run import BatchEstimate


@click.command("batch")
@click.argument("source", type=Path, metavar="MANIFEST_OR_FOLDER")
@click.option("--out", type=Path, metavar="DIR", help="Where the results go. Give it again to resume.")
@click.option("--brief", type=Path, metavar="FILE", help="The brief of every video that has none of its own.")
@click.option("--prompt", metavar="TEXT", help="The same, typed in.")
@click.option("--prompts", type=Path, metavar="FILE", help="A list or suite, matched by name or number.")
@click.option("--fresh", is_flag=True, help="Do every video again, and ask the judge anew.")
@click.option("--check", is_flag=True, help="Exit 1 if any video fails the gate or the pass rule.")
@fail_under_option
@click.option("--dry-run", is_flag=True, help="Check the items, count calls and tokens, and call nothing.")
@click.option("--scheduler", metavar="ADDRESS", help="Measure on this Dask cluster, such as tcp://HOST:8786.")
@click.option(
    "--stall-after",
    "stall_s",
    type=click.FloatRange(min=0, min_open=True),
    default=DEFAULT_STALL_S,
    show_default=True,
    metavar="SECONDS",
    help="Give up on a video whose decoding makes no progress for this long.",
)
@evaluate_options
@json_option
def command(
    source: Path,
    out: Path | None,
    brief: Path | None,
    prompt: str | None,
    prompts: Path | None,
    fresh: bool,
    rubric: str,
    settings: Settings,
    check: bool,
    fail_under: float | None,
    dry_run: bool,
    scheduler: str | None,
    stall_s: float,
    as_json: bool,
) -> None:
    """Evaluate many videos, and sum up their scores.

    In a folder, the prompt of x.mp4 is x.txt, else what the options give, else what its metadata or its name
    holds. A manifest is CSV, XLSX or JSON Lines with the columns id, video and either brief (a file) or
    prompt, and perhaps category, reference, first_frame and tags. Results are saved as they finish, and the
    same command resumes a run that was stopped.

    \b
    Examples:
      cineeval batch clips --out runs/v1
      cineeval batch samples --prompts VBench_full_info.json --out runs/step1000
      cineeval batch manifest.csv --out runs/v2 --model NAME --base-url URL --concurrency 32
      cineeval batch ads.csv --rubric product --model NAME --dry-run
    """
    from cineeval.batch.dry_run import estimate_batch
    from cineeval.batch.job import Request, run_batch
    from cineeval.batch.results import load_run
    from cineeval.batch.views.progress import display
    from cineeval.batch.views.terminal import print_summary
    from cineeval.rubric.loader import load_rubric

    request = Request(
        source=source,
        rubric=rubric,
        settings=settings,
        brief=brief,
        prompt=prompt,
        prompts=prompts,
        fresh=fresh,
        scheduler=scheduler,
        stall_s=stall_s,
    )
    if dry_run:
        with display(settings.lang) as shown:
            estimate = estimate_batch(request, out, shown.show_progress)
        _print_dry_run(estimate, as_json)
        return
    if out is None:
        raise click.UsageError("Give --out DIR, the folder for the results.")
    if check:
        refuse_check_without_judge(load_rubric(rubric), settings)

    try:
        with display(settings.lang) as shown:
            summary = run_batch(request, out, shown.show_progress, shown.show_result)
    except KeyboardInterrupt:
        echo("Interrupted. What was finished is saved, and the same command resumes.", err=True)
        _warn_of_fresh(fresh)
        raise SystemExit(EXIT_INTERRUPTED) from None
    print_warnings(summary.warnings)
    if as_json:
        print_json(summary.model_dump(mode="json"))
    else:
        print_summary(load_run(out), summary)
        if (page := out / "index.html").exists():
            echo(f"\n{page}")
    if summary.stopped:
        echo(f"Stopped: {summary.stopped}", err=True)
    if not summary.complete:
        _warn_of_fresh(fresh)
        raise SystemExit(EXIT_INCOMPLETE)
    hold_batch(summary, check, fail_under)


def _warn_of_fresh(fresh: bool) -> None:
    if fresh:
        echo("To resume, leave out --fresh.", err=True)


def _print_dry_run(estimate: "BatchEstimate", as_json: bool) -> None:
    from cineeval.report.wording import one_line

    print_warnings(estimate.warnings)
    print_warnings(one_line(f"{name}: {error}") for name, error in estimate.errors.items())
    if as_json:
        fields = asdict(estimate)
        print_json({"format": DRY_RUN_FORMAT, **fields.pop("total"), **fields})
        return
    to_do = estimate.items - estimate.reused
    sample = f", estimated from {estimate.measured:,} drawn at random" if estimate.measured < to_do else ""
    echo(f"Videos:  {to_do:,} to do{sample}, {estimate.reused:,} already finished")
    print_estimate(estimate.total, as_json=False)
