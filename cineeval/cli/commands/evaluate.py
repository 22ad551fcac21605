from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cineeval.cli.estimate import print_estimate
from cineeval.cli.evaluate_options import (
    brief_options,
    dry_run_option,
    evaluate_options,
    first_frame_option,
    shots_option,
)
from cineeval.cli.output import EXIT_INCOMPLETE, echo, json_option, print_json, print_warnings
from cineeval.cli.thresholds import fail_under_option, hold_report, refuse_check_without_judge
from cineeval.evaluation.settings import Settings

if TYPE_CHECKING:
    from cineeval.brief.model import Brief


@click.command("evaluate")
@click.argument("video", type=Path)
@brief_options
@click.option("--out", type=Path, metavar="DIR", help="Write report.json, report.md and report.html here.")
@click.option("--check", is_flag=True, help="Exit 1 if the video fails the gate or the pass rule.")
@fail_under_option
@dry_run_option
@first_frame_option
@shots_option
@evaluate_options
@json_option
def command(
    video: Path,
    brief: "Brief",
    rubric: str,
    settings: Settings,
    first_frame: Path | None,
    shots: Path | None,
    out: Path | None,
    check: bool,
    fail_under: float | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Score a video against its brief, and list what to regenerate.

    With no --model it measures the video and gives the rule scores, offline. VIDEO is a file, a folder of
    numbered pictures, or the JSON that `analyze` or `evaluate` saved.

    \b
    Examples:
      cineeval evaluate clip.mp4 --brief brief.txt --out out
      cineeval evaluate clip.mp4 --prompt "A slow push-in on a fox" --model NAME --base-url URL
      cineeval evaluate ad.mp4 --brief ad.txt --rubric product --category home --reference sofa.jpg
    """
    from cineeval.evaluation.job import run
    from cineeval.evaluation.preview import estimate_cost
    from cineeval.report.progress import progress_display
    from cineeval.report.terminal import print_report
    from cineeval.rubric.loader import load_rubric

    chosen, settings = load_rubric(rubric), replace(settings, shots=shots, first_frame=first_frame)
    if dry_run:
        with progress_display(settings.lang) as show:
            estimate, warnings = estimate_cost(video, brief, chosen, settings, show)
        print_warnings(warnings)
        print_estimate(estimate, as_json)
        return
    if check:
        refuse_check_without_judge(chosen, settings)

    with progress_display(settings.lang) as show:
        report = run(video, brief, chosen, settings, out, show)
    print_warnings(report.warnings)
    if as_json:
        print_json(report.model_dump(mode="json"))
    else:
        print_report(report)
        if out:
            echo(f"\n{out / 'report.html'}")
    if report.status == "incomplete":
        raise SystemExit(EXIT_INCOMPLETE)
    hold_report(report, check, fail_under)
