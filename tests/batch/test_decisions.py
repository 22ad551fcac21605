"""What a batch says is wrong with its videos, offline."""

import json
import re

import numpy as np
import pytest

from bench.clips import camera_path, film, scene, write_clip
from tests.commands import run

PROMPTS = ["a quiet valley, pan right", "a harbour at noon, pan right"]


def spoiled(frames, how):
    if how == "flicker":
        return [(frame * (0.6 if number % 2 else 1)).astype(np.uint8) for number, frame in enumerate(frames)]
    return [np.full_like(frame, 255) for frame in frames] if how == "blank" else frames


@pytest.fixture(scope="module")
def checkpoints(tmp_path_factory):
    """Three folders in VBench's layout, with no text files."""
    folder = tmp_path_factory.mktemp("checkpoints")
    for seed, prompt in enumerate(PROMPTS):
        frames = list(film(scene(seed), camera_path(24, right=0.2, fps=12), (160, 90)))
        for how in ("flicker", "clean", "blank"):
            (folder / how / "scene").mkdir(parents=True, exist_ok=True)
            write_clip(folder / how / f"scene/{prompt}-0.mp4", spoiled(frames, how), 12)
    return folder


def test_the_clean_checkpoint_ranks_above_the_flickering_and_the_blank(checkpoints, tmp_path, batch):
    names = ["flicker", "clean", "blank"]
    for name in names:
        done = batch(checkpoints / name, "--out", tmp_path / name, "--workers", 1, "--fail-under", 2.5)
        assert (done.exit_code == 0, "Prompts from: file names 2" in done.stdout) == (name == "clean", True)
    sweep = json.loads(run("compare", *(tmp_path / name for name in names), "--json").stdout)
    first, second, _ = sweep["ranking"]
    assert (sweep["metric"], first["name"]) == ("measured_score", "clean") and first["mean"] > second["mean"]
    assert [each["defect_rates"]["flicker"] for each in sweep["runs"]] == [1, 0, 0]


def test_rows_say_what_is_wrong_and_which_video_of_a_prompt_is_best(checkpoints, tmp_path, batch, read_rows):
    summary = json.loads(batch(checkpoints, "--out", tmp_path, "--workers", 1, "--json").stdout)
    rows = read_rows(tmp_path)
    assert {row["id"] for row in rows if row["best"]} == {f"clean/scene/{prompt}-0" for prompt in PROMPTS}
    assert summary["decisions"] == {"regenerate": 4, "no_fault_found": 2}
    assert summary["causes"]["flicker"] == summary["defect_types"]["flicker"] == 2
    for row in rows:
        report = json.loads((tmp_path / row["report"]).with_suffix(".json").read_bytes())
        assert all(row[key] == report[key] for key in ("decision", "measured_score", "remarks", "unchecked"))
        assert (row["retakes"], row["top_retake"]) == (
            len(report["retakes"]),
            next(iter(report["retakes"]), None),
        )


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_items_warnings_and_errors_are_listed_in_the_runs_language(lay, tmp_path, batch, read_rows, lang):
    frames = film(scene(0), camera_path(48, right=0.2, fps=12), (160, 90))
    whole = write_clip(tmp_path / "whole.mkv", frames, 12).read_bytes()
    folder = lay("b.mp4", "notes.doc", contents={"a.mkv": whole[: len(whole) * 3 // 4], "c.mp4": b""})
    done = batch(folder, "--prompt", "A fox.", "--out", tmp_path / "out", "--workers", 1, "--lang", lang)
    cut, *unreadable = read_rows(tmp_path / "out")
    summary = json.loads((tmp_path / "out/summary.json").read_bytes())
    assert (summary["warned"], summary["item_warnings"]) == (1, {"a": cut["warnings"]})
    assert f"a · {cut['warnings'][0]}" in done.stdout
    texts = [*cut["warnings"], *(row["error"] for row in unreadable), *summary["warnings"]]
    assert [bool(re.search("[\u4e00-\u9fff]", text)) for text in texts] == [lang == "zh"] * 4


def test_a_blank_fails_the_check_under_a_rubric_with_no_gate(checkpoints, tmp_path):
    rubric = tmp_path / "own.toml"
    rubric.write_text(
        'id = "own"\ntitle = "Own"\nanchors = { 5 = "Good.", 1 = "Bad." }\n'
        'dimensions.look = { name = "Look", question = "Does it look right?" }'
    )
    command = ["batch", checkpoints / "blank", "--rubric", rubric, "--out", tmp_path / "run", "--workers", 1]
    checked = run(*command, "--check")
    assert checked.exit_code == 1 and "2 of 2 failed the gate" in checked.stderr
    assert run(*command, "--check", "--no-gate").exit_code == 0  # and so its rows are not reused
