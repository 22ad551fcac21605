import csv
import json
import re
import shutil
from itertools import groupby

import pytest
from PIL import Image

import cineeval
from bench.scripted_judge import error
from cineeval.batch.flow import Flow
from cineeval.rubric.loader import load_rubric


def test_each_row_is_what_evaluate_gives_and_a_bad_file_costs_only_itself(
    fill, tmp_path, batch, server, read_rows
):
    folder, out = fill(3), tmp_path / "out"
    (folder / "c1.mp4").write_text("not a video")
    result = batch(folder, "--out", out, "--json", "--workers", 1, "--concurrency", 3, *server.options)
    summary, rows = json.loads(result.stdout), read_rows(out)
    assert result.exit_code == 3
    assert [(row["id"], row["status"]) for row in rows] == [
        ("c0", "complete"),
        ("c1", "error"),
        ("c2", "complete"),
    ]
    assert "c1.mp4: is not a video" in rows[1]["error"] and "c1.mp4: is not a video" in result.stderr
    assert (summary["items"], summary["failed"], summary["score"]["n"]) == (3, 1, 2)
    assert summary["usage"]["calls"] == server.calls and server.most_in_flight <= 3
    assert summary == json.loads((out / "summary.json").read_text())
    assert not any(server.url.encode() in path.read_bytes() for path in out.rglob("*") if path.is_file())

    alone = cineeval.evaluate(folder / "c2.mp4", folder / "c2.txt", **server.keywords)
    saved = cineeval.Report.model_validate_json((out / rows[2]["report"]).with_suffix(".json").read_text())
    assert alone.usage.calls == 0
    assert saved.model_dump(exclude={"usage"}) == alone.model_dump(exclude={"usage"})
    assert rows[2]["overall_score"] == alone.overall_score


def test_a_second_run_does_only_what_is_missing_failed_or_changed(fill, tmp_path, clips):
    folder, out = fill(7), tmp_path / "out"

    def run():
        done = []
        summary = cineeval.evaluate_batch(folder, out, workers=1, on_result=lambda row: done.append(row.id))
        return done, summary

    (folder / "c0.mp4").write_text("cut short")
    assert not run()[1].complete
    (folder / "c0.mp4").write_bytes(clips[0])
    (folder / "c1.mp4").write_bytes(clips[0])
    (folder / "c2.txt").write_text("A static shot.")
    shutil.rmtree(out / "reports/c3")
    (folder / "c5.mp4").unlink()
    text = (out / "results.jsonl").read_text()
    (out / "results.jsonl").write_text(text.replace('{"id":"c4"', "\0\0\0") + '{"id":"c6","sta')

    done, summary = run()
    assert done == ["c0", "c1", "c2", "c3", "c4"] and summary.complete and summary.reused == 1
    assert [row.id for row in cineeval.load_batch(out).results] == [*done, "c6"]
    replaced = [json.loads(line)["id"] for line in (out / "replaced.jsonl").read_text().splitlines()]
    assert replaced == ["c1", "c2", "c5"]
    assert run()[0] == []


def test_one_budget_holds_for_all_items_and_the_next_run_goes_on(fill, tmp_path, batch, server, read_rows):
    arguments = [fill(6), "--out", tmp_path / "out", "--workers", 1, "--concurrency", 1, *server.options]
    estimate = json.loads(batch(*arguments, "--dry-run", "--json").stdout)
    assert server.calls == 0 and not (tmp_path / "out").exists() and estimate["prompt_tokens"] > 0

    stopped = batch(*arguments, "--max-calls", 20)
    rows = read_rows(tmp_path / "out")
    assert (stopped.exit_code, server.calls, len(rows)) == (3, 20, 6)
    assert "--max-calls 20 is used up" in stopped.stderr and "not tried" in rows[-1]["error"]

    assert batch(*arguments).exit_code == 0
    assert server.calls == estimate["calls"] == len({server.key(each) for each in server.requests})
    again = json.loads(batch(*arguments, "--dry-run", "--json").stdout)
    assert (again["calls"], again["reused"]) == (0, 6)


def test_a_large_dry_run_is_scaled_up_from_a_sample(fill, batch, monkeypatch):
    whole = json.loads(batch(fill(6), "--dry-run", "--json", "--workers", 1).stdout)
    monkeypatch.setattr("cineeval.batch.dry_run.MAX_MEASURED", 2)
    sampled = json.loads(batch(fill(6), "--dry-run", "--json", "--workers", 1).stdout)
    assert (sampled["measured"], sampled["calls"]) == (2, whole["calls"])


def test_a_failed_gate_counts_as_one_and_a_failed_call_as_nothing(fill, tmp_path, batch, server):
    def script(request):
        if "house 1" in request.text and request.is_gate:
            return request.answer(failed=["physics"])
        return error(400) if "house 2" in request.text and "Dimension A1" in request.question else None

    server.script = script
    arguments = [fill(3), "--out", tmp_path / "out", "--workers", 1, "--json", *server.options]
    summary = json.loads(batch(*arguments).stdout)
    good, _, incomplete = cineeval.load_batch(tmp_path / "out").results
    assert summary["statuses"] == {"complete": 1, "gate_failed": 1, "incomplete": 1}
    assert summary["score"]["mean"] == pytest.approx((good.overall_score + 1) / 2)
    assert summary["dimensions"]["A1"]["mean"] == (4 + 1) / 2
    assert summary["gate_failure_rate"]["rate"] == 0.5 and incomplete.error.startswith("A1: rejected")

    server.script, calls = None, server.calls
    assert [batch(*arguments, *more).exit_code for more in ([], ["--check"])] == [0, 1]
    assert [batch(*arguments, "--fail-under", floor).exit_code for floor in (2.5, 3.5)] == [0, 1]
    assert server.calls == calls + 1


def test_a_product_batch_weighs_each_category_and_its_sheet_holds_no_formula(fill, tmp_path, batch, server):
    folder, out = fill(2), tmp_path / "out"
    Image.new("RGB", (64, 64), "red").save(folder / "photo.png")
    manifest = folder / "m.csv"
    text = "id,video,prompt,category,reference,tags\n=1+1,c0.mp4,@红裙,服装,photo.png,-x\n"
    text += "../b,c1.mp4,Phone,3C,,\n"
    manifest.write_text(text, "utf-8")
    scores = {"appearance": 3, "material": 5, "stability": 4, "conversion": 2}
    server.script = lambda request: request.answer(scores[re.search(r"Dimension (\w+)", request.question)[1]])
    arguments = [manifest, "--out", out, "--rubric", "product", "--workers", 1, *server.options]
    assert "Pass rate" in batch(*arguments).stdout

    assert (out / "results.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (out / "results.csv").open(encoding="utf-8-sig", newline="") as file:
        dress, phone = csv.DictReader(file)
    assert [dress[key] for key in ("id", "prompt", "tags")] == ["'=1+1", "'@红裙", "'-x"]
    assert (dress["passed"], dress["material"], phone["category"]) == ("True", "5.0", "electronics")
    for row in (dress, phone):
        weights = load_rubric("product").categories[row["category"]].weights
        total = sum(float(row[key]) * float(weight) for key, weight in weights.items())
        assert float(row["overall_score"]) == pytest.approx(total / float(sum(weights.values())), abs=1e-4)
    assert (out / phone["report"]).resolve().parent.parent == out / "reports"

    manifest.write_text(text.replace("-x", "new"), "utf-8")
    summary = json.loads(batch(*arguments, "--json").stdout)
    assert (summary["reused"], list(summary["tags"])) == (2, ["new"])


def test_measuring_runs_only_a_bounded_way_ahead_of_the_judge(fill, tmp_path, server, monkeypatch):
    first_step, started, ahead = Flow._first_step, [], []

    def counted(flow, step, item, *more):
        started.append(item.id)
        return first_step(flow, step, item, *more)

    monkeypatch.setattr(Flow, "_first_step", counted)
    server.latency = 0.02
    cineeval.evaluate_batch(
        fill(8),
        tmp_path / "out",
        rubric="product",
        category="home",
        workers=1,
        concurrency=1,
        on_progress=lambda done, total: ahead.append(len(started) - done),
        **server.keywords,
    )
    assert max(ahead) == 2  # besides the one just done: two for the worker and one for the judge


def test_videos_that_show_the_judge_the_same_frames_are_still_served_in_turn(fill, tmp_path, server):
    """Later videos must not get ahead by joining an earlier one's calls, or all would finish at once."""
    folder = fill(4)
    for video in folder.glob("*.mp4"):
        video.write_bytes((folder / "c0.mp4").read_bytes())
    server.latency = 0.05
    cineeval.evaluate_batch(folder, tmp_path / "out", workers=1, concurrency=1, gate=False, **server.keywords)
    shown = [request.text for request in server.requests if request.images]
    houses = [match[1] for text in shown if (match := re.search(r"house (\d)", text))]
    assert [house for house, _ in groupby(houses)] == ["0", "1", "2", "3"]


def test_a_folder_that_is_not_a_batchs_is_left_alone(fill, tmp_path, batch):
    out = tmp_path / "out"
    out.mkdir()
    (out / "results.csv").write_text("mine")
    result = batch(fill(1), "--out", out)
    assert result.exit_code == 2 and "no batch wrote" in result.stderr
    (out / "run.json").write_text('{"format": 99}')
    assert "newer cineeval" in batch(fill(1), "--out", out).stderr
    assert "cannot be written" in batch(fill(1), "--out", out / "results.csv").stderr
    assert (out / "results.csv").read_text() == "mine"


def test_the_four_band_clips(shared, tmp_path, batch, server, read_rows):
    (tmp_path / "band").mkdir()
    for video in (shared / "footage/generated").glob("band_*.mp4"):
        (tmp_path / "band" / video.name).symlink_to(video)
    prompt = "A band rehearses: first the drum kit, then cut to a guitar."
    assert (
        batch(tmp_path / "band", "--prompt", prompt, "--out", tmp_path / "out", *server.options).exit_code
        == 0
    )
    assert [row["status"] for row in read_rows(tmp_path / "out")] == ["complete"] * 4
