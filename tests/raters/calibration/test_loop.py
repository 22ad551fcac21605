"""The whole loop, on real batches and a scripted judge that follows a ruling once it is shown one."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from bench.clips import camera_path, film, scene, write_clip
from bench.scripted_judge import ScriptedJudge
from tests.raters.agreement.sheets import fill, rows_of, run, save

REASON = "The folds stay put while she turns."
# Category, and the judge's appearance, material, stability and conversion.
CLIPS = {
    "dress": ("apparel", (3, 4, 5, 3)),
    "skirt": ("apparel", (4, 4, 4, 3)),
    "ring": ("jewelry", (5, 5, 5, 5)),
    "phone": ("3C", (2, 2, 3, 2)),
}
DIMENSIONS = ["appearance", "material", "stability", "conversion"]
# Longer than a batch's row keeps.
LONG_TAIL = "Soft light. " * 100 + "The hem is embroidered."


def script(request):
    if request.kind == "reading":
        return None
    name, dimension = re.search(r"An advert for a (\w+)", request.text)[1], subject(request)
    return request.answer(2 if REASON in request.question else CLIPS[name][1][DIMENSIONS.index(dimension)])


def subject(request):
    return re.search(r"Dimension (\w+)", request.question)[1]


def calibrate(*arguments, **options):
    return json.loads(run("calibrate", *arguments, "--json", **options).stdout)


@pytest.fixture
def judge(tmp_path, monkeypatch):
    (tmp_path / "team/clips").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "team")
    rows = ["id,video,prompt,category"]
    for seed, (name, (category, _)) in enumerate(CLIPS.items()):
        write_clip(f"clips/{name}.mp4", film(scene(seed), camera_path(12, right=0.1, fps=12), (160, 90)), 12)
        rows.append(f"{name},clips/{name}.mp4,An advert for a {name}. {LONG_TAIL},{category}")
    save(Path("ads.csv"), "\n".join(rows))
    with ScriptedJudge(script) as server:
        server.options = ["--model", "seer", "--base-url", server.url, "--workers", 1]
        yield server


def test_the_whole_loop(judge, tmp_path, monkeypatch):
    run("batch", "ads.csv", "--rubric", "product", "--out", "runs/monday", *judge.options)

    # 1. The one near the line is queued, and rated blind among others.
    queue = calibrate("queue", "runs/monday", "--rater", "Ann", "--rater", "Bo")
    assert [case["item"] for case in queue["cases"]] == ["dress"]
    calibrate("queue", "--rater", "Ann", "--rater", "Bo", "--sample", 3)
    for rater, material in [("Ann", 2), ("Bo", 3)]:
        given = {"dress": (3, material, 4, 3), "skirt": (4, 2, 4, 3), "ring": (5,) * 4, "phone": (2, 2, 2, 2)}
        fill(Path(f"calibration/rounds/monday/ratings/{rater}.csv"), given)
    cases = {case["item"]: case for case in calibrate("queue")["cases"]}
    assert cases["dress"]["causes"] == ["split", "gap", "near_line"]
    assert cases["dress"]["disputed"] == ["material"] and set(cases) == {"dress", "skirt"}

    # 2. The meeting types a ruling into the queue.
    meeting = Path("calibration/rounds/monday/queue.csv")
    save(meeting, re.sub(r"(dress,.*Material.*Bo 3),,", rf"\1,2,{REASON}", meeting.read_text("utf-8")))
    (ruling,) = calibrate("rule", "--by", "Ann, Bo")["rulings"]
    assert (ruling["item"], ruling["dimension"], ruling["score"]) == ("dress", "material", 2)
    assert calibrate("status")["pending_rulings"] == 1

    # 3. It becomes an example in version 2.
    assert (calibrate("update")["version"], calibrate("update")["changed"]) == ("2", False)

    # 4. In another checkout, without the batch's folder: only apparel's material is asked again.
    shutil.rmtree("runs")
    monkeypatch.chdir(shutil.copytree(tmp_path / "team", tmp_path / "checkout"))
    shutil.rmtree(tmp_path / "team")
    judge.requests.clear()
    cut_short = calibrate("rescan", *judge.options, "--max-calls", 1, exit_code=3)
    assert (cut_short["complete"], len(judge.requests)) == (False, 1)
    (changes,) = calibrate("rescan", *judge.options)["rounds"]
    assert [subject(request) for request in judge.requests] == ["material", "material"]
    assert all(f"2: {REASON}" in each.question and LONG_TAIL in each.text for each in judge.requests)
    flipped = [(each["item"], each["before"], each["after"]) for each in changes["verdicts"]]
    assert flipped == [("dress", "pass", "fail"), ("skirt", "pass", "fail")]
    assert (changes["followed_before"], changes["followed_after"]) == (0, 1)
    assert [row["Item"] for row in rows_of(Path(changes["file"]))] == ["dress", "skirt"]
    for form, words in [("json", '"rubric_version": "2"'), ("md", "version 2"), ("html", "version 2")]:
        reports = list(Path("calibration/runs/monday/v2/reports").glob(f"*/report.{form}"))
        assert [words in report.read_text("utf-8") for report in reports] == [True] * 4

    # 5. The next day's batch uses the new version, and the rounds stand side by side.
    run("batch", "ads.csv", "--rubric", "calibration/rubric.toml", "--out", "runs/tuesday", *judge.options)
    calibrate("queue", "runs/tuesday")
    status = calibrate("status", "--check")
    monday, tuesday = status["rounds"]
    before, after = monday["scans"]
    assert [scan["pass_rate"] for scan in (before, after, *tuesday["scans"])] == [0.75, 0.25, 0.25]
    assert (before["false_pass_rate"], after["false_pass_rate"]) == (pytest.approx(2 / 3), 0)
    assert (before["means"]["material"], after["means"]["material"]) == (3.75, 2.75)
    assert before["kappa"]["material"] < 0.75 < after["kappa"]["material"]
    assert (monday["calibrated"], monday["open_cases"], tuesday["scans"][0]["version"]) == (True, 1, "2")
    assert {key: [each["item"] for each in best] for key, best in status["references"].items()} == {
        "jewelry": ["ring"]
    }

    # A clip regenerated under its old name is not the one that people rated.
    shutil.copy("clips/ring.mp4", "clips/phone.mp4")
    assert "video has been replaced: 1, such as 'phone'" in run("calibrate", "rescan", *judge.options).stderr
    assert "视频已被替换" in run("calibrate", "rescan", *judge.options, "--lang", "zh").stderr


def test_a_grouped_round_is_scanned_again_grouped(judge):
    judge.script = None
    run("batch", "ads.csv", "--rubric", "product", "--out", "monday", "--grouped", *judge.options)
    calibrate("queue", "monday")
    calibrate("rule", "dress", "material", 2, "--reason", REASON)
    calibrate("update")
    assert calibrate("rescan", *judge.options)["warnings"] == []


@pytest.mark.parametrize(("options", "status"), [([], "gate_failed"), (["--no-gate"], "complete")])
def test_a_blank_clip_is_stopped_in_a_rescan_as_it_was_in_its_round(judge, options, status):
    write_clip("clips/ring.mp4", [np.full((90, 160, 3), 255, np.uint8)] * 24, 12)
    run("batch", "ads.csv", "--rubric", "product", "--out", "monday", *options, *judge.options)
    calibrate("queue", "monday")
    calibrate("rule", "dress", "material", 2, "--reason", REASON)
    calibrate("update")
    calibrate("rescan", *judge.options)
    for folder in ("monday", "calibration/runs/monday/v2"):
        assert json.loads(Path(folder, "reports/ring/report.json").read_bytes())["status"] == status
