"""What a judge would be asked, without asking one."""

from dataclasses import dataclass
from pathlib import Path

from cineeval.brief.model import Brief
from cineeval.errors import InputError
from cineeval.evaluation.prepare import OnProgress, measure_video, plan_task, prepare
from cineeval.evaluation.prepared import Prepared
from cineeval.evaluation.reading import as_read_before
from cineeval.evaluation.settings import Settings
from cineeval.judge.estimate import Estimate, estimate
from cineeval.phrases import phrase
from cineeval.questions.call import Call
from cineeval.questions.grouping import askings
from cineeval.questions.photos import load_photos
from cineeval.questions.question import Question
from cineeval.questions.reading import reading_question
from cineeval.questions.writer import QuestionWriter
from cineeval.rubric.schema import Rubric, fold
from cineeval.score.rules import RuleScore
from cineeval.score.screening import Screening
from cineeval.score.weights import ids_by_name


@dataclass(frozen=True)
class Preview:
    dimension: str
    calls: list[Call]  # none where the rule decides alone
    rule: RuleScore | None
    skipped: str | None  # why an evaluation would not make these calls


def estimate_cost(
    video: Path, brief: Brief, rubric: Rubric, settings: Settings, on_progress: OnProgress | None = None
) -> tuple[Estimate, list[str]]:
    """What evaluating would cost, and any warnings."""
    brief = as_read_before(brief, settings.judge, settings.lang)
    prepared = prepare(video, brief, rubric, settings, dry_run=True, on_progress=on_progress)
    warnings = prepared.warnings
    if prepared.gate.passed is False:
        warnings.append(phrase("evaluation.not_judged.gate_failed", settings.lang))
    return estimate(all_questions(prepared, settings), settings.judge), warnings


def all_questions(prepared: Prepared, settings: Settings, *, with_reading: bool = True) -> list[Question]:
    """Those that an evaluation would send, if every reply were valid."""
    reading = reading_question(prepared.screening.brief, settings.lang) if with_reading else None
    asked = askings(prepared.calls, settings.lang, grouped=settings.judge.grouped)
    return [*filter(None, [reading]), *(question for question, _ in asked)]


def preview_dimension(name: str, video: Path, brief: Brief, rubric: Rubric, settings: Settings) -> Preview:
    """One dimension's calls, even if it does not apply to this video."""
    key = ids_by_name(rubric.dimensions).get(fold(name))
    if key is None:
        raise InputError(
            f"{name}: is not in the {rubric.id} rubric, which has {', '.join(rubric.dimensions)}"
        )
    category = rubric.find_category(settings.category) if settings.category else None
    if settings.category and not category:
        choices = ", ".join(rubric.categories) or "no categories"
        raise InputError(
            f"--category {settings.category}: is not in the {rubric.id} rubric, which has {choices}"
        )
    dimension, side_px = rubric.dimensions[key], settings.judge.frame_size
    photos = load_photos(settings.references, side_px)
    with measure_video(video, settings, side_px) as measured:
        screening = Screening(measured.analysis, brief, settings.lang)
        task = plan_task(dimension, screening, has_photos=bool(photos), judge_hears=True)
        writer = QuestionWriter(
            measured,
            screening,
            rubric,
            category,
            photos,
            max_frames=settings.judge.max_frames,
            side_px=side_px,
        )
        if dimension.judged:
            writer.add_dimension(key, task.rule)
        calls = writer.finish(measured.stills(writer.frames, side_px))
    return Preview(key, calls, task.rule, task.settled.result.reason if task.settled else None)
