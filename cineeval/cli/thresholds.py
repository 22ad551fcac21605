"""`--check` and `--fail-under`: when a finished job exits with 1, and why."""

import math
from typing import TYPE_CHECKING

import click

from cineeval.cli.output import EXIT_SHORT, echo
from cineeval.errors import InputError

if TYPE_CHECKING:
    from cineeval.batch.summary import BatchSummary
    from cineeval.evaluation.settings import Settings
    from cineeval.rubric.schema import Rubric
    from cineeval.score.result import Report

# A mean of floats can fall this far short of a threshold that it meets exactly.
_SCORE_SLACK = 1e-9


def _finite(context: click.Context, option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise click.BadParameter(f"{value} is not a score.")
    return value


fail_under_option = click.option(
    "--fail-under",
    type=click.FloatRange(min=0),
    callback=_finite,
    metavar="N",
    help="Exit 1 if the overall score (with no judge, the measured score; of a batch, the mean) is under N.",
)


def refuse_check_without_judge(rubric: "Rubric", settings: "Settings") -> None:
    if rubric.pass_rule and not settings.judge.model and any(d.judged for d in rubric.dimensions.values()):
        raise InputError(
            f"--check: the {rubric.id} rubric's pass rule needs a judge (--model); "
            "to check the measured score alone, use --fail-under"
        )


def hold_report(report: "Report", check: bool, fail_under: float | None) -> None:
    if report.status == "gate_failed" and (check or fail_under is not None):
        items = ", ".join(report.gate.failed_items)
        _fall_short(f"The video failed the gate{f': {items}' if items else ''}.")
    if check and report.passed is False:
        _fall_short("The video failed the pass rule.")
    if report.decision is None and (check or fail_under is not None):
        _fall_short(f"There is no score for {', '.join(report.unchecked)}, so no threshold is met.")
    name, score = (
        ("overall", report.overall_score) if report.overall_score else ("measured", report.measured_score)
    )
    _hold_score(f"{name} score", score, fail_under)


def hold_batch(summary: "BatchSummary", check: bool, fail_under: float | None) -> None:
    # Not by the gate's rate: a rubric without a gate has none, and still stops a blank or a damaged file.
    stopped, passes = summary.statuses.get("gate_failed", 0), summary.pass_rate
    if check and stopped:
        _fall_short(f"{stopped:,} of {summary.items:,} failed the gate.")
    if check and passes and passes.count < passes.n:
        _fall_short(f"{passes.n - passes.count:,} of {passes.n:,} failed the pass rule.")
    mean = summary.score.mean if summary.score else None
    _hold_score(f"mean {summary.metric.replace('_', ' ')}", mean, fail_under)


def _hold_score(name: str, score: float | None, fail_under: float | None) -> None:
    if fail_under is None:
        return
    if score is None:
        _fall_short("--fail-under: there is no score to hold to it.")
    elif score + _SCORE_SLACK < fail_under:
        _fall_short(f"The {name}, {score:.4g}, is under {fail_under:g}.")


def _fall_short(why: str) -> None:
    echo(why, err=True)
    raise SystemExit(EXIT_SHORT)
