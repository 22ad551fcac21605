from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cineeval.cli._estimate import print_estimate
from cineeval.cli._evaluate_options import brief_options, evaluate_options, shots_option
from cineeval.cli._output import EXIT_INCOMPLETE, EXIT_SHORT, json_option, print_json, print_warnings
from cineeval.errors import InputError
from cineeval.evaluation.settings import Settings

if TYPE_CHECKING:
    from cineeval.brief.model import Brief
    from cineeval.rubric.schema import Rubric
    from cineeval.score.result import Report

# A mean of floats can fall this far short of a threshold that it meets exactly.
SCORE_SLACK = 1e-9


@click.command("evaluate")
@click.argument("video", type=Path)
@brief_options
@click.option("--out", type=Path, metavar="DIR", help="Write report.json, report.md and report.html here.")
@click.option("--check", is_flag=True, help="Exit 1 if the video fails the gate or the pass rule.")
@click.option(
    "--fail-under",
    type=click.FloatRange(min=0),
    metavar="N",
    help="Exit 1 if the overall score (with no judge, the rule score) is under N.",
)
@click.option("--dry-run", is_flag=True, help="Count the calls, images and tokens, and call nothing.")
@shots_option
@evaluate_options
@json_option
def command(
    video: Path,
    brief: "Brief",
    rubric: str,
    settings: Settings,
    shots: Path | None,
    out: Path | None,
    check: bool,
    fail_under: float | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Score a video against its brief, and list what to regenerate.

    With no --model it measures the video and gives the rule scores, offline.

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

    chosen, settings = load_rubric(rubric), replace(settings, shots=shots)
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
            click.echo(f"\n{out / 'report.html'}")
    if report.status == "incomplete":
        raise SystemExit(EXIT_INCOMPLETE)
    if shortfall := _shortfall(report, check, fail_under):
        click.echo(shortfall, err=True)
        raise SystemExit(EXIT_SHORT)


def refuse_check_without_judge(rubric: "Rubric", settings: Settings) -> None:
    if rubric.pass_rule and not settings.judge.model and any(d.judged for d in rubric.dimensions.values()):
        raise InputError(
            f"--check: the {rubric.id} rubric's pass rule needs a judge (--model); "
            "to check the rule score alone, use --fail-under"
        )


def _shortfall(report: "Report", check: bool, fail_under: float | None) -> str | None:
    if report.status == "gate_failed" and (check or fail_under is not None):
        return f"The video failed the gate: {', '.join(report.gate.failed_items)}."
    if check and report.passed is False:
        return "The video failed the pass rule."
    if fail_under is None:
        return None
    name, score = ("overall", report.overall_score) if report.overall_score else ("rule", report.rule_score)
    if score is None:
        return "--fail-under: there is no score, since the brief asks for nothing that can be measured."
    if score + SCORE_SLACK >= fail_under:
        return None
    return f"The {name} score, {score:.4g}, is under {fail_under:g}."
