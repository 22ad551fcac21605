"""A round's own copy of a batch's scores. It is small enough for git, and outlives the batch's folder."""

from pathlib import Path

from cineeval.batch.marks import file_mark
from cineeval.batch.results import MAX_PROMPT_CHARS, RESULTS_FILE, RUN_FILE, Batch, ItemResult
from cineeval.documents import write_document
from cineeval.errors import InputError
from cineeval.files import write_atomically
from cineeval.raters.calibration.folder import Folder
from cineeval.score.result import Report

_OF_ONE_RUN = {"usage", "warnings", "video_stamp", "remarks"}


def copy_of(batch: Batch, folder: Folder, name: str) -> Batch:
    """The batch as the round `name` keeps it. A row's `fingerprint` becomes its video's mark."""
    results = [
        result.model_copy(
            update={
                "video": folder.stored(result.video),
                "brief": result.brief and folder.stored(result.brief),
                "references": [folder.stored(photo) for photo in result.references],
                "first_frame": result.first_frame and folder.stored(result.first_frame),
                "report": result.report and folder.stored(batch.folder / result.report),
                "prompt": _whole_prompt(result, batch.folder),
                "fingerprint": file_mark(result.video),
            }
        )
        for result in batch.results
    ]
    run = batch.run.model_copy(update={"source": "", "rubric_source": "", "relative_paths": False})
    return Batch(folder.scan_folder(name, run.rubric_version), run, results)


def save_scan(scan: Batch) -> None:
    rows = (each.model_dump_json(exclude=_OF_ONE_RUN, exclude_defaults=True) for each in scan.results)
    write_atomically(scan.folder / RESULTS_FILE, "".join(f"{row}\n" for row in rows))
    write_document(scan.folder / RUN_FILE, scan.run)


def same_video(first: ItemResult, second: ItemResult) -> bool:
    if first.fingerprint and second.fingerprint:
        return first.fingerprint == second.fingerprint
    return first.video == second.video


def _whole_prompt(result: ItemResult, batch_folder: Path) -> str:
    """A row holds only the start of a long one, and a re-scan needs all of it."""
    if len(result.prompt) < MAX_PROMPT_CHARS or not result.report:
        return result.prompt
    try:
        brief = Report.load((batch_folder / result.report).with_suffix(".json")).brief
    except InputError:
        return result.prompt
    return brief.text if brief else result.prompt
