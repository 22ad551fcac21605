"""Two runs: whether the candidate is better than the baseline, and where."""

from collections.abc import Iterator, Mapping, Sequence

from cineeval.batch.results import Batch
from cineeval.comparison.difference import SMALLEST_DIFFERENCE, finding, more_prompts, paired_difference
from cineeval.comparison.losses import least_favourable, with_lost
from cineeval.comparison.pairing import Pairing
from cineeval.comparison.result import BatchComparison, Difference, Finding, Side
from cineeval.comparison.tally import Tally
from cineeval.intervals import LEVEL
from cineeval.phrases import Lang, phrase
from cineeval.score.result import Outline


def compare_pairs(
    batches: Sequence[Batch], sides: Sequence[Side], pairing: Pairing, outline: Outline, lang: Lang
) -> BatchComparison:
    baseline, candidate = batches
    run = candidate.run
    tally = Tally(run, pairing)
    sample = tally.overall()
    overall = finding(sample)
    more = more_prompts(sample, overall)
    reason = _reason(overall, more, pairing, lang)
    if pairing.lost and (verdict := least_favourable(sample, pairing.lost)) != overall.verdict:
        overall.verdict, harsh = verdict, with_lost(sample, pairing.lost)
        more = more_prompts(harsh, finding(harsh)) if verdict == "inconclusive" else None
        reason = phrase("comparison.reason.lost", lang, count=len(pairing.lost), items=len(harsh.clusters))
    dimensions = tally.groups({key: [key] for key in outline.paths})
    # Bonferroni's correction, which unlike Holm's gives intervals.
    level = 1 - (1 - LEVEL) / max(len(dimensions), 1)
    has_pass_rule = run.metric == "overall_score" and any(
        pair.candidate.passed is not None for pair in pairing.scored
    )

    def differences(members: Mapping[str, list[str]]) -> dict[str, Difference]:
        return {name: paired_difference(each) for name, each in tally.groups(members).items()}

    return BatchComparison(
        **dict(overall),
        metric=run.metric,
        reason=reason,
        lost=len(pairing.lost),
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
    baseline_failed = any(pair.baseline.failed and not pair.candidate.failed for pair in pairing.shared)
    if baseline_failed and (verdict := finding(harsh).verdict) != overall.verdict:
        yield say("fragile", verdict=phrase(f"comparison.verdict.{verdict}", lang))
    scored = pairing.scored
    if reworded := [p.baseline.id for p in scored if p.baseline.prompt_key != p.candidate.prompt_key]:
        yield say("reworded", count=len(reworded), example=reworded[0])
    if pairing.resampled == "videos" and len(scored) > 1:
        yield say("one_prompt")
