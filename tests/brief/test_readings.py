import json
from pathlib import Path

import pytest

from cineeval.brief.model import MANY_SHOTS
from cineeval.brief.reader import load_brief, parse_brief
from tests.brief.cases import load_cases, reading


@pytest.mark.parametrize(("text", "answer"), [pytest.param(*case, id=name) for name, *case in load_cases()])
def test_case_reads_right(text, answer):
    assert reading(parse_brief(text), answer) == answer


def test_real_samples_read_right(shared):
    for sample in json.loads((shared / "briefs/readings.json").read_text(encoding="utf-8")):
        brief = parse_brief(sample["text"])
        found = brief.expect.model_dump(mode="json") | {"modules": list(brief.modules)}
        for field in ("modules", "moves", "transitions"):
            found[field].sort()
        assert {field: found[field] for field in sample["expect"]} == sample["expect"], sample["id"]


def test_real_brief_makes_no_claim_on_the_whole_from_some_views(shared):
    expect = load_brief(shared / "briefs/skvideo_bikes.match.txt").expect
    assert expect.moves == expect.partial == ["static"]
    assert (expect.shots, expect.duration, expect.silent) == ((6, 6), 10, True)


def test_script_gives_each_shot_its_time_move_and_transition():
    brief = parse_brief(
        "Cool tones.\n"
        "[00:00-00:03] Shot 1: A well. Slow push-in, then dissolve to\n"
        "[00:03-00:05.5] Shot 2: a bucket by warm light. No zooms.\n"
        "[00:05.5-01:02] Shot 3: Hard cut. The camera pans left.\n"
    )
    assert [(s.start_time, s.end_time, s.moves, s.transition, s.temperature) for s in brief.plan] == [
        (0, 3, ["in"], None, "cool"),
        (3, 5.5, [], "dissolve", "warm"),
        (5.5, 62, ["left"], "cut", "cool"),
    ]
    assert brief.plan[0].speeds == {"in": "slow"}
    assert brief.plan[1].text == "a bucket by warm light. No zooms."
    assert brief.plan[1].forbidden_moves == ["in", "out"]
    assert (brief.expect.forbidden_moves, brief.expect.duration) == ([], 62)
    assert brief.expect.partial == ["in", "left"]


def test_lengths_add_up_to_times():
    plan = parse_brief("| 镜号 | 时长 | 画面 |\n|--|--|--|\n| 1 | 2秒 | 井 |\n| 2 | 3 | 桶 |").plan
    assert [(shot.start_time, shot.end_time) for shot in plan] == [(0, 2), (2, 5)]


def test_modules_that_each_go_through_the_shots_make_one_plan():
    brief = parse_brief(
        "【叙事】镜头1：开门。镜头2：关门。\n【摄影】镜头1：推近。镜头2：固定。\n【声音】风声"
    )
    assert [shot.moves for shot in brief.plan] == [["in"], ["static"]]
    assert "开门" in brief.plan[0].text
    assert list(brief.modules) == ["narrative", "camera", "sound"]


def test_labels_inside_a_script_are_not_modules():
    brief = parse_brief(
        "[Style]: grainy\n\nShot 1: Dawn\nScene: a pier\nCharacter: a diver\n\n"
        "Shot 2: Noon\nScene: a reef\nAction: she dives\nCamera: static\n\n[Extras]: shallow focus"
    )
    assert brief.modules == {}
    assert [(shot.moves, shot.depth) for shot in brief.plan] == [([], "shallow"), (["static"], "shallow")]


def test_unknown_headings_lose_no_text():
    brief = parse_brief(
        "For Friday\n## Scene\na pier\n## Props\na net\n## Camera\nLens: 35mm\nNotes: no logos"
    )
    assert brief.modules == {"scene": "a pier", "camera": "Lens: 35mm"}
    assert brief.unmarked == "For Friday\n## Props\na net\nNotes: no logos"


def test_sources_quote_the_words_as_written():
    brief = parse_brief("至少５個鏡頭，鏡頭緩緩推近。Shallow Focus")
    assert brief.expect.shots == (5, MANY_SHOTS)
    assert {(source.field, source.value, source.words) for source in brief.sources} == {
        ("shots", "5+", "至少５個鏡頭"),
        ("moves", "in", "緩緩推近"),
        ("motion", "true", "緩緩推近"),
        ("depth", "shallow", "Shallow Focus"),
    }


@pytest.mark.parametrize(
    "script",
    [
        "0:00 a well\n0:03 a bucket, pan left\n0:07 a rope",
        "- 0s: a well\n- 3s: a bucket, pan left\n- 7s: a rope",
        "[00:00] a well [00:03] a bucket, pan left [00:07] a rope",
        "0s: a well. 3s: a bucket, pan left. 7s: a rope.",
        "Shot 1 (0:00): a well\nShot 2 (0:03): a bucket, pan left\nShot 3 (0:07): a rope",
        "00:00 Shot 1: a well\n00:03 Shot 2: a bucket, pan left\n00:07 Shot 3: a rope",
        "第0秒：井\n第3秒：桶，镜头左摇\n第7秒：绳",
        "| Start | Picture |\n|--|--|\n| 0 | a well |\n| 3 | a bucket, pan left |\n| 7 | a rope |",
        "镜号\t开始时间\t画面\n1\t00:00\t井\n2\t00:03\t桶，镜头左摇\n3\t00:07\t绳",
    ],
)
def test_start_times_alone_give_each_shot_its_span(script):
    brief = parse_brief(script)
    assert [(s.start_time, s.end_time, s.moves) for s in brief.plan] == [
        (0, 3, []),
        (3, 7, ["left"]),
        (7, None, []),
    ]
    assert (brief.expect.shots, brief.expect.duration) == ((3, 3), None)
    assert parse_brief(f"A 10-second clip.\n\n{script}").plan[-1].end_time == 10


def test_times_of_day_are_no_script():
    assert parse_brief("0:00 the city sleeps\n6:30 the bakers wake\n9:00 rush hour").plan == []


def test_prose_that_cuts_from_shot_to_shot_gives_a_plan_but_no_count():
    brief = parse_brief(
        "Cool tones. Slow push-in on a well, then cut to a bucket by warm light. It drips. "
        "Dissolve to the farm as the camera cranes up. Shallow focus. No audio."
    )
    assert [(s.text, s.moves, s.transition, s.temperature, s.depth) for s in brief.plan] == [
        ("Slow push-in on a well", ["in"], None, "cool", "shallow"),
        ("a bucket by warm light. It drips.", [], "cut", "warm", "shallow"),
        ("the farm as the camera cranes up.", ["up"], "dissolve", "cool", "shallow"),
    ]
    assert (brief.expect.shots, brief.expect.silent) == (None, True)


@pytest.mark.parametrize(
    "text",
    [
        "Six shots. A well. Cut to a bucket.",
        "Fast cuts. A well. Cut to a bucket.",
        "A well. Never cut to the bucket.",
        "A well. Occasionally cut to the bucket.",
        "A well. Cut to black.",
        "Scene: a farm\nEditing: cut to the bucket",
    ],
)
def test_prose_that_names_only_some_shots_gives_no_plan(text):
    assert parse_brief(text).plan == []


def test_the_example_asks_for_the_same_in_both_languages():
    folder = Path(__file__).parents[2] / "examples"
    english, chinese = (load_brief(folder / name) for name in ("lighthouse.txt", "lighthouse.zh.txt"))
    assert english.expect == chinese.expect
    assert english.expect.pace == "regular"


def test_each_shot_has_its_own_order_of_moves_and_its_own_suggestions():
    plan = parse_brief(
        "[shot_0_prompt]The camera is static, then slowly zooms in. Warm grade."
        "[shot_1_prompt]The camera subtly zooms in on a warmly lit porch."
    ).plan
    assert [(shot.sequence, shot.suggested) for shot in plan] == [
        (["static", "in"], []),
        ([], ["in", "temperature"]),
    ]


def test_a_count_of_one_is_the_source_of_its_long_take():
    sources = parse_brief("整条视频就是一个镜头").sources
    assert {(source.field, source.value) for source in sources} == {("shots", "1"), ("pace", "long_take")}
