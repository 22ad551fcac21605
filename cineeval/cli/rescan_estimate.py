"""`calibrate rescan --dry-run`: what scoring the rounds again would cost."""

from collections.abc import Sequence
from dataclasses import asdict

from cineeval.batch.dry_run import estimate_batch
from cineeval.batch.views.progress import display
from cineeval.cli.estimate import DRY_RUN_FORMAT, print_estimate
from cineeval.cli.output import echo, print_json, print_warnings
from cineeval.judge.settings import JudgeSettings
from cineeval.phrases import Lang
from cineeval.raters.calibration.folder import Folder
from cineeval.raters.calibration.rescan import plan_rescan


def estimate_rescan(
    folder: Folder, judge: JudgeSettings, names: Sequence[str], workers: int | None, lang: Lang, as_json: bool
) -> None:
    jobs, warnings = plan_rescan(folder, judge, names, workers, lang)
    print_warnings(warnings)
    with display(lang) as shown:
        totals = {job.round: estimate_batch(job.request, job.out, shown.show_progress).total for job in jobs}
    if as_json:
        print_json(
            {"format": DRY_RUN_FORMAT, "rounds": {name: asdict(each) for name, each in totals.items()}}
        )
        return
    for name, total in totals.items():
        echo(f"Round:   {name}")
        print_estimate(total, as_json=False)
