"""The day's result: each clip's final pass or reject, who decided, and why."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

from cineeval.batch.results import ItemResult
from cineeval.errors import InputError
from cineeval.files import write_atomically
from cineeval.phrases import Lang, phrase
from cineeval.raters.calibration.cases import find_cases
from cineeval.raters.calibration.folder import RULINGS_FILE, Folder
from cineeval.raters.calibration.rounds import Basis, RoundRecord
from cineeval.raters.calibration.rulings import Ledger, Ruling
from cineeval.raters.calibration.sheets import category_name, causes, dimension_names, say
from cineeval.report.wording import one_line, score_text, span_text
from cineeval.tables import read_table, write_csv

_WIDEST_COLUMN_CHARS = 70
_COLOURS = {"pass": "E2F4E9", "reject": "FDE7E5", "undecided": "FDF1D6"}


def write_final_table(path: Path, folder: Folder, round_name: str | None, lang: Lang) -> None:
    """Of one round, by default the latest, as .xlsx or .csv."""
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise InputError(f"{path}: the name must end in .xlsx or .csv")
    entry, ledger = folder.round(round_name), Ledger(folder)
    target, home = path.resolve(), folder.path.resolve()
    if target == home / RULINGS_FILE or target.is_relative_to(home / "rounds"):
        raise InputError(f"{path}: lies among the tables that the loop reads; give another name")
    if path.is_file() and path.stat().st_size and not _is_final_table(path):
        raise InputError(f"{path}: holds another table, which would be lost; give another name")
    if ledger.in_queues([entry]):
        raise InputError(
            f"{entry.name}: its queue has rulings that the table would miss; record them with "
            "`cineeval calibrate rule`"
        )
    record = RoundRecord(folder, entry, ledger.current(), lang)
    columns = ("item", "result", "decided_by", "who", "grounds", "awaits", "total")
    header = [say(lang, f"column.{name}") for name in columns]
    header += dimension_names(record.rubric, lang).values()
    header += [say(lang, "column.category"), say(lang, "column.video")]
    rows = list(_rows(record, [each for each in ledger.current() if each.round == entry.name], lang))
    if path.suffix.lower() == ".csv":
        write_csv(path, header, rows)
    else:
        write_atomically(path, _workbook(header, rows, lang))


def _is_final_table(path: Path) -> bool:
    """The day's manifest or a rater's sheet may well have the same name."""
    aliases = {"decided_by": [say(lang, "column.decided_by") for lang in get_args(Lang)]}
    try:
        return "decided_by" in read_table(path, aliases).columns
    except InputError:
        return False


def _rows(record: RoundRecord, rulings: Sequence[Ruling], lang: Lang) -> Iterator[list[object]]:
    waiting = {case.item: causes(case, lang) for case in find_cases(record) if case.open}
    ruled: dict[str, list[Ruling]] = {}
    for ruling in rulings:
        ruled.setdefault(ruling.item, []).append(ruling)
    names, model = dimension_names(record.rubric, lang), record.scans[-1].run.method.judge_model
    for item, result in record.items.items():
        (passed, basis), scores, own = _outcome(record, item), record.standing(item), ruled.get(item, [])
        who = {"ruling": [each.by for each in own], "people": record.rated.get(item, {}), "judge": [model]}
        decided_by = [
            say(lang, "basis.measured" if basis == "judge" and not model else f"basis.{basis}"),
            say(lang, "cause.join").join(dict.fromkeys(filter(None, who[basis]))),
        ]
        grounds = [
            f"{names.get(each.dimension, each.dimension)} {each.score:g}: {each.reason}" for each in own
        ]
        grounds.append(record.totals.reason(scores, result.category, lang))
        if basis == "judge" or passed is None:
            grounds += _findings(record, result, passed, lang)
        total = record.totals.of(scores, result.category).score
        yield [
            item,
            say(lang, f"final.{'undecided' if passed is None else 'pass' if passed else 'reject'}"),
            *([None, None] if passed is None else decided_by),
            " ".join(filter(None, grounds)),
            waiting.get(item),
            None if total is None else float(score_text(total)),
            *(round(float(scores[key]), 2) if key in scores else None for key in names),
            category_name(record.rubric, result.category, lang),
            Path(result.video).name,
        ]


def _outcome(record: RoundRecord, item: str) -> tuple[bool | None, Basis]:
    """Whether the clip passes, and on whose word. Scores settle it only under a pass rule, and when whole."""
    (total, basis), result = record.settled(item), record.items[item]
    if record.rubric.pass_rule and total.score is not None:
        return total.passed, basis
    if result.status == "gate_failed":
        return False, "judge"
    if record.rubric.pass_rule or result.decision is None:
        return None, basis
    return result.decision != "regenerate", "judge"


def _findings(record: RoundRecord, result: ItemResult, passed: bool | None, lang: Lang) -> Iterator[str]:
    """What the evaluation itself has to say, where nobody overruled it."""
    for key in result.gate_failed_items:
        yield phrase(
            "report.explain.failed_item", lang, item=record.scans[-1].run.outline.names.get(key, key)
        )
    if top := result.top_retake:
        miss = phrase("pages.list.miss", lang, asked=top.asked, found=top.found)
        yield say(lang, "final.retake", time=span_text(top.start_time, top.end_time), miss=miss)
    if result.error:
        yield result.error
    elif passed is None:
        yield say(lang, "final.unscored")


def _workbook(header: Sequence[str], rows: Sequence[Sequence[object]], lang: Lang) -> bytes:
    """Unlike a CSV file, it keeps Excel from turning an id such as 007 or a long SKU into a number."""
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter
    from rich.cells import cell_len

    book = Workbook()
    sheet = book.worksheets[0]
    fills = {say(lang, f"final.{key}"): PatternFill("solid", fgColor=rgb) for key, rgb in _COLOURS.items()}
    wrapped, widths = Alignment(vertical="top", wrap_text=True), [0] * len(header)
    for line, row in enumerate([header, *rows], 1):
        for at, value in enumerate(row):
            cell = sheet.cell(line, at + 1, one_line(value) if isinstance(value, str) else value)
            if isinstance(value, str):
                cell.data_type = "s"  # never a formula
            cell.alignment, widths[at] = wrapped, max(widths[at], cell_len(str(cell.value)))
        if fill := fills.get(str(row[1])):
            sheet.cell(line, 2).fill = fill
    for at, width in enumerate(widths, 1):
        sheet.cell(1, at).font = Font(bold=True)
        sheet.column_dimensions[get_column_letter(at)].width = min(width + 4, _WIDEST_COLUMN_CHARS)
    sheet.freeze_panes, sheet.auto_filter.ref = "B2", sheet.dimensions
    book.save(saved := io.BytesIO())
    return saved.getvalue()
