"""Each step by itself, on made-up batches."""

import json
from pathlib import Path

import pytest

from cineeval.rubric.loader import load_rubric
from cineeval.rubric.schema import MAX_EXAMPLES
from tests.browser import chromium, open_page  # noqa: F401
from tests.raters.agreement.sheets import fill, rows_of, run, save, save_batch, save_workbook

JUDGED = {
    "001": (3, 5, 4, 2),  # 3.50
    "002": (5, 5, 1, 5),  # 4.20, and fails on one dimension
    "003": (5, 5, 5, 5),
    "004": (5, 5, 4, 4),
    "005": (2, 2, 2, 2),
    "006": None,
}
ROUND, RUBRIC = Path("calibration/rounds/mon"), Path("calibration/rubric.toml")
PEOPLE = "item,rater,appearance,material,stability,conversion\n"


def calibrate(*arguments):
    return json.loads(run("calibrate", *arguments, "--json").stdout)


def refusal(*arguments):
    return run("calibrate", *arguments, exit_code=2).stderr


def causes(queue):
    return {case["item"]: case["causes"] for case in queue["cases"] if case["open"]}


@pytest.fixture(autouse=True)
def batch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return save_batch(tmp_path / "mon", JUDGED)


@pytest.fixture
def queued(batch):
    return calibrate("queue", batch)


def test_what_is_queued_and_why(queued):
    assert causes(queued) == {"001": ["near_line", "at_floor"], "002": ["at_floor"]}
    assert "items without scores: 1" in queued["warnings"][0]
    people = save(
        Path("day.csv"), PEOPLE + "3,Ann,5,5,5,5\n3,Bo,5,3,5,5\n4,Ann,4,4,4,4\n5,Ann,3,3,3,3\n9,Bo,1,1,1,1"
    )
    queue = calibrate("queue", "--ratings", people)
    assert list(causes(queue)) == ["003", "001", "002"] and causes(queue)["003"] == ["gap"]
    assert "not in the round: 1, such as '9'" in queue["warnings"][0]
    assert rows_of(ROUND / "queue.csv")[0]["Scores given"] == "judge 5 · Ann 5 · Bo 3"


def test_a_case_is_closed_by_rulings_on_all_that_is_disputed(batch):
    calibrate("queue", batch, "--ratings", save(Path("day.csv"), PEOPLE + "3,Ann,3,3,5,5"))
    calibrate("rule", "3", "材质", "４", "--reason", "Slightly stiff.")
    assert "003" in causes(calibrate("queue"))
    calibrate("rule", "003.mp4", "Appearance", 4.5, "--reason", "The logo is soft.")
    assert "003" not in causes(calibrate("queue"))


def test_the_film_rubric_queues_gaps(tmp_path):
    scores = {"a": [5] * 23, "b": [3] * 23}
    film = save_batch(tmp_path / "film", scores, rubric="film", category=None)
    queue = calibrate("queue", film, "--lang", "zh", "--sample", 2)
    fill(Path(queue["sheets"][0]), {"a": [4] * 22 + [2], "b": [3] * 23})
    assert [(case["item"], case["disputed"]) for case in calibrate("queue")["cases"]] == [("a", ["S4"])]
    assert calibrate("rule", "a", "S4", 3, "--reason", "配乐与情绪无关。")["rulings"][0]["applies_to"] is None
    assert calibrate("update")["examples"] == 1
    assert "各轮次" in run("calibrate", "status").stdout


def test_blind_sheets_hold_no_scores_and_a_filled_one_is_kept(batch):
    calibrate("queue", batch, "--rater", "Ann", "--rater", "../Bo", "--limit", 1, "--sample", 1)
    sheets = sorted((ROUND / "ratings").iterdir())
    assert [sheet.name for sheet in sheets] == ["%2E.%2FBo.csv", "Ann.csv"]
    rows = rows_of(sheets[1])
    assert len(rows) == 2 and "001" in [row["Item"] for row in rows] and "002" not in str(rows)
    assert {cell for row in rows for cell in list(row.values())[3:]} == {""}
    fill(sheets[1], dict.fromkeys(JUDGED, (3, 3, 3, 3)))
    filled = sheets[1].read_bytes()
    assert calibrate("queue", batch, "--rater", "ann")["sheets"] == [str(sheets[0])]
    assert sheets[1].read_bytes() == filled


def test_returned_sheets_replace_only_blank_ones(queued):
    returned = save_workbook(Path("rater1.xlsx"), Sheet="Item,Material rendering (1-5)\n1,4")
    assert len(calibrate("queue", "--ratings", returned)["sheets"]) == 1
    save_workbook(returned, Sheet="Item,Material rendering (1-5)\n1,5")
    assert "would replace other scores" in refusal("queue", "--ratings", returned)
    assert "bad.csv: line 2" in refusal("queue", "--ratings", save(Path("bad.csv"), "item,material\n1,7"))
    assert not (ROUND / "ratings/bad.csv").exists()


def test_rulings_typed_into_the_queue_are_never_lost(queued):
    text = (ROUND / "queue.csv").read_text("utf-8-sig").replace("judge 3,,", "judge 3,２,领口不对")
    save(ROUND / "queue.csv", text.replace("001", "1").replace(",", ";").replace("·", " "), "gbk")
    assert "rulings that would be lost" in refusal("queue")
    assert [each["reason"] for each in calibrate("rule")["rulings"]] == ["领口不对"]
    calibrate("rule", "001", "appearance", 4, "--reason", "On a second look it is right.")
    assert calibrate("rule")["rulings"] == []
    calibrate("update")
    assert [example.score for example in load_rubric(RUBRIC).examples] == [4]
    assert len(rows_of(Path("calibration/rulings.csv"))) == 2


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,material,7,Why", "line 3: score: 7 is outside the scale"),
        ("1,material,2,", "line 3: a ruling needs its reason"),
        ("1,material,,Why", "line 3: has a reason but no score"),
        ("1,sheen,2,Why", "line 3: 'sheen' is not a dimension"),
        ("77,material,2,Why", "line 3: '77' is not an item"),
        ("1,material,2," + "x" * 1001, "line 3: the reason is longer than the limit"),
    ],
)
def test_a_bad_ruling_is_refused_with_its_row_and_none_is_recorded(queued, row, message):
    sheet = save(Path("meeting.csv"), f"item,dimension,score,reason\n2,material,3,Fine\n{row}")
    assert message in refusal("rule", "--from", sheet)
    assert not Path("calibration/rulings.csv").exists()


def test_an_id_that_means_two_clips_needs_its_round(queued, tmp_path):
    other = save_batch(tmp_path / "again/mon", JUDGED)
    assert "has other clips; name this one with --round" in refusal("queue", other)
    calibrate("queue", other, "--round", "tue")
    assert "give --round" in refusal("rule", "1", "material", 2, "--reason", "Stiff.")
    assert calibrate("rule", "1", "material", 2, "--reason", "Stiff.", "--round", "MON")["rulings"]


def test_a_reason_stays_text(queued):
    reason = '=1+1 """ \\u0041 {x} [/red] \x1b\n[pass_rule]\nmin_total = 1'
    run("calibrate", "rule", "1", "material", 2.5, "--reason", reason, "--every-category")
    calibrate("update")
    rubric = load_rubric(RUBRIC)
    (example,) = rubric.examples_for("material", "home")
    assert (example.reason.zh, example.score) == (" ".join(reason.split()), 2.5)
    assert rubric.pass_rule == load_rubric("product").pass_rule
    assert rows_of(Path("calibration/rulings.csv"))[0]["reason"].startswith("'=")


@pytest.mark.parametrize(
    "examples",
    [
        'examples = [{ dimension = "material", score = 1, reason = { en = "Ours", zh = "自己的" } }]',
        '[[examples]]\ndimension = "material"\nscore = 1\nreason = "Ours"\n\n[pass_rule]\nmin_total = 3.5',
    ],
)
def test_versions_keep_what_was_written_by_hand(tmp_path, examples):
    own = save(
        tmp_path / "ours.toml", f'# House rules\nextends = "product"\nversion = "2025.09"\n{examples}\n'
    )
    calibrate("queue", save_batch(tmp_path / "own", JUDGED, rubric=own))
    assert calibrate("update")["changed"] is False
    calibrate("rule", "1", "material", 2, "--reason", "Stiff.")
    assert calibrate("update")["version"] == "2025.10"
    save(RUBRIC, RUBRIC.read_text("utf-8") + '\n[dimensions.material.anchors]\n3 = "Passable."\n')
    assert "has been edited" in refusal("rescan", "--model", "any", "--base-url", "http://127.0.0.1:9/v1")
    assert calibrate("update")["version"] == "2025.11"
    assert [example.reason.en for example in load_rubric(RUBRIC).examples] == ["Ours", "Stiff."]
    assert RUBRIC.read_text("utf-8").startswith("# House rules")
    assert load_rubric("calibration/rubrics/v2025.09.toml") == load_rubric(own)


def test_the_rulings_file_is_the_last_word(queued):
    calibrate("rule", "1", "material", 2, "--reason", "Stiff.")
    calibrate("update")
    save(RUBRIC, RUBRIC.read_text("utf-8").replace("Stiff.", "Edited here."))
    assert calibrate("update")["changed"] is False
    assert load_rubric(RUBRIC) == load_rubric("calibration/rubrics/v2.toml")
    save(Path("calibration/rulings.csv"), "轮次,条目,维度,裁定分,理由,ticket\nmon,2,外观,3,Soft logo.,T-1\n")
    calibrate("rule", "4", "material", 4, "--reason", "Good.")
    assert [row["ticket"] for row in rows_of(Path("calibration/rulings.csv"))] == ["T-1", ""]
    calibrate("update")
    assert [example.item for example in load_rubric(RUBRIC).examples] == ["mon/002", "mon/004"]


def test_rulings_that_a_prompt_has_no_room_for_are_counted(tmp_path):
    items = [f"clip{number}" for number in range(MAX_EXAMPLES + 2)]
    calibrate("queue", save_batch(tmp_path / "big", dict.fromkeys(items, (3, 3, 3, 3))))
    rows = [f"{item},material,2,Like {item}" for item in items]
    calibrate("rule", "--from", save(Path("meeting.csv"), "\n".join(["item,dimension,score,reason", *rows])))
    revision = calibrate("update")
    assert revision["examples"] == MAX_EXAMPLES and "left out: 2" in revision["warnings"][0]
    assert calibrate("status")["pending_rulings"] == 0
    assert "更早的 2 条已略去" in calibrate("update", "--lang", "zh")["warnings"][0]


def test_people_and_rulings_outweigh_the_judge_in_the_reference_cases(batch):
    calibrate("queue", batch, "--ratings", save(Path("day.csv"), PEOPLE + "3,Ann,4,4,4,4"))
    calibrate("rule", "2", "stability", 5, "--reason", "That cut was asked for.")
    status = calibrate("status")
    best = [(each["item"], each["total"], each["basis"]) for each in status["references"]["apparel"]]
    assert best == [("002", 5, "ruling"), ("004", 4.6, "judge")]
    (monday,) = status["rounds"]
    assert (monday["pass_rate"], monday["scans"][0]["pass_rate"]) == (0.8, 0.6)
    run("calibrate", "status", "--check", exit_code=1)


def test_steps_out_of_order_say_what_comes_first(batch, tmp_path):
    assert "start with `cineeval calibrate queue RUN`" in refusal("update")
    calibrate("queue", batch)
    assert "needs a judge" in refusal("rescan")
    assert "make a new one" in refusal("rescan", "--dry-run")
    film = save_batch(tmp_path / "film", {"a": [3]}, rubric="film", category=None)
    assert "give another --dir" in refusal("queue", film)
    save(Path("calibration/calibration.json"), '{"format": 2}')
    assert "needs a newer cineeval" in refusal("status")


def test_the_pages_keep_names_as_text(tmp_path, open_page):  # noqa: F811
    name = "<img src=x onerror=alert(1)>"
    calibrate("queue", save_batch(tmp_path / "odd", {name: (3, 5, 4, 2), f"{name}2": (5, 5, 5, 5)}))
    run("calibrate", "status", "--out", tmp_path)
    assert name in open_page(tmp_path / "calibration/rounds/odd/blind.html").inner_text("main")
    assert f"{name}2" in open_page(tmp_path / "status.html").inner_text("main")
