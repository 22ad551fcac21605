"""Settling a brief's cues into its expectations and its shot plan."""

from bisect import bisect
from collections import defaultdict
from typing import Any

from cineeval.brief.cues import Cue
from cineeval.brief.model import MANY_SHOTS, Expectations, PlannedShot, Quote, ShotRequest
from cineeval.brief.plan.beats import are_beats, timed_beats, within_beats
from cineeval.brief.plan.count import scripted_duration, scripted_shots, with_partial_takes, with_told_cuts
from cineeval.brief.plan.fades import fades_between, inner_fades_as_joins
from cineeval.brief.plan.order import sequence
from cineeval.brief.plan.script import ScriptEntry
from cineeval.brief.quotes import value_text

_LOOKS = ("temperature", "key", "depth")  # each holds one value
_FLAGS = ("rack_focus", "silent", "sound", "no_characters", "motion")
# A scripted shot's own length, silence or emptiness says nothing of the film's.
_OF_THE_FILM = ("shots", "one_take", "several_shots", "duration", "silent", "no_characters", "pace")
_OPENING_LETTERS = 3  # room for a unit of time or a short word before "dissolve to"
_SAME_SHAPE = 1.03  # 832x480 is called 16:9
_TRIMMED = " \t\n:：,，;；|-–—*#[【(（]】"


def gather(
    text: str, folded: str, cues: list[Cue], entries: list[ScriptEntry]
) -> tuple[Expectations, list[PlannedShot], list[Quote]]:
    """What the brief asks of the whole and of each shot, and the words that each expectation came from."""
    beats: list[ScriptEntry] = []
    cues = with_partial_takes(folded, cues)
    one_take = [cue for cue in cues if cue.field == "one_take"]
    counted = [cue for cue in _placed(cues, entries)[None] if cue.field == "shots"]
    if entries and are_beats(folded, entries, cues, _shots(counted + one_take)):
        beats = [] if entries[0].form == "prose" else entries
        entries = []
        cues = within_beats(cues, beats)
    cues = _with_motion(inner_fades_as_joins(cues, entries) if entries else with_told_cuts(folded, cues))
    by_shot = _placed(cues, entries)
    general = by_shot.pop(None, [])
    in_shots = [cue for own in by_shot.values() for cue in own]
    whole = general + scripted_shots(folded, entries, in_shots) + scripted_duration(entries or beats)
    in_shots = [cue for cue in in_shots if cue.field not in _OF_THE_FILM]
    expect = _expectations(whole, in_shots)
    expect.fades_between = fades_between(folded, cues)
    plan = _plan(text, entries, by_shot, general)
    for shot in plan:
        own = by_shot.get(shot.number, [])
        shot.sequence = sequence(folded, own)
        asked = [cue for cue in own if cue.field in ShotRequest.model_fields]
        shot.suggested = _suggested(asked, expect, has_plan=True)
    is_cut = plan or (expect.shots or (1, 1))[1] > 1 or _values(cues, "transitions")
    if not is_cut and not (beats and beats[0].form == "act"):
        expect.sequence = sequence(folded, general, [beat.start for beat in beats])
    expect.beats = timed_beats(cues, beats, expect.duration)
    expect.suggested = _suggested(whole + in_shots, expect, has_plan=bool(plan))
    if entries and entries[0].form == "prose" and not expect.shots:
        expect.suggested.append("shots")
    if plan and expect.duration:
        _end_with_the_video(plan[-1], expect.duration)
    return expect, plan, _sources(text, whole + in_shots, by_shot, expect)


def _end_with_the_video(last: PlannedShot, duration_s: float) -> None:
    if last.start_time and not last.end_time and last.start_time < duration_s:
        last.end_time = duration_s


def _sources(
    text: str, cues: list[Cue], by_shot: dict[int | None, list[Cue]], expect: Expectations
) -> list[Quote]:
    """The first words that ask for each thing, of the whole and of each shot."""
    shot_of = {cue: number for number, own in by_shot.items() for cue in own}
    sources: dict[tuple[str, str, int | None], Quote] = {}
    for cue in cues:
        for field, value in _stated(cue, expect, cue in shot_of):
            source = Quote(
                field=field, value=value, words=text[cue.start : cue.end].strip(), shot=shot_of.get(cue)
            )
            sources.setdefault((field, value, source.shot), source)
    return list(sources.values())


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


def _with_motion(cues: list[Cue]) -> list[Cue]:
    """One cue stands for all that moves. Where a still picture is asked for, only the camera can."""
    moving = [cue for cue in cues if cue.field == "moves" and cue.value not in ("static", "handheld")]
    if not any((cue.field, cue.value) == ("effects", "still") and not cue.partial for cue in cues):
        moving += [cue for cue in cues if cue.field == "motion"]
    first = [Cue("motion", "true", cue.start, cue.end) for cue in moving if not cue.suggested][:1]
    return sorted([cue for cue in cues if cue.field != "motion"] + first, key=lambda cue: cue.start)


def _suggested(cues: list[Cue], expect: Expectations, has_plan: bool) -> list[str]:
    """The fields and moves that no cue requires. Without a plan, a look asked of one part fits no shot."""
    is_required: dict[str, bool] = {}
    for cue in cues:
        is_firm = not cue.suggested and (has_plan or not (cue.partial and cue.field in _LOOKS))
        for field, value in _stated(cue, expect, in_shot=has_plan):
            name = value if field == "moves" else field
            is_required[name] = is_required.get(name, False) or is_firm
    return [name for name, required in is_required.items() if not required]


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
        **{field: _only(_values(cues, field)) for field in _LOOKS},
    }


def _expectations(whole: list[Cue], in_shots: list[Cue]) -> Expectations:
    cues = sorted(
        whole + [cue for cue in in_shots if cue.field != "forbidden_moves"], key=lambda cue: cue.start
    )
    look = _look(cues)
    everywhere = _look([cue for cue in whole if not cue.partial])
    for field in _LOOKS:
        look[field] = everywhere[field] or look[field]
    partial = [move for move in look["moves"] if move not in everywhere["moves"]]
    partial += [field for field in _LOOKS if look[field] and not everywhere[field]]
    usual_joins = _values([cue for cue in whole if not cue.partial], "transitions")
    partial += [kind for kind in _values(whole, "transitions") if kind not in usual_joins]
    lasting = _values([cue for cue in cues if not cue.partial], "effects")
    partial += [effect for effect in _values(cues, "effects") if effect not in lasting]
    # One push-in meets a request for a push-in; one still shot does not meet a request for a still camera.
    only_static = look["moves"] == ["static"] and not any(cue.hedged for cue in whole)
    of_every_shot = [cue for cue in whole if (cue.every_shot or only_static) and not cue.partial]

    shots = _shots(whole)
    paces = _values(whole, "pace")
    changes = "variable" in paces or {"fast", "slow"} <= set(paces)
    pace: Any = "long_take" if shots == (1, 1) else "variable" if changes else next(iter(paces), None)
    edge_fades = _values(cues, "edge_fades")
    silent = bool(_values([cue for cue in whole if not cue.partial], "silent"))
    lengths = _values([cue for cue in whole if not cue.suggested], "duration")
    scripted = _only(_values(whole, "scripted_duration"))
    return Expectations(
        **look,
        partial=partial,
        every_shot=_values(of_every_shot, "moves"),
        shots=shots,
        pace=pace,
        transitions=list(dict.fromkeys(_values(cues, "transitions") + ["fade"] * bool(edge_fades))),
        edge_fades=edge_fades,
        duration=_only(lengths) or scripted or _only(_values(whole, "duration")),
        silent=silent,
        sound=not silent and bool(_values(cues, "sound")),
        no_characters=bool(_values([cue for cue in whole if not cue.partial], "no_characters")),
        effects=_values(cues, "effects"),
        aspect=_aspect(_values(cues, "aspect")),
        motion=bool(_values(cues, "motion")),
    )


def _aspect(ranges: list[tuple[float, float]]) -> tuple[float, float] | None:
    """The narrowest shape, if the others allow it: "vertical, 9:16". Two shapes are two deliverables."""
    narrowest = min(ranges, key=lambda each: each[1] - each[0], default=None)
    agrees = narrowest and all(
        low / _SAME_SHAPE <= narrowest[0] <= high * _SAME_SHAPE for low, high in ranges
    )
    return narrowest if agrees else None


def _shots(cues: list[Cue]) -> tuple[int, int] | None:
    """A stated count comes first, then a script's, then a single take or a montage."""
    counts: list[tuple[int, int]] = _values(cues, "shots")
    scripted: tuple[int, int] | None = _only(_values(cues, "scripted_shots"))
    if counts:
        low, high = max(low for low, _ in counts), min(high for _, high in counts)
        # Counts that disagree are a total and its parts: "six shots, with two close shots".
        stated = (low, high) if low <= high else max(counts)
        return scripted if scripted and scripted[0] > stated[1] else stated
    one_take = any(cue.field == "one_take" and not cue.partial for cue in cues)
    several = (2, MANY_SHOTS) if _values(cues, "several_shots") else None
    return scripted or ((1, 1) if one_take else several)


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
        for field in _LOOKS:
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
    if field == "several_shots":
        return [("shots", "2+")] if expect.shots == (2, MANY_SHOTS) else []
    settled = getattr(expect, field)
    if field in ("shots", "aspect"):
        agrees = settled and cue.value[0] <= settled[0] and settled[1] <= cue.value[1]
        implied = [("pace", "long_take")] if field == "shots" and settled == (1, 1) else []
        return [(field, value_text(field, settled)), *implied] if agrees else []
    if field == "duration":
        return [(field, f"{settled:g}")] if settled == cue.value else []
    if field in _FLAGS:
        return [(field, "true")] if settled else []
    if field == "pace" and settled == "variable":
        return [(field, settled)]
    kept = settled if isinstance(settled, list) else [settled]
    stated = [(field, value) for value in cue.value.split() if in_shot or value in kept]
    return [*stated, ("transitions", "fade")] if field == "edge_fades" else stated
