from dataclasses import replace

import pytest

from cineeval.score.result import DimensionResult, Evidence, SegmentScore
from cineeval.score.retakes import collect_retakes
from cineeval.score.rules import RULES, apply_rule
from cineeval.score.screening import Screening
from tests.builders import SOUND, analysis, brief, defect, shot, shots


def retakes(video, asked, lang="en", **dimensions):
    screening = Screening(video, asked, lang)
    scores = {name: apply_rule(name, screening) for name in RULES}
    return collect_retakes(screening, scores, dimensions, {"acting": "Acting"})


def judged(score, *times, **fields):
    evidence = [Evidence(time=time, note="six fingers") for time in times]
    return DimensionResult(status="scored", score=score, llm_score=score, evidence=evidence, **fields)


def test_a_video_that_follows_its_brief_needs_none():
    asked = brief(shots=(2, 2), moves=["static"], duration=4, silent=True)
    assert retakes(analysis(shots(2, 2)), asked, acting=judged(3, 1.0)) == []


def test_worst_first_and_nothing_twice():
    video = analysis([shot(0, 4, red_blue=1.27)], defects=[defect("freeze")])
    found = retakes(video, brief(temperature="warm", shots=(4, 4), transitions=["cut"], pace="fast"))
    assert [(each.asked, each.found, each.source) for each in found] == [
        ("4 shots", "one shot, with no cut", "mismatch"),
        ("a clean picture", "major freeze", "defect"),
        ("warm colour", "neutral colour, close to warm colour", "mismatch"),
    ]
    assert all(0 < each.severity <= 1 for each in found)


def test_a_low_score_points_to_the_shot_of_its_evidence():
    (retake,) = retakes(analysis(shots(2, 2, 2)), brief(shots=(3, 3)), acting=judged(2, 2.5, 3.0))
    assert (retake.shot, retake.start_time, retake.end_time, retake.source) == (2, 2, 4, "judge")
    assert (retake.asked, retake.found) == ("Acting", "scored 2 of 5 by the judge: six fingers")


def test_a_low_segment_is_listed_though_the_mean_is_acceptable():
    parts = [SegmentScore(start_time=s, end_time=s + 30, score=n, llm_score=n) for s, n in ((0, 5), (30, 1))]
    (retake,) = retakes(analysis([shot(0, 60)]), brief(), acting=judged(3, 5, 45, segments=parts))
    assert (retake.start_time, retake.end_time) == (30, 60)


def test_the_judge_does_not_repeat_a_measured_miss():
    found = retakes(analysis(), brief(moves=["in"]), camera=judged(1, 1.0))
    assert [each.source for each in found] == ["mismatch"]


def test_a_low_score_without_evidence_says_so_and_ranks_last():
    found = retakes(analysis(), brief(moves=["in"]), acting=judged(1, reason="stiff"))
    assert "without evidence" in found[-1].found


@pytest.mark.parametrize(
    ("durations", "shot_number", "found"),
    [
        ((4, 4), None, "the shot is missing"),
        ((4, 8), 2, "they run together as one shot"),
        ((4, 2, 2, 4), 2, "it is cut into shots 2, 3"),
        ((4, 4, 4, 3), 4, "an extra shot"),
        ((5.5, 1, 5.5), 2, "1.0 s"),
    ],
)
def test_departures_from_the_plan(durations, shot_number, found):
    plan = [{"start_time": start, "end_time": start + 4} for start in (0, 4, 8)]
    listed = retakes(analysis(shots(*durations)), brief(plan=plan))
    assert [(each.shot, each.found) for each in listed if each.dimension is None] == [(shot_number, found)]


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
    assert [each.found for each in retakes(analysis(audio=audio), brief(**asked), "zh")] == [found]
