"""From tables of ratings, and any batch runs, to their agreement."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from cineeval.batch.results import Batch, load_batch
from cineeval.errors import InputError
from cineeval.phrases import Lang, phrase
from cineeval.raters.agreement.columns import Choice
from cineeval.raters.agreement.judges import against_mean, against_totals, judge_scores, nearest_level
from cineeval.raters.agreement.names import ItemNames
from cineeval.raters.agreement.panel import THRESHOLD, Panel, level_step
from cineeval.raters.agreement.ratings import Ratings
from cineeval.raters.agreement.reader import read_ratings
from cineeval.raters.agreement.result import Agreement, JudgeAgreement, JudgeDimension
from cineeval.rubric.loader import BUILT_IN, load_rubric
from cineeval.rubric.schema import Rubric, fold

JUDGE = "judge"
# Each is a bootstrap of its own. This is 40 raters who all rate all 23 dimensions of the film rubric.
MAX_PAIRS = 20_000
# Under this, a kappa's interval is about as wide as the gap between poor and good.
FEW_ITEMS = 30

Paths = str | Path | Sequence[str | Path]


def agree(
    ratings: Paths,
    *,
    runs: Paths = (),
    rubric: str | Path | None = None,
    keys: Sequence[str] = (),
    raters: Sequence[str] = (),
    sheets: Sequence[str] = (),
    lang: Lang = "en",
) -> Agreement:
    """Compare the raters in one or more CSV or XLSX files with each other, and with batch runs."""
    paths, batches = _listed(ratings), [load_batch(folder) for folder in _listed(runs)]
    chosen = load_rubric(rubric or rubric_source(batches[0])) if rubric or batches else None
    for batch in batches:
        if chosen and batch.run.rubric != chosen.id:
            raise InputError(f"{batch.folder}: was scored by the {batch.run.rubric} rubric, not {chosen.id}")
    items = ItemNames(result for batch in batches for result in batch.results)
    given = read_ratings(paths, chosen, items=items, choice=Choice(keys, raters, sheets), lang=lang)
    files = ", ".join(map(str, paths))
    if not given.raters:
        raise InputError(f"{files}: has no scores")
    for batch in batches:
        if {result.id for result in batch.results}.isdisjoint(given.items):
            raise InputError(f"{batch.folder}: has none of the items in {files}, such as {given.items[0]!r}")
    agreement = compare_raters(given, name_judges(batches, given), chosen, lang)
    if not any(dimension.pairs for dimension in agreement.dimensions.values()):
        raise InputError(
            f"{files}: no item has scores from two raters on one dimension; the raters are "
            + "\n".join([", ".join(agreement.raters), *given.warnings])
        )
    return agreement


def rubric_source(batch: Batch) -> str:
    """The name or file of the rubric that a run was scored by."""
    source = batch.run.rubric_source or batch.run.rubric
    if source not in BUILT_IN and not Path(source).is_file():
        raise InputError(f"{batch.folder}: its rubric {source} is not there; give it with --rubric")
    return source


def name_judges(batches: Sequence[Batch], ratings: Ratings) -> dict[str, Batch]:
    if len(batches) == 1 and JUDGE not in map(fold, ratings.raters):
        return {JUDGE: batches[0]}
    return {f"{JUDGE}:{batch.folder}": batch for batch in batches}


def compare_raters(
    ratings: Ratings, judges: Mapping[str, Batch], rubric: Rubric | None, lang: Lang
) -> Agreement:
    panels = {}
    by_judge: dict[str, dict[str, JudgeDimension]] = {name: {} for name in judges}
    pairs = 0
    for index, key in enumerate(ratings.dimensions):
        panels[key], judged = _panel(ratings, index, judges)
        for name, against in judged.items():
            by_judge[name][key] = against
        pairs += len(panels[key].tables)
        if pairs > MAX_PAIRS:
            raise InputError(
                f"the ratings give more than the limit of {MAX_PAIRS:,} pairs of raters over all dimensions; "
                "choose some with --rater"
            )
    dimensions = {
        key: panel.compare(rubric.dimensions[key].name[lang] if rubric and key in rubric.dimensions else key)
        for key, panel in panels.items()
    }
    every = [pair for dimension in dimensions.values() for pair in dimension.pairs]
    people = [pair.calibrated for pair in every if pair.raters[1] not in judges]
    agreement = Agreement(
        calibrated=bool(every) and all(pair.calibrated for pair in every),
        people_calibrated=all(people) if people else None,
        threshold=float(THRESHOLD),
        items=len(np.unique(ratings.item)),
        raters=[*ratings.raters, *judges],
        dimensions=dimensions,
    )
    rated = {ratings.items[item] for item in np.unique(ratings.item).tolist()} if judges else set()
    for name, batch in judges.items():
        own = [pair.calibrated for pair in every if pair.raters[1] == name]
        correlation, verdicts = against_totals(batch, ratings, rubric) if rubric else (None, None)
        agreement.judges[name] = JudgeAgreement(
            model=batch.run.method.judge_model,
            rubric_version=batch.run.rubric_version,
            n=sum(each.id in rated and bool(each.dimensions or each.rule_scores) for each in batch.results),
            calibrated=bool(own) and all(own),
            spearman=correlation,
            dimensions=by_judge[name],
            verdicts=verdicts,
        )
    agreement.warnings = (
        ratings.warnings + ([] if judges else _unshared(ratings, lang)) + _caveats(agreement, lang)
    )
    return agreement


def _panel(
    ratings: Ratings, index: int, judges: Mapping[str, Batch]
) -> tuple[Panel, dict[str, JudgeDimension]]:
    """One dimension's scores with the judges' added, and each judge against the people's mean."""
    chosen = ratings.dimension == index
    numbers, item = np.unique(ratings.item[chosen], return_inverse=True)
    people = Panel(ratings.raters, len(ratings.raters), item, ratings.rater[chosen], ratings.level[chosen])
    columns, against, step = [(people.item, people.rater, people.level)], {}, level_step(people.level)
    for rater, (name, batch) in enumerate(judges.items(), people.people):
        scores = judge_scores(batch, [ratings.items[n] for n in numbers.tolist()], ratings.dimensions[index])
        if len(scored := np.flatnonzero(~np.isnan(scores))):
            columns.append((scored, np.full_like(scored, rater), nearest_level(scores[scored], step)))
            against[name] = against_mean(scores[scored], people.votes[scored], step)
    joined = map(np.concatenate, zip(*columns, strict=True))
    return Panel([*ratings.raters, *judges], people.people, *joined), against


def _unshared(ratings: Ratings, lang: Lang) -> list[str]:
    """Often a name that was typed in two ways."""
    rated = np.unique(ratings.item * len(ratings.raters) + ratings.rater) // max(len(ratings.raters), 1)
    alone = np.flatnonzero(np.bincount(rated) == 1)
    named = ", ".join(repr(ratings.items[item]) for item in alone[:3])
    return [phrase("agreement.warning.one_rater", lang, count=len(alone), examples=named)] if named else []


def _caveats(agreement: Agreement, lang: Lang) -> list[str]:
    dimensions, caveats = agreement.dimensions, []

    def warn(key: str, **values: object) -> None:
        caveats.append(phrase(f"agreement.warning.{key}", lang, **values))

    for caveat, keys in {
        "no_pairs": [key for key, each in dimensions.items() if not each.pairs],
        "undefined": [
            key for key, each in dimensions.items() if any(p.quadratic is None for p in each.pairs)
        ],
        "few_items": [key for key, each in dimensions.items() if any(p.n < FEW_ITEMS for p in each.pairs)],
    }.items():
        if keys:
            warn(caveat, keys=", ".join(keys), least=FEW_ITEMS)
    paired = {name for each in dimensions.values() for pair in each.pairs for name in pair.raters}
    for name in agreement.raters:
        if paired and name not in paired:
            warn("unpaired", name=name)
    for name, judge in agreement.judges.items():
        if judge.n < agreement.items:
            warn("unscored_items", name=name, count=agreement.items - judge.n)
        if unscored := [key for key in dimensions if key not in judge.dimensions]:
            warn("unscored_dimensions", name=name, keys=", ".join(unscored))
        if judge.model is None:
            warn("no_model", name=name)
    return caveats


def _listed(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))
