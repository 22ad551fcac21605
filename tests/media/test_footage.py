"""Real files from phones, broadcast and the web, against what a viewer sees of each."""

import io
import json
import os
from pathlib import Path

import pytest
from PIL import Image

from bench.scripted_judge import ScriptedJudge
from tests.commands import run


def shown_records():
    folder = os.environ.get("CINEEVAL_SHARED")
    if not folder:
        return [pytest.param(None, None, id="footage")]  # the `shared` fixture skips it, saying why
    records = json.loads(Path(folder, "footage", "manifest.json").read_text(encoding="utf-8"))
    return [pytest.param(each["path"], each["shown"], id=each["path"]) for each in records if "shown" in each]


@pytest.mark.parametrize(("name", "shown"), shown_records())
def test_analyze_and_evaluate_see_what_a_viewer_sees(shared, tmp_path, name, shown):
    path = shared / "footage" / name
    analyzed = run("analyze", path, "--json")
    with ScriptedJudge() as judge:
        judging = ["--model", "seer", "--base-url", judge.url, "--max-frames", 4, "--frame-size", 200]
        evaluated = run("evaluate", path, "--prompt", "A fox.", "--out", tmp_path, "--no-gate", *judging)
    if "refuse" in shown:
        for result in (analyzed, evaluated):
            assert result.exit_code == 2 and f"{path}: has no video stream (audio only)" in result.stderr
        return

    assert analyzed.exit_code == evaluated.exit_code == 0
    analysis = json.loads(analyzed.stdout)
    assert json.loads((tmp_path / "report.json").read_bytes())["analysis"] == analysis
    video = analysis["video"]
    for key in ("width", "height", "frames", "has_audio"):
        assert video[key] == shown[key]
    assert video["duration"] == pytest.approx(shown["duration"], abs=1 / video["fps"])
    assert analysis["warnings"] == []
    width, height = Image.open(
        io.BytesIO(next(each for each in judge.requests if each.images).images[0])
    ).size
    assert width / height == pytest.approx(shown["width"] / shown["height"], rel=0.01)
