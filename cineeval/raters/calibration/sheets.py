"""What people work from: blind sheets to rate, and the meeting's queue."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from cineeval.batch.results import ItemResult
from cineeval.phrases import Lang, phrase
from cineeval.raters.agreement.names import DimensionNames
from cineeval.raters.calibration.cases import Case
from cineeval.raters.calibration.folder import relative
from cineeval.raters.calibration.rounds import RoundRecord
from cineeval.raters.calibration.rulings import QUEUE_FILE
from cineeval.rubric.schema import Rubric
from cineeval.tables import write_csv


def say(lang: Lang, key: str, /, **values: object) -> str:
    return phrase(f"calibration.{key}", lang, **values)


def blind_items(record: RoundRecord, cases: Sequence[Case]) -> list[ItemResult]:
    """The open cases and the round's sample, in an order that says nothing of why each is there."""

    def shuffled(items: list[str], purpose: str) -> list[str]:
        return sorted(
            items, key=lambda item: hashlib.sha256(f"{purpose} {record.name} {item}".encode()).digest()
        )

    queued = {case.item for case in cases}
    others = [
        item for item, result in record.items.items() if item not in queued and result.status != "error"
    ]
    chosen = [case.item for case in cases if case.open][: record.entry.limit]
    chosen += shuffled(others, "sample")[: record.entry.sample]
    return [record.items[item] for item in shuffled(chosen, "order")]


def write_blind_sheet(path: Path, record: RoundRecord, items: Sequence[ItemResult], lang: Lang) -> None:
    rubric = record.folder.rubric()
    header = [say(lang, f"column.{name}") for name in ("item", "video", "category", "prompt")]
    header += [f"{name} (1-5)" for name in dimension_names(rubric, lang).values()]
    rows = (
        [
            each.id,
            relative(record.folder.resolve(each.video), path.parent),
            category_name(rubric, each.category, lang),
            each.prompt,
            *("n/a" if key in each.not_applicable else None for key in rubric.dimensions),
        ]
        for each in items
    )
    write_csv(path, header, rows)


def write_queue(record: RoundRecord, cases: Sequence[Case], lang: Lang) -> None:
    """A row for each dimension still to be ruled on, with room for the ruling."""
    rubric = record.folder.rubric()
    names = dimension_names(rubric, lang)

    def rows() -> Iterator[list[object]]:
        for case in filter(lambda each: each.open, cases):
            result = record.items[case.item]
            files = [
                each and relative(record.folder.resolve(each), record.path)
                for each in (result.video, result.report)
            ]
            for key in case.disputed if case.causes == ["gap"] else rubric.dimensions:
                if key in names and key not in case.rulings:
                    scores = given(case, key, lang)
                    category = category_name(rubric, case.category, lang)
                    yield [case.item, category, causes(case, lang), names[key], scores, None, None, *files]

    columns = ("item", "category", "why", "dimension", "given", "ruling", "reason", "video", "report")
    write_csv(record.path / QUEUE_FILE, [say(lang, f"column.{name}") for name in columns], rows())


def causes(case: Case, lang: Lang) -> str:
    return say(lang, "cause.join").join(say(lang, f"cause.{cause}") for cause in case.causes)


def given(case: Case, dimension: str, lang: Lang) -> str:
    everyone = [(say(lang, "basis.judge"), case.judge), *case.people.items()]
    return " · ".join(f"{name} {scores[dimension]:.3g}" for name, scores in everyone if dimension in scores)


def category_name(rubric: Rubric, category: str | None, lang: Lang) -> str:
    return rubric.categories[category].name[lang] if category in rubric.categories else category or ""


def dimension_names(rubric: Rubric, lang: Lang) -> dict[str, str]:
    """What reads back as the same dimension: its name, or its id where two share a name."""
    names = DimensionNames(rubric)
    return {
        key: each.name[lang] if names.find(each.name[lang]) == key else key
        for key, each in rubric.dimensions.items()
    }
