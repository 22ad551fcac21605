"""Finding a shot script: where each shot's text lies, and its times."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from cineeval.brief.numbers import to_int, to_seconds
from cineeval.brief.sections import Heading, item_number
from cineeval.brief.vocabulary import lead_in, words

_LONGEST_STEP_S = 120  # between start times; further apart, they are times of day


@dataclass(frozen=True)
class ScriptEntry:
    """One stretch of text about one shot. A shot has several if several modules go through the shots."""

    number: int
    start: int
    body: int  # where the marker ends
    end: int = 0
    times: tuple[float, float | None] | None = None
    form: Literal["marked", "scene", "act", "timed", "prose"] = "marked"  # what sets it apart


def find_runs(text: str) -> list[list[ScriptEntry]]:
    """Each series of markers that counts up from shot 1. The entries do not know their ends yet."""
    for find in (_tagged, _numbered, _cut_tokens, _timed, _started, _acts, _listed):
        runs: list[list[ScriptEntry]] = []
        for entry in find(text):
            if runs and entry.number in (0, runs[-1][-1].number + 1):  # 0 is "the last shot"
                runs[-1].append(replace(entry, number=runs[-1][-1].number + 1))
            elif entry.number == 1:
                runs.append([entry])
        if runs := [run for run in runs if len(run) > 1 and not _only_mentioned(text, run)]:
            return runs
    return []


def _only_mentioned(text: str, run: list[ScriptEntry]) -> bool:
    """Whether this is "the first shot ... the last shot", which leaves open how many lie between."""
    return len(run) == 2 and bool(words("last_shot").search(text, run[1].start, run[1].body + 1))


def _tagged(text: str) -> list[ScriptEntry]:
    tags = list(words("shot_tag").finditer(text))
    from_zero = bool(tags) and int(tags[0]["number"]) == 0
    return [ScriptEntry(int(tag["number"]) + from_zero, *tag.span()) for tag in tags]


def _acts(text: str) -> list[ScriptEntry]:
    return [
        ScriptEntry(to_int(match["a"] or match["b"]), *match.span(), form="act")
        for match in words("act_marker").finditer(text)
    ]


def _numbered(text: str) -> list[ScriptEntry]:
    entries: list[ScriptEntry] = []
    for match in words("shot_marker").finditer(text):
        if match["opener"] and entries:
            continue
        before = lead_in("timed_lead", text, match.start(), reach=40)
        entry = ScriptEntry(_shot_number(match), (before or match).start(), match.end())
        entries.append(replace(entry, form="scene") if words("scene_marker").search(match[0]) else entry)
    return entries


def _shot_number(marker: re.Match[str]) -> int:
    if marker["letter"]:
        return ord(marker["letter"]) - ord("a") + 1
    return 0 if marker["last"] else 1 if marker["opener"] else to_int(next(filter(None, marker.groups())))


def _cut_tokens(text: str) -> list[ScriptEntry]:
    cuts = list(words("shot_cut").finditer(text))
    if not cuts:
        return []
    captions = words("shot_captions").search(text, 0, cuts[0].start())
    first = captions.end() if captions else text.rfind("\n", 0, max(0, cuts[0].start() - 2)) + 1
    return [
        ScriptEntry(1, first, first),
        *(ScriptEntry(number, *cut.span()) for number, cut in enumerate(cuts, 2)),
    ]


def _time_span(match: re.Match[str]) -> tuple[float, float] | None:
    start, end = to_seconds(match["start"]), to_seconds(match["end"])
    is_time = match["unit"] or match["unit_a"] or match["unit_b"] or ":" in match["end"]
    return (start, end) if is_time and start < end else None


def _timed(text: str) -> list[ScriptEntry]:
    entries: list[ScriptEntry] = []
    reached = None
    for match in words("time_range").finditer(text):
        if not (times := _time_span(match)):
            continue
        # People write both 0-3, 3-6 and 1-3, 4-6.
        if reached is not None and 0 <= times[0] - reached <= 1:
            number = entries[-1].number + 1
        elif times[0] <= 1:
            number = 1
        else:
            continue
        reached = times[1]
        entries.append(ScriptEntry(number, *match.span(), form="timed"))
    return entries


def _started(text: str) -> list[ScriptEntry]:
    """Shots marked by their start times alone."""
    entries: list[ScriptEntry] = []
    reached_s = 0.0
    for match in words("start_marker").finditer(text):
        start_s = to_seconds(match["at"])
        if start_s == 0:
            number = 1
        elif entries and 0 < start_s - reached_s <= _LONGEST_STEP_S:
            number = entries[-1].number + 1
        else:
            continue
        reached_s = start_s
        entries.append(ScriptEntry(number, *match.span(), form="timed"))
    return entries


def _listed(text: str) -> list[ScriptEntry]:
    entries: list[ScriptEntry] = []
    for item in words("list_item").finditer(text):
        number = item_number(item)
        titled = number == 1 and (
            lead_in("shot_list_title", text, item.start()) or words("shot_size").match(text, item.end())
        )
        if titled or (entries and number == entries[-1].number + 1):
            entries.append(ScriptEntry(number, *item.span()))
        elif entries:
            break
    return entries


def close_run(text: str, run: list[ScriptEntry], headings: list[Heading], limit: int) -> list[ScriptEntry]:
    """`run` with each entry's end and times. `headings` are those from its start up to `limit`."""
    closed = [replace(entry, end=after.start) for entry, after in pairwise(run)]
    closed.append(replace(run[-1], end=_last_end(text, closed, run[-1], headings, limit)))
    if starts_s := _start_times(text, closed):
        spans = zip(starts_s, [*starts_s[1:], None], strict=True)
        return [replace(entry, times=times) for entry, times in zip(closed, spans, strict=True)]
    timed = []
    reached: float | None = 0.0
    for entry in closed:
        times = _times(text, entry, reached)
        reached = times[1] if times else None
        timed.append(replace(entry, times=times))
    return timed


def _start_times(text: str, entries: list[ScriptEntry]) -> list[float]:
    """When each shot starts, if that is all that the script says of time. Lengths never begin with 0."""
    starts_s: list[float] = []
    for entry in entries:
        found = words("start_time").search(text, entry.start, entry.end)
        if not found or _times(text, entry, None) or words("keyed_times").search(text, entry.body, entry.end):
            return []
        start_s = to_seconds(found["at"])
        is_in_order = start_s > starts_s[-1] if starts_s else start_s == 0
        if not is_in_order:
            return []
        starts_s.append(start_s)
    return starts_s


def _last_end(
    text: str, earlier: list[ScriptEntry], last: ScriptEntry, headings: list[Heading], limit: int
) -> int:
    """The last shot has no marker after it, so it is taken to be written like the others."""
    inner = {heading.module for heading in headings if heading.start < last.start}
    bodies = [text[entry.body : entry.end].strip(" \t\n[(【*#-") for entry in earlier]
    several_lines = any("\n" in body for body in bodies)
    first_word = re.compile(r"\w").search(text, last.body, limit)
    position = first_word.start() if first_word else limit
    ends = [limit]
    if stop := re.compile(r"\n[ \t]*\n" if several_lines else r"\n").search(text, position, limit):
        ends.append(stop.start())
    if not (several_lines and any(inner)):
        ends += [h.start for h in headings if h.start > position and h.module and h.module not in inner]
    end = min(ends)
    if words("shot_tag").match(text, last.start):
        return end  # each is a whole prompt, whose "throughout the video" means its own shot
    for stop in words("sentence_end").finditer(text, position, end):
        if words("about_every_shot").match(text, stop.end(), end):
            return stop.end()
    return end


def _times(text: str, entry: ScriptEntry, reached: float | None) -> tuple[float, float] | None:
    for name in ("time_pair", "time_range"):
        for match in words(name).finditer(text, entry.start, entry.end):
            if times := _time_span(match):
                return times
    if reached is None:
        return None
    if keyed := words("keyed_times").search(text, entry.body, entry.end):
        start, end = to_seconds(keyed["start"]), to_seconds(keyed["end"])
        return (start, end) if start < end else None
    length = words("shot_length").search(text, entry.body, entry.end)
    length_s = float(length["length"]) if length else 0
    return (reached, reached + length_s) if length_s else None
