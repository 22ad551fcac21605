"""`python -m bench.speed`."""

import json
import os
import platform
import re
import sys
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

import click

from bench.speed.clips import Clips, describe
from bench.speed.page import Results, targets_table, write_page
from bench.speed.rows import ROWS
from bench.speed.timing import analyze, decode, output_of, scenedetect
from cineeval.errors import InputError
from cineeval.media.probing import probe
from cineeval.workers.lanes import usable_cores

FORMAT = 1
PUBLISHED = Path(__file__).with_name("results.json")
# The rows that also time PySceneDetect, and that the chart shows. Each is named after its clip.
CHARTED = ("minute", "trailer", "short")
_PACKAGES = {"PyAV": "av", "Numba": "numba", "PySceneDetect": "scenedetect-headless"}


@click.command(context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("video", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--footage",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of real videos to make the clips from.  [default: rendered scenes]",
)
@click.option(
    "--generated",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of generators' clips, for the short clip and the batch.  [default: rendered ones]",
)
@click.option(
    "--row", "names", multiple=True, type=click.Choice(list(ROWS)), help="Only this row; repeatable."
)
@click.option("--rounds", type=click.IntRange(min=1), help="Rounds for each row.  [default: 1 to 9, by row]")
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), default="out/speed.json", show_default=True
)
@click.option("--publish", is_flag=True, help="Update bench/speed/results.json and the manual instead.")
def main(
    video: Path | None,
    footage: Path | None,
    generated: Path | None,
    names: tuple[str, ...],
    rounds: int | None,
    out: Path,
    publish: bool,
) -> None:
    """Time cineeval against its speed targets, on an otherwise idle machine. Exits with 1 if one is missed.

    VIDEO takes the place of the 1080p minute.

    \b
    Example:
      python -m bench.speed clip.mp4 --row minute --row evaluate
    """
    if video:
        try:
            probe(video)
        except InputError as error:
            raise click.UsageError(str(error)) from error
    clips, out = Clips(footage, video, generated), PUBLISHED if publish else out
    results: Results = {"format": FORMAT, "machine": _machine(), "clips": {}, "rows": {}, "stages": {}}
    if publish and names:
        results = _published_on(results["machine"]) or results
    out.parent.mkdir(parents=True, exist_ok=True)
    for warm_up in (analyze, decode, scenedetect):
        output_of(warm_up(clips.instant()))

    missed = False
    for name in names or ROWS:
        click.echo(f"Timing {name}", err=True)
        row = ROWS[name](clips, *([rounds] if rounds else []))
        missed |= not all(figure.is_met for figure in row.figures)
        results["rows"][name] = asdict(row)
        if row.clip:
            results["clips"][row.clip] = describe(getattr(clips, row.clip)())
        if name in CHARTED:
            command = [sys.executable, "-m", "bench.speed.stages", getattr(clips, name)(), clips.instant()]
            results["stages"][name] = json.loads(output_of(command).stdout.splitlines()[-1])
        rounded = json.loads(json.dumps(results), parse_float=lambda text: round(float(text), 4))
        out.write_text(json.dumps(rounded, indent=1) + "\n", encoding="utf-8")
    if publish:
        write_page(results)
    click.echo(f"{targets_table(results)}\n\n{out}")
    raise SystemExit(missed)


def _published_on(machine: Results) -> Results | None:
    """The published results, for single rows to be put into."""
    if not PUBLISHED.exists():
        return None
    results = json.loads(PUBLISHED.read_text(encoding="utf-8"))
    if (results["format"], results["machine"]) != (FORMAT, machine):
        raise click.UsageError(f"{PUBLISHED} is from another machine or version: publish every row")
    return results


def _machine() -> Results:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return {
        "processor": named[1] if named else platform.processor() or platform.machine(),
        "cores": usable_cores(),
        "memory_gb": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30),
        "system": f"{platform.system()} {platform.machine()}",
        "versions": {"Python": platform.python_version()}
        | {name: version(package) for name, package in _PACKAGES.items()},
    }


if __name__ == "__main__":
    main()
