"""What a worker does for one item. Nothing here raises: a fault comes back as a value."""

import errno
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, TypeVar

from cineeval.batch.inputs.preflight import Item
from cineeval.batch.marks import content_digest
from cineeval.batch.places import REPORTS_FOLDER, folder_name
from cineeval.batch.results import RUN_FILE, ItemResult
from cineeval.batch.rows import row_of
from cineeval.brief.model import Brief
from cineeval.brief.reader import load_brief, parse_brief
from cineeval.errors import CineevalError
from cineeval.evaluation.job import finish
from cineeval.evaluation.prepare import method_of, prepare
from cineeval.evaluation.prepared import Answers, Prepared
from cineeval.evaluation.preview import all_questions
from cineeval.evaluation.settings import Settings
from cineeval.media.notices import MediaError
from cineeval.phrases import Lang, phrase
from cineeval.questions.question import Question
from cineeval.rubric.schema import Rubric
from cineeval.score.result import Method, Report
from cineeval.workers.process import report_progress

Result = TypeVar("Result")

# The next item would meet these too.
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


@dataclass(frozen=True)
class Work:
    """What all the items of a batch share. It holds no key and no address."""

    rubric: Rubric
    settings: Settings
    method: Method
    out: Path | None  # None in a dry run


@dataclass(frozen=True)
class ItemError:
    message: str
    ends_run: bool = False
    lead_in: Literal["refused", "unexpected"] | None = None  # for a message that exists only in English

    def text(self, lang: Lang) -> str:
        return (
            phrase(f"batch.error.{self.lead_in}", lang, cause=self.message) if self.lead_in else self.message
        )


@dataclass(frozen=True)
class MeasuredItem:
    prepared: Prepared
    video_digest: str


def guarded(step: Callable[..., Result], *arguments: object) -> Result | ItemError:
    try:
        return step(*arguments)
    except Exception as error:  # a fault of ours on one strange file must not cost the night's other items
        cause = error if isinstance(error, OSError) else error.__cause__
        ends_run = isinstance(error, _WrongWorker) or getattr(cause, "errno", None) in _DISK_FAULTS
        if isinstance(error, CineevalError):
            return ItemError(str(error), ends_run, None if isinstance(error, MediaError) else "refused")
        return ItemError(f"{type(error).__name__}: {error}", ends_run, "unexpected")


def measure_and_save(work: Work, item: Item) -> ItemResult:
    """Without a judge, an item is one job."""
    return save(work, item, measure(work, item), None)


def brief_of(item: Item) -> Brief:
    return load_brief(Path(item.brief)) if item.brief else parse_brief(item.prompt)


def measure(work: Work, item: Item, brief: Brief | None = None) -> MeasuredItem:
    """`brief` is the item's as a judge has read it."""
    _check_worker(work)
    brief = brief or brief_of(item)
    category = item.category if work.rubric.categories else work.settings.category
    settings = replace(
        work.settings,
        category=category,
        references=item.references,
        first_frame=item.first_frame,
        fps=item.fps,
    )
    dry_run = work.out is None
    # First, so that a video written over meanwhile is done again. The decoder then finds it in memory.
    video_digest = "" if dry_run else content_digest(item.video, report_progress)
    prepared = prepare(
        item.video,
        brief,
        work.rubric,
        settings,
        for_page=not dry_run,
        dry_run=dry_run,
        on_progress=report_progress,
    )
    return MeasuredItem(prepared, video_digest)


def questions(work: Work, item: Item, brief: Brief) -> list[Question]:
    return all_questions(measure(work, item, brief).prepared, work.settings)


def save(work: Work, item: Item, measured: MeasuredItem, answers: Answers | None) -> ItemResult:
    _check_worker(work)
    assert work.out is not None
    folder = work.out / REPORTS_FOLDER / folder_name(item.id)
    for draft in folder.glob(".*.tmp"):  # of a run that was killed
        draft.unlink(missing_ok=True)
    report: Report = finish(measured.prepared, answers, folder, in_batch=True)
    return row_of(item, measured.video_digest, report, f"{REPORTS_FOLDER}/{folder.name}/report.html")


class _WrongWorker(CineevalError):
    pass


def _check_worker(work: Work) -> None:
    """On a cluster, either fault would otherwise pass unseen."""
    if method_of(work.rubric, work.settings) != work.method:
        raise _WrongWorker("a worker has another version of cineeval; install the same one everywhere")
    if work.out and not (work.out / RUN_FILE).exists():
        raise _WrongWorker(f"{work.out}: a worker cannot see this folder; all need it at the same path")
