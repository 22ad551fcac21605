"""Step 5: agreement, pass rate and means from round to round, and each category's best clips."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel

from cineeval.batch.results import Batch
from cineeval.phrases import Lang, phrase
from cineeval.raters.agreement.job import FEW_ITEMS, compare_raters, name_judges
from cineeval.raters.calibration.cases import find_cases
from cineeval.raters.calibration.changes import find_changes
from cineeval.raters.calibration.folder import FORMAT, Folder
from cineeval.raters.calibration.revision import pending_rulings
from cineeval.raters.calibration.rounds import Basis, RoundRecord
from cineeval.raters.calibration.rulings import Ledger


class ScanStatus(BaseModel):
    """One round under one version of the rubric. Tables are by dimension, and None is undefined."""

    version: str
    model: str | None
    items: int  # with scores
    pass_rate: float | None
    means: dict[str, float]
    kappa: dict[str, float | None]  # quadratic, of the judge against the people's mean
    false_pass_rate: float | None
    changed_verdicts: int | None  # None in a round's first scan


class RoundStatus(BaseModel):
    round: str
    items: int
    rated: int
    raters: list[str]
    kappa: dict[str, float | None]  # quadratic, of the two people who agree least
    calibrated: bool | None  # the people; None if no two share an item
    means: dict[str, float]  # the people's
    pass_rate: float | None  # as it stands: rulings, else the people's mean, else the judge
    open_cases: int
    rulings: int
    scans: list[ScanStatus]


class Reference(BaseModel):
    round: str
    item: str
    total: float
    basis: Basis
    video: str


class Status(BaseModel):
    format: int = FORMAT
    rubric: str
    version: str
    pending_rulings: int  # not yet in the rubric
    rounds: list[RoundStatus]
    references: dict[str, list[Reference]]  # the excellent clips of each category, best first
    warnings: list[str]


def monitor(path: Path, lang: Lang = "en") -> Status:
    folder = Folder.open(path)
    rulings = Ledger(folder).current()
    rounds, warnings = [], list[str]()
    # By video, so that a clip which is in two rounds stands as the later one left it.
    standing: dict[str, tuple[str, Reference | None]] = {}
    for entry in folder.state.rounds:
        record = RoundRecord(folder, entry, rulings, lang)
        rounds.append(_round(record, lang, warnings))
        warnings += record.warnings
        for item, result in record.items.items():
            total, basis = record.settled(item)
            reference = None
            if total.excellent and total.score:
                video = str(folder.resolve(result.video))
                reference = Reference(
                    round=entry.name, item=item, total=total.score, basis=basis, video=video
                )
            standing[f"{result.video} {result.fingerprint}"] = result.category or "", reference
    references: dict[str, list[Reference]] = {}
    for category, reference in standing.values():
        if reference:
            references.setdefault(category, []).append(reference)
    return Status(
        rubric=folder.rubric().id,
        version=folder.version,
        pending_rulings=pending_rulings(folder, rulings),
        rounds=rounds,
        references={key: sorted(references[key], key=lambda each: -each.total) for key in sorted(references)},
        warnings=warnings,
    )


def _round(record: RoundRecord, lang: Lang, warnings: list[str]) -> RoundStatus:
    people = compare_raters(record.ratings, {}, record.folder.rubric(), lang)
    dimensions = people.dimensions.items()
    if any(pair.n < FEW_ITEMS for _, each in dimensions for pair in each.pairs):
        warnings.append(phrase("agreement.warning.few_items", lang, keys=record.name, least=FEW_ITEMS))
    return RoundStatus(
        round=record.name,
        items=len(record.items),
        rated=people.items,
        raters=people.raters,
        kappa={
            key: lowest([pair.quadratic for pair in each.pairs]) for key, each in dimensions if each.pairs
        },
        calibrated=people.people_calibrated,
        means={
            key: fmean(
                [rater.mean for rater in each.raters.values()], [rater.n for rater in each.raters.values()]
            )
            for key, each in dimensions
        },
        pass_rate=_share(record.settled(item)[0].passed for item in record.items),
        open_cases=sum(case.open for case in find_cases(record)),
        rulings=sum(map(len, record.ruled.values())),
        scans=[_scan(record, position, scan, lang) for position, scan in enumerate(record.scans)],
    )


def _scan(record: RoundRecord, position: int, scan: Batch, lang: Lang) -> ScanStatus:
    run, scores = scan.run, dict[str, list[float]]()
    for result in scan.results:
        for key, score in run.dimension_scores(result).items():
            scores.setdefault(key, []).append(score)
    judge = None
    if run.method.judge_model and record.ratings.raters:
        rubric = record.folder.rubric(record.entry.scans[position])
        (judge,) = compare_raters(
            record.ratings, name_judges([scan], record.ratings), rubric, lang
        ).judges.values()
    return ScanStatus(
        version=run.rubric_version,
        model=run.method.judge_model,
        items=sum(not result.failed for result in scan.results),
        pass_rate=_share(result.passed for result in scan.results),
        means={key: fmean(each) for key, each in scores.items()},
        kappa={key: each.quadratic for key, each in judge.dimensions.items()} if judge else {},
        false_pass_rate=judge.verdicts.false_pass_rate if judge and judge.verdicts else None,
        changed_verdicts=len(find_changes(record, position).verdicts) if position else None,
    )


def lowest(kappas: Sequence[float | None]) -> float | None:
    """Of those that are defined."""
    return min((kappa for kappa in kappas if kappa is not None), default=None)


def _share(verdicts: Iterable[bool | None]) -> float | None:
    known = [verdict for verdict in verdicts if verdict is not None]
    return fmean(known) if known else None
