"""The first step, and all the CPU work: measure the video, apply the rules, and write the questions."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal

from cineeval.brief.model import READER_VERSION, Brief
from cineeval.evaluation.prepared import Prepared, Task
from cineeval.evaluation.saved import saved_analysis
from cineeval.evaluation.settings import Settings
from cineeval.measure.analysis import ENGINE_VERSION, Analysis
from cineeval.measure.pipeline import measure
from cineeval.measure.shots.corrected import read_shot_starts
from cineeval.measure.stills import Measured
from cineeval.media.notices import refusing_in
from cineeval.media.pictures import given_picture
from cineeval.media.probing import VideoInput, probe
from cineeval.phrases import phrase
from cineeval.questions.photos import load_photos
from cineeval.questions.prompts import prompt_version
from cineeval.questions.writer import QuestionWriter
from cineeval.report import thumbnails
from cineeval.rubric.schema import Dimension, Rubric
from cineeval.score.applicability import missing_modules, settle
from cineeval.score.gate import failed_file_gate, measure_gate
from cineeval.score.result import Gate, Method
from cineeval.score.retakes.collect import collect_retakes
from cineeval.score.rules import RULES_VERSION, apply_rule
from cineeval.score.screening import Screening
from cineeval.score.segments import split_into_segments
from cineeval.score.weights import Weighting, choose_weights

OnProgress = Callable[[Literal["measuring", "judging"], int, int], None]


def prepare(
    video: VideoInput | Analysis,
    brief: Brief | Callable[[], Brief],
    rubric: Rubric,
    settings: Settings,
    *,
    for_page: bool = False,
    dry_run: bool = False,
    on_progress: OnProgress | None = None,
) -> Prepared:
    """`for_page` keeps the stills that report.html shows; `dry_run` writes questions even with no model.

    A `brief` that is a function is called once the video has been measured.
    """
    judge = settings.judge
    judged = dry_run or bool(judge.model)
    # Whatever can be refused is, before the first frame is decoded.
    weighting = choose_weights(rubric, settings.weights, settings.category, settings.custom_weights)
    if analysis := saved_analysis(video, settings, judged=judged):
        return _screen(analysis, _title_of(video), brief, rubric, settings, weighting, [])
    assert not isinstance(video, Analysis)
    with refusing_in(settings.lang):
        photos = load_photos(settings.references, judge.frame_size)
    side_px = judge.frame_size if judged else thumbnails.MAX_SIDE_PX

    kept_side_px = side_px if judged or for_page else None
    with measure_video(video, settings, kept_side_px, on_progress, for_judge=judged) as measured:
        prepared = _screen(measured.analysis, _title_of(video), brief, rubric, settings, weighting, photos)
        screening, method = prepared.screening, prepared.method
        first_frame = measured.first_image_jpeg(side_px)
        writer = QuestionWriter(
            measured,
            screening,
            rubric,
            weighting.category,
            photos,
            max_frames=judge.max_frames,
            side_px=judge.frame_size,
        )
        if judged and prepared.gate.passed is not False:
            if method.gate:
                writer.add_gate()
            for key, task in prepared.tasks.items():
                if task.settled is None and rubric.dimensions[key].judged:
                    writer.add_dimension(key, task.rule)
        frames = writer.frames | (_page_frames(prepared, measured) if for_page else set())
        frames |= {0} if for_page and first_frame else set()
        stills = measured.stills(frames, side_px) if frames else []
        return replace(
            prepared,
            video=measured.source.path,
            origin_s=measured.source.origin_s,
            calls=writer.finish(stills),
            stills=stills if for_page else [],
            references=replace(prepared.references, first_frame=first_frame),
        )


def measure_video(
    video: VideoInput,
    settings: Settings,
    still_side_px: int | None,
    on_progress: OnProgress | None = None,
    *,
    for_judge: bool = True,
) -> Measured:
    shots = settings.shots
    with refusing_in(settings.lang):
        image = None if settings.first_frame is None else given_picture(settings.first_frame)
        source = probe(video, settings.fps)
        return measure(
            source,
            workers=settings.workers,
            shot_starts=read_shot_starts(Path(shots), source.times_s.tolist()) if shots else None,
            first_image=image,
            still_side_px=still_side_px,
            for_judge=for_judge,
            on_progress=partial(on_progress, "measuring") if on_progress else None,
        )


def _screen(
    analysis: Analysis,
    title: str,
    brief: Brief | Callable[[], Brief],
    rubric: Rubric,
    settings: Settings,
    weighting: Weighting,
    photos: list[bytes],
) -> Prepared:
    """All that follows from the measurements, with no frame at hand."""
    lang, hears = settings.lang, bool(settings.judge.audio_model)
    screening = Screening(analysis, brief() if callable(brief) else brief, lang)
    warnings = analysis.warnings_in(lang)
    with_photos = [key for key, each in rubric.dimensions.items() if each.references]
    if photos and not with_photos:
        warnings.append(phrase("evaluation.warning.photos_unused", lang, rubric=rubric.id))
    if (engine := analysis.engine_version) != ENGINE_VERSION:
        warnings.append(phrase("media.saved.other_engine", lang, saved=engine, current=ENGINE_VERSION))
    return Prepared(
        title=title,
        rubric=rubric,
        weighting=weighting,
        method=method_of(rubric, settings).model_copy(update={"engine_version": engine}),
        screening=screening,
        gate=(measure_gate if rubric.gate else failed_file_gate)(screening) if settings.gate else Gate(),
        tasks={
            key: plan_task(each, screening, has_photos=bool(photos), judge_hears=hears)
            for key, each in rubric.dimensions.items()
        },
        warnings=warnings,
        references=thumbnails.ReferenceImages(photos, with_photos),
    )


def _title_of(video: object) -> str:
    if isinstance(video, str | os.PathLike):
        return Path(video).name or Path(video).resolve().name
    return "analysis" if isinstance(video, Analysis) else "frames"


def method_of(rubric: Rubric, settings: Settings) -> Method:
    """What reports must have in common to be compared."""
    judge = settings.judge
    method = Method(
        rubric_hash=rubric.content_hash,
        engine_version=ENGINE_VERSION,
        rules_version=RULES_VERSION,
        reader_version=READER_VERSION,
        gate=rubric.gate and settings.gate,
        no_gate=not settings.gate,
    )
    if not judge.model:
        return method
    of_the_judge = {
        "judge_model": judge.model,
        "audio_model": judge.audio_model or None,
        "judge_digest": judge.digests.judge,
        "extra_body_digest": judge.digests.extra_body,
        "prompt_version": prompt_version(),
        "prompt_lang": settings.lang,
        "max_frames": judge.max_frames,
        "frame_size": judge.frame_size,
        "repeats": judge.repeats,
        "grouped": judge.grouped,
    }
    return method.model_copy(update=of_the_judge)


def plan_task(dimension: Dimension, screening: Screening, *, has_photos: bool, judge_hears: bool) -> Task:
    """All that can be said of a dimension before a judge is asked."""
    lang = screening.lang
    task = Task(
        rule=apply_rule(dimension.rule, screening) if dimension.rule else None,
        settled=settle(dimension, screening, judge_hears=judge_hears),
    )
    segments = split_into_segments(screening.analysis)
    if dimension.rule and dimension.path == "hybrid" and len(segments) > 1:
        task.segment_rules = {span: apply_rule(dimension.rule, screening, span).score for span in segments}
    if missing := missing_modules(dimension, screening.brief):
        names = screening.words.listed(screening.words.term("module", module) for module in missing)
        task.notes.append(phrase("evaluation.note.unspecified", lang, modules=names))
    if dimension.references and not has_photos:
        task.notes.append(phrase("evaluation.note.no_photos", lang))
    return task


def _page_frames(prepared: Prepared, measured: Measured) -> set[int]:
    """Those of the shots and the measured retakes. A judge's evidence is among the frames that it is sent."""
    found = collect_retakes(prepared.screening, prepared.rubric)
    return thumbnails.page_frames(measured, found.retakes + found.remarks)
