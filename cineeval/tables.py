"""Reading spreadsheets as they are really saved (CSV, TSV, XLSX), and writing CSV that opens rightly."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any

from cineeval.errors import InputError
from cineeval.files import read_bytes, read_text, write_atomically

# A million ratings take about 40 MB as CSV, and 300 MB as the XML inside a workbook.
MAX_FILE_BYTES = 256 * 2**20
MAX_UNPACKED_BYTES = 2**30
MAX_ROWS = 2_000_000
MAX_CELL_CHARS = 2**20  # a whole brief
_MAX_LINES_ABOVE_HEADER = 50

_SEPARATORS = ",;\t|，；"
_FENCE = "```"  # ends a table copied from a chat
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
# What makes a spreadsheet run a cell, and the apostrophe that stops it.
_FORMULA = r"(?:[\t\r]|\s*[=+\-@＝＋－＠])"
_NEEDS_GUARD, _GUARDED = re.compile(f"'*{_FORMULA}"), re.compile(f"'+{_FORMULA}")
_NUMBER = re.compile(r"[+-]?(\d{1,30}([.,]\d{0,30})?|[.,]\d{1,30})(e[+-]?\d{1,2})?", re.ASCII | re.IGNORECASE)
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")

Aliases = Mapping[str, Sequence[str]]  # each column's name, and the other headings that mean it
_Line = tuple[int, list[str]]


@dataclass(slots=True)
class Row:
    path: Path
    line: int  # from 1, as an editor or a spreadsheet numbers it
    cells: dict[str, str]
    decimal_comma: bool = False
    sheet: str = ""  # named only in a workbook of several

    def __getitem__(self, column: str) -> str:
        """The cell without surrounding space; empty if it is blank or the table has no such column."""
        return self.cells.get(column, "")

    def number(self, column: str) -> Decimal | None:
        """The cell as an exact number, full-width digits and decimal commas included; None if blank."""
        text = unicodedata.normalize("NFKC", self[column]).replace("−", "-").replace("。", ".")
        if not text:
            return None
        if not _NUMBER.fullmatch(text):
            raise self.error(f"{column}: {self[column][:40]!r} is not a number")
        if _MAYBE_THOUSANDS.fullmatch(text) and not self.decimal_comma:
            choices = f"{text.replace(',', '')} or {text.replace(',', '.')}"
            raise self.error(f"{column}: {text!r} is ambiguous; write {choices}")
        return Decimal(text.replace(",", "."))

    def error(self, cause: str) -> InputError:
        return InputError(f"{place(self.path, self.sheet)}: line {self.line}: {cause}")


@dataclass(frozen=True)
class Table:
    columns: list[str]  # known ones by their own name, others as they were typed
    rows: Iterator[Row]  # read once, so that a million are never held together; without empty rows
    headings: dict[str, str]  # each column as it was typed
    sheet: str = ""  # named only in a workbook of several
    most_rows: int | None = None  # where that is known before they are read


@dataclass(frozen=True)
class _Grid:
    header: _Line
    lines: Iterator[_Line]
    separator: str = ""
    sheet: str = ""
    most_rows: int | None = None


def read_table(path: Path, aliases: Aliases, *, required: Iterable[str] = ()) -> Table:
    """The header is the early row that names most of `aliases`, in any letter case, width or spacing.

    Of a workbook, the sheet whose header fits best.
    """
    known = _known(aliases)
    grid = max(_open(path, known), key=lambda each: _matches(each.header[1], known))
    return _table(path, grid, known, required)


def read_tables(path: Path, aliases: Aliases) -> list[Table]:
    """As `read_table`, for every sheet that has a header."""
    known = _known(aliases)
    return [_table(path, grid, known, ()) for grid in _open(path, known)]


def place(path: Path, sheet: str) -> str:
    """A file, or one of its sheets, as a message names it."""
    return f"{path}: sheet {sheet!r}" if sheet else str(path)


def _known(aliases: Aliases) -> dict[str, str]:
    return {heading_key(alias): name for name, others in aliases.items() for alias in (name, *others)}


def _open(path: Path, known: Mapping[str, str]) -> list[_Grid]:
    if path.suffix.lower() in (".xls", ".et", ".ods", ".numbers"):
        raise InputError(f"{path}: is in a format that cannot be read; save it as .xlsx or .csv")
    grids = _open_workbook(path, known) if zipfile.is_zipfile(path) else [_open_text(path, known)]
    if not (headed := [grid for grid in grids if _matches(grid.header[1], known)]):
        expected = ", ".join(dict.fromkeys(known.values()))
        raise InputError(f"{path}: has no header row; expected columns such as {expected}")
    return headed


def _table(path: Path, grid: _Grid, known: Mapping[str, str], required: Iterable[str]) -> Table:
    where = f"{place(path, grid.sheet)}: line {grid.header[0]}"
    typed = [heading.strip() for heading in grid.header[1]]
    names = [known.get(heading_key(heading), heading) for heading in typed]
    headings: dict[str, str] = {}
    for name, heading in zip(names, typed, strict=True):
        if name in headings:
            raise InputError(f"{where}: two columns mean {name!r}: {headings[name]} and {heading}")
        if name:
            headings[name] = heading
    if missing := [name for name in required if name not in headings]:
        raise InputError(f"{where}: has no {missing[0]!r} column, only {', '.join(headings)}")
    return Table(list(headings), _rows(path, names, grid), headings, grid.sheet, grid.most_rows)


def heading_key(heading: str) -> str:
    """A heading as it is compared: `Start Time`, `start_time` and `START-TIME:` are the same."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading).casefold())


def _matches(cells: Sequence[str], known: Mapping[str, str]) -> int:
    return len({known[key] for key in map(heading_key, cells) if key in known})


def _fit(cells: Sequence[str], known: Mapping[str, str]) -> tuple[int, int]:
    """How like a header a line is. A title such as `Rater, Li` may name a column too, but is shorter."""
    return _matches(cells, known), sum(map(bool, cells))


def _check_length(path: Path, lines: int) -> None:
    if lines > MAX_ROWS:
        raise InputError(f"{path}: is longer than the limit of {MAX_ROWS:,} lines")


def _rows(path: Path, names: list[str], grid: _Grid) -> Iterator[Row]:
    separator = grid.separator
    for line, cells in grid.lines:
        _check_length(path, line)
        cells = [cell.strip() for cell in cells]
        if separator:
            cells = [cell[1:] if cell[:1] == "'" and _GUARDED.match(cell) else cell for cell in cells]
        row = Row(path, line, dict(zip(names, cells, strict=False)), separator == ";", grid.sheet)
        if separator and any(cells[len(names) :]):
            raise row.error(
                f"has more cells than the header; put quotes round a cell that holds {separator!r}"
            )
        row.cells.pop("", None)
        if any(row.cells.values()) and cells != [_FENCE]:
            yield row


def _open_text(path: Path, known: Mapping[str, str]) -> _Grid:
    text = read_text(path, max_bytes=MAX_FILE_BYTES)
    length = text.rstrip(f"{_SEPARATORS}\n ").count("\n") + 1
    _check_length(path, length)
    declared = _SEPARATOR_LINE.match(text)
    source = (match[0] for match in re.finditer(r".*\n|.+", text))
    top = list(islice(source, _MAX_LINES_ABOVE_HEADER))
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARS))
    candidates = [
        (
            number,
            next(csv.reader([line[:MAX_CELL_CHARS]], delimiter=separator, skipinitialspace=True), []),
            separator,
        )
        for number, line in enumerate(top, 1)
        for separator in (declared[1] if declared and declared[1] not in '" ' else _SEPARATORS)
    ]
    number, headings, separator = max(candidates, key=lambda each: _fit(each[1], known), default=(1, [], ","))

    def lines() -> Iterator[_Line]:
        # Strict, or one stray quote would silently swallow the rest of the file.
        reader = csv.reader(
            chain(top[number:], source), delimiter=separator, skipinitialspace=True, strict=True
        )
        line = number + 1
        try:
            for cells in reader:
                yield line, cells
                line = number + reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"{path}: line {line}: is not valid CSV; check its quotes ({error})") from error

    return _Grid((number, headings), lines(), separator, most_rows=length - number)


def _open_workbook(path: Path, known: Mapping[str, str]) -> list[_Grid]:
    """The visible sheets. Formulas give the values that were last worked out."""
    from openpyxl import load_workbook

    content = io.BytesIO(read_bytes(path, max_bytes=MAX_FILE_BYTES))
    with _refusing_damage(path), warnings.catch_warnings(action="ignore"):  # of styles, which go unread
        if sum(member.file_size for member in zipfile.ZipFile(content).infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"{path}: unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20} MB")
        sheets = load_workbook(content, read_only=True, data_only=True).worksheets
    sheets = [sheet for sheet in sheets if sheet.sheet_state == "visible"]

    def lines(sheet: Any) -> Iterator[_Line]:
        with _refusing_damage(path):
            sheet.reset_dimensions()  # some programs record the wrong size
            for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
                yield line, [_cell_text(value) for value in values]

    grids = []
    for sheet in sheets:
        top = islice(lines(sheet), _MAX_LINES_ABOVE_HEADER)
        header = max(top, key=lambda line: _fit(line[1], known), default=(1, []))
        name = sheet.title if len(sheets) > 1 else ""
        grids.append(_Grid(header, islice(lines(sheet), header[0], None), sheet=name))
    return grids


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise InputError(f"{path}: is not a readable .xlsx workbook ({error})") from error


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # as the spreadsheet shows it: 3, not 3.0
    return "" if value is None else str(value)


def csv_bytes(header: Sequence[str], rows: Iterable[Iterable[object]]) -> bytes:
    """UTF-8 with the BOM that Excel needs. Text that starts like a formula stays text; None is blank."""
    out = io.StringIO()
    csv.writer(out).writerows(
        [f"'{cell}" if isinstance(cell, str) and _NEEDS_GUARD.match(cell) else cell for cell in row]
        for row in chain([header], rows)
    )
    return out.getvalue().encode("utf-8-sig", errors="replace")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    write_atomically(path, csv_bytes(header, rows))
