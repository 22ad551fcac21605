"""What users stored with the first release opens whole. `record.py` says how these files were made."""

import csv
import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

import cineeval
from bench.scripted_judge import ScriptedJudge
from cineeval.rubric.loader import load_rubric
from tests.commands import run


@pytest.fixture(autouse=True)
def studio(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("first_release.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def judge():
    with ScriptedJudge(lambda request: request.answer(2)) as server:
        server.options = ["--model", "seer", "--base-url", server.url, "--cache-dir", "cache", "--workers", 1]
        yield server


def stored(path):
    return json.loads(Path(path).read_bytes())


def stored_rows(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def printed(*words):
    done = run(*words, "--json")
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


def lost(old, new, place=""):
    """The places where `new` lacks what `old` holds. It may hold more."""
    if isinstance(old, dict) and isinstance(new, dict):
        pairs = [(key, value, new.get(key, "absent")) for key, value in old.items() if key != "format"]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        pairs = list(zip(range(len(old)), old, new, strict=True))
    else:
        return [] if old == new else [place]
    return [found for key, one, other in pairs for found in lost(one, other, f"{place}/{key}")]


def test_an_analysis_opens_whole():
    opened = json.loads(json.dumps(cineeval.Analysis.load("analysis.json").to_dict()))
    assert lost(stored("analysis.json"), opened) == []


@pytest.mark.parametrize("folder", ["offline", "judged", "runs/monday/reports/dress"])
def test_a_report_opens_whole(folder):
    path = f"{folder}/report.json"
    assert lost(stored(path), cineeval.Report.load(path).model_dump(mode="json")) == []


@pytest.mark.parametrize("path", ["analysis.json", "offline/report.json", "judged/report.json"])
def test_its_shots_export(path):
    assert [printed("export", path, "--out", out)["shots"] for out in ("shots.csv", "cut.otio")] == [1, 1]
    (shot,) = csv.DictReader(Path("shots.csv").read_text("utf-8-sig").splitlines())
    assert shot["start_frame"] == "0" and "right" in shot.values()


def test_a_reading_opens_whole_and_is_scored():
    assert lost(stored("reading.json"), printed("brief", "reading.json")) == []
    report = printed("evaluate", "clips/dress.mp4", "--brief", "reading.json")
    assert report["dimensions"]["B1"]["rule_score"] is not None


@pytest.mark.parametrize("folder", ["runs/v1", "runs/monday"])
def test_a_batch_opens_whole(folder):
    batch = cineeval.load_batch(folder)
    assert lost(stored(f"{folder}/run.json"), batch.run.model_dump(mode="json")) == []
    rows = [row.model_dump(mode="json") for row in batch.results]
    assert lost(stored_rows(f"{folder}/results.jsonl"), rows) == []


def test_two_batches_compare_by_the_score_that_they_have():
    before, now = stored("comparison.json"), printed("compare", "runs/v1", "runs/v2", "--out", "compared")
    assert (now["metric"], now["losses"]) == ("rule_score", 3)
    assert lost(before, now) == ["/runs/baseline/folder", "/runs/candidate/folder"]  # now relative
    assert "dress" in Path("compared/comparison.html").read_text("utf-8")


def test_a_batch_is_never_compared_with_one_scored_by_newer_rules():
    printed("batch", "clips", "--out", "runs/new", "--workers", 1)
    done = run("compare", "runs/v1", "runs/new")
    assert done.exit_code == 2 and "the scoring rules' version: 1 against" in done.stderr


def test_a_rubric_keeps_its_hash_and_its_examples():
    first, revised = load_rubric("calibration/rubrics/v1.toml"), load_rubric("calibration/rubric.toml")
    assert first.content_hash == stored("runs/monday/run.json")["method"]["rubric_hash"]
    assert revised.examples[-1].reason.en == "The folds stay put."


def test_a_calibration_goes_on(judge):
    before = {key: value for key, value in stored("status.json").items() if key != "warnings"}
    assert lost(before, printed("calibrate", "status")) == ["/references/apparel/0/video"]  # it has moved
    printed("calibrate", "rule", "skirt", "material", 3, "--reason", "The hem is stiff.")
    assert printed("calibrate", "update")["version"] == "3"
    (changes,) = printed("calibrate", "rescan", *judge.options)["rounds"]
    assert sorted(each["item"] for each in changes["verdicts"]) == ["coat", "dress", "skirt"]
    assert any(
        "The folds stay put." in each.text and "The hem is stiff." in each.text for each in judge.requests
    )

    printed(
        "batch", "ads.csv", "--rubric", "calibration/rubric.toml", "--out", "runs/tuesday", *judge.options
    )
    printed("calibrate", "queue", "runs/tuesday")
    monday, tuesday = printed("calibrate", "status")["rounds"]
    assert lost(before["rounds"][0]["scans"][0], monday["scans"][0]) == []
    assert (monday["rulings"], tuesday["items"]) == (2, 3)


def test_cached_replies_stay_in_the_file_and_are_never_another_servers(judge):
    def entries():
        with closing(sqlite3.connect("cache/replies.sqlite")) as database:
            return set(database.execute("SELECT key, entry FROM answers"))

    before = entries()
    report = printed("evaluate", "clips/dress.mp4", "--brief", "brief.txt", *judge.options)
    assert (report["usage"]["cache_hits"], report["dimensions"]["A1"]["llm_score"]) == (0, 2)
    assert before and before < entries()


@pytest.mark.parametrize("judged", [True, False])
def test_resuming_a_judged_batch_loses_no_paid_result(judge, judged):
    """Its rules and prompts have changed, so its items are done again."""
    paid = stored_rows("runs/monday/results.jsonl")
    reports = [stored(Path("runs/monday", row["report"]).with_suffix(".json")) for row in paid]
    options = judge.options if judged else ["--workers", 1]
    assert printed("batch", "ads.csv", "--rubric", "product", "--out", "runs/monday", *options)["complete"]

    kept = stored_rows("runs/monday/replaced.jsonl")
    assert {place.rpartition("/")[2] for place in lost(paid, kept)} == {"video", "report"}
    assert [stored(Path("runs/monday", row["report"]).with_suffix(".json")) for row in kept] == reports
    assert not any(Path(row["video"]).is_absolute() for row in kept)
