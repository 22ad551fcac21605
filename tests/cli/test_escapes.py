"""A file's name may hold anything, and none of it may drive the terminal."""

import json
import re
import shutil
import sys

import pytest
from click.testing import CliRunner

from bench.clips import camera_path, film, scene, write_clip
from cineeval.cli import main

NAME = "a\x1b]0;title\x07\x1b[31m\x9b2J\r\u202eb"
RAW = re.compile("[\x1b\x07\x9b\r\u202e]")

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses such a name")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("escapes")
    (folder / "clips").mkdir()
    clip = write_clip(folder / "clip.mp4", film(scene(0), camera_path(12, right=0.1, fps=12), (160, 90)), 12)
    shutil.copy(clip, folder / f"clips/{NAME}.mp4")
    (folder / f"clips/{NAME}2.mp4").write_text("not a video")
    (folder / f"clips/{NAME}3.txt").write_text("A prompt with no video.")
    return folder


def shown(*words):
    """With colour on, since click strips some escapes from what is no terminal."""
    done = CliRunner().invoke(main, words, color=True, catch_exceptions=False)
    assert not RAW.search((done.stdout_bytes + done.stderr_bytes).decode())
    return done


@pytest.mark.parametrize("video", [f"clips/{NAME}.mp4", f"clips/{NAME}2.mp4", f"gone{NAME}.mp4"], ids="abc")
@pytest.mark.parametrize(
    "command",
    [
        ["analyze"],
        ["analyze", "--json"],
        ["analyze", "one too many.mp4"],
        ["evaluate", "--prompt", "A fox.", "--out", f"report{NAME}"],
        ["frames", "--out", f"frames{NAME}"],
        ["audio", "--out", f"audio{NAME}"],
        ["brief"],
        ["aggregate"],
        ["agree"],
    ],
    ids=lambda command: command[0],
)
def test_no_command_prints_a_name_raw(folder, monkeypatch, command, video):
    monkeypatch.chdir(folder)
    assert shown(*command, video).output


def test_nor_does_a_batch_or_what_reads_it(folder, monkeypatch):
    monkeypatch.chdir(folder)
    arguments = ["batch", "clips", "--prompt", "A fox.", "--workers", "1", "--out", f"run{NAME}"]
    assert "is not a video" in shown(*arguments).stderr
    assert list(json.loads(shown(*arguments, "--json").stdout)["errors"]) == [f"{NAME}2"]
    runs = [f"run{NAME}", *(shutil.copytree(f"run{NAME}", f"{copy}{NAME}") for copy in "bc")]
    for some in (runs[:2], runs):
        assert shown("compare", *some, "--out", f"comparison{NAME}").exit_code == 0
    assert shown("calibrate", "queue", runs[0], "--dir", f"calibration{NAME}").exit_code == 0
