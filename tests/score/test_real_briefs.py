"""Real clips against briefs that describe them, and briefs that do not."""

from functools import cache

import pytest

import cineeval
from cineeval.brief.reader import load_brief, parse_brief

CLIPS = {"cinetrans_man_4shots": "generated", "skvideo_bikes": "shots"}


@cache
def evaluated(shared, clip, kind):
    brief = load_brief(shared / "briefs" / f"{clip}.{kind}.txt")
    return cineeval.evaluate(shared / "footage" / CLIPS[clip] / f"{clip}.mp4", brief, workers=1)


@pytest.mark.parametrize("clip", CLIPS)
def test_the_matching_brief_scores_high_and_the_mismatching_one_low(shared, clip):
    assert evaluated(shared, clip, "match").rule_score >= 4.3
    assert evaluated(shared, clip, "mismatch").rule_score <= 2.5


@pytest.mark.parametrize(
    ("clip", "own"),
    [
        ("cinetrans_man_4shots", {"10 shots": "4 shots", "high key": "low key", "cool colour": "colour"}),
        ("skvideo_bikes", {"12 shots": "6 shots", "high key": "mid key", "warm colour": "neutral"}),
    ],
)
def test_retakes_name_the_real_differences(shared, clip, own):
    common = {"a dissolve between shots": "hard cut", "slow pace": "fast cutting", "sound": "no sound track"}
    report = evaluated(shared, clip, "mismatch")
    kinds = {retake.kind for retake in report.retakes}
    assert kinds >= {"shots", "transition", "pace", "sound", "camera", "light"}
    assert evaluated(shared, clip, "match").retakes == []
    found = {each.asked: each.found for each in report.retakes + report.remarks}
    for asked, words in (common | own).items():
        assert words in found[asked]


def test_the_model_that_delivers_four_shots_ranks_first_on_editing(shared):
    brief = parse_brief("A band plays on stage. Four shots, joined by hard cuts.")
    editing = {
        path.stem: cineeval.evaluate(path, brief, workers=1).roles["editor"]
        for path in (shared / "footage" / "generated").glob("band_*.mp4")
    }
    best = editing.pop("band_cinetrans")
    assert len(editing) == 3 and best > max(editing.values())
