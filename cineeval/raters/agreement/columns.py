"""What each column of a table of ratings holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from cineeval.errors import InputError
from cineeval.raters.agreement.names import DimensionNames
from cineeval.tables import Row, Table, heading_key, place, read_tables

_OTHER_NAMES = {
    "item": "item_id,item_name,clip,clip_id,sample,sample_id,case,"
    "条目,条目编号,样本,样本编号,样本ID,案例,條目,樣本",
    "dimension": "dim,criterion,aspect,metric,维度,评分维度,评测维度,评估维度,评价维度,指标,維度,評分維度",
    "rater": "rater_id,rater_name,annotator,annotator_id,reviewer,evaluator,grader,labeler,"
    "评测员,评分员,评分人,评分者,打分人,标注员,标注人,标注者,评估员,评测人,评价人,评价者,"
    "评审,评审员,评委,審核員,审核员,評測員,評分員,評分者,標註員",
    "score": "rating,grade,分数,得分,评分,分值,打分,分數,評分",
    "model": "generator,system,模型,生成模型",
    "category": "品类,类目,类别,品類,類別",
    "video_id": "视频编号,视频ID",
    "video": "视频,视频名称,視頻,影片",
    "file": "filename,视频文件,文件,文件名",
    "id": "编号,編號",
    "project": "项目,項目",
    "product": "商品,商品名称",
    "sku": "商品编号",
}
ALIASES = {name: others.split(",") for name, others in _OTHER_NAMES.items()}
# What can name an item, surest first: an `id` beside a `video` may only count the rows.
_ITEM_COLUMNS = ("item", "video_id", "video", "file", "id", "project", "sku", "product")
_TOTALS = "mean|average|avg|median|(grand)?total|sum|平均[分值数]?|均值|均分|(加权)?总分|[合总]计|[合總]計"
# What sheets carry beside the scores. These are never taken for a rater, even when they hold numbers.
_ASIDE = re.compile(
    "|notes?|comments?|remarks?|reasons?|date|time(stamp)?|duration|seed|no|index|row|unnamed\\d+|round|brief|prompt"
    f"|references?|tags|gap|diff(erence)?|passed|{_TOTALS}"
    "|备注|備註|理由|判定依据|说明|日期|时间|时长|序号|序號|轮次|指令|提示词|商品图|分差"
)
_LOOKS_LIKE_SCORE = re.compile(r"[+-]?\d[\d.,．。]*(e[+-]?\d+)?\s*(分|[/／]\s*[5５])?", re.IGNORECASE)
# Enough to tell a column of scores from one of remarks. One that starts later is taken for scores.
_ROWS_TO_LOOK_AT = 1000
# The name of the one dimension of a table that names none.
SOLE_DIMENSION = "overall"


@dataclass(frozen=True)
class ScoreColumn:
    heading: str
    rater: str | None  # None: the row says
    dimension: str | None  # likewise


@dataclass(frozen=True)
class Layout:
    place: str  # the file and sheet, for messages
    table: Table
    keys: list[str]  # the columns that together name an item
    scores: list[ScoreColumn]
    unread: list[str]  # columns of text that could have been meant as scores


@dataclass(frozen=True)
class Choice:
    """What the user picked out of the files. An empty list of raters or sheets means all."""

    keys: Sequence[str] = ()  # further columns that tell items apart
    raters: Sequence[str] = ()
    sheets: Sequence[str] = ()


def open_ratings(
    path: Path, owner: str, names: DimensionNames, choice: Choice
) -> tuple[list[Layout], list[str]]:
    """Each sheet of scores, and why the others are passed over. Scores that name no rater are `owner`'s."""
    tables = read_tables(path, ALIASES)
    if choice.sheets and any(titles := [table.sheet for table in tables]):
        tables = [table for table in tables if _among(table.sheet, choice.sheets)]
        if not tables:
            raise InputError(
                f"{path}: has no sheet {choice.sheets[0]!r} with a header, only {', '.join(titles)}"
            )
    layouts, refusals = [], []
    for table in tables:
        top = list(islice(table.rows, _ROWS_TO_LOOK_AT))
        # A workbook has a sheet for each rater, or for each dimension.
        titled = table.sheet if len(tables) > 1 else ""
        defaults = (owner, titled) if names.find(titled) else (titled or owner, SOLE_DIMENSION)
        try:
            layouts.append(
                _lay_out(path, replace(table, rows=chain(top, table.rows)), top, defaults, names, choice)
            )
        except InputError as error:
            refusals.append(str(error))
    if not layouts:
        raise InputError("\n".join(refusals))
    return layouts, refusals


def _lay_out(
    path: Path, table: Table, top: list[Row], defaults: tuple[str, str], names: DimensionNames, choice: Choice
) -> Layout:
    where, typed = place(path, table.sheet), table.headings
    only = f"only {', '.join(typed.values())}"
    item = next((name for name in _ITEM_COLUMNS if name in typed), None)
    if item is None:
        raise InputError(f"{where}: has no 'item' column, {only}")
    if missing := [key for key in choice.keys if not _among(key, [*typed, *typed.values()])]:
        raise InputError(f"{where}: has no {missing[0]!r} column for --key, {only}")
    keys = [name for name in typed if _among(name, choice.keys) or _among(typed[name], choice.keys)]
    others = [
        name
        for name in typed
        if name not in (*ALIASES, *keys) and (not _ASIDE.fullmatch(heading_key(name)) or names.find(name))
    ]
    # Beside a column for each rater, one headed `model` or `reviewer` that holds scores is another rater's.
    if "score" not in typed and not any(map(names.find, others)):
        also = [
            name for name in ("model", "rater") if name in typed and name not in keys and _on_scale(name, top)
        ]
        others = [name for name in typed if name in (*others, *also)]
    keys = [name for name in typed if name in ("model", *keys) and name not in (item, *others)] + [item]

    rater = None if "rater" in typed and "rater" not in others else defaults[0]
    dimension = None if "dimension" in typed else defaults[1]
    numeric = [name for name in others if _scored(name, top)]
    known = [name for name in others if names.find(name)] if dimension else []
    crossed = {name: pair for name in numeric if dimension and (pair := names.split(name))}
    if "score" in typed and (rater is None or sum(_on_scale(name, top) for name in numeric) < 2):
        return Layout(where, table, keys, [ScoreColumn("score", rater, dimension)], [])
    if rater is None and dimension is None:
        raise InputError(f"{where}: has no 'score' column, {only}")
    if rater is None or known:
        named = known if names.rubric else [name for name in others if name in known or name in numeric]
        scores = [ScoreColumn(name, rater, name) for name in named]
    elif crossed:
        scores = [ScoreColumn(name, *pair) for name, pair in crossed.items()]
    else:
        others = [name for name in others if not choice.raters or _among(typed[name], choice.raters)]
        scores = [ScoreColumn(name, typed[name], dimension) for name in others if name in numeric]
        if not others and choice.raters:
            return Layout(where, table, keys, [], [])  # those chosen may be in another file
    if not scores:
        raise InputError(f"{where}: has no column of scores, {only}")
    read = [column.heading for column in scores]
    return Layout(where, table, keys, scores, [name for name in others if name not in read])


def is_total(cell: str) -> bool:
    """Whether a row that starts so sums up the others."""
    return bool(re.fullmatch(_TOTALS, heading_key(cell)))


def is_not_applicable(cell: str) -> bool:
    return heading_key(cell) in ("na", "notapplicable", "不适用", "不適用") or cell in ("-", "–", "—", "/")


def _scored(heading: str, rows: list[Row]) -> bool:
    cells = [cell for row in rows if (cell := row[heading]) and not is_not_applicable(cell)]
    return 2 * sum(bool(_LOOKS_LIKE_SCORE.fullmatch(cell)) for cell in cells) >= len(cells)


def _on_scale(heading: str, rows: list[Row]) -> bool:
    """Whether most of a column's cells, and at least one, are numbers from 1 to 5."""
    cells = [cell for row in rows if (cell := row[heading]) and not is_not_applicable(cell)]
    return 2 * sum(bool(re.fullmatch(r"[1-5１-５]([.,．]\d+)?分?", cell)) for cell in cells) > len(cells)


def _among(name: str, names: Sequence[str]) -> bool:
    return heading_key(name) in map(heading_key, names)
