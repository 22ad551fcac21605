from pathlib import Path

import click

from cineeval.cli.evaluate_options import (
    category_option,
    custom_weights_option,
    lang_option,
    rubric_option,
    weights_option,
)
from cineeval.cli.output import EXIT_INCOMPLETE, json_option, print_json
from cineeval.cli.thresholds import fail_under_option, hold_report
from cineeval.errors import InputError
from cineeval.files import write_atomically
from cineeval.phrases import Lang


@click.command("aggregate")
@click.argument("scores", type=Path, metavar="SCORES.json")
@rubric_option
@category_option
@weights_option
@custom_weights_option
@click.option("--md", type=Path, metavar="FILE", help="Also write the report as Markdown.")
@click.option("--check", is_flag=True, help="Exit 1 if the scores fail the gate or the pass rule.")
@fail_under_option
@lang_option
@json_option
def command(
    scores: Path,
    rubric: str,
    category: str | None,
    weights: str | None,
    custom_weights: str | None,
    md: Path | None,
    check: bool,
    fail_under: float | None,
    lang: Lang,
    as_json: bool,
) -> None:
    """Add up scores that were given elsewhere: roles, layers, the overall score and the pass rule.

    \b
    SCORES.json holds a score from 1 to 5 for each dimension:
      {"A1": {"score": 4, "reason": "..."}, "A2": 4.5, "S1": {"score": null, "na_reason": "..."}}

    \b
    Examples:
      cineeval aggregate scores.json --weights narrative --md report.md
      cineeval aggregate dress.json --rubric product --category apparel --check
    """
    from cineeval.report.markdown import render_markdown
    from cineeval.report.terminal import print_report
    from cineeval.rubric.loader import load_rubric
    from cineeval.score.scores_file import aggregate_file
    from cineeval.score.weights import choose_weights

    chosen = load_rubric(rubric)
    report = aggregate_file(scores, chosen, choose_weights(chosen, weights, category, custom_weights), lang)
    if md:
        if md.exists() and md.samefile(scores):
            raise InputError(f"{md}: is the scores file, and --md would overwrite it")
        write_atomically(md, render_markdown(report))
    if as_json:
        print_json(report.model_dump(mode="json", exclude={"analysis", "brief"}))
    else:
        print_report(report)
    if report.status == "incomplete":
        raise SystemExit(EXIT_INCOMPLETE)
    hold_report(report, check, fail_under)
