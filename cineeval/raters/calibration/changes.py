"""What a re-scan changed in one round."""

from pathlib import Path

from pydantic import BaseModel

from cineeval.batch.results import ItemResult
from cineeval.phrases import Lang
from cineeval.raters.calibration.rounds import RoundRecord, Verdict, latest_results, verdict_of
from cineeval.raters.calibration.sheets import say
from cineeval.tables import write_csv

CHANGES_FILE = "changes.csv"
# A blended score is seldom whole, so one that rounds to the ruling follows it.
_FOLLOWS_WITHIN = 0.5


class Change(BaseModel):
    item: str
    before: Verdict | None  # without a pass rule, the gate's
    after: Verdict | None
    total_before: float | None
    total_after: float | None
    dimensions: dict[str, tuple[float, float]]  # those that moved: before and after
    ruled: bool


class Changes(BaseModel):
    round: str
    from_version: str
    items: int  # scored both times
    failed: int
    verdicts: list[Change]
    moved: list[Change]  # other scores, the same verdict
    rulings: int
    followed_before: int  # of those rulings, by the judge
    followed_after: int
    file: str
    reports: str = ""


def find_changes(record: RoundRecord, position: int) -> Changes:
    """Of the round's scan at `position`, against the scans before it."""
    scan = record.scans[position]
    earlier = latest_results(record.scans[:position])
    pairs = [(earlier[now.id], now) for now in scan.results if now.id in earlier]
    pairs = [(before, now) for before, now in pairs if not (before.failed or now.failed)]
    changes = [_change(before, now, now.id in record.ruled) for before, now in pairs]
    flipped = [each for each in changes if {each.before, each.after} == {"pass", "fail"}]
    rulings = [(pair, *ruled) for pair in pairs for ruled in record.ruled.get(pair[0].id, {}).items()]
    followed = [
        sum(abs(pair[side].dimensions.get(key, 0) - score) <= _FOLLOWS_WITHIN for pair, key, score in rulings)
        for side in (0, 1)
    ]
    return Changes(
        round=record.name,
        from_version=record.entry.scans[position - 1],
        items=len(pairs),
        failed=scan.without_scores,
        verdicts=flipped,
        moved=[each for each in changes if each.dimensions and {each.before, each.after} != {"pass", "fail"}],
        rulings=len(rulings),
        followed_before=followed[0],
        followed_after=followed[1],
        file=str(scan.folder / CHANGES_FILE),
    )


def write_changes(changes: Changes, lang: Lang) -> None:
    columns = ("item", "before", "after", "total_before", "total_after", "moved")
    rows = (
        [
            each.item,
            *(verdict and say(lang, f"verdict.{verdict}") for verdict in (each.before, each.after)),
            *(total and round(total, 4) for total in (each.total_before, each.total_after)),
            moves(each),
        ]
        for each in [*changes.verdicts, *changes.moved]
    )
    write_csv(Path(changes.file), [say(lang, f"column.{name}") for name in columns], rows)


def moves(change: Change) -> str:
    return ", ".join(
        f"{key} {before:.3g} → {after:.3g}" for key, (before, after) in change.dimensions.items()
    )


def _change(before: ItemResult, now: ItemResult, ruled: bool) -> Change:
    was, verdict = (
        verdict_of(each.gate_passed if each.passed is None else each.passed) for each in (before, now)
    )
    return Change(
        item=now.id,
        before=was,
        after=verdict,
        total_before=before.overall_score,
        total_after=now.overall_score,
        dimensions={
            key: (before.dimensions[key], score)
            for key, score in now.dimensions.items()
            if before.dimensions.get(key, score) != score
        },
        ruled=ruled,
    )
