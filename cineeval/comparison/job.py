"""The comparison: two batch folders in, a verdict on the candidate out."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import get_args

from cineeval.batch.results import Batch, Run, load_batch
from cineeval.comparison.comparable import require_comparable
from cineeval.comparison.difference import SMALLEST_DIFFERENCE, finding, more_prompts, paired_difference
from cineeval.comparison.pairing import Pairing, pair_up
from cineeval.comparison.result import BatchComparison, Difference, Finding, Side
from cineeval.comparison.tally import Tally
from cineeval.documents import write_document
from cineeval.errors import InputError
from cineeval.files import write_atomically
from cineeval.intervals import LEVEL
from cineeval.phrases import Lang, phrase
from cineeval.rubric.loader import load_rubric
from cineeval.score.aggregate import outline_of
from cineeval.score.result import Outline

JSON_FILE = "comparison.json"
PAGE_FILE = "comparison.html"


def compare(
    baseline: str | Path, candidate: str | Path, *, out: str | Path | None = None, lang: Lang | None = None
) -> BatchComparison:
    """Compare two folders that `evaluate_batch` wrote, pairing their items by id.

    With `out`, comparison.json and comparison.html are written there. `lang` defaults to the candidate's.
    Runs that were not scored in the same way, or that share no scored id, raise `InputError`.
    """
    if lang not in (None, *get_args(Lang)):
        raise InputError(f"lang must be en or zh, not {lang!r}")
    batches = load_batch(baseline), load_batch(candidate)
    require_comparable(*batches)
    pairing = pair_up(*batches)
    comparison = _conclude(*batches, pairing, lang or batches[1].run.lang)
    if out is not None:
        from cineeval.comparison.page import render_comparison

        write_document(Path(out) / JSON_FILE, comparison)
        write_atomically(Path(out) / PAGE_FILE, render_comparison(comparison, pairing.scored, Path(out)))
    return comparison


def _conclude(baseline: Batch, candidate: Batch, pairing: Pairing, lang: Lang) -> BatchComparison:
    run, outline = candidate.run, _outline(candidate.run, lang)
    tally = Tally(run, pairing)
    sample = tally.overall()
    overall = finding(sample)
    more = more_prompts(sample, overall)
    dimensions = tally.groups({key: [key] for key in outline.paths})
    # Bonferroni's correction, which unlike Holm's gives intervals.
    level = 1 - (1 - LEVEL) / max(len(dimensions), 1)
    has_pass_rule = run.metric == "overall_score" and any(
        pair.candidate.passed is not None for pair in pairing.scored
    )

    def differences(members: Mapping[str, list[str]]) -> dict[str, Difference]:
        return {name: paired_difference(each) for name, each in tally.groups(members).items()}

    sides = _sides(baseline, candidate)
    return BatchComparison(
        **dict(overall),
        metric=run.metric,
        reason=_reason(overall, more, pairing, lang),
        more_prompts=more,
        resampled=pairing.resampled,
        gate_failure_rate=tally.rate(lambda item: item.status == "gate_failed") if run.method.gate else None,
        pass_rate=tally.rate(lambda item: bool(item.passed)) if has_pass_rule else None,
        dimension_level=level,
        dimensions={key: finding(each, level=level) for key, each in dimensions.items()},
        roles=differences(outline.roles),
        layers=differences(outline.layers),
        tags=tally.slices(lambda item: item.tags),
        categories=tally.slices(lambda item: [item.category]),
        regressions=tally.regressions(),
        unpaired=pairing.unpaired,
        runs={"baseline": sides[0], "candidate": sides[1]},
        rubric=run.rubric,
        method=run.method,
        lang=lang,
        outline=outline,
        warnings=list(_warnings(baseline, candidate, pairing, tally, overall, lang)),
    )


def _outline(run: Run, lang: Lang) -> Outline:
    """A run keeps its rubric's names in one language. The other's need the rubric itself."""
    if lang != run.lang:
        with suppress(InputError):
            rubric = load_rubric(run.rubric_source or run.rubric)
            if rubric.content_hash == run.method.rubric_hash:
                return outline_of(rubric, lang)
    return run.outline


def _sides(*batches: Batch) -> list[Side]:
    """Each is named by as much of the end of its path as tells the two apart: v1/out and v2/out."""
    folders = [batch.folder.resolve() for batch in batches]
    ends = zip(*(reversed(folder.parts) for folder in folders), strict=False)
    depth = next((number for number, (one, other) in enumerate(ends, 1) if one != other), 1)
    return [
        Side(name=Path(*folder.parts[-depth:]).as_posix(), folder=str(folder), items=len(batch.results))
        for batch, folder in zip(batches, folders, strict=True)
    ]


def _reason(overall: Finding, more: int | None, pairing: Pairing, lang: Lang) -> str:
    key: str = overall.verdict
    if more == 0:
        key = "level" if overall.wins + overall.losses else "identical"
    elif more is None and overall.ci and max(map(abs, overall.ci)) < SMALLEST_DIFFERENCE:
        key = "small"
    elif more:
        key = "unsettled" if abs(overall.difference) >= SMALLEST_DIFFERENCE / 2 else "slight"
    unit = pairing.resampled if overall.pairs > 1 else "prompts"
    return phrase(
        f"comparison.reason.{key}",
        lang,
        more=phrase(f"comparison.more.{unit}{'_one' * (more == 1)}", lang, count=more or 0),
        smallest=SMALLEST_DIFFERENCE,
    )


def _warnings(
    baseline: Batch, candidate: Batch, pairing: Pairing, tally: Tally, overall: Finding, lang: Lang
) -> Iterator[str]:
    def say(key: str, **values: object) -> str:
        return phrase(f"comparison.warning.{key}", lang, **values)

    for side, batch in (("baseline", baseline), ("candidate", candidate)):
        if unfinished := batch.without_scores:
            yield say(f"unfinished_{side}", count=unfinished, items=max(batch.run.items, len(batch.results)))
    harsh = tally.with_failures_lowest()
    if len(harsh.clusters) > overall.pairs and (verdict := finding(harsh).verdict) != overall.verdict:
        yield say("fragile", verdict=phrase(f"comparison.verdict.{verdict}", lang))
    scored = pairing.scored
    if reworded := [p.baseline.id for p in scored if p.baseline.prompt_key != p.candidate.prompt_key]:
        yield say("reworded", count=len(reworded), example=reworded[0])
    if pairing.resampled == "videos" and len(scored) > 1:
        yield say("one_prompt")
