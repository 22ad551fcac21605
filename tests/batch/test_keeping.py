"""What a run's folder keeps, and what it never holds."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from PIL import Image

import cineeval
from bench.scripted_judge import error
from cineeval.batch.marks import content_digest, same_content, video_stamp
from cineeval.batch.places import without_machine_paths
from cineeval.rubric import loader
from tests.batch.conftest import Server
from tests.commands import run

PRODUCT = {"rubric": "product", "category": "home", "workers": 1}


def files_that_hold(text, *folders):
    files = [
        path for folder in folders for path in folder.rglob("*") if path.is_file() and not path.is_symlink()
    ]
    assert files
    return [path.name for path in files if text.encode() in path.read_bytes()]


def test_a_folder_that_is_moved_or_copied_is_not_done_again(fill, tmp_path, clips):
    team = tmp_path / "team"
    team.mkdir()
    fill(2).rename(team / "clips")

    def done_in(folder, source="clips"):
        done = []
        cineeval.evaluate_batch(folder / source, folder / "run", workers=1, on_result=done.append)
        return [row.id for row in done]

    assert done_in(team) == ["c0", "c1"]
    moved = team.rename(tmp_path / "moved")
    assert done_in(moved) == []
    copy = shutil.copytree(moved, tmp_path / "copy", copy_function=shutil.copy)
    assert done_in(copy) == []
    (copy / "clips").rename(copy / "day1")
    (copy / "day1/c1.mp4").write_bytes(clips[0])
    assert done_in(copy, "day1") == ["c1"]
    assert [row.video for row in cineeval.load_batch(copy / "run").results] == [
        str(copy / f"day1/c{number}.mp4") for number in range(2)
    ]
    assert sys.platform == "win32" or (copy / "run/reports/c0/c0.mp4").read_bytes() == clips[0]


def test_a_change_anywhere_is_seen_and_an_untouched_video_is_not_read(tmp_path, monkeypatch):
    video = tmp_path / "raw.y4m"
    video.write_bytes(bytes(300_000))
    path, status = str(video), video.stat()
    before = video_stamp(path), content_digest(path)
    video.write_bytes(bytes(200_000) + b"\1" + bytes(99_999))
    os.utime(video, ns=(status.st_atime_ns, status.st_mtime_ns + 1))
    assert not same_content(path, video_stamp(path), *before)

    now = video_stamp(path), content_digest(path)
    monkeypatch.setattr("cineeval.batch.marks.content_digest", None)
    assert same_content(path, video_stamp(path), *now)


@pytest.mark.parametrize("runs", ["home/wenling/runs", "scratch"])
def test_nothing_stored_names_the_machine_or_its_user(fill, tmp_path, monkeypatch, server, runs):
    home, runs = tmp_path / "home/wenling", tmp_path / runs
    home.mkdir(parents=True)
    monkeypatch.setenv("HOME", str(home))
    folder = fill(3).rename(home / "my clips")
    (folder / "c1.mp4").write_text("not a video")
    (folder / "lost.txt").write_text("A prompt with no video.")
    Image.new("RGB", (64, 64)).save(photo := home / "photo.png")
    rubric = shutil.copy(Path(loader.__file__).with_name("product.toml"), home)
    settings = PRODUCT | {"rubric": rubric, "references": photo, **server.keywords}
    for name, score in (("a", 5), ("b", 2), ("b", 2)):
        server.script = lambda request, score=score: request.answer(score)
        cineeval.evaluate_batch(folder, runs / name, fresh=True, **settings)
    cineeval.compare(runs / "a", runs / "b", out=runs / "two")
    cineeval.compare(
        runs / "a", runs / "b", shutil.copytree(runs / "b", runs / "c", True), out=runs / "three"
    )
    assert files_that_hold("wenling", runs) == files_that_hold(str(tmp_path), runs) == []

    batch = cineeval.load_batch(runs / "a")
    assert (batch.results[0].video, batch.results[0].references) == (str(folder / "c0.mp4"), [str(photo)])
    assert "my clips/c1.mp4: is not a video" in batch.results[1].error
    assert (batch.run.source, batch.run.rubric_source) == (str(folder), rubric)
    assert run("calibrate", "queue", runs / "b", "--dir", home / "calibration", "--sample", 2).exit_code == 0
    assert "../../../my%20clips/c0.mp4" in (home / "calibration/rounds/b/blind.html").read_text("utf-8")

    # Outside the home the page needs links into it, which git must not take.
    assert run("calibrate", "queue", runs / "b", "--dir", tmp_path / "team", "--sample", 2).exit_code == 0
    folders = {path.parent for path in (tmp_path / "team").rglob("*") if path.is_symlink()}
    assert [(folder / ".gitignore").read_text() for folder in folders] == ["*\n"]


def test_a_message_keeps_only_the_end_of_an_unknown_path(tmp_path):
    message = f"OSError: '/data/wenling/cache/x.db' in {tmp_path}/run/results.jsonl, 3/4 of http://host/v1/a"
    expected = "OSError: '…/x.db' in run/results.jsonl, 3/4 of http://host/v1/a"
    assert without_machine_paths(message, tmp_path / "run") == expected


def test_another_server_is_another_judge_unless_it_is_named_the_same(fill, tmp_path, server):
    def reused(out, judge, **more):
        return cineeval.evaluate_batch(fill(1), tmp_path / out, **PRODUCT, **judge.keywords, **more).reused

    with Server() as other:
        assert [reused("a", server), reused("a", server), reused("a", other)] == [0, 1, 0]
        assert other.calls == server.calls
        assert [reused("b", each, judge_id="ours") for each in (server, other)] == [0, 1]


def test_a_row_says_how_few_pictures_the_server_took(fill, tmp_path, server):
    refusal = error(400, "At most 5 image(s) may be provided in one request.")
    server.script = lambda request: refusal if len(request.images) > 5 else None
    cineeval.evaluate_batch(fill(1), tmp_path / "out", **PRODUCT, **server.keywords)
    assert [row.frames_taken for row in cineeval.load_batch(tmp_path / "out").results] == [5]


def test_a_fresh_run_asks_again_even_when_it_is_resumed(fill, tmp_path, batch, server, read_rows):
    arguments = [
        fill(2),
        "--out",
        tmp_path / "out",
        "--rubric",
        "product",
        "--category",
        "home",
        "--workers",
        1,
    ]
    server.script = lambda request: request.answer(5)
    assert batch(*arguments, *server.options).exit_code == 0
    server.script = lambda request: request.answer(2)
    cut_short = batch(*arguments, *server.options, "--fresh", "--max-calls", 1)
    assert cut_short.exit_code == 3 and "leave out --fresh" in cut_short.stderr
    assert batch(*arguments, *server.options).exit_code == 0
    assert [set(row["llm_scores"].values()) for row in read_rows(tmp_path / "out")] == [{2}, {2}]


@pytest.mark.parametrize("poorer", ["offline", "wrong key"])
def test_paid_rows_and_reports_outlast_a_poorer_run(fill, tmp_path, server, poorer):
    folder, out = fill(1), tmp_path / "out"
    cineeval.evaluate_batch(folder, out, **PRODUCT, **server.keywords)
    (paid,) = cineeval.load_batch(out).results
    server.script = lambda request: error(401)
    for _ in range(2):
        again = {} if poorer == "offline" else {"fresh": True, **server.keywords}
        cineeval.evaluate_batch(folder, out, **PRODUCT, **again)

    (kept,) = map(json.loads, (out / "replaced.jsonl").read_bytes().splitlines())
    report = cineeval.Report.load((out / kept["report"]).with_suffix(".json"))
    assert kept["overall_score"] == report.overall_score == paid.overall_score is not None
    assert "../../../clips/c0.mp4" in (out / kept["report"]).read_text("utf-8")
