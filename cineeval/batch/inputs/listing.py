"""The items as a manifest names them, before anything is checked."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from cineeval.errors import InputError
from cineeval.files import read_text
from cineeval.media.probing import VIDEO_SUFFIXES
from cineeval.tables import MAX_FILE_BYTES, heading_key, read_table

COLUMNS = {
    "id": ["video id", "clip id", "item", "item id", "编号", "视频编号", "视频id"],
    "video": ["video path", "video file", "clip", "视频", "视频路径", "视频文件"],
    "brief": ["brief path", "brief file", "prompt path", "prompt file", "指令文件", "提示词文件"],
    "prompt": ["prompt text", "提示词", "指令"],
    "category": ["品类", "类目", "类别", "分类"],
    "reference": ["references", "reference image", "reference images", "参考图", "商品图"],
    "first_frame": ["first frame image", "start frame", "start image", "首帧", "首帧图"],
    "tags": ["tag", "标签"],
}
# Taken only where the manifest has no plainer heading, since beside one they mean something else.
_STAND_INS = {
    "id": ["name", "序号", "名称"],
    "video": ["file", "file name", "path", "file path", "文件", "文件名", "路径"],
    "prompt": ["caption", "text", "文案", "描述"],
}
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".et", ".ods", ".numbers")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_KNOWN = {heading_key(alias): name for name, others in COLUMNS.items() for alias in (name, *others)}
_VIDEO_HEADINGS = [key for key, name in _KNOWN.items() if name == "video"]
# An array's punctuation, comments, and the fence round text that was pasted from a chat.
_BETWEEN_OBJECTS = re.compile(r"(?:[\s,\[\]]+|(?:#|//|```).*)*+")


@dataclass(slots=True)
class ListedItem:
    place: str  # what a message calls it: "line 7", or the video's name
    cells: dict[str, str]  # by the names in COLUMNS
    lists: dict[str, list[str]] = field(default_factory=dict)  # cells that JSON gave already split
    copies: tuple[str, ...] = ()  # other files of the same clip, which may have kept its metadata
    may_be_photos: bool = False  # a folder of pictures that was found, and not named

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


def list_manifest(path: Path) -> Iterator[ListedItem]:
    if path.suffix.lower() in VIDEO_SUFFIXES:
        raise InputError(f"{path}: is one video; give a manifest or a folder, or use `cineeval evaluate`")
    if path.suffix.lower() not in (*TABLE_SUFFIXES, *JSON_SUFFIXES):
        is_json = read_text(path, max_bytes=MAX_FILE_BYTES).lstrip().startswith("{")
    else:
        is_json = path.suffix.lower() in JSON_SUFFIXES
    return _json_entries(path) if is_json else _table_entries(path)


def _table_entries(path: Path) -> Iterator[ListedItem]:
    stand_ins: dict[str, list[str]] = {name: [] for names in _STAND_INS.values() for name in names}
    table = read_table(path, COLUMNS | stand_ins)
    headings = _with_stand_ins({column: column for column in table.columns})
    if "video" not in headings:
        raise InputError(f"{path}: has no 'video' column, only {', '.join(table.columns)}")
    for row in table.rows:
        cells = {name: row[headings[name]] for name in COLUMNS if name in headings}
        # Files joined end to end repeat their header.
        is_header = heading_key(cells["video"]) in (heading_key(headings["video"]), *_VIDEO_HEADINGS)
        if not is_header and "".join(row.cells.values()) != "```":
            yield ListedItem(f"line {row.line}", cells)


def _with_stand_ins(headings: dict[str, str]) -> dict[str, str]:
    by_key = {heading_key(name): heading for name, heading in headings.items()}
    for name, others in _STAND_INS.items():
        found = [by_key[key] for key in map(heading_key, others) if key in by_key]
        if found and name not in headings and not (name == "prompt" and "brief" in headings):
            headings[name] = found[0]
    return headings


def _json_entries(path: Path) -> Iterator[ListedItem]:
    for line, fields in json_values(path, read_text(path, max_bytes=MAX_FILE_BYTES)):
        if not isinstance(fields, dict):
            raise InputError(f'{path}: line {line}: is not an object such as {{"id": "a", "video": "a.mp4"}}')
        yield _json_entry(f"line {line}", fields)


def json_values(path: Path, text: str) -> Iterator[tuple[int, object]]:
    """Values one to a line, spread over several, or in an array, each with the line where it starts."""
    # Numbers stay as they were typed, so that the id 1.10 is not 1.1.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
    line, counted, end = 1, 0, 0
    while (gap := _BETWEEN_OBJECTS.match(text, end)) and (start := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"{path}: line {line}: is not valid JSON ({error})") from error
        yield line, value


def _json_entry(place: str, fields: dict[str, object]) -> ListedItem:
    entry = ListedItem(place, {})
    keys = _with_stand_ins({_KNOWN.get(heading_key(key), key): key for key in fields})
    for name in COLUMNS.keys() & keys:
        value = fields[keys[name]]
        if isinstance(value, list) and name in ("tags", "reference"):
            entry.lists[name] = [text for text in map(as_text, value) if text]
        else:
            entry.cells[name] = as_text(value)
    return entry


def as_text(value: object) -> str:
    """Some models are prompted with an object. Half a surrogate pair, which JSON allows, cannot be saved."""
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode().strip()
