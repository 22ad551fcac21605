"""Step 2: the scores that a meeting agreed on, and why. A later row of rulings.csv overrules an earlier."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

from cineeval.batch.results import ItemResult, load_batch
from cineeval.errors import InputError
from cineeval.raters.agreement.columns import ALIASES
from cineeval.raters.agreement.names import DimensionNames, ItemNames
from cineeval.raters.agreement.reader import read_score
from cineeval.raters.calibration.folder import Folder, Round
from cineeval.raters.calibration.scans import same_video
from cineeval.tables import Row, read_table, write_csv

QUEUE_FILE = "queue.csv"
# Twenty of these go into each of the dimension's prompts.
MAX_REASON_CHARS = 1000
_COLUMNS = {
    "round": ["轮次"],
    "item": ALIASES["item"],
    "dimension": ALIASES["dimension"],
    "score": ["ruling", "agreed score", "裁定", "裁定分", "裁定分数", *ALIASES["score"]],
    "reason": ["理由", "裁定理由", "判定依据", "原因"],
    "applies_to": ["适用品类"],
    "by": ["裁定人"],
    "date": ["日期"],
}
_REQUIRED = ("item", "dimension", "score", "reason")
_EVERY_CATEGORY = "*"


class Ruling(BaseModel):
    round: str
    item: str
    dimension: str
    score: float
    reason: str
    applies_to: str | None  # the category whose clips it is an example for; None: every one
    by: str = ""
    date: str = ""

    @property
    def case(self) -> tuple[str, str, str]:
        return self.round, self.item, self.dimension

    @property
    def content(self) -> tuple[object, ...]:
        return (*self.case, self.score, self.reason)


class Ledger:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._dimensions = DimensionNames(folder.rubric())
        self._rounds: dict[str, tuple[ItemNames, dict[str, ItemResult]]] = {}

    @cached_property
    def history(self) -> list[Ruling]:
        return list(self._read(self._folder.rulings_file)) if self._folder.rulings_file.exists() else []

    def current(self) -> list[Ruling]:
        """The last word on each case, oldest first."""
        latest = {ruling.case: ruling for ruling in self.history}
        return [ruling for ruling in self.history if latest[ruling.case] is ruling]

    def ruling(
        self,
        item: str,
        dimension: str,
        score: float,
        reason: str,
        *,
        round_name: str | None = None,
        applies_to: str = "",
        by: str = "",
    ) -> Ruling:
        """A ruling as someone typed it. Unless `applies_to` names another, it is for the item's category."""
        rubric, reason = self._folder.rubric(), " ".join(reason.split())
        round_name, result = self._find(item, round_name)
        if not (key := self._dimensions.find(dimension)):
            raise InputError(
                f"{dimension!r} is not a dimension of the rubric ({', '.join(rubric.dimensions)})"
            )
        if not 1 <= score <= 5 or score * 2 % 1:
            raise InputError(f"the score {score:g} is not a whole or half point from 1 to 5")
        if not reason:
            raise InputError("a ruling needs its reason, which is all that the judge is told of the clip")
        if len(reason) > MAX_REASON_CHARS:
            raise InputError(f"the reason is longer than the limit of {MAX_REASON_CHARS:,} characters")
        category = rubric.find_category(applies_to or result.category or "")
        if applies_to not in ("", _EVERY_CATEGORY) and not category:
            raise InputError(f"{applies_to!r} is neither {_EVERY_CATEGORY} nor a category of the rubric")
        return Ruling(
            round=round_name,
            item=result.id,
            dimension=key,
            score=score,
            reason=reason,
            applies_to=category,
            by=by,
        )

    def unrecorded(self, sheet: Path, round_name: str | None = None) -> list[Ruling]:
        """The rulings typed into a table, without those that were recorded before."""
        for each in self._folder.state.rounds:
            if self._folder.round_folder(each.name).resolve() == sheet.resolve().parent:
                round_name = round_name or each.name
        known = {ruling.content for ruling in self.history}
        return [ruling for ruling in self._read(sheet, round_name) if ruling.content not in known]

    def in_queues(self, rounds: Iterable[Round]) -> list[Ruling]:
        queues = (self._folder.round_folder(each.name) / QUEUE_FILE for each in rounds)
        sheets = (queue.with_suffix(suffix) for queue in queues for suffix in (".csv", ".xlsx"))
        return [ruling for sheet in sheets if sheet.exists() for ruling in self.unrecorded(sheet)]

    def record(self, rulings: Sequence[Ruling]) -> None:
        """Earlier rows stay as they were typed, with any columns that the team added."""
        file = self._folder.rulings_file
        table = read_table(file, _COLUMNS) if self.history else None
        headings = (table.headings if table else {}).copy()
        headings |= {name: name for name in _COLUMNS if name not in headings}
        rows = [row.cells for row in table.rows] if table else []
        for ruling in rulings:
            ruling.date = ruling.date or date.today().isoformat()
            shown = {"score": f"{ruling.score:g}", "applies_to": ruling.applies_to or _EVERY_CATEGORY}
            rows.append(ruling.model_dump() | shown)
        write_csv(file, list(headings.values()), ([row.get(name) for name in headings] for row in rows))
        self.history.extend(rulings)

    def _read(self, sheet: Path, round_name: str | None = None) -> Iterator[Ruling]:
        for row in read_table(sheet, _COLUMNS, required=_REQUIRED).rows:
            if row["score"] or row["reason"]:
                yield self._from_row(row, round_name)

    def _from_row(self, row: Row, round_name: str | None) -> Ruling:
        if (score := read_score(row, "score")) is None:
            raise row.error("has a reason but no score")
        try:
            ruling = self.ruling(
                row["item"],
                row["dimension"],
                float(score),
                row["reason"],
                round_name=row["round"] or round_name,
                applies_to=row["applies_to"],
                by=row["by"],
            )
        except InputError as error:
            raise row.error(str(error)) from error
        return ruling.model_copy(update={"date": row["date"]})

    def _find(self, item: str, round_name: str | None) -> tuple[str, ItemResult]:
        found = []
        for each in [self._folder.round(round_name)] if round_name else self._folder.state.rounds:
            if each.name not in self._rounds:
                results = load_batch(self._folder.scan_folder(each.name, each.scans[0])).results
                self._rounds[each.name] = ItemNames(results), {result.id: result for result in results}
            names, by_id = self._rounds[each.name]
            if result := by_id.get(names.find(item.strip())):
                found.append((each.name, result))
        if not found:
            raise InputError(
                f"{item!r} is not an item of {f'the round {round_name}' if round_name else 'any round'}"
            )
        if not all(same_video(result, found[-1][1]) for _, result in found):
            rounds = ", ".join(name for name, _ in found)
            raise InputError(f"{item!r} is another clip in each of the rounds {rounds}; give --round")
        return found[-1]
