"""Settling a brief's cues into its expectations and its shot plan."""

from bisect import bisect
from collections import defaultdict
from typing import Any

from cineeval.brief.cues import Cue
from cineeval.brief.fades import fades_between, inner_fades_as_joins
from cineeval.brief.model import Expectations, PlannedShot, Quote
from cineeval.brief.quotes import range_text
from cineeval.brief.script import ScriptEntry

_ONE_OF = ("temperature", "key", "depth")
_FLAGS = ("rack_focus", "silent", "sound", "no_characters")
# A scripted shot's own length, silence or emptiness says nothing of the film's.
_OF_THE_FILM = ("shots", "one_take", "duration", "silent", "no_characters", "pace")
_OPENING_LETTERS = 3  # room for a unit of time or a short word before "dissolve to"
_TRIMMED = " \t\n:：,，;；|-–—*#[【(（]】"


def gather(
    text: str, cues: list[Cue], entries: list[ScriptEntry]
) -> tuple[Expectations, list[PlannedShot], list[Quote]]:
    """What the brief asks of the whole and of each shot, and the words that each expectation came from."""
    if entries and entries[0].form != "marked":
        stated = _shots(_placed(cues, entries)[None] + [cue for cue in cues if cue.field == "one_take"])
        if stated and not stated[0] <= entries[-1].number <= stated[1]:
            entries = []  # these are beats of the action, or only some of the shots
    cues = inner_fades_as_joins(cues, entries)
    by_shot = _placed(cues, entries)
    general = by_shot.pop(None, [])
    whole = general + _script_cues(entries)
    in_shots = [cue for own in by_shot.values() for cue in own if cue.field not in _OF_THE_FILM]
    expect = _expectations(whole, in_shots)
    expect.fades_between = fades_between(text, cues)
    plan = _plan(text, entries, by_shot, general)
    if (
        plan
        and plan[-1].start_time
        and not plan[-1].end_time
        and plan[-1].start_time < (expect.duration or 0)
    ):
        plan[-1].end_time = expect.duration

    shot_of = {cue: number for number, own in by_shot.items() for cue in own}
    sources: dict[tuple[str, str, int | None], Quote] = {}
    for cue in whole + in_shots:
        for field, value in _stated(cue, expect, cue in shot_of):
            source = Quote(
                field=field, value=value, words=text[cue.start : cue.end].strip(), shot=shot_of.get(cue)
            )
            sources.setdefault((field, value, source.shot), source)
    return expect, plan, list(sources.values())


def _placed(cues: list[Cue], entries: list[ScriptEntry]) -> defaultdict[int | None, list[Cue]]:
    """The cues by the shot whose text holds them; under None, those outside the script."""
    starts = [entry.start for entry in entries]
    placed: defaultdict[int | None, list[Cue]] = defaultdict(list)
    for cue in cues:
        index = bisect(starts, cue.start) - 1
        entry = entries[index] if index >= 0 and cue.start < entries[index].end else None
        if entry and entry.form == "prose" and (cue.field in _OF_THE_FILM or cue.every_shot):
            entry = None  # prose does not set its shots apart from what it says of them all
        placed[entry.number if entry else None].append(cue)
    return placed


def _script_cues(entries: list[ScriptEntry]) -> list[Cue]:
    if not entries or entries[0].form == "prose":
        return []  # prose need not name every cut
    last = max(entries, key=lambda entry: entry.number)
    cues = [Cue("scripted_shots", (last.number, last.number), last.start, last.body)]
    if last.times and last.times[1]:
        cues.append(Cue("scripted_duration", last.times[1], last.start, last.body))
    return cues


def _values(cues: list[Cue], field: str) -> list[Any]:
    return list(dict.fromkeys(cue.value for cue in cues if cue.field == field))


def _only(values: list[Any]) -> Any:
    return values[0] if len(values) == 1 else None


def _look(cues: list[Cue]) -> dict[str, Any]:
    moves = _values(cues, "moves")
    speeds = {move: list({cue.speed for cue in cues if cue.value == move and cue.speed}) for move in moves}
    forbidden = [move for named in _values(cues, "forbidden_moves") for move in named.split()]
    return {
        "moves": moves,
        "speeds": {move: asked[0] for move, asked in speeds.items() if len(asked) == 1},
        "forbidden_moves": [move for move in dict.fromkeys(forbidden) if move not in moves],
        "rack_focus": bool(_values(cues, "rack_focus")),
        **{field: _only(_values(cues, field)) for field in _ONE_OF},
    }


def _expectations(whole: list[Cue], in_shots: list[Cue]) -> Expectations:
    cues = sorted(
        whole + [cue for cue in in_shots if cue.field != "forbidden_moves"], key=lambda cue: cue.start
    )
    look = _look(cues)
    everywhere = _look([cue for cue in whole if not cue.partial])
    for field in _ONE_OF:
        look[field] = everywhere[field] or look[field]
    partial = [move for move in look["moves"] if move not in everywhere["moves"]]
    partial += [field for field in _ONE_OF if look[field] and not everywhere[field]]
    usual_joins = _values([cue for cue in whole if not cue.partial], "transitions")
    partial += [kind for kind in _values(whole, "transitions") if kind not in usual_joins]
    # One push-in meets a request for a push-in; one still shot does not meet a request for a still camera.
    only_static = look["moves"] == ["static"] and not any(cue.hedged for cue in whole)
    of_every_shot = [cue for cue in whole if (cue.every_shot or only_static) and not cue.partial]

    shots = _shots(whole)
    paces = _values(whole, "pace")
    changes = "variable" in paces or {"fast", "slow"} <= set(paces)
    pace: Any = "long_take" if shots == (1, 1) else "variable" if changes else next(iter(paces), None)
    edge_fades = _values(cues, "edge_fades")
    silent = bool(_values([cue for cue in whole if not cue.partial], "silent"))
    lengths = _values(whole, "duration")
    scripted = _only(_values(whole, "scripted_duration"))
    return Expectations(
        **look,
        partial=partial,
        every_shot=_values(of_every_shot, "moves"),
        shots=shots,
        pace=pace,
        transitions=list(dict.fromkeys(_values(cues, "transitions") + ["fade"] * bool(edge_fades))),
        edge_fades=edge_fades,
        duration=_only(lengths) or scripted,
        silent=silent,
        sound=not silent and bool(_values(cues, "sound")),
        no_characters=bool(_values([cue for cue in whole if not cue.partial], "no_characters")),
        effects=_values(cues, "effects"),
    )


def _shots(cues: list[Cue]) -> tuple[int, int] | None:
    """A stated count comes first, then a script's, then a single take."""
    counts: list[tuple[int, int]] = _values(cues, "shots")
    scripted: tuple[int, int] | None = _only(_values(cues, "scripted_shots"))
    if counts:
        low, high = max(low for low, _ in counts), min(high for _, high in counts)
        # Counts that disagree are a total and its parts: "six shots, with two close shots".
        stated = (low, high) if low <= high else max(counts)
        return scripted if scripted and scripted[0] > stated[1] else stated
    one_take = any(cue.field == "one_take" and not cue.partial for cue in cues)
    return scripted or ((1, 1) if one_take else None)


def _plan(
    text: str, entries: list[ScriptEntry], by_shot: dict[int | None, list[Cue]], general: list[Cue]
) -> list[PlannedShot]:
    general = [cue for cue in general if not cue.partial]
    everywhere = _look(general)
    parts: defaultdict[int, list[ScriptEntry]] = defaultdict(list)
    for entry in entries:
        parts[entry.number].append(entry)
    joins = _joins(text, entries, by_shot)
    usual_join = _only(_values(general, "transitions"))
    plan = []
    for number, own in sorted(parts.items()):
        look = _look(by_shot.get(number, []))
        for field in _ONE_OF:
            look[field] = look[field] or everywhere[field]
        start_time, end_time = next((entry.times for entry in own if entry.times), (None, None))
        plan.append(
            PlannedShot(
                **look,
                number=number,
                text="\n".join(text[entry.body : entry.end].strip(_TRIMMED) for entry in own),
                start_time=start_time,
                end_time=end_time,
                transition=joins.get(number, usual_join) if number > 1 else None,
            )
        )
    return plan


def _joins(text: str, entries: list[ScriptEntry], by_shot: dict[int | None, list[Cue]]) -> dict[int, Any]:
    """The transition into each shot. One that opens a shot's text leads into it; any other leads out."""
    starts = [entry.start for entry in entries]
    joins = {}
    for own in by_shot.values():
        for cue in own:
            if cue.field == "transitions":
                entry = entries[bisect(starts, cue.start) - 1]
                lead = text[entry.body : min(cue.start, entry.body + 40)]
                opens = sum(char.isalpha() for char in lead) <= _OPENING_LETTERS
                joins[entry.number + (not opens)] = cue.value
    return joins


def _stated(cue: Cue, expect: Expectations, in_shot: bool) -> list[tuple[str, str]]:
    """The fields that `cue` decided, and their values as text."""
    field = cue.field.removeprefix("scripted_")
    if field == "one_take":
        return [("shots", "1"), ("pace", "long_take")] if expect.shots == (1, 1) else []
    settled = getattr(expect, field)
    if field == "shots":
        agrees = settled and cue.value[0] <= settled[0] and settled[1] <= cue.value[1]
        return [(field, range_text(settled))] if agrees else []
    if field == "duration":
        return [(field, f"{settled:g}")] if settled == cue.value else []
    if field in _FLAGS:
        return [(field, "true")] if settled else []
    if field == "pace" and settled == "variable":
        return [(field, settled)]
    kept = settled if isinstance(settled, list) else [settled]
    stated = [(field, value) for value in cue.value.split() if in_shot or value in kept]
    return [*stated, ("transitions", "fade")] if field == "edge_fades" else stated
