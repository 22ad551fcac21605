"""Timed beats, from the brief's words to the retake."""

from dataclasses import replace

import pytest

from cineeval.brief.corrected import load_reading
from cineeval.brief.reader import parse_brief
from cineeval.errors import InputError
from cineeval.measure.analysis import CameraSpan
from cineeval.rubric.loader import load_rubric
from cineeval.score.retakes.collect import collect_retakes
from cineeval.score.screening import Screening
from tests.builders import analysis, shot

FILM = load_rubric("film")
SCRIPT = "[0-3s] A robot sits on a crate.\n[3-6s] {} its hand.\n[6-12s] It waves.\n[12-20s] It stands."
PUSH_IN = parse_brief(SCRIPT.format("Push in to"))


def take(*parts):
    """One shot, from pairs of a move and the second at which it ends."""
    starts = [0, *(end for _, end in parts)]
    spans = [
        CameraSpan(start, end, move, [move], "static" if move == "static" else "slow")
        for start, (move, end) in zip(starts, parts, strict=False)
    ]
    whole = shot(0, starts[-1], moves=[move for move, _ in parts if move not in ("static", "unknown")])
    return analysis([replace(whole, camera=replace(whole.camera, spans=spans))])


def retakes(video, brief=PUSH_IN):
    found = collect_retakes(Screening(video, brief), FILM).retakes
    return [(each.start_time, each.end_time, each.found) for each in found if each.kind == "camera"]


def test_beats_keep_their_times_and_ask_for_no_cut():
    beats = [(beat.start_time, beat.end_time, beat.moves) for beat in PUSH_IN.expect.beats]
    assert beats == [(0, 3, []), (3, 6, ["in"]), (6, 12, []), (12, 20, [])]
    assert (PUSH_IN.plan, PUSH_IN.expect.shots) == ([], None)


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([("static", 3), ("in", 6), ("static", 20)], []),
        ([("static", 8), ("in", 11), ("static", 20)], []),  # late, but nearby
        ([("static", 15), ("in", 20)], [(3, 6, "the camera is static")]),
        ([("out", 15), ("in", 20)], [(3, 6, "a pull-out")]),
        ([("left", 15), ("in", 20)], []),  # neither locked nor reversed
        ([("static", 6), ("unknown", 15), ("in", 20)], []),
        ([("static", 6), ("handheld", 15), ("in", 20)], []),
        ([("static", 20)], [(0, 20, "the camera is static")]),
        ([("static", 12), ("in", 18), ("static", 40)], []),  # twice as long, and stretched
        ([("static", 3), ("in", 6), ("static", 60)], []),  # longer, with the times as written
        ([("static", 30), ("in", 40)], [(6, 12, "the camera is static")]),
    ],
)
def test_a_move_is_looked_for_round_its_beat(parts, expected):
    assert retakes(take(*parts)) == expected


def test_an_orbit_is_missed_only_where_nothing_near_it_moves():
    orbit = parse_brief(SCRIPT.format("The camera slowly orbits"))
    assert retakes(take(("static", 15), ("left", 20)), orbit) == [(3, 6, "the camera is static")]
    assert retakes(take(("static", 8), ("left", 20)), orbit) == []


def test_a_user_can_strike_out_a_move_or_only_suggest_it():
    for change in ({"moves": []}, {"suggested": ["in"]}):
        corrected = PUSH_IN.model_copy(update={"expect": PUSH_IN.expect.model_copy(update=change)})
        assert retakes(take(("static", 15), ("in", 20)), corrected) == []


def test_a_beat_that_ends_before_it_starts_is_refused():
    with pytest.raises(InputError, match=r"expect\.beats\.3"):
        load_reading(PUSH_IN.model_dump_json().replace('"end_time":20.0', '"end_time":0'))


def test_one_take_may_deliver_a_timed_plan_but_not_without_its_move():
    script = parse_brief("0-5s: wide shot of a pier, static camera\n5-10s: the camera pushes in on a gull")
    assert len(script.plan) == 2
    assert retakes(take(("static", 5), ("in", 10)), script) == []
    assert retakes(take(("static", 10)), script) == [(0, 10, "the camera is static")]
