"""`cineeval export`: the shot list of a saved result, for a spreadsheet or an editing system."""

from pathlib import Path

import click

from cineeval.cli.output import echo, json_option, print_json, print_warnings
from cineeval.errors import InputError
from cineeval.files import write_atomically

FORMAT = 1


@click.command("export")
@click.argument("result", type=click.Path(path_type=Path))
@click.option("--out", required=True, type=click.Path(path_type=Path), help="A .csv or .otio file to write.")
@click.option(
    "--video",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The video that an .otio timeline links to.",
)
@json_option
def command(result: Path, out: Path, video: Path | None, as_json: bool) -> None:
    """Write the shot list as CSV or OpenTimelineIO.

    RESULT is a report.json, or the saved output of `analyze --json`.

    \b
    Examples:
      cineeval export out/report.json --out shots.csv
      cineeval export out/report.json --out cut.otio --video clip.mp4
    """
    from cineeval.report.exports.shot_list import shots_csv
    from cineeval.report.write import load_measured

    suffix = out.suffix.lower()
    if suffix not in (".csv", ".otio"):
        raise InputError(f"{out}: the name must end in .csv or .otio")
    analysis, report = load_measured(result)
    if suffix == ".csv":
        write_atomically(out, shots_csv(analysis))
    else:
        from cineeval.report.exports.otio import shots_otio

        title = (report and report.title) or (video or result).stem
        write_atomically(out, shots_otio(analysis, title, report.retakes if report else [], video))
    print_warnings(analysis.warnings)
    if as_json:
        print_json({"format": FORMAT, "file": str(out), "shots": len(analysis.shots)})
    else:
        echo(f"Wrote {click.format_filename(out)} (shots: {len(analysis.shots)})")
