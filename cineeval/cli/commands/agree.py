from pathlib import Path

import click

from cineeval.cli.evaluate_options import lang_option
from cineeval.cli.output import EXIT_SHORT, json_option, print_json, print_warnings
from cineeval.files import write_atomically
from cineeval.phrases import Lang


@click.command("agree")
@click.argument("ratings", nargs=-1, required=True, type=Path, metavar="RATINGS.csv...")
@click.option("--run", "runs", multiple=True, type=Path, metavar="DIR", help="A batch to enter as a rater.")
@click.option("--rubric", metavar="film|product|FILE.toml", help="Refuse dimensions that are not in it.")
@click.option("--rater", "raters", multiple=True, metavar="NAME", help="Compare only the raters so named.")
@click.option(
    "--key", "keys", multiple=True, metavar="COLUMN", help="A further column that tells items apart."
)
@click.option(
    "--sheet", "sheets", multiple=True, metavar="NAME", help="Read only these sheets of a workbook."
)
@click.option("--confusion", is_flag=True, help="Also print each pair's confusion table.")
@click.option("--out", type=Path, metavar="DIR", help="Write agreement.html and agreement.json there.")
@click.option("--check", is_flag=True, help="Exit 1 if the raters are not calibrated.")
@lang_option
@json_option
def command(
    ratings: tuple[Path, ...],
    runs: tuple[Path, ...],
    rubric: str | None,
    raters: tuple[str, ...],
    keys: tuple[str, ...],
    sheets: tuple[str, ...],
    confusion: bool,
    out: Path | None,
    check: bool,
    lang: Lang,
    as_json: bool,
) -> None:
    """Measure how well raters agree, with each other and with a judge.

    \b
    Each file is CSV or XLSX, with scores from 1 to 5 under one of these headers:
      item,dimension,rater,score
      item,dimension,<a column for each rater>
      item,rater,<a column for each dimension>

    \b
    Examples:
      cineeval agree ratings.csv
      cineeval agree first.xlsx second.xlsx --run runs/monday --out agreement
    """
    from cineeval.documents import write_document
    from cineeval.raters.agreement import view
    from cineeval.raters.agreement.job import agree
    from cineeval.report.sections import print_sections, render_sections

    agreement = agree(ratings, runs=runs, rubric=rubric, keys=keys, raters=raters, sheets=sheets, lang=lang)
    print_warnings(agreement.warnings)
    if out:
        parts = [
            view.verdict(agreement, lang),
            *view.details(agreement, lang),
            view.confusion(agreement, lang),
        ]
        page = render_sections(view.say(lang, "heading.title"), parts, agreement.warnings, lang)
        write_atomically(out / "agreement.html", page)
        write_document(out / "agreement.json", agreement)
    if as_json:
        print_json(agreement.model_dump(mode="json"))
    else:
        tables = [view.confusion(agreement, lang)] if confusion else []
        print_sections([*view.details(agreement, lang), *tables, view.verdict(agreement, lang)])
    if check and not agreement.calibrated:
        raise SystemExit(EXIT_SHORT)
