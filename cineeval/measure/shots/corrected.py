"""A shot list that a user has corrected: `analyze --json`, or the exported CSV, edited."""

import json
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from cineeval.errors import InputError
from cineeval.files import read_text
from cineeval.measure.analysis import FORMAT, MAX_FILE_BYTES
from cineeval.tables import Row, read_table

_COLUMNS = {
    "start_frame": ("first frame", "起始帧", "开始帧"),
    "start_time": ("start", "start time (s)", "start (s)", "起始时间", "开始时间", "入点"),
}
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,4}):(\d\d?(?:\.\d{1,9})?)", re.ASCII)


@dataclass(frozen=True)
class _Start:
    where: str
    frame: Decimal | None
    time_s: Decimal | None


def read_shot_starts(path: Path, times_s: Sequence[float]) -> list[int]:
    """The first frame of each shot, in order and from 0. `times_s` holds the time of each frame.

    Only the starts are read, so deleting a row joins two shots and adding one splits a shot.
    """
    starts = _from_json(path) if path.suffix.lower() == ".json" else _from_table(path)
    places: dict[int, str] = {}
    for start in starts:
        frame = _frame_of(start, times_s, f"{path}: {start.where}")
        if frame in places:
            raise InputError(f"{path}: {start.where}: starts at frame {frame}, as does {places[frame]}")
        places[frame] = start.where
    if not places:
        raise InputError(f"{path}: lists no shots")
    return sorted({0, *places})


def _frame_of(start: _Start, times_s: Sequence[float], where: str) -> int:
    frame, time_s, count = start.frame, start.time_s, len(times_s)
    if frame is not None and (frame < 0 or 0 < count <= frame or frame != frame.to_integral_value()):
        last = f" to {count - 1}" if count else ""
        raise InputError(f"{where}: start_frame: {frame} is not one of the video's frames, from 0{last}")
    if time_s is None or not count:
        if frame is None:
            raise InputError(f"{where}: needs a start_frame" + " or a start_time" * bool(count))
        return int(frame)

    after = min(bisect_left(times_s, float(time_s)), count - 1)
    nearest = min(max(after - 1, 0), after, key=lambda index: abs(times_s[index] - float(time_s)))
    if time_s < 0 or time_s > times_s[-1] + (times_s[-1] - times_s[max(count - 2, 0)]) / 2:
        raise InputError(f"{where}: start_time: {time_s} s is outside the video, 0 to {times_s[-1]:.3f} s")
    if frame is not None and frame != nearest:
        raise InputError(
            f"{where}: start_time {time_s} is frame {nearest}, but start_frame is {frame}; "
            "clear the one that is out of date"
        )
    return nearest


def _from_table(path: Path) -> Iterator[_Start]:
    for row in read_table(path, _COLUMNS).rows:
        yield _Start(f"line {row.line}", row.number("start_frame"), _seconds(row))


def _seconds(row: Row) -> Decimal | None:
    if clock := _CLOCK.fullmatch(unicodedata.normalize("NFKC", row["start_time"])):
        hours, minutes, seconds = (Decimal(part or 0) for part in clock.groups())
        return (hours * 60 + minutes) * 60 + seconds
    return row.number("start_time")


def _from_json(path: Path) -> Iterator[_Start]:
    text = read_text(path, max_bytes=MAX_FILE_BYTES)
    try:
        document = json.loads(text, parse_float=Decimal, parse_int=Decimal)
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise InputError(f"{path}: is not valid JSON ({error})") from error
    if isinstance(document, dict):
        if isinstance(document.get("format"), Decimal) and document["format"] > FORMAT:
            raise InputError(f"{path}: has format {document['format']}, which needs a newer cineeval")
        analysis = document.get("analysis")  # a report holds one
        document = (analysis if isinstance(analysis, dict) else document).get("shots")
    if not isinstance(document, list):
        raise InputError(f"{path}: has no list of shots, as `cineeval analyze --json` writes")
    for number, shot in enumerate(document, 1):
        values = [shot.get(key) for key in _COLUMNS] if isinstance(shot, dict) else [None, None]
        for key, value in zip(_COLUMNS, values, strict=True):
            if not isinstance(value, Decimal | None):
                raise InputError(f"{path}: shot {number}: {key}: {value!r} is not a number")
        yield _Start(f"shot {number}", *values)
