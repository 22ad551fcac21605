"""Briefs written as JSON or as tables, rewritten as the labelled lines that the rest of the reader knows."""

import csv
import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from cineeval.brief.sections import module_named
from cineeval.brief.vocabulary import fold, words

_MAX_DEPTH = 12  # of nested JSON; real briefs stop at about 4
_HEADER_CHARS = 160  # a line of column names is shorter
_ROW_LINES = 20  # of one CSV row whose cells hold line breaks
_KEY_COLUMNS = ("shot_column", "time_column")
_CLOSING_TAG = re.compile(r"</(\w{1,30})>")
_CELL_EDGE = re.compile(r"[|｜\t]")


def json_document(text: str) -> Any:
    """The object or array that `text` spells, in a Markdown fence or not; None if it spells none."""
    body = text.strip().removeprefix("```json").strip("`").strip()
    try:
        return json.loads(body, strict=False) if body.startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return None


def as_labelled_lines(text: str) -> str:
    if (document := json_document(text)) is not None:
        return "\n".join(_json_sections(document))
    text = _CLOSING_TAG.sub(lambda tag: "\n" if module_named(fold(tag[1])) else tag[0], text)
    lines: list[str] = []
    for is_table, group in groupby(_commas_as_tabs(text.split("\n")), key=lambda line: len(_cells(line)) > 1):
        rows = list(group)
        rewritten = _table_lines([_cells(row) for row in rows]) if is_table and len(rows) > 1 else []
        lines += rewritten or rows
    return "\n".join(lines)


def _json_sections(document: Any, depth: int = 0) -> Iterator[str]:
    if not isinstance(document, dict):
        yield _json_value("shots", document, depth)
        return
    for key, value in document.items():
        wraps_modules = isinstance(value, dict) and sum(bool(module_named(fold(name))) for name in value) > 1
        if wraps_modules and not module_named(fold(key)) and depth < _MAX_DEPTH:
            yield from _json_sections(value, depth + 1)
        elif value == [] and module_named(fold(key)) == ("characters", True):
            yield f"【{key}】none\n"
        else:
            yield f"【{_spaced(key)}】{_json_value(key, value, depth)}\n"


def _json_value(key: str, value: Any, depth: int) -> str:
    if depth > _MAX_DEPTH or value is None:
        return ""
    if isinstance(value, dict):
        return "; ".join(
            f"{_spaced(name)} = {_json_value(name, part, depth + 1)}" for name, part in value.items()
        )
    if isinstance(value, list):
        parts = [_json_value("", part, depth + 1) for part in value]
        if words("shot_list_key").fullmatch(fold(key)):
            return "".join(f"\nShot {number}: {part}" for number, part in enumerate(parts, 1)) + "\n"
        return ", ".join(parts)
    return str(value)


def _spaced(key: str) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", key)


def _commas_as_tabs(lines: list[str]) -> Iterator[str]:
    """`lines`, with a shot list that was saved as CSV made tab-separated."""
    columns, delimiter, index = 0, ",", 0
    while index < len(lines):
        line, taken = lines[index], 1
        if not columns and (header := _csv_header(line)):
            columns, delimiter = header
        if columns and line.strip(" ,;"):
            cells, taken = _csv_row(lines[index : index + _ROW_LINES], delimiter)
            if len(cells) >= columns:
                yield "|" + "\t".join(cells) + "|"  # the bars keep empty cells at its ends
            else:
                columns, taken = 0, 1
        if not columns:
            yield line
        index += taken


def _csv_header(line: str) -> tuple[int, str] | None:
    """How many columns the line names and what parts them, if they are those of a shot list."""
    if len(line) >= _HEADER_CHARS or not (header := words("csv_header").fullmatch(fold(line.strip(" ,;")))):
        return None
    delimiter = line.strip(" ,;")[header.start("delimiter")]
    names = [fold(name.strip(' "')) for name in line.rstrip(" ,;").split(delimiter)]
    shots, times = ([bool(words(kind).fullmatch(name)) for name in names] for kind in _KEY_COLUMNS)
    return (len(names), delimiter) if shots[0] or times[0] or (any(shots) and any(times)) else None


def _csv_row(lines: list[str], delimiter: str) -> tuple[list[str], int]:
    """The row that `lines` start with, and how many of them it takes."""
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    try:
        return [" ".join(cell.split()) for cell in next(reader)], reader.line_num
    except csv.Error:
        return [], 1


def _cells(line: str) -> list[str]:
    return [cell.strip(" *") for cell in _CELL_EDGE.split(line.strip().strip("|｜"))]


def _table_lines(rows: list[list[str]]) -> list[str]:
    """A table of modules or of shots as lines; nothing for any other table."""
    header, *body = rows = [row for row in rows if "".join(row).strip("-: ")] or [[""]]
    if sum(bool(module_named(fold(row[0]))) for row in rows) > 1:
        return [
            f"{row[0]}: {'; '.join(row[1:])}" for row in (rows if module_named(fold(header[0])) else body)
        ]
    if not _heads_shots(header):
        return []
    if body and all(words("unit_cell").fullmatch(fold(cell)) for cell in body[0] if cell):
        body = body[1:]
    lines = []
    for number, row in enumerate(body, 1):
        names = header[: len(row)] + [""] * (len(row) - len(header))
        cells = [
            _labelled(name[:40], cell)
            for name, cell in zip(names, row, strict=True)
            if not (words("shot_column").fullmatch(fold(name)) and words("shot_id").fullmatch(fold(cell)))
        ]
        lines.append(f"Shot {number}: " + "; ".join(filter(None, cells)))
    return [*lines, ""]


def _heads_shots(header: list[str]) -> bool:
    names = [fold(name) for name in header]
    return any(words("shot_column").fullmatch(name) for name in names) or any(
        words("time_column").match(name) for name in names[:2]
    )


def _labelled(name: str, cell: str) -> str:
    if words("time_column").match(fold(name)):
        return cell + "s" if re.fullmatch(r"[\d.~ -]{0,20}\d", fold(cell)) else cell
    return f"{name} = {cell}" if name and cell else cell
