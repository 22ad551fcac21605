from pathlib import Path
from typing import TYPE_CHECKING

import click

from cineeval.auditing import DEFAULT_REPEATS
from cineeval.cli.estimate import print_estimate
from cineeval.cli.evaluate_options import (
    brief_options,
    dry_run_option,
    evaluate_options,
)
from cineeval.cli.output import EXIT_INCOMPLETE, EXIT_SHORT, echo, json_option, print_json, print_warnings
from cineeval.evaluation.settings import Settings

if TYPE_CHECKING:
    from cineeval.brief.model import Brief


@click.command("audit", context_settings={"default_map": {"repeats": DEFAULT_REPEATS}})
@click.argument("video", type=Path)
@brief_options
@click.option("--other-brief", type=Path, metavar="FILE", help="Another story, in place of a built-in one.")
@click.option("--out", type=Path, metavar="DIR", help="Write audit.json and the twins here.")
@click.option("--check", is_flag=True, help="Exit 1 unless the judge passes.")
@dry_run_option
@evaluate_options
@json_option
def command(
    video: Path,
    brief: "Brief",
    other_brief: Path | None,
    out: Path | None,
    check: bool,
    dry_run: bool,
    rubric: str,
    settings: Settings,
    as_json: bool,
) -> None:
    """Test whether a judge notices faults put into your own clip.

    It scores spoilt twins of the clip (shuffled, reversed, frozen, recoloured, blurred, out of sync, and
    under another story's brief), and reports whether the right scores dropped and the others held.

    \b
    Examples:
      cineeval audit clip.mp4 --brief brief.txt --model NAME --dry-run
      cineeval audit clip.mp4 --brief brief.txt --model NAME --base-url URL --out audit
    """
    from cineeval.auditing.job import estimate_audit, run_audit
    from cineeval.auditing.terminal import print_audit
    from cineeval.brief.reader import load_brief
    from cineeval.report.progress import progress_display
    from cineeval.rubric.loader import load_rubric

    inputs = video, brief, load_brief(other_brief) if other_brief else None, load_rubric(rubric), settings
    if dry_run:
        with progress_display(settings.lang) as show:
            estimate, warnings = estimate_audit(*inputs, show)
        print_warnings(warnings)
        print_estimate(estimate, as_json)
        return
    with progress_display(settings.lang) as show:
        audit = run_audit(*inputs, out, show)
    print_warnings(audit.warnings)
    if as_json:
        print_json(audit.model_dump(mode="json"))
    else:
        print_audit(audit)
        if out:
            echo(f"\n{out / 'audit.json'}")
    if audit.status == "incomplete":
        raise SystemExit(EXIT_INCOMPLETE)
    if check and not audit.passed:
        raise SystemExit(EXIT_SHORT)
