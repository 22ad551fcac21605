"""All that is known of one round: the judge's scores, the people's, and the rulings."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Literal

from cineeval.batch.results import Batch, ItemResult, load_batch
from cineeval.phrases import Lang, phrase
from cineeval.raters.agreement.names import ItemNames
from cineeval.raters.agreement.ratings import Ratings, Scores, mean_scores
from cineeval.raters.agreement.reader import read_ratings
from cineeval.raters.agreement.totals import Total, Totals, exact
from cineeval.raters.calibration.folder import Folder, Round, file_name
from cineeval.raters.calibration.rulings import Ruling
from cineeval.rubric.schema import fold

RATINGS_FOLDER = "ratings"
_NOT_RATINGS = (".md", ".html", ".tmp", ".db", ".ini")

Basis = Literal["judge", "people", "ruling"]
Verdict = Literal["pass", "fail"]


class RoundRecord:
    def __init__(
        self, folder: Folder, entry: Round, rulings: Iterable[Ruling], lang: Lang | None = None
    ) -> None:
        self._lang = lang or folder.state.lang
        self.folder, self.entry, self.name = folder, entry, entry.name
        self.path = folder.round_folder(entry.name)
        self.scans = [load_batch(folder.scan_folder(entry.name, version)) for version in entry.scans]
        self.rubric = folder.rubric(entry.scans[-1])
        self.totals = Totals(self.rubric, self.scans[-1].run, self.scans[0].run)
        self.items = latest_results(self.scans)
        self.ruled: dict[str, Scores] = {}
        for ruling in rulings:
            if ruling.round == entry.name:
                self.ruled.setdefault(ruling.item, {}).update(exact({ruling.dimension: ruling.score}))
        self.filled: list[Path] = []
        self.waiting: list[Path] = []  # sheets that nobody has filled in
        self.ratings = self._read_ratings()

    @cached_property
    def rated(self) -> dict[str, dict[str, Scores]]:
        """People's scores, by item and rater."""
        return dict(self.ratings.by_item())

    @property
    def warnings(self) -> list[str]:
        strays = [item for item in self.rated if item not in self.items]
        values = {"round": self.name, "count": len(strays)}
        unknown = [
            phrase("calibration.warning.strays", self._lang, example=each, **values) for each in strays[:1]
        ]
        return self.ratings.warnings + unknown

    def judged(self, item: str) -> Scores:
        """Empty for a clip that was only measured."""
        result = self.items[item]
        return exact(result.dimensions) if result.status == "complete" else {}

    def standing(self, item: str) -> Scores:
        """A ruling outweighs the people's mean, and that outweighs the judge."""
        return self.judged(item) | mean_scores(self.rated.get(item, {})) | self.ruled.get(item, {})

    def settled(self, item: str) -> tuple[Total, Basis]:
        result = self.items[item]
        total = self.totals.of(self.standing(item), result.category)
        if total.passed is None and result.status == "gate_failed":
            total = Total(passed=result.passed)
        return total, "ruling" if item in self.ruled else "people" if item in self.rated else "judge"

    def has_scores(self, sheet: Path) -> bool:
        return bool(self.read([sheet]).raters)

    def read(self, sheets: list[Path]) -> Ratings:
        return read_ratings(
            sheets, self.folder.rubric(), items=ItemNames(self.items.values()), lang=self._lang
        )

    def _read_ratings(self) -> Ratings:
        for sheet in sorted((self.path / RATINGS_FOLDER).glob("*")):
            # An open workbook has a lock file beside it.
            if sheet.is_file() and not sheet.name.startswith((".", "~")) and sheet.suffix not in _NOT_RATINGS:
                (self.filled if self.has_scores(sheet) else self.waiting).append(sheet)
        ratings = self.read(self.filled)
        # Someone who rated on the page, or in a workbook, has left their own sheet blank.
        done = {*(fold(sheet.stem) for sheet in self.filled), *(fold(file_name(n)) for n in ratings.raters)}
        self.waiting = [each for each in self.waiting if fold(each.stem) not in done]
        return ratings


def latest_results(scans: Iterable[Batch]) -> dict[str, ItemResult]:
    """Of each item, by id. A re-scan that failed on one leaves the result before it."""
    results: dict[str, ItemResult] = {}
    for scan in scans:
        results |= {each.id: each for each in scan.results if not each.failed or each.id not in results}
    return results


def verdict_of(passed: bool | None) -> Verdict | None:
    return None if passed is None else "pass" if passed else "fail"
