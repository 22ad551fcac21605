"""Telling a list of prompts from one brief, when it was given as the brief."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from cineeval.batch.inputs.listing import JSON_SUFFIXES, TABLE_SUFFIXES
from cineeval.batch.inputs.matching import PromptIndex, is_only_a_number, number_in
from cineeval.batch.inputs.prompt_list import read_prompt_list
from cineeval.errors import InputError
from cineeval.files import read_text
from cineeval.tables import MAX_FILE_BYTES

# A brief of this many lines has paragraphs, headings, labels or times. A list of prompts has next to none.
_MANY_LINES, _MAX_SHARE_MARKED = 20, 0.1
_BRIEF_LINE = re.compile(
    r"$|[#*\-•\[【(（|]|[\d一二三四五六七八九十]+[.)、:：–-]|[^,，.。]{1,24}[:：]|(?:shot|scene|镜头) ?\d",
    re.IGNORECASE,
)
_STORYBOARD_FIELD = re.compile(r"shot|scenes|duration|camera|time|镜头|镜号|分镜|时长|运镜", re.IGNORECASE)


def length_as_list(file: Path, names: Sequence[PurePosixPath]) -> int:
    """How many prompts the file lists for the videos `names`; 0 if it is one brief."""
    try:
        index = PromptIndex(file, read_prompt_list(file))
        has_marks = _has_a_briefs_marks(file)
    except InputError:
        return 0
    count = len(index.prompts)
    with suppress(InputError):
        if len({index.by_name(name) for name in names} - {None}) > 1:
            return count
    one_each = count > 2 and len({number_in(name) for name in names if is_only_a_number(name)}) == count
    return count if not has_marks and (count >= _MANY_LINES or one_each) else 0


def _has_a_briefs_marks(file: Path) -> bool:
    text = read_text(file, max_bytes=MAX_FILE_BYTES).strip()
    lines = text.split("\n")
    if file.suffix.lower() in JSON_SUFFIXES:
        return any(map(_STORYBOARD_FIELD.match, set(re.findall(r'"([^"\n]{1,30})"\s{0,9}:', text))))
    if file.suffix.lower() in TABLE_SUFFIXES:
        return bool(_STORYBOARD_FIELD.search(lines[0]))
    return sum(bool(_BRIEF_LINE.match(line.strip())) for line in lines) > _MAX_SHARE_MARKED * len(lines)
