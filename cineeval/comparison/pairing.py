"""Matching two runs' items by id."""

from collections.abc import Callable
from dataclasses import dataclass

from cineeval.batch.places import without_machine_paths
from cineeval.batch.results import Batch, ItemResult, Metric
from cineeval.batch.summary import Resampled
from cineeval.comparison.losses import LostVideo
from cineeval.comparison.result import State, Unpaired
from cineeval.errors import InputError

_IDS_SHOWN = 3


@dataclass(frozen=True)
class ItemPair:
    baseline: ItemResult
    candidate: ItemResult
    cluster: str  # the same for all the seeds of one prompt


@dataclass(frozen=True)
class Pairing:
    shared: list[ItemPair]  # every id that is in both runs, in order of id
    scored: list[ItemPair]  # those with a score on both sides
    unpaired: list[Unpaired]  # every other id
    lost: list[LostVideo]  # those of them that only the baseline has a score for
    resampled: Resampled


def pair_up(baseline: Batch, candidate: Batch) -> Pairing:
    metric = baseline.run.metric
    before, after = ({result.id: result for result in batch.results} for batch in (baseline, candidate))
    shared = sorted(before.keys() & after.keys())
    if not shared:
        raise InputError(
            f"{baseline.folder} and {candidate.folder}: have no id in common, and items are paired by id "
            f"({some_ids(baseline)} against {some_ids(candidate)})"
        )
    unpaired = {}
    for item in sorted(before.keys() | after.keys()):
        sides = before.get(item), after.get(item)
        one, other = (_state(side, metric) for side in sides)
        if (one, other) != ("scored", "scored"):
            error = _error(sides[1], candidate) or _error(sides[0], baseline)
            unpaired[item] = Unpaired(id=item, baseline=one, candidate=other, error=error)
    scored = [item for item in shared if item not in unpaired]
    if not scored:
        cause = next((f"such as {item!r}: {e}" for item in shared if (e := unpaired[item].error)), None)
        raise InputError(
            f"{baseline.folder} and {candidate.folder}: no id has a score in both "
            f"({cause or 'the briefs ask for nothing that can be measured; run both with --model'})"
        )
    resampled, cluster_of = clusters_of([before, after], scored)
    pairs = [ItemPair(before[item], after[item], cluster_of(item)) for item in shared]
    lost = [
        LostVideo(score, cluster_of(item))
        for item, each in unpaired.items()
        if each.candidate != "no_score" and item in before and (score := before[item].score(metric))
    ]
    return Pairing(
        shared=pairs,
        scored=[pair for pair in pairs if pair.baseline.id not in unpaired],
        unpaired=list(unpaired.values()),
        lost=lost,
        resampled=resampled,
    )


def clusters_of(runs: list[dict[str, ItemResult]], ids: list[str]) -> tuple[Resampled, Callable[[str], str]]:
    """What counts as independent among `ids`, and a label that all the seeds of one prompt share."""

    def prompts(rows: dict[str, ItemResult]) -> int:
        return len({rows[item].prompt_key or item for item in ids})

    # Where one run's prompts were reworded for each seed, another's still show which belong together.
    runs = sorted(runs, key=prompts)
    if prompts(runs[0]) == 1:
        return "videos", str
    return "prompts", lambda item: next(rows[item].prompt_key for rows in runs if item in rows) or item


def _state(result: ItemResult | None, metric: Metric) -> State:
    if result is None:
        return "missing"
    if result.failed:
        return "error" if result.status == "error" else "incomplete"
    return "no_score" if result.score(metric) is None else "scored"


def _error(result: ItemResult | None, batch: Batch) -> str | None:
    """Format 1 stored absolute paths."""
    if result is None or not result.error:
        return None
    return without_machine_paths(result.error, batch.folder, [result.video])


def some_ids(batch: Batch) -> str:
    ids = [repr(result.id) for result in batch.results[:_IDS_SHOWN]]
    return ", ".join(ids + ["…"] * (len(batch.results) > _IDS_SHOWN)) or "no results"
