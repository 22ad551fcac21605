"""Reading tables of ratings. Whatever is wrong in one is reported with its row."""

import re
from array import array
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import numpy as np

from cineeval.errors import InputError
from cineeval.phrases import Lang, phrase
from cineeval.raters.agreement.columns import Choice, Layout, is_not_applicable, is_total, open_ratings
from cineeval.raters.agreement.names import DimensionNames, ItemNames
from cineeval.raters.agreement.ratings import Ratings
from cineeval.rubric.schema import Rubric, fold
from cineeval.tables import Row, heading_key

MAX_RATINGS = 5_000_000  # cells for scores, blank or not
MAX_RATERS = 500
MAX_DIMENSIONS = 200
_MAX_LISTED = 10  # faults in one message

_NO_SCORE = -1
_UNIT = re.compile(r"\s*(分|[/／]\s*[5５])$")


def read_ratings(
    paths: Sequence[Path],
    rubric: Rubric | None = None,
    *,
    items: ItemNames | None = None,
    choice: Choice | None = None,
    lang: Lang = "en",
) -> Ratings:
    """With a rubric, dimensions go by its ids; without, by their first spelling."""
    names, choice = DimensionNames(rubric), choice or Choice()
    reader = _Reader(names, items or ItemNames(), choice.raters, lang)
    stems, layouts = [path.stem for path in paths], []
    for path in paths:
        owner = path.stem if stems.count(path.stem) == 1 else f"{path.absolute().parent.name}/{path.name}"
        found, notes = open_ratings(path, owner, names, choice)
        layouts += found
        reader.warnings += [phrase("agreement.warning.sheet_left_out", lang, cause=note) for note in notes]
        _check_size(path, sum((each.table.most_rows or 0) * len(each.scores) for each in layouts))
    for layout in layouts:
        reader.read(layout)
    return reader.finish()


def _check_size(place: object, cells: int) -> None:
    if cells > MAX_RATINGS:
        raise InputError(
            f"{place}: brings the ratings, blank ones included, over the limit of {MAX_RATINGS:,}"
        )


def read_score(row: Row, column: str) -> Decimal | None:
    """A whole or half score from 1 to 5, also as `4分` or `4/5`. None where the cell is blank."""
    score = replace(row, cells={column: _UNIT.sub("", row[column]) or row[column]}).number(column)
    if score is not None and not 1 <= score <= 5:
        raise row.error(f"{column}: {row[column]} is outside the scale of 1 to 5")
    if score is not None and score * 2 % 1:
        raise row.error(f"{column}: {row[column]} is not a whole or half point")
    return score


class _Names:
    """Numbers things in order of appearance. Spellings with one key are one thing."""

    def __init__(self, kind: str, limit: int) -> None:
        self.kind, self._limit = kind, limit
        self.shown: list[str] = []
        self.by_spelling: dict[str, int] = {}
        self._by_key: dict[str, int] = {}

    def add(self, row: Row, typed: str, key: str, shown: str) -> int:
        if not typed:
            raise row.error(f"{self.kind}: is blank")
        number = self.by_spelling[typed] = self._by_key.setdefault(key, len(self.shown))
        if number == self._limit:
            raise row.error(f"brings the {self.kind}s over the limit of {self._limit}")
        if number == len(self.shown):
            self.shown.append(shown)
        return number


class _Reader:
    def __init__(self, names: DimensionNames, items: ItemNames, raters: Sequence[str], lang: Lang) -> None:
        self._names, self._item_names, self._lang = names, items, lang
        self._wanted = {heading_key(name): name for name in raters}
        self._items: dict[str, int] = {}
        self._dimensions, self._raters = _Names("dimension", MAX_DIMENSIONS), _Names("rater", MAX_RATERS)
        self._categories: dict[str, str] = {}
        self._levels: dict[str, int] = {}  # by the cell's text: a million cells have a handful of spellings
        self._entries = array("i")  # item, dimension, rater, level, file and line of each rating
        self._cells = 0
        self._places: list[str] = []
        self._continued: list[list[int]] = []  # of each place, the lines that were filled in from above
        self._faults: list[str] = []
        self.warnings: list[str] = []

    def read(self, layout: Layout) -> None:
        file, start = len(self._places), len(self._entries)
        blanks: dict[str, list[int]] = {column.heading: [] for column in layout.scores}
        filled: set[str] = set()
        continued: list[int] = []
        totals: list[int] = []
        self._places.append(layout.place)
        self._continued.append(continued)
        labels = layout.keys + (["dimension"] if "dimension" in layout.table.columns else [])
        above, named = [""] * len(labels), len(layout.keys)
        for row in layout.table.rows:
            cells = row.cells
            self._cells += len(layout.scores)
            _check_size(layout.place, self._cells)
            parts = [cells.get(label, "") for label in labels]
            whole = all(parts)
            if (not whole or len(labels) == named) and self._sums_up(parts):
                totals.append(row.line)
                continue
            if not whole:  # merged cells, of which only the top one holds the value
                if not any(cells.get(each.heading, "").strip("-") for each in layout.scores) and not any(
                    parts
                ):
                    continue
                parts = [part or before for part, before in zip(parts, above, strict=True)]
                continued.append(row.line)
                if not parts[named - 1]:
                    raise row.error("item: is blank")
            if parts[:named] != above[:named]:
                item = self._item(row, parts[:named])
            above = parts
            for column in layout.scores:
                rater = self._rater(row, column.rater or cells.get("rater", ""))
                if rater is None:
                    continue
                if not (cell := cells.get(column.heading)):
                    blanks[column.heading].append(row.line)
                    continue
                filled.add(column.heading)
                level = self._levels.get(cell)
                if level is None:
                    level = self._level(row, column.heading)
                if level != _NO_SCORE:
                    dimension = self._dimension(row, column.dimension or parts[-1])
                    self._entries.extend((item, dimension, rater, level, file, row.line))

        notes = [self._say("unread", name=name) for name in layout.unread]
        if len(self._entries) == start:
            notes.append(self._say("empty"))
        else:
            notes += [
                self._say("blank" if name in filled else "empty_column", lines, name=name)
                for name, lines in blanks.items()
                if lines
            ]
        if continued:
            notes.append(self._say("continued", continued, name=self._say("or").join(labels)))
        if totals:
            notes.append(self._say("totals", totals))
        self.warnings += [f"{layout.place}: {note}" for note in notes]

    def _say(self, key: str, lines: Sequence[int] = (), **values: object) -> str:
        def say(key: str, **values: object) -> str:
            return phrase(f"agreement.warning.{key}", self._lang, **values)

        listed = phrase("report.join.list", self._lang).join(say("line", n=n) for n in lines[:_MAX_LISTED])
        rest = say("more_lines", count=len(lines) - _MAX_LISTED) if len(lines) > _MAX_LISTED else ""
        return say(key, lines=listed + rest, **values)

    def _sums_up(self, parts: list[str]) -> bool:
        first = next(filter(None, parts), "")
        return first not in self._items and is_total(first)

    def finish(self) -> Ratings:
        entries = np.frombuffer(self._entries, np.intc).reshape(-1, 6)
        item, dimension, rater, level = (entries[:, column].astype(np.int64) for column in range(4))
        items, dimensions, raters = list(self._items), self._dimensions.shown, self._raters.shown
        cell = (item * MAX_DIMENSIONS + dimension) * MAX_RATERS + rater
        order = np.argsort(cell, kind="stable")
        for repeat in np.flatnonzero(np.diff(cell[order]) == 0)[:_MAX_LISTED]:
            first, again = order[repeat : repeat + 2]
            (first_file, first_line), (file, line) = entries[first, 4:], entries[again, 4:]
            where = f"line {first_line}" + (f" of {self._places[first_file]}" if first_file != file else "")
            why = ", once its blank cell is read as the one above" if line in self._continued[file] else ""
            self._faults.append(
                f"{self._places[file]}: line {line}: is a duplicate of {where}{why}: {raters[rater[again]]} "
                f"rates {items[item[again]]!r} on {dimensions[dimension[again]]} twice"
            )
        if self._faults:
            self._refuse()
        if missing := [name for key, name in self._wanted.items() if key not in map(heading_key, raters)]:
            raise InputError(f"--rater {missing[0]}: is not in {', '.join(self._places)}")
        active, rater = np.unique(rater, return_inverse=True)
        raters = [raters[number] for number in active]
        return Ratings(
            items, dimensions, raters, item, dimension, rater, level, self._categories, self.warnings
        )

    def _item(self, row: Row, parts: list[str]) -> int:
        name = self._item_names.find("/".join(filter(None, parts)))
        if category := row["category"]:
            self._categories.setdefault(name, category)
        return self._items.setdefault(name, len(self._items))

    def _rater(self, row: Row, typed: str) -> int | None:
        if (number := self._raters.by_spelling.get(typed)) is not None:
            return number
        if self._wanted and heading_key(typed) not in self._wanted:
            return None
        return self._raters.add(row, typed, fold(typed), typed)

    def _dimension(self, row: Row, typed: str) -> int:
        if (number := self._dimensions.by_spelling.get(typed)) is not None:
            return number
        key, rubric = self._names.find(typed), self._names.rubric
        if rubric and typed and not key:
            known = ", ".join(rubric.dimensions)
            raise row.error(f"{typed!r} is not a dimension of the {rubric.id} rubric ({known})")
        return self._dimensions.add(row, typed, key or fold(typed), key if rubric and key else typed)

    def _level(self, row: Row, column: str) -> int:
        try:
            score = None if is_not_applicable(row[column]) else read_score(row, column)
        except InputError as error:
            self._faults.append(str(error))
            if len(self._faults) > _MAX_LISTED:
                self._refuse()
            return _NO_SCORE
        level = self._levels[row[column]] = _NO_SCORE if score is None else int(score * 2) - 2
        return level

    def _refuse(self) -> None:
        """All together, so that one visit to the spreadsheet mends them."""
        more = ["and there may be more"] if len(self._faults) >= _MAX_LISTED else []
        raise InputError("\n".join(self._faults[:_MAX_LISTED] + more))
