import json
import os
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from cineeval.batch.inputs import preflight as preflight_module
from cineeval.batch.inputs.preflight import preflight
from cineeval.batch.inputs.prompts import GivenPrompts
from cineeval.batch.places import folder_name
from cineeval.errors import InputError
from cineeval.evaluation.settings import Settings
from cineeval.rubric.loader import load_rubric

CLEAN = 'id,video,prompt,tags\n007,v/a.mp4,"镜头右摇, 暖色调",day;wide\nb,v/b.mp4,A fox,\n'
OBJECTS = [
    {"id": "007", "video": "v/a.mp4", "prompt": "镜头右摇, 暖色调", "tags": ["day", "wide"]},
    {"id": "b", "video": "v/b.mp4", "prompt": "A fox", "tags": None, "seed": 3},
]


@pytest.fixture
def plan(tmp_path):
    (tmp_path / "v").mkdir()
    for name in ("v/a.mp4", "v/b.mp4", "one.jpg", "two, side.jpg", "brief.txt"):
        (tmp_path / name).write_text(name)

    def make(content, name="m.csv", rubric="film", brief=None, prompt=None, **settings):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return preflight(
            tmp_path / name,
            load_rubric(rubric),
            Settings(**settings),
            GivenPrompts(brief=brief, prompt=prompt),
        )

    return make


def test_a_manifest_gives_its_items_with_paths_relative_to_it(plan, tmp_path):
    first, second = plan(CLEAN).items
    assert (first.id, first.video) == ("007", str(tmp_path / "v/a.mp4"))
    assert (first.prompt, first.tags, second.tags) == ("镜头右摇, 暖色调", ("day", "wide"), ())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.csv", CLEAN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("m.csv", CLEAN.replace("id,video,prompt,tags", "编号,视频路径,提示词,标签").encode("gbk")),
        ("m.csv", "Run 7\n\n" + CLEAN.replace("id,video,prompt", "ID, File Name ,Caption") + ",,,\n"),
        ("m.csv", CLEAN.replace("v/", "v\\").replace("day;wide", "day，wide，day")),
        ("m.csv", CLEAN.replace("day;wide", "\"['day', 'wide']\"")),
        ("m.csv", CLEAN.replace("\nb,", "\nid,video,prompt,tags\nb,")),
        ("m.txt", CLEAN.replace(",", "\t").replace("\t ", ", ").encode("utf-16")),
        ("m.jsonl", "\n\n".join(map(json.dumps, OBJECTS))),
        ("m.csv", f"```csv\n{CLEAN}```\n"),
        ("m.jsonl", "```json\n# run 7\n" + ",\n".join(map(json.dumps, OBJECTS)) + "\n```"),
        ("m.txt", "\n".join(map(json.dumps, OBJECTS))),
        ("m.JSON", json.dumps(OBJECTS, indent=2, ensure_ascii=False).encode("utf-8-sig")),
    ],
)
def test_a_manifest_as_people_save_it_reads_as_the_clean_one(plan, name, content):
    assert plan(content, name).items == plan(CLEAN).items


def test_a_workbook_reads_as_the_clean_one(plan, tmp_path):
    book = Workbook()
    for row in [["ID", "Video", "Prompt", "Tags"], ["007", "v/a.mp4", "镜头右摇, 暖色调", "day, wide"]]:
        book.active.append(row)
    book.save(tmp_path / "m.xlsx")
    assert plan(None, "m.xlsx").items == plan(CLEAN).items[:1]


def test_every_problem_is_named_with_its_row(plan):
    with pytest.raises(InputError) as refusal:
        plan(
            "id,video,brief,prompt,category,reference\n"
            "a,v/a.mp4,,A chair,家居,one.jpg\n"
            "a,v/gone.mp4,,A chair,home,\n"
            "\n"
            "c,v/a.mp4,gone.txt,,toys,gone.jpg\n"
            "d,v,brief.txt,A chair,,\n"
            "e,https://example.invalid/e.mp4,A chair turns,,home,\n"
            "f,,,,home,\n",
            rubric="product",
        )
    expected = [
        "m.csv: has 12 problems",
        "line 3: duplicate id 'a', first used by line 2",
        "line 3: video v/gone.mp4: no such file",
        "line 5: brief gone.txt: no such file",
        "line 5: unknown category 'toys'",
        "line 5: reference gone.jpg: no such file",
        "line 6: video v: is not a file",
        "line 6: has both a brief and a prompt",
        "line 6: has no category",
        "line 7: video https://example.invalid/e.mp4: is an address",
        "line 7: brief 'A chair turns': no such file; text goes in a 'prompt' column",
        "line 8: names no video",
        "line 8: has no brief or prompt",
    ]
    for part, line in zip(expected, str(refusal.value).splitlines(), strict=True):
        assert part in line


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.csv", "id,video,prompt\n", "has no videos"),
        ("m.csv", "id,prompt\na,A fox\n", "has no 'video' column"),
        ("m.jsonl", "", "has no videos"),
        ("m.jsonl", json.dumps(OBJECTS[0]) + '\n\n{"id": "b",\n', "line 3: is not valid JSON"),
        ("m.jsonl", '"a.mp4"', "line 1: is not an object"),
        ("m.jsonl", '{"id": "a", "video": "a\\u0000.mp4", "prompt": "x"}', "line 1: video a .mp4: no such"),
        ("v/a.mp4", None, "is one video"),
        ("nowhere", None, "cannot be read"),
    ],
)
def test_a_source_that_is_no_manifest_is_refused(plan, name, content, message):
    with pytest.raises(InputError, match=message):
        plan(content, name)


def test_too_many_items_are_refused(plan, monkeypatch):
    monkeypatch.setattr(preflight_module, "MAX_ITEMS", 1)
    with pytest.raises(InputError, match="limit of 1 items"):
        plan(CLEAN)


def test_options_serve_the_items_that_name_nothing_of_their_own(plan, tmp_path):
    manifest = 'video,prompt,category,reference\nv/a.mp4,,,\nv/b.mp4,A ring,珠宝,"one.jpg; two, side.jpg"\n'
    defaults = {"brief": tmp_path / "brief.txt", "category": "HOME", "references": [tmp_path / "one.jpg"]}
    items = plan(manifest, rubric="product", **defaults).items
    assert [(item.id, item.prompt, item.category, len(item.references)) for item in items] == [
        ("a", "brief.txt", "home", 1),
        ("b", "A ring", "jewelry", 2),
    ]


def test_a_rubric_without_categories_takes_them_as_labels(plan):
    (plain,) = plan("video,prompt\nv/a.mp4,A fox\n").items
    (labelled,) = plan("video,prompt,category\nv/a.mp4,A fox,animals\n").items
    assert labelled == replace(plain, category="animals")


def test_an_items_terms_follow_what_changes_a_score_and_nothing_else(plan, tmp_path):
    def terms(manifest=CLEAN, **settings):
        return plan(manifest, **settings).items[0].terms

    before = terms()
    assert before == terms(CLEAN.replace("day", "night"), workers=3)
    changed = [{"gate": False}, {"weights": "visual"}, {"lang": "zh"}, {"references": [tmp_path / "one.jpg"]}]
    others = [terms(CLEAN.replace("暖", "冷")), *(terms(**each) for each in changed)]
    framed = [
        CLEAN.replace("tags", "首帧").replace("day;wide", name) for name in ("one.jpg", '"two, side.jpg"')
    ]
    others += map(terms, framed)
    assert len({before, *others}) == len(others) + 1


def test_a_folder_pairs_videos_with_briefs(plan, tmp_path):
    names = ["c10.MP4", "C10.TXT", "c2.mov", "c2.md", "._c2.mov", "seed 1/狐.v2.webm", "seed 1/狐.v2.txt"]
    for name in [*names, "lost.txt", ".cache/x.mp4"]:
        (tmp_path / "f" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "f" / name).write_text(name)
    found = plan(None, "f")
    assert [(item.id, item.prompt) for item in found.items] == [
        ("c2", "c2.md"),
        ("c10", "C10.TXT"),
        ("seed 1/狐.v2", "seed 1/狐.v2.txt"),
    ]
    assert "lost.txt" in found.warnings[0]


def test_a_folder_with_faults_is_refused(plan, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match="empty: has no videos"):
        plan(None, "empty")
    (tmp_path / "v/a.txt").write_text(" \n")
    (tmp_path / "v/b.mov").write_text("x")
    with pytest.raises(InputError, match=r"(?s)a.txt: the brief is empty.*b.mov: has no b.txt.*duplicate id"):
        plan(None, "v")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8_still_runs(fill, tmp_path, batch, read_rows):
    folder = fill(1)
    for suffix in (".mp4", ".txt"):
        (folder / f"c0{suffix}").rename(folder / os.fsdecode(f"狐狸{suffix}".encode("gbk")))
    assert batch(folder, "--out", tmp_path / "out").exit_code == 0
    assert read_rows(tmp_path / "out")[0]["status"] == "measured_only"


@given(st.text(min_size=1, max_size=80) | st.sampled_from(["..", "a/b", "con", "A", "a", "é", "e\u0301"]))
def test_a_report_folder_is_a_safe_name_of_its_own(item_id):
    name = folder_name(item_id)
    assert name and not set(name) & set('/\\.:*?"<>| ') and len(name.encode()) < 255 and name != "con"
    for other in {item_id.swapcase(), item_id + "/", item_id + " "} - {item_id}:
        assert folder_name(other).casefold() != name.casefold()
