from pathlib import Path
from typing import TYPE_CHECKING

import click

from cineeval.cli.evaluate_options import LANGUAGES, dry_run_option, workers_option
from cineeval.cli.judge_options import judge_options
from cineeval.cli.output import EXIT_INCOMPLETE, EXIT_SHORT, echo, json_option, print_json, print_warnings
from cineeval.files import write_atomically
from cineeval.judge.settings import JudgeSettings
from cineeval.phrases import Lang
from cineeval.raters.calibration import DEFAULT_FOLDER

if TYPE_CHECKING:
    from cineeval.raters.calibration.folder import Folder

MAX_ROUNDS_PRINTED = 20  # the latest; the page and the JSON have them all

dir_option = click.option(
    "--dir",
    "path",
    type=Path,
    default=DEFAULT_FOLDER,
    show_default=True,
    metavar="DIR",
    help="The loop's folder.",
)
lang_option = click.option("--lang", type=LANGUAGES, help="By default, that of the first round.")


class _StepCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the loop's order


@click.group("calibrate", cls=_StepCommands)
def command() -> None:
    """Keep people and the judge in line, round after round, in a folder of plain files.

    \b
    Example:
      cineeval calibrate queue runs/monday --rater Ann --rater Bo
      cineeval calibrate rule dress-07 material 2 --reason "The folds stay put as she turns."
      cineeval calibrate update
      cineeval calibrate rescan --model NAME
      cineeval calibrate status
    """


@command.command("queue")
@click.argument("run", type=Path, required=False)
@click.option(
    "--round", "name", metavar="NAME", help="By default the name of RUN or, without it, the latest."
)
@click.option("--rater", "raters", multiple=True, metavar="NAME", help="Make a blind sheet for this person.")
@click.option("--ratings", multiple=True, type=Path, metavar="FILE", help="Add people's scores to the round.")
@click.option(
    "--limit", type=click.IntRange(min=1), metavar="N", help="Put only the first N cases on the sheets."
)
@click.option(
    "--sample", type=click.IntRange(min=0), metavar="N", help="Mix in N other items, drawn at random."
)
@click.option("--hand-over", type=Path, metavar="DIR", help="Write the page and its clips there, to send.")
@click.option("--rubric", metavar="FILE.toml", help="The first run's rubric, if its file has moved.")
@dir_option
@lang_option
@json_option
def queue(
    run: Path | None,
    name: str | None,
    raters: tuple[str, ...],
    ratings: tuple[Path, ...],
    limit: int | None,
    sample: int | None,
    hand_over: Path | None,
    rubric: str | None,
    path: Path,
    lang: Lang | None,
    as_json: bool,
) -> None:
    """Step 1: list borderline cases, and make the page to rate them on.

    RUN is a batch's folder, which becomes a round. Without it, the queue takes in the sheets filled in since.

    \b
    Examples:
      cineeval calibrate queue runs/monday --sample 20 --hand-over to-rate
      cineeval calibrate queue --ratings Ann.csv --ratings Bo.xlsx
    """
    from cineeval.raters.calibration.queue import queue_round
    from cineeval.raters.calibration.view import queue_sections
    from cineeval.report.sections import print_sections

    found = queue_round(
        path,
        run,
        name=name,
        rubric=rubric,
        ratings=ratings,
        raters=raters,
        limit=limit,
        sample=sample,
        hand_over_to=hand_over,
        lang=lang,
    )
    print_warnings(found.warnings)
    if as_json:
        print_json(found.model_dump(mode="json"))
    else:
        print_sections(queue_sections(found, lang or _open(path).state.lang))


@command.command("rule")
@click.argument("item", required=False)
@click.argument("dimension", required=False)
@click.argument("score", type=float, required=False)
@click.option("--reason", default="", metavar="TEXT", help="What is seen in the clip, and why it earns that.")
@click.option(
    "--from", "sheet", type=Path, metavar="FILE", help="A table of item, dimension, score and reason."
)
@click.option("--round", "name", metavar="NAME", help="By default, the latest that has the item.")
@click.option("--every-category", is_flag=True, help="An example for all categories, not only the item's.")
@click.option("--by", default="", metavar="NAMES", help="Who ruled.")
@dir_option
@lang_option
@json_option
def rule(
    item: str | None,
    dimension: str | None,
    score: float | None,
    reason: str,
    sheet: Path | None,
    name: str | None,
    every_category: bool,
    by: str,
    path: Path,
    lang: Lang | None,
    as_json: bool,
) -> None:
    """Step 2: record agreed scores and their reasons.

    With no arguments, it records those typed into each round's queue.csv.

    \b
    Examples:
      cineeval calibrate rule
      cineeval calibrate rule dress-07 material 2 --reason "The folds stay put as she turns."
    """
    from cineeval.raters.calibration.folder import FORMAT, editing
    from cineeval.raters.calibration.rulings import Ledger
    from cineeval.raters.calibration.view import ruling_sections
    from cineeval.report.sections import print_sections

    if (item is not None or reason) and (score is None or sheet):
        raise click.UsageError("Give ITEM DIMENSION SCORE --reason TEXT, or --from FILE, or neither.")
    with editing(path) as folder:
        ledger = Ledger(folder)
        if item is not None and dimension is not None and score is not None:
            rulings = [ledger.ruling(item, dimension, score, reason, round_name=name)]
        elif sheet:
            rulings = ledger.unrecorded(sheet, name)
        else:
            rulings = ledger.in_queues([folder.round(name)] if name else folder.state.rounds)
        for ruling in rulings:
            ruling.by, ruling.applies_to = ruling.by or by, None if every_category else ruling.applies_to
        if rulings:
            ledger.record(rulings)
    if as_json:
        print_json({"format": FORMAT, "rulings": [ruling.model_dump() for ruling in rulings]})
    else:
        print_sections(ruling_sections(rulings, lang or folder.state.lang))


@command.command("update")
@dir_option
@lang_option
@json_option
def update(path: Path, lang: Lang | None, as_json: bool) -> None:
    """Step 3: put the rulings in a new version of the rubric.

    They become examples that the judge sees. Your own edits to rubric.toml go into the version too.

    \b
    Example:
      cineeval calibrate update
    """
    from cineeval.raters.calibration.revision import update_rubric
    from cineeval.raters.calibration.sheets import say

    revision = update_rubric(path, lang)
    print_warnings(revision.warnings)
    if as_json:
        print_json(revision.model_dump())
    else:
        key = "update.changed" if revision.changed else "update.same"
        echo(say(lang or _open(path).state.lang, key, **revision.model_dump()))


@command.command("rescan")
@click.option("--round", "names", multiple=True, metavar="NAME", help="Only this round. May be repeated.")
@dry_run_option
@workers_option
@dir_option
@lang_option
@judge_options
@json_option
def rescan(
    names: tuple[str, ...],
    dry_run: bool,
    workers: int | None,
    path: Path,
    lang: Lang | None,
    judge: JudgeSettings,
    as_json: bool,
) -> None:
    """Step 4: score earlier rounds again; list changed verdicts.

    Only the questions that a ruling changed are asked again; the reply cache answers the rest.

    \b
    Example:
      cineeval calibrate rescan --model NAME --base-url URL
    """
    from cineeval.batch.views.progress import display
    from cineeval.cli.rescan_estimate import estimate_rescan
    from cineeval.raters.calibration.rescan import rescan as score_again
    from cineeval.raters.calibration.view import change_section
    from cineeval.report.sections import print_sections

    folder = _open(path)
    lang = lang or folder.state.lang
    if dry_run:
        estimate_rescan(folder, judge, names, workers, lang, as_json)
        return
    with display(lang) as shown:
        result = score_again(
            path,
            judge,
            rounds=names,
            workers=workers,
            lang=lang,
            on_progress=shown.show_progress,
            on_result=shown.show_result,
        )
    print_warnings(result.warnings)
    if as_json:
        print_json(result.model_dump(mode="json"))
    else:
        print_sections([change_section(changes, result.version, lang) for changes in result.rounds])
    if not result.complete:
        raise SystemExit(EXIT_INCOMPLETE)


@command.command("status")
@click.option("--out", type=Path, metavar="DIR", help="Write status.html and status.json there.")
@click.option("--final", type=Path, metavar="FILE", help="Write each clip's result, as .xlsx or .csv.")
@click.option("--round", "name", metavar="NAME", help="The round for --final; by default the latest.")
@click.option(
    "--check", is_flag=True, help="Exit 1 unless the people were calibrated in the last round they rated."
)
@dir_option
@lang_option
@json_option
def status(
    out: Path | None,
    final: Path | None,
    name: str | None,
    check: bool,
    path: Path,
    lang: Lang | None,
    as_json: bool,
) -> None:
    """Step 5: show kappa, pass rate and means, round by round.

    It also lists each category's excellent clips. --final gives the day's pass or reject of every clip.

    \b
    Examples:
      cineeval calibrate status --final monday.xlsx
      cineeval calibrate status --out calibration
    """
    from cineeval.documents import write_document
    from cineeval.raters.calibration.final import write_final_table
    from cineeval.raters.calibration.monitor import monitor
    from cineeval.raters.calibration.sheets import say
    from cineeval.raters.calibration.view import status_sections
    from cineeval.report.sections import print_sections, render_sections

    folder = _open(path)
    lang = lang or folder.state.lang
    if final:
        write_final_table(final, folder, name, lang)
    elif name:
        raise click.UsageError("--round goes with --final.")
    found = monitor(path, lang)
    print_warnings(found.warnings)
    if out:
        sections = status_sections(found, folder.rubric(), lang)
        write_atomically(
            out / "status.html", render_sections(say(lang, "status.title"), sections, found.warnings, lang)
        )
        write_document(out / "status.json", found)
    if as_json:
        print_json(found.model_dump(mode="json"))
    else:
        recent = found.model_copy(update={"rounds": found.rounds[-MAX_ROUNDS_PRINTED:]})
        print_sections(status_sections(recent, folder.rubric(), lang))
        if final:
            echo(say(lang, "final.written", file=final))
    rated = [each.calibrated for each in found.rounds if each.calibrated is not None]
    if check and not (rated and rated[-1]):
        raise SystemExit(EXIT_SHORT)


def _open(path: Path) -> "Folder":
    from cineeval.raters.calibration.folder import Folder

    return Folder.open(path)
