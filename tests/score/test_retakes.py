from dataclasses import replace

import pytest

from cineeval.brief.quotes import stated
from cineeval.measure.analysis import CameraSpan, EdgeFade
from cineeval.rubric.loader import load_rubric
from cineeval.score.result import DimensionResult, Dismissal, Evidence, Fault, SegmentScore
from cineeval.score.retakes.collect import collect_retakes
from cineeval.score.screening import Screening
from tests.builders import SOUND, analysis, brief, defect, shot, shots

FILM = load_rubric("film")
TIMED = [{"start_time": start, "end_time": start + 4} for start in (0, 4, 8)]


def listed(video, asked, lang="en", dismissals=(), **dimensions):
    return collect_retakes(Screening(video, asked, lang), FILM, dimensions, dismissals=dismissals)


def kinds(video, asked, **keywords):
    found = listed(video, asked, **keywords)
    return [each.kind for each in found.retakes], [each.kind for each in found.remarks]


def judged(score, *times, **fields):
    evidence = [Evidence(time=time, note="six fingers") for time in times]
    return DimensionResult(status="scored", score=score, llm_score=score, evidence=evidence, **fields)


def fault(start, end, found="the cat leaves", asked="a cat in view", major=True):
    return Fault(start_time=start, end_time=end, asked=asked, found=found, major=major)


def moving(*moves):
    """One shot that makes each move for two seconds."""
    spans = [CameraSpan(2 * at, 2 * at + 2, move, [move], "slow") for at, move in enumerate(moves)]
    whole = shot(0, 2 * len(moves), moves=[move for move in moves if move != "static"])
    return analysis([replace(whole, camera=replace(whole.camera, spans=spans))])


def test_a_video_that_follows_its_brief_needs_none():
    asked = brief(shots=(2, 2), moves=["static"], duration=4, silent=True, aspect=(16 / 9, 16 / 9))
    assert kinds(analysis(shots(2, 2)), asked, A2=judged(3, 1.0)) == ([], [])


@pytest.mark.parametrize(
    ("width", "height", "name"), [(9, 21, "9:21"), (21, 9, "21:9"), (832, 480, "1.73:1")]
)
def test_a_shape_has_one_name_in_the_reading_and_in_its_retake(width, height, name):
    asked = brief(aspect=(width / height, width / height))
    square = analysis(video=replace(analysis().video, width=360))
    assert stated(asked.expect) == [("aspect", name)]
    assert name in listed(square, asked).retakes[0].asked


def test_worst_first_and_nothing_twice():
    video = analysis([shot(0, 4, red_blue=1.27)], defects=[defect("freeze")])
    found = listed(video, brief(temperature="warm", shots=(4, 4), transitions=["cut"], pace="fast"))
    assert [(each.asked, each.found.split(".")[0], each.source) for each in found.retakes] == [
        ("4 shots", "one shot, with no cut", "mismatch"),
        ("a clean picture", "major freeze", "defect"),
    ]
    assert [each.found for each in found.remarks] == ["neutral colour, close to warm colour"]
    assert all(0 < each.severity <= 1 for each in found.retakes)


@pytest.mark.parametrize(
    ("video", "asked", "kind", "is_retake"),
    [
        (analysis(), {"moves": ["in"]}, "camera", True),
        (analysis(), {"moves": ["in", "left", "follow"]}, "camera", True),
        (analysis(), {"moves": ["orbit"]}, "camera", True),
        (analysis(), {"moves": ["in"], "suggested": ["in"]}, "camera", False),
        (analysis(), {"plan": [{"moves": ["in"], "suggested": ["in"]}]}, "camera", False),
        (analysis([shot(0, 3), shot(3, 5, move="unknown")]), {"moves": ["in"]}, "camera", False),
        (analysis(), {"moves": ["handheld"]}, "camera", False),
        (analysis(shots(0.5)), {"moves": ["in"]}, "camera", False),
        (analysis([shot(move="out")]), {"moves": ["in"]}, "camera", True),
        (analysis([shot(move="left", speed="fast")]), {"moves": ["in"]}, "camera", False),
        (
            analysis([shot(move="in", speed="fast")]),
            {"moves": ["in"], "speeds": {"in": "slow"}},
            "camera",
            False,
        ),
        (analysis([shot(move="in")]), {"moves": ["static"]}, "camera", True),
        (analysis(shots(1, move="in", speed="very_slow")), {"moves": ["static"]}, "camera", False),
        (analysis([shot(move="handheld")]), {"moves": ["static"]}, "camera", False),
        (moving("in", "left"), {"moves": ["left", "in"], "sequence": ["left", "in"]}, "camera", True),
        (moving("in", "static"), {"moves": ["static", "in"], "sequence": ["static", "in"]}, "camera", False),
        (analysis([shot(red_blue=1.0)]), {"temperature": "warm"}, "light", False),
        (analysis([shot(red_blue=0.79)]), {"temperature": "warm"}, "light", False),
        (analysis([shot(red_blue=0.5)]), {"temperature": "warm"}, "light", True),
        (
            analysis([shot(0, 1, red_blue=0.5), shot(1, 5, red_blue=2)]),
            {"temperature": "warm"},
            "light",
            False,
        ),
        (analysis([shot(brightness=0.2)]), {"key": "high"}, "light", True),
        (analysis([shot(depth="deep")]), {"depth": "shallow"}, "focus", False),
        (analysis([shot(depth="shallow")]), {"depth": "deep"}, "focus", True),
        (analysis(shots(2, 2, 2)), {"shots": (2, 2)}, "shots", True),
        (analysis(shots(2, 2, 2)), {"shots": (2, 2), "suggested": ["shots"]}, "shots", False),
        (analysis(), {"shots": (4, 4), "transitions": ["cut"], "suggested": ["shots"]}, "shots", True),
        (analysis(), {"shots": (1, 3), "transitions": ["cut"]}, "shots", False),
        (analysis([shot(move="left")]), {"forbidden_moves": ["left"]}, "camera", True),
        (analysis([shot(move="left")]), {"forbidden_moves": ["left"], "moves": ["orbit"]}, "camera", False),
        (
            analysis([shot(move="in")]),
            {"forbidden_moves": ["in"], "suggested": ["forbidden_moves"]},
            "camera",
            False,
        ),
        (analysis(shots(*[2] * 9)), {"shots": (8, 8)}, "shots", False),
        (analysis(shots(2, 2, 2)), {"shots": (1, 1), "pace": "long_take"}, "shots", True),
        (analysis(shots(2, 2, 2)), {"transitions": ["dissolve"]}, "transition", True),
        (
            analysis(shots(2, 2, 2), transitions=["cut", "dissolve"]),
            {"transitions": ["cut"]},
            "transition",
            False,
        ),
        (analysis(), {"transitions": ["fade"], "edge_fades": ["fade_out"]}, "transition", False),
        (analysis(shots(1, 1, 1)), {"pace": "slow"}, "pace", True),
        (analysis(shots(3, 3, 3)), {"pace": "slow"}, "pace", False),
        (analysis(shots(5)), {"duration": 10}, "duration", True),
        (analysis(shots(8)), {"duration": 10}, "duration", False),
        (analysis(shots(12, 12, 12)), {"plan": TIMED}, "duration", True),
        (analysis(), {"aspect": (9 / 16, 9 / 16)}, "aspect", True),
        (analysis(), {"aspect": (2.39, 2.39)}, "aspect", False),
        (analysis(), {"sound": True}, "sound", True),
        (analysis(), {"sound": True, "suggested": ["sound"]}, "sound", False),
        (analysis(defects=[defect("glitch")]), {}, "defect", True),
        (analysis(defects=[defect("glitch", severity="minor")]), {}, "defect", False),
        (analysis(defects=[defect("still", 0, 2)]), {"motion": True}, "defect", True),
        (analysis(defects=[defect("still", 0, 2)]), {}, "defect", False),
        (analysis(defects=[defect("noise", 0, 2)]), {"moves": ["in"], "shots": (2, 2)}, "defect", True),
    ],
)
def test_only_a_plain_miss_is_a_retake_and_one_cause_gives_one(video, asked, kind, is_retake):
    retakes, remarks = kinds(video, brief(**asked))
    assert retakes == [kind] * is_retake
    assert is_retake or remarks == [kind]


@pytest.mark.parametrize(
    ("video", "asked"),
    [
        (moving("static", "in"), {"moves": ["static", "in"], "sequence": ["static", "in"]}),
        (moving("left", "right"), {"moves": ["left", "right"], "sequence": ["left", "right"]}),
        (
            analysis(edge_fades=[EdgeFade("fade_in", 0, 1)]),
            {"edge_fades": ["fade_in"], "transitions": ["fade"]},
        ),
        (analysis(shots(8)), {"pace": "slow"}),
        (
            analysis(video=replace(analysis().video, picture_area=(0, 0.128, 1, 0.872))),
            {"aspect": (2.39, 2.39)},
        ),
    ],
)
def test_what_is_delivered_gets_no_word(video, asked):
    assert kinds(video, brief(**asked)) == ([], [])


@pytest.mark.parametrize(
    ("kind", "effect"), [("still", "freeze"), ("blank", "blank"), ("noise", "noise"), ("drift", "drift")]
)
def test_an_effect_of_a_moment_excuses_no_defect_of_the_whole(kind, effect):
    brief_one, long_one = (analysis(shots(10), defects=[defect(kind, start, 10)]) for start in (8, 1))
    passing = brief(effects=[effect], partial=[effect], motion=True)
    assert kinds(brief_one, passing) == kinds(long_one, brief(effects=[effect], motion=True)) == ([], [])
    assert kinds(long_one, passing) == (["defect"], [])


def test_a_measured_miss_hides_no_low_score_elsewhere():
    video = analysis([shot(0, 30), shot(30, 60, move="left")])
    asked = brief(plan=[{"moves": ["in"]}, {"moves": ["left"]}])
    camera = next(key for key, each in FILM.dimensions.items() if each.rule == "camera")
    assert kinds(video, asked, **{camera: judged(1, 10.0)})[0] == ["camera"]
    assert sorted(kinds(video, asked, **{camera: judged(1, 45.0)})[0]) == ["camera", "content"]


def test_five_jumps_in_a_shot_are_one_retake():
    jumps = [defect("jump", at, at) for at in (1, 2, 3, 4, 5)] + [defect("jump", 6, 6, "minor")]
    found = listed(analysis(shots(8), defects=jumps), brief())
    assert [(each.start_time, each.end_time, each.defect) for each in found.retakes] == [(1, 5, "jump")]
    assert "5 times" in found.retakes[0].found and not found.remarks


@pytest.mark.parametrize("severity", ["minor", "major"])
def test_a_jump_that_may_be_the_cut_asked_for_is_no_retake(severity):
    assert kinds(analysis(shots(8), defects=[defect("jump", 4, 4, severity)]), brief(shots=(2, 2)))[0] == []


@pytest.mark.parametrize(
    ("durations", "where"),
    [
        ((4, 4.5), "the shot is missing"),
        ((4, 8), "they run together as one shot"),
        ((4, 2, 2, 4), "it is cut into shots 2, 3"),
        ((4, 4, 4, 1), "an extra shot"),
    ],
)
def test_a_departure_from_the_plan_is_told_in_the_one_retake_for_the_count(durations, where):
    found = listed(analysis(shots(*durations)), brief(plan=TIMED))
    # Generators cut within a script's longer shots as a matter of course.
    (retake,) = found.retakes if len(durations) < 3 else found.remarks
    assert [each.kind for each in found.retakes + found.remarks].count("shots") == 1
    assert (retake.kind, retake.asked) == ("shots", "3 shots")
    assert where in retake.found


def test_a_shot_far_from_its_planned_length_is_a_remark():
    found = listed(analysis(shots(5.5, 1, 5.5)), brief(plan=TIMED))
    assert (found.retakes, [(each.shot, each.found) for each in found.remarks]) == ([], [(2, "1.0 s")])


def test_what_cannot_be_measured_is_listed_until_a_judge_has_looked():
    video, asked = analysis([shot(move="left", depth=None)]), brief(moves=["orbit"], depth="shallow")
    assert listed(video, asked).unchecked == ["an orbit", "shallow focus"]
    assert listed(video, asked, B1=judged(4, 1.0)).unchecked == ["shallow focus"]


@pytest.mark.parametrize(("kind", "is_retake"), [("glitch", False), ("blank", True), ("noise", True)])
def test_a_judge_may_call_a_defect_style_unless_the_generation_failed(kind, is_retake):
    dismissals = [Dismissal(type=kind, start_time=1.0, reason="an impact frame")]
    found = listed(analysis(defects=[defect(kind)]), brief(), dismissals=dismissals)
    assert len(found.retakes) == is_retake
    assert is_retake or "an impact frame" in found.remarks[0].found


def test_a_fault_that_many_dimensions_name_is_one_retake_whatever_the_scores():
    video = analysis(shots(12))
    same_words = {key: judged(3, at, faults=[fault(at, at)]) for at, key in enumerate(("A1", "A2", "C1"), 3)}
    same_time = {key: judged(4, 7, faults=[fault(7, 11, f"{key} " * 9, key)]) for key in FILM.dimensions}
    for dimensions in same_words, same_time:
        assert kinds(video, brief(), **dimensions) == (["content"], [])


def test_different_faults_stay_apart_and_a_slight_one_is_a_remark():
    first, second = fault(1, 2), fault(8, 10, "it rains", "sunshine")
    slight = fault(1, 2, "a grey collar", "a red collar", major=False)
    found = listed(
        analysis(shots(12)),
        brief(),
        A1=judged(2, 1, faults=[first, second]),
        A2=judged(4, 1, faults=[slight]),
    )
    assert sorted(each.found for each in found.retakes) == ["it rains", "the cat leaves"]
    assert [each.found for each in found.remarks] == ["a grey collar"]


def test_a_low_score_points_to_the_shot_of_its_evidence():
    (retake,) = listed(analysis(shots(2, 2, 2)), brief(shots=(3, 3)), A2=judged(2, 2.5, 3.0)).retakes
    assert (retake.shot, retake.start_time, retake.end_time, retake.source) == (2, 2, 4, "judge")
    assert (retake.dimension, retake.found) == ("A2", "scored 2 of 5 by the judge: six fingers")


def test_a_low_segment_is_listed_though_the_mean_is_acceptable():
    parts = [SegmentScore(start_time=s, end_time=s + 30, score=n, llm_score=n) for s, n in ((0, 5), (30, 1))]
    (retake,) = listed(analysis([shot(0, 60)]), brief(), A2=judged(3, 5, 45, segments=parts)).retakes
    assert (retake.start_time, retake.end_time) == (30, 60)


def test_the_judge_does_not_repeat_a_measured_miss():
    found = listed(analysis(), brief(moves=["in"]), B1=judged(1, 1.0, faults=[fault(0, 2)]))
    assert [each.source for each in found.retakes] == ["mismatch"]


def test_a_low_score_without_evidence_is_a_remark_that_says_so():
    found = listed(analysis(), brief(), A2=judged(1, reason="stiff"))
    assert not found.retakes and "without evidence" in found.remarks[0].found


@pytest.mark.parametrize(
    ("asked", "audio", "found"),
    [
        ({"sound": True}, None, "视频没有音轨"),
        ({"sound": True}, replace(SOUND, silent=True), "音轨没有声音"),
        ({"silent": True}, SOUND, "视频有声音"),
        ({}, replace(SOUND, sync_offset=-0.3), "声音提前 300 毫秒"),
        ({"duration": 10}, None, "2.0 秒"),
    ],
)
def test_sound_and_length(asked, audio, found):
    assert [each.found for each in listed(analysis(audio=audio), brief(**asked), "zh").retakes] == [found]
