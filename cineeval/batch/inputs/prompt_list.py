"""A file of many prompts: a plain list, or a published suite with its ids and labels."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from cineeval.batch.inputs.cells import split_tags
from cineeval.batch.inputs.listing import JSON_SUFFIXES, TABLE_SUFFIXES, as_text, json_values
from cineeval.errors import InputError
from cineeval.files import read_text
from cineeval.tables import MAX_FILE_BYTES, heading_key, read_table

# The plainest first, since a suite may have several.
_PROMPT_KEYS = (
    *("prompt", "prompts", "prompt_en", "video_prompt", "prompt_text", "positive_prompt", "提示词", "指令"),
    *("prompt_zh", "prompt_cn", "caption", "text", "文案", "描述"),
)
_ID_KEYS = ("id", "prompt_id", "video_id", "index", "idx", "no", "number", "编号", "序号")
_LABEL_KEYS = (
    *("dimension", "dimensions", "category", "categories", "concept", "attributes", "tag", "tags"),
    *("label", "labels", "维度", "类别", "分类", "品类", "标签"),
)
_RANKS = {heading_key(key): rank for rank, key in enumerate(_PROMPT_KEYS)}
_IDS, _LABELS = set(map(heading_key, _ID_KEYS)), set(map(heading_key, _LABEL_KEYS))
# Any other field is a label if it has few short values, as a level of motion has.
_MAX_LABEL_VALUES, _MAX_LABEL_CHARS = 12, 40

_NUMBERED = re.compile(r"(\d{1,7})\s?(?:[.):]\s|[、）．：\t])\s*(.+)")
_BULLETED = re.compile(r"()[-*•]\s+(.+)")
_NO_PROMPT = re.compile(r"#(?:\s|#|$)|```|[-=]{3,}$")

Fields = Mapping[str, object]


@dataclass(frozen=True, slots=True)
class ListedPrompt:
    text: str
    id: str = ""  # its own, where the file gives one
    line: int | None = None  # from 0, in a plain list
    tags: tuple[str, ...] = ()


def read_prompt_list(path: Path) -> list[ListedPrompt]:
    suffix = path.suffix.lower()
    if suffix in TABLE_SUFFIXES:
        prompts = _labelled(path, list(_table_records(path)))
    else:
        text = read_text(path, max_bytes=MAX_FILE_BYTES)
        is_json = suffix in JSON_SUFFIXES or re.match(r'\s*(?:\{\s*"|\[\s*[{"])', text)
        prompts = _labelled(path, list(_json_records(path, text))) if is_json else _plain(text)
    if not prompts:
        raise InputError(f"{path}: lists no prompts")
    return prompts


def _plain(text: str) -> list[ListedPrompt]:
    lines = {at: line.strip() for at, line in enumerate(text.split("\n"))}
    lines = {at: line for at, line in lines.items() if line and not _NO_PROMPT.match(line)}
    if lines and heading_key(lines[min(lines)]) in _RANKS:
        del lines[min(lines)]
    for marked in (_NUMBERED, _BULLETED):
        found = {at: match for at, line in lines.items() if (match := marked.fullmatch(line))}
        if len(found) == len(lines):
            return [ListedPrompt(match[2], match[1], at) for at, match in found.items()]
    return [ListedPrompt(line, line=at) for at, line in lines.items()]


def _table_records(path: Path) -> Iterator[tuple[str, Fields]]:
    table = read_table(path, {key: [] for key in (*_PROMPT_KEYS, *_ID_KEYS, *_LABEL_KEYS)})
    header = set(map(heading_key, table.headings.values()))
    for row in table.rows:
        cells = [cell for cell in row.cells.values() if cell]
        # Files joined end to end repeat their header.
        if set(map(heading_key, cells)) != header and cells != ["```"]:
            yield f"line {row.line}", row.cells


def _json_records(path: Path, text: str) -> Iterator[tuple[str, Fields]]:
    values = list(json_values(path, text))
    whole = values[0][1] if len(values) == 1 else None
    if not isinstance(whole, dict) or isinstance(whole.get(_prompt_key(whole) or ""), str):
        yield from ((f"line {line}", _as_fields(value)) for line, value in values)
    elif lists := {name: each for name, each in whole.items() if isinstance(each, list)}:
        # {"prompts": [...]}, or a list for each label.
        for name, members in lists.items():
            label = {"tags": name} if len(lists) > 1 else {}
            yield from ((name, {**label, **_as_fields(each)}) for each in members)
    else:
        yield from ((key, {"id": key, **_as_fields(each)}) for key, each in whole.items())


def _as_fields(value: object) -> Fields:
    return value if isinstance(value, dict) else {"prompt": value}


def _prompt_key(fields: Fields) -> str | None:
    known = [key for key in fields if heading_key(key) in _RANKS]
    return min(known, key=lambda key: _RANKS[heading_key(key)], default=None)


def _labelled(path: Path, records: list[tuple[str, Fields]]) -> list[ListedPrompt]:
    values = defaultdict[str, set[str]](set)
    for _, fields in records:
        for key, value in fields.items():
            if len(values[key]) <= _MAX_LABEL_VALUES:
                values[key].add(json.dumps(value, ensure_ascii=False))
    id_keys = [key for key in values if heading_key(key) in _IDS]
    label_keys = [key for key in values if heading_key(key) in _LABELS]
    other_label_keys = [
        key
        for key, own in values.items()
        if heading_key(key) not in {*_IDS, *_LABELS, *_RANKS, "seed"}
        and len(own) <= _MAX_LABEL_VALUES
        and all(len(each) <= _MAX_LABEL_CHARS and each[0] not in "[{" for each in own)
    ]
    prompts = []
    for place, fields in records:
        if not (text := as_text(fields.get(_prompt_key(fields) or ""))):
            raise InputError(f"{path}: {place}: has no prompt, only {', '.join(list(fields)[:10])}")
        tags = [tag for key in label_keys for tag in _labels(fields.get(key))]
        tags += [f"{key}:{value}" for key in other_label_keys if (value := as_text(fields.get(key)))]
        own_id = as_text(fields.get(id_keys[0])) if id_keys else ""
        prompts.append(ListedPrompt(text, own_id, tags=tuple(tags)))
    return prompts


def _labels(value: object) -> list[str]:
    """Of an object, its keys: EvalCrafter has {"count": "2 dogs"}."""
    return list(map(as_text, value)) if isinstance(value, list | dict) else split_tags(as_text(value))
