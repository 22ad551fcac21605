"""The audit: judge a clip and its spoilt twins, and mark the judge on the differences."""

import asyncio
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Unpack, get_args

from cineeval.auditing import DEFAULT_REPEATS
from cineeval.auditing.marking import Scores, mark_judge, mark_twin
from cineeval.auditing.result import Audit, Spread, TwinResult
from cineeval.auditing.trials import ORIGINAL, Trials, open_trials
from cineeval.brief.model import Brief
from cineeval.brief.reader import read_brief
from cineeval.documents import write_document
from cineeval.errors import InputError
from cineeval.evaluation.ask import ask
from cineeval.evaluation.blocking import run_blocking
from cineeval.evaluation.conclude import conclude
from cineeval.evaluation.prepare import OnProgress
from cineeval.evaluation.prepared import Prepared
from cineeval.evaluation.preview import all_questions
from cineeval.evaluation.settings import EvaluateKeywords, Settings
from cineeval.files import write_atomically
from cineeval.judge.client import Judge
from cineeval.judge.estimate import Estimate, estimate
from cineeval.phrases import phrase
from cineeval.questions.question import Failure
from cineeval.rubric.loader import load_rubric
from cineeval.rubric.schema import Rubric, TwinName
from cineeval.score.result import DimensionResult, Usage


def audit(
    path: str | Path,
    brief: str | Path | Brief,
    *,
    rubric: str | Path | Rubric = "film",
    other_brief: str | Path | Brief | None = None,
    out: str | Path | None = None,
    on_progress: OnProgress | None = None,
    **settings: Unpack[EvaluateKeywords],
) -> Audit:
    """Test the judge named by `model` on spoilt twins of the video at `path`.

    The arguments are those of `evaluate`, but `repeats` defaults to 3. `other_brief` replaces the built-in
    wrong story. With `out`, audit.json and the twins are saved there.
    """
    chosen = Settings.from_keywords(**{"repeats": DEFAULT_REPEATS, **settings})
    other = None if other_brief is None else read_brief(other_brief)
    folder = None if out is None else Path(out)
    return run_audit(Path(path), read_brief(brief), other, load_rubric(rubric), chosen, folder, on_progress)


def run_audit(
    video: Path,
    brief: Brief,
    other_brief: Brief | None,
    rubric: Rubric,
    settings: Settings,
    out: Path | None = None,
    on_progress: OnProgress | None = None,
) -> Audit:
    if not settings.judge.model:
        raise InputError("audit needs a judge to test: name one with --model")
    with open_trials(video, brief, other_brief, rubric, settings, on_progress) as trials:
        sitting = _Sitting(trials, settings, out, on_progress)
        twins = run_blocking(sitting.mark_twins())
    verdict = mark_judge(twins, settings.lang)
    spreads = sitting.spreads
    result = Audit(
        rubric=rubric.id,
        title=video.name,
        lang=settings.lang,
        status="incomplete" if any(twin.status == "incomplete" for twin in twins.values()) else "complete",
        passed=verdict.passed,
        reason=verdict.reason,
        constant=verdict.constant,
        twins=twins,
        spread=Spread(mean=fmean(spreads), max=max(spreads)) if spreads else None,
        names={key: dimension.name[settings.lang] for key, dimension in rubric.dimensions.items()},
        method=trials.original.method,
        usage=sitting.usage,
        warnings=list(dict.fromkeys([*_warnings(trials, settings), *sitting.warnings])),
    )
    if out is not None:
        write_document(out / "audit.json", result)
    return result


def estimate_audit(
    video: Path,
    brief: Brief,
    other_brief: Brief | None,
    rubric: Rubric,
    settings: Settings,
    on_progress: OnProgress | None = None,
) -> tuple[Estimate, list[str]]:
    """What the audit would cost, and any warnings."""
    with open_trials(video, brief, other_brief, rubric, settings, on_progress) as trials:
        clips = chain([trials.original], map(trials.prepare, trials.planned))
        questions = (each for clip in clips for each in all_questions(clip, settings, with_reading=False))
        return estimate(questions, settings.judge), list(_warnings(trials, settings))


def _warnings(trials: Trials, settings: Settings) -> Iterator[str]:
    yield from trials.original.warnings
    if not trials.original.rubric.audit:
        yield phrase("audit.warning.general", settings.lang, rubric=trials.original.rubric.id)


class _Sitting:
    """One judge, and so one budget, for all the clips. They go in turn, so a budget buys whole twins."""

    def __init__(
        self, trials: Trials, settings: Settings, out: Path | None, on_progress: OnProgress | None
    ) -> None:
        self._trials, self._settings, self._out, self._on_progress = trials, settings, out, on_progress
        self.usage = Usage()
        self.spreads: list[float] = []
        self.warnings: list[str] = []

    async def mark_twins(self) -> dict[TwinName, TwinResult]:
        trials = self._trials
        twins = {
            name: TwinResult(status="not_applicable", reason=why) for name, why in trials.skipped.items()
        }
        self._save(ORIGINAL)  # before anything is paid for, in case the folder cannot be written
        async with Judge(self._settings.judge, self._settings.lang) as judge:
            original = await self._scores(trials.original, judge)
            for name in trials.planned:
                twins[name] = await self._mark(name, original, judge)
            if judge.stopped:
                lang = self._settings.lang
                self.warnings.append(phrase("evaluation.warning.stopped", lang, cause=judge.stopped))
        return {name: twins[name] for name in get_args(TwinName)}

    async def _mark(self, name: TwinName, original: Scores, judge: Judge) -> TwinResult:
        expected = self._trials.planned[name].expected
        scored = [key for key, result in original.items() if result.llm_score is not None]
        scores: Scores = dict.fromkeys(original, DimensionResult(status="not_judged"))
        video = None
        if any(key in scored for key in expected.drops):
            scores = await self._scores(await asyncio.to_thread(self._trials.prepare, name, scored), judge)
            video = self._save(name)
        lenient = not self._trials.original.rubric.audit
        marked = mark_twin(expected, original, scores, lenient=lenient, lang=self._settings.lang)
        return marked.model_copy(update={"video": video})

    async def _scores(self, prepared: Prepared, judge: Judge) -> Scores:
        answers = await ask(prepared, judge, self._on_progress)
        self.usage.add(answers.usage)
        replies = [reply for own in answers.replies.values() for _, reply in own]
        self.warnings += [
            line for reply in replies if not isinstance(reply, Failure) for line in reply.warnings
        ]
        scores = conclude(prepared, answers).dimensions
        self.spreads += [result.spread for result in scores.values() if result.spread is not None]
        return scores

    def _save(self, name: str) -> str | None:
        if self._out is None:
            return None
        file = self._trials.files[name]
        write_atomically(self._out / "twins" / file.name, file.read_bytes())
        return f"twins/{file.name}"
