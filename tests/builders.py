"""Synthetic measurements and briefs, for tests that need no video."""

from dataclasses import replace
from itertools import accumulate, pairwise
from statistics import fmean, pstdev

from cineeval.brief.model import Brief, Expectations, PlannedShot
from cineeval.measure import analysis as measured
from cineeval.measure.features.rhythm import pace_of

FPS = 24
SOUND = measured.Audio(rms=0.1, silence_ratio=0.1, sync_offset=None, silent=False)
_SPEEDS = {"static": 0.0, "very_slow": 0.003, "slow": 0.01, "medium": 0.03, "fast": 0.08}


def shot(
    start=0.0,
    end=2.0,
    *,
    move="static",
    moves=None,
    speed=None,
    brightness=0.5,
    red_blue=1.0,
    depth="deep",
    rack=False,
):
    """A shot from `start` to `end` seconds. Its key and temperature follow from the two figures."""
    moves = moves or [move]
    speed = speed or ("static" if moves[0] == "static" else "slow")
    known = moves[0] != "unknown"
    return measured.Shot(
        start_frame=round(start * FPS),
        end_frame=round(end * FPS),
        start_time=float(start),
        end_time=float(end),
        key_frame=round((start + end) / 2 * FPS),
        key_time=(start + end) / 2,
        camera=measured.Camera(moves[0], moves, _SPEEDS[speed], speed, 1.0)
        if known
        else measured.Camera("unknown", [], None, None, None),
        light=measured.Light(
            brightness=brightness,
            red_blue_ratio=red_blue,
            global_contrast=0.9,
            local_contrast=0.2,
            light_ratio=4.0,
            temperature="warm" if red_blue > 1.3 else "cool" if red_blue < 0.8 else "neutral",
            key="high" if brightness > 0.6 else "low" if brightness < 0.4 else "mid",
            quality="medium",
            source="top",
        ),
        palette=[measured.Swatch((84, 90, 96), 0.6), measured.Swatch((200, 170, 120), 0.4)],
        dominant_hue=104,
        focus=measured.Focus([[100.0] * 8 for _ in range(8)], (3, 4), depth, rack),
        composition=measured.Composition(symmetry=0.3, balance=0.9),
    )


def shots(*durations, **look):
    """Consecutive shots of these lengths, all with the same look."""
    return [shot(start, end, **look) for start, end in pairwise([0, *accumulate(durations)])]


def defect(kind, start=1.0, end=1.5, severity="major"):
    frames = [] if kind in ("clipping", "dropout") else [round(start * FPS)]
    return measured.Defect(kind, start, end, severity, frames)


def _transition(kind, time_s):
    reach_s = 0 if kind == "cut" else 0.25
    start, end = time_s - reach_s, time_s + reach_s
    return measured.Transition(kind, round(start * FPS), round(end * FPS), time_s, start, end)


def analysis(shot_list=None, *, transitions="cut", audio=None, **fields):
    """An Analysis of these shots, joined by one type of transition or a list. `fields` replace the rest."""
    shot_list = shot_list or [shot()]
    first, last = shot_list[0], shot_list[-1]
    durations = [each.duration for each in shot_list]
    kinds = [transitions] * (len(shot_list) - 1) if isinstance(transitions, str) else transitions
    built = measured.Analysis(
        video=measured.Video(640, 360, last.end_frame, last.end_time, FPS, has_audio=audio is not None),
        shots=shot_list,
        transitions=[
            _transition(kind, each.start_time) for kind, each in zip(kinds, shot_list[1:], strict=True)
        ],
        edge_fades=[],
        rhythm=measured.Rhythm(
            fmean(durations), pstdev(durations), min(durations), max(durations), pace_of(durations)
        ),
        overall=measured.Overall(
            first.camera, first.light, first.palette, first.dominant_hue, first.focus, first.composition
        ),
        color_continuity=[
            measured.Continuity((index, index + 1), 0.9, 0.02, same_scene=True)
            for index in range(len(shot_list) - 1)
        ],
        defects=[],
        audio=audio,
        curves=measured.Curves([0.5] * 20, [0.1] * 20 if audio else []),
        warnings=[],
    )
    return replace(built, **fields)


def brief(text="A fox crosses a frozen lake.", *, plan=(), modules=None, **expect):
    """A Brief that expects `expect`. `plan` holds a dict of PlannedShot fields for each scripted shot."""
    planned = [PlannedShot(number=number, **fields) for number, fields in enumerate(plan, 1)]
    if planned:
        expect.setdefault("shots", (len(planned), len(planned)))
        expect.setdefault("moves", list(dict.fromkeys(move for each in planned for move in each.moves)))
        looks = ("temperature", "key", "depth")
        own = {name: value for each in planned for name in looks if (value := getattr(each, name))}
        partial = [name for name in own if name not in expect]
        expect.setdefault("partial", [move for each in planned for move in each.moves] + partial)
        expect = own | expect
        kinds = [each.transition for each in planned if each.transition]
        expect.setdefault("transitions", list(dict.fromkeys(kinds)))
    return Brief(text=text, modules=modules or {}, expect=Expectations(**expect), plan=planned)
