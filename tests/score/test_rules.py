from fractions import Fraction
from typing import get_args

import pytest

from cineeval.brief.model import MANY_SHOTS
from cineeval.brief.reader import parse_brief
from cineeval.measure.analysis import Continuity, EdgeFade
from cineeval.rubric.schema import RuleName
from cineeval.score.rules import RULES, apply_rule
from cineeval.score.screening import Screening
from tests.builders import analysis, brief, defect, shot, shots


def rule(name, video, asked=None, span=None, lang="en"):
    return apply_rule(name, Screening(video, asked or brief(), lang), span)


def told(result):
    return [
        (each.numbers[0] if len(each.numbers) == 1 else None, each.asked, each.found)
        for each in result.misses
    ]


def test_every_rule_that_a_rubric_may_name_exists():
    assert set(RULES) == set(get_args(RuleName))


@pytest.mark.parametrize("name", ["camera", "focus", "light", "color", "transitions", "pace", "shot_count"])
def test_nothing_asked_gives_no_score(name):
    result = rule(name, analysis(shots(2, 2)))
    assert (result.score, result.misses) == (None, [])


@pytest.mark.parametrize(
    ("asked", "found", "score"),
    [
        ({"moves": ["in"]}, {"move": "in"}, 5),
        ({"moves": ["in"]}, {"moves": ["left", "in"]}, 4),
        ({"moves": ["in", "left"]}, {"moves": ["left", "in"]}, 5),
        ({"moves": ["in"]}, {"move": "static"}, 2),
        ({"moves": ["in"]}, {"move": "out"}, 1),
        ({"moves": ["in", "up"]}, {"move": "in"}, Fraction(7, 2)),
        ({"moves": ["in"], "speeds": {"in": "slow"}}, {"move": "in", "speed": "very_slow"}, 5),
        ({"moves": ["in"], "speeds": {"in": "slow"}}, {"move": "in", "speed": "fast"}, 3),
        ({"moves": ["static"]}, {"move": "static"}, 5),
        ({"moves": ["static"]}, {"move": "handheld"}, 2),
        ({"moves": ["static"]}, {"move": "left"}, 1),
        ({"moves": ["static", "left"]}, {"move": "left"}, 5),
        ({"moves": ["left", "right"]}, {"move": "static"}, 2),
        ({"moves": ["in"]}, {"move": "unknown"}, None),
        ({"moves": ["orbit", "follow"]}, {"move": "left"}, None),
        ({"moves": ["orbit", "follow"]}, {"move": "static"}, 2),
        ({"moves": ["orbit", "in"]}, {"moves": ["left", "in"]}, 5),
        ({"forbidden_moves": ["in"]}, {"move": "in"}, 1),
        ({"forbidden_moves": ["in"]}, {"move": "left"}, None),
    ],
)
def test_camera(asked, found, score):
    result = rule("camera", analysis([shot(**found)]), brief(**asked))
    assert result.score == score
    assert bool(result.misses) == (score not in (5, None))


def test_without_a_plan_one_shot_may_deliver_a_move():
    video = analysis([shot(0, 2), shot(2, 4, move="in"), shot(4, 6, move="unknown")])
    assert rule("camera", video, brief(moves=["in"])).score == 5
    assert rule("camera", video, brief(moves=["in"]), span=(0, 2)).score is None
    missed = rule("camera", video, brief(moves=["up"]))
    assert (missed.score, told(missed)[0][0]) == (2, None)


def test_with_a_plan_each_move_must_be_in_its_own_shot():
    video = analysis([shot(0, 4, move="in"), shot(4, 8)])
    asked = brief(plan=[{}, {"moves": ["in"], "speeds": {"in": "slow"}}])
    result = rule("camera", video, asked)
    assert told(result) == [(2, "a slow push-in", "the camera is static")]
    assert (result.score, result.misses[0].span) == (2, (4, 8))
    assert told(rule("camera", video, asked, lang="zh")) == [(2, "缓慢推近", "机位固定不动")]
    assert rule("camera", video, asked, span=(0, 4)).score is None


def test_the_move_of_a_missing_shot_counts_against_the_score():
    asked = brief(plan=[{"moves": ["left"]}, {"moves": ["left"]}, {"moves": ["in"]}])
    assert rule("camera", analysis(shots(2, 2, move="left")), asked).score == 4


@pytest.mark.parametrize(
    ("asked", "ratio", "score"),
    [
        *[("warm", ratio, score) for ratio, score in ((1.5, 5), (1.27, 4), (1.15, 3), (1.0, 2), (0.7, 1))],
        *[("cool", ratio, score) for ratio, score in ((0.7, 5), (0.83, 4), (1.1, 2), (1.5, 1))],
        *[("neutral", ratio, score) for ratio, score in ((1.0, 5), (1.35, 4), (2.0, 2))],
    ],
)
def test_temperature(asked, ratio, score):
    assert rule("color", analysis([shot(red_blue=ratio)]), brief(temperature=asked)).score == score


@pytest.mark.parametrize(("brightness", "score"), [(0.2, 5), (0.42, 4), (0.48, 3), (0.58, 2), (0.8, 1)])
def test_low_key(brightness, score):
    assert rule("light", analysis([shot(brightness=brightness)]), brief(key="low")).score == score


def test_light_is_weighted_by_time_and_names_the_shot():
    video = analysis([shot(0, 2, brightness=0.2), shot(2, 3, brightness=0.8)])
    result = rule("light", video, brief(key="low"))
    assert (result.score, told(result)) == (Fraction(11, 3), [(2, "low key", "high key")])


def test_a_miss_in_every_shot_is_one_retake():
    result = rule("color", analysis(shots(1, 1, 1, red_blue=0.5)), brief(temperature="warm"))
    assert told(result) == [(None, "warm colour", "cool colour (all 3 shots)")]


def test_a_look_asked_of_some_shots_does_not_bind_the_others():
    video = analysis([shot(0, 2, red_blue=0.5), shot(2, 4, red_blue=2)])
    assert rule("color", video, brief(plan=[{}, {"temperature": "warm"}])).score == 5
    assert rule("color", video, brief(plan=[{"temperature": "warm"}, {}])).score == 1
    assert rule("color", video, brief(temperature="warm", partial=["temperature"])).score == 5


@pytest.mark.parametrize(
    ("asked", "found", "score"),
    [
        ({"depth": "shallow"}, {"depth": "shallow"}, 5),
        ({"depth": "shallow"}, {"depth": "deep"}, 1),
        ({"depth": "shallow"}, {"depth": None}, None),
        ({"rack_focus": True}, {"rack": True}, 5),
        ({"rack_focus": True}, {"rack": False}, 2),
        ({"rack_focus": True}, {"depth": None}, None),
    ],
)
def test_focus(asked, found, score):
    assert rule("focus", analysis([shot(**found)]), brief(**asked)).score == score


def test_transitions_score_the_share_that_match():
    video = analysis(shots(2, 2, 2, 2), transitions=["cut", "dissolve", "cut"])
    result = rule("transitions", video, brief(transitions=["cut"]))
    assert (result.score, told(result)) == (Fraction(11, 3), [(3, "a hard cut between shots", "dissolve")])
    assert rule("transitions", video, brief(transitions=["cut", "dissolve"])).score == 5
    assert rule("transitions", video, brief(plan=[{}, {}, {"transition": "dissolve"}, {}])).score == 5
    assert rule("transitions", video, brief(plan=[{}, {"transition": "dissolve"}, {}, {}])).score == 1


def test_a_kind_that_never_appears_is_a_miss_but_changes_no_share():
    result = rule("transitions", analysis(shots(2, 2)), brief(transitions=["cut", "dissolve"]))
    assert (result.score, told(result)) == (5, [(None, "at least one dissolve", "none")])


def test_an_opening_fade_says_nothing_about_the_cuts():
    asked = brief(transitions=["fade"], edge_fades=["fade_in"], shots=(2, 2))
    assert (
        rule("transitions", analysis(shots(2, 2), edge_fades=[EdgeFade("fade_in", 0, 1)]), asked).score == 5
    )
    assert rule("transitions", analysis(shots(2, 2)), asked).score == 1


@pytest.mark.parametrize(
    ("text", "matches"),
    [
        ("Editing: hard cuts, fade to black at the end", False),
        ("Editing: hard cuts, fade to black", False),
        ("Editing: hard cuts. Opens with a fade in, ends with a fade out.", False),
        ("剪辑：硬切，结尾淡出", False),
        ("剪辑：硬切，首尾淡入淡出", False),
        ("剪辑：转场用硬切和淡入淡出", True),
        ("Editing: transitions: cuts and fades; fade out at the end", True),
        ("Editing: hard cuts. Fade to black in the middle.", True),
        ("Editing: hard cuts. A fox runs, fade to black, then a hen.", True),
    ],
)
def test_a_fade_between_shots_matches_only_where_more_than_an_edge_fade_is_asked(text, matches):
    edges = [EdgeFade("fade_in", 0, 1), EdgeFade("fade_out", 5, 6)]
    video = analysis(shots(2, 2, 2), transitions=["fade", "cut"], edge_fades=edges)
    assert (rule("transitions", video, parse_brief(text)).score == 5) == matches


def test_a_fade_out_within_a_script_leads_to_the_next_shot_and_asks_for_no_closing_fade():
    asked = parse_brief("Shot 1: a red fox. Fade to black.\nShot 2: a white hen. Hard cut.\nShot 3: a dog")
    assert rule("transitions", analysis(shots(2, 2, 2), transitions=["fade", "cut"]), asked).score == 5
    assert rule("transitions", analysis(shots(2, 2, 2)), asked).score < 5


def test_fades_asked_between_shots_are_checked_beside_a_closing_fade():
    asked = parse_brief("Editing: fade between shots, end with a fade to black")
    closing = [EdgeFade("fade_out", 3, 4)]
    assert (
        rule("transitions", analysis(shots(2, 2), transitions="fade", edge_fades=closing), asked).score == 5
    )
    assert rule("transitions", analysis(shots(2, 2), edge_fades=closing), asked).score < 5


@pytest.mark.parametrize("name", ["transitions", "pace"])
@pytest.mark.parametrize("asked", [{"shots": (3, 3)}, {"transitions": ["dissolve"]}, {"pace": "fast"}])
def test_cuts_asked_and_none_found_is_the_lowest_score(name, asked):
    assert rule(name, analysis(), brief(**asked)).score == 1


@pytest.mark.parametrize(
    ("asked", "durations", "score"),
    [
        ("fast", (1, 1, 1), 5),
        ("fast", (2.2, 2.2), 4),
        ("fast", (0.3, 0.3, 3), 4),
        ("fast", (4, 4), 3),
        ("fast", (8, 8), 1),
        ("slow", (1, 1), 1),
        ("long_take", (8,), 5),
        ("long_take", (3, 3), 1),
        ("variable", (1, 1, 6), 5),
        ("variable", (2, 2, 2), 2),
    ],
)
def test_pace(asked, durations, score):
    assert rule("pace", analysis(shots(*durations)), brief(pace=asked)).score == score


@pytest.mark.parametrize(
    ("asked", "score"),
    [
        ((6, 6), 5),
        ((4, 8), 5),
        ((3, MANY_SHOTS), 5),
        ((7, 9), 4),
        ((3, 4), 3),
        ((9, 9), 2),
        ((2, 2), 2),
        ((1, 1), 1),
    ],
)
def test_shot_count(asked, score):
    assert rule("shot_count", analysis(shots(*[1] * 6)), brief(shots=asked)).score == score


@pytest.mark.parametrize(
    ("pairs", "score"),
    # Each letter is a pair: Fine, a new Scene, a Colour jump, a jump in colour and Exposure.
    [
        ("FF", 5),
        ("SSS", 5),
        ("C", 4),
        ("CCF", 4),
        ("EFF", 3),
        ("CCCFFF", 3),
        ("CCCFF", 2),
        ("EEE", 2),
        ("", None),
    ],
)
def test_continuity(pairs, score):
    measured = [
        Continuity((index, index + 1), 0.9 if kind == "F" else 0.2, 0.3 if kind in "ES" else 0.0, kind != "S")
        for index, kind in enumerate(pairs)
    ]
    result = rule("continuity", analysis(shots(*[1] * (len(pairs) + 1)), color_continuity=measured))
    assert result.score == score
    assert len(result.misses) == pairs.count("C") + pairs.count("E")


def test_each_further_fault_lowers_stability():
    def stability(*severities):
        faults = [defect("glitch", severity=severity) for severity in severities]
        return rule("stability", analysis(defects=faults)).score

    assert [stability(), stability("minor"), stability("major")] == [5, 4, 2]
    assert 1 < stability(*["major"] * 7, "minor") < stability(*["major"] * 7)


def test_stability_ignores_sound_what_was_asked_and_other_segments():
    video = analysis([shot(0, 8)], defects=[defect("clipping"), defect("jitter"), defect("freeze", 5, 6)])
    assert rule("stability", video, brief(moves=["handheld"], effects=["freeze"])).score == 5
    assert rule("stability", video, brief(moves=["handheld"]), span=(0, 4)).score == 5
    assert rule("stability", video, brief(moves=["handheld"])).score == 2


@pytest.mark.parametrize(
    ("asked", "score"),
    [({"shots": (2, 2)}, 5), ({"transitions": ["cut"]}, 5), ({}, 4), ({"shots": (1, 1)}, 2)],
)
def test_a_cut_is_a_fault_of_stability_only_if_unasked(asked, score):
    assert rule("stability", analysis(shots(2, 2)), brief(**asked)).score == score


@pytest.mark.parametrize(("same_scene", "score"), [(False, 4), (True, Fraction(17, 5))])
def test_unasked_changes_of_scene_count_once(same_scene, score):
    pairs = [Continuity((index, index + 1), 0.9, 0.0, same_scene) for index in range(2)]
    result = rule("stability", analysis(shots(2, 2, 2), color_continuity=pairs))
    assert (result.score, len(result.misses)) == (score, 1)


def test_a_move_asked_of_every_shot_is_marked_in_each():
    video = analysis([shot(0, 2), shot(2, 4, move="out"), shot(4, 6, move="unknown")])
    result = rule("camera", video, brief(moves=["out"], every_shot=["out"]))
    assert (result.score, told(result)) == (Fraction(7, 2), [(1, "a pull-out", "the camera is static")])


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("Camera: locked-off tripod shots\nEditing: 2 shots", 3),
        ("固定机位", 3),
        ("以固定机位为主", 5),
        ("A static shot of a well, and a bucket.", 5),
        ("The last shot is static.", 5),
        ("Camera: static, then a pan left", 5),
    ],
)
def test_a_static_camera_alone_is_asked_of_every_shot(text, score):
    video = analysis([shot(0, 2, move="left"), shot(2, 4)])
    assert rule("camera", video, parse_brief(text)).score == score


def test_a_move_that_is_there_but_not_the_main_one_says_so():
    result = rule("camera", analysis([shot(moves=["up", "left"])]), brief(moves=["left"]))
    assert told(result) == [(1, "a pan left", "a pan left, but weaker than a tilt up that was not asked for")]


@pytest.mark.parametrize(
    "text", ["Four shots, with a dissolve into the last shot.", "最后一个镜头用叠化进入"]
)
def test_a_transition_asked_of_one_place_leaves_the_others_free(text):
    video = analysis(shots(2, 2, 2, 2), transitions=["cut", "cut", "dissolve"])
    delivered = rule("transitions", video, parse_brief(text))
    assert (delivered.score, told(delivered)) == (5, [])
    missed = rule("transitions", analysis(shots(2, 2, 2, 2)), parse_brief(text))
    assert (missed.score, told(missed)) == (1, [(None, "at least one dissolve", "none")])
