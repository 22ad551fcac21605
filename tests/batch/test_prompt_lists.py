"""--prompts: lists and suites, and the videos that belong to their prompts."""

import json

import pytest

from cineeval.batch.inputs.prompt_list import read_prompt_list
from cineeval.errors import InputError

PROMPTS = ["A fox, running.", "镜头右摇，暖色调", 'A sign: "Open 24/7"', "2 dogs and a whale"]
LINES = "\n".join(PROMPTS)


@pytest.fixture
def match(lay, checked, tmp_path):
    def matched(names, content=LINES, file="prompts.txt"):
        (tmp_path / file).write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return checked(lay(*(f"{name}.mp4" for name in names)), prompts=tmp_path / file)

    return matched


def prompts_of(plan):
    return [item.prompt for item in plan.items]


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("p.txt", f"{LINES}\n\n"),
        ("p.txt", "\n\n".join(PROMPTS)),
        ("p.txt", f"# Run 7\nPrompt\n{LINES}"),
        ("p.md", "\n".join(f"- {prompt}" for prompt in PROMPTS)),
        ("p.txt", "\n".join(f"{at}. {prompt}" for at, prompt in enumerate(PROMPTS, 1))),
        ("p.json", PROMPTS),
        ("p.json", {"name": "ours", "prompts": PROMPTS}),
        ("p.json", [{"prompt_en": prompt} for prompt in PROMPTS]),
        ("p.json", {f"{at:04}": {"prompt": prompt} for at, prompt in enumerate(PROMPTS)}),
        ("p.json", dict(enumerate(PROMPTS))),
        ("p.jsonl", "\n".join(json.dumps({"video_prompt": each, "audio_prompt": "hum"}) for each in PROMPTS)),
        ("p.csv", "序号;提示词\n" + "\n".join(f"{at};{prompt}" for at, prompt in enumerate(PROMPTS))),
    ],
)
@pytest.mark.parametrize("first", [0, 1])
def test_any_form_of_list_is_matched_by_number(match, file, content, first):
    assert prompts_of(match([f"{number + first:04}" for number in range(4)], content, file)) == PROMPTS


@pytest.mark.parametrize(
    ("names", "places"),
    [
        (["0", "2"], [0, 2]),
        (["2", "4"], [1, 3]),
        (["0-0", "0-1", "3_seed42"], [0, 0, 3]),
        (["sample_0000", "sample_0001"], [0, 1]),
        (["seed1/0", "seed2/1"], [0, 1]),
        (["prompt_1/0", "prompt_4/0", "prompt_4/1"], [0, 3, 3]),
        (["seed0_1", "seed0_2", "seed1_1", "seed1_4"], [0, 1, 0, 3]),
        (["step1000_0", "step1000_3"], [0, 3]),
        (["epoch-1_seed-42_0002", "epoch-1_seed-42_0004"], [1, 3]),
        (["v2_0-1", "v2_1-1"], [0, 1]),
        (["0/seed1", "0/seed2", "3/seed1"], [0, 0, 3]),
        (["fox_0", "pan_1", "sign_2"], [0, 1, 2]),
    ],
)
def test_the_files_settle_the_numbering(match, names, places):
    assert prompts_of(match(names)) == [PROMPTS[place] for place in places]


@pytest.mark.parametrize(
    ("names", "content", "cause"),
    [
        (["1", "2", "3"], LINES, "does not say how they were counted"),
        (["0", "2"], "\n\n".join(PROMPTS), "does not say how they were counted"),
        (["0", "4"], LINES, "fits no way of counting"),
        (["0/0", "0/1", "1/0"], LINES, "the folder or the file"),
        (["0", "take two"], LINES, "take two.mp4: .* fits no prompt of prompts.txt"),
        (["seed0", "seed1"], LINES, "fits no prompt"),
        (["fox/seed_0", "hen/seed_0"], LINES, "fits no prompt"),
        (["fox-0", "fox-1", "hen-0", "hen-1"], LINES, "fits no prompt"),
        (["2 dogs and a whale/0", "a hen/0"], LINES, "a hen/0.mp4: .* fits no prompt"),
        (["一只灰色的母鸡-0", "一只灰色的母鸡-1"], LINES, "no video has one of its prompts"),
        (["a grey hen-0"], LINES, "no video has one of its prompts"),
        (["0"], '[{"prompt": "A fox"},\n{"prompt": null, "tags": ["day"]}]', "line 2: has no prompt"),
        (["0"], "\n", "lists no prompts"),
    ],
)
def test_what_they_do_not_settle_is_refused(match, names, content, cause):
    with pytest.raises(InputError, match=cause):
        match(names, content)


def test_a_sample_of_an_unlisted_prompt_is_not_matched_by_its_seed(match):
    plan = match(["2 dogs and a whale-0", "fireworks-0"])
    assert prompts_of(plan) == ["2 dogs and a whale", "fireworks"]


def test_a_folder_names_the_prompt_of_its_seeds(match):
    assert prompts_of(match(["2 dogs and a whale/seed_0", "2 dogs and a whale/seed_1"])) == [PROMPTS[3]] * 2


def test_a_lists_own_ids_settle_it(match):
    content = "id,prompt\n1,A fox\n2,A hen\n5,A cat\n"
    assert prompts_of(match(["1", "2"], content, "p.csv")) == ["A fox", "A hen"]
    assert prompts_of(match(["5"], content, "p.csv")) == ["A fox", "A hen", "A cat"]


def test_a_name_may_have_lost_its_punctuation_or_its_end(match):
    long = "A lighthouse on a cliff at dusk, with waves breaking far below"
    names = ["A fox, running.-0", "a_sign_open_24_7_seed7", "2 dogs and a whale/0", f"{long[:40]}-1"]
    plan = match(names, f"{LINES}\n{long}")
    assert sorted(prompts_of(plan)) == sorted([PROMPTS[0], *PROMPTS[2:], long])
    assert (plan.left_out, plan.warnings) == (
        {"lone_prompt": 1},
        [f"Prompts with no video: 1 ({PROMPTS[1]})"],
    )
    with pytest.raises(InputError, match="fits two prompts"):
        match(names, f"{LINES}\n{long}\n{long[:45]} and gulls")


def test_a_suites_labels_become_tags(match):
    suite = [
        {"prompt": "A fox", "dimension": ["color", "scene"], "motion": "low", "info": {"color": "red"}},
        {"prompt": "A hen", "concept": "animal,camera motion", "attributes": {"count": "1 hen"}},
        {"prompt": "A fox", "dimension": "flicker"},
    ]
    assert [item.tags for item in match(["A fox-0", "A hen-0"], suite, "suite.json").items] == [
        ("color", "scene", "motion:low", "flicker"),
        ("animal", "camera motion", "count"),
    ]


def test_a_list_given_as_the_brief_is_refused_and_a_long_brief_is_not(lay, checked, tmp_path):
    def check(text, *names):
        (tmp_path / "brief.txt").write_text(text, "utf-8")
        return checked(lay(*names), brief=tmp_path / "brief.txt")

    many = [f"A fox runs past house {number}" for number in range(40)]
    for form in ("Shot {n}: {line}\n", "{n}. {line}\n", "{line}\n\n", "镜头{n} {line}\n"):
        assert check("".join(form.format(n=n, line=line) for n, line in enumerate(many)), "a.mp4").items
    assert check(LINES).items
    (tmp_path / "board.json").write_text(json.dumps({"shots": [{"prompt": line} for line in many]}))
    assert checked(lay(), brief=tmp_path / "board.json").items
    for text, names in [
        ("\n".join(many), []),
        (LINES, ["A fox, running.-0.mp4", "2 dogs and a whale-0.mp4"]),
    ]:
        with pytest.raises(InputError, match="use --prompts"):
            check(text, *names)


SUITES = {
    "prompt700.txt": (700, None),
    "all_dimension.txt": (946, None),
    "all_dimension_cn.txt": (946, None),
    "all_dimension_longer.txt": (946, None),
    "temporal_style_cn.txt": (100, None),
    "VBench_full_info.json": (946, "temporal_flickering"),
    "Camera_Motion.json": (108, "Camera_Motion"),
    "motion_binding.json": (100, "d_1:left"),
    "evalcrafter_metadata.json": (700, "count"),
    "MovieGenAudioBenchSfx.jsonl": (527, None),
    "MovieGenVideoBenchWithTag.csv": (1003, "motion_level:low"),
}


@pytest.mark.parametrize("name", SUITES)
def test_a_published_suite_is_taken_as_it_is(shared, lay, checked, name):
    path, (count, tag) = shared / "suites" / name, SUITES[name]
    listed = read_prompt_list(path)
    named = listed[-1].text.encode()[:200].decode(errors="ignore")
    folder = lay("0.mp4", "0007.mp4", f"{named}-0.mp4")
    plan = checked(folder, prompts=path)
    assert (len(listed), prompts_of(plan)) == (count, [listed[at].text for at in (0, 7, -1)])
    assert plan.left_out == {"lone_prompt": len({each.text for each in listed}) - 3}
    assert tag in plan.items[0].tags if tag else plan.items[0].tags == ()
    with pytest.raises(InputError, match="use --prompts"):
        checked(folder, brief=path)
