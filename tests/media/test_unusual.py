"""Undamaged files at the edges of what a video can be."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import cineeval
from bench.clips import write_clip
from bench.scripted_judge import ScriptedJudge
from tests.commands import run
from tests.media.stored import FPS, resized, store, two_shots

SMALL = (160, 90)
LOSSLESS = {"codec": "png", "pix_fmt": "rgb24"}
BRIEF = "Shot 1: the camera pans right. Cut. Shot 2: a slow push in."


def evaluated(path, out):
    with ScriptedJudge() as judge:
        report = cineeval.evaluate(path, BRIEF, out=out, model="seer", base_url=judge.url, gate=False)
    assert report.status == "complete" and judge.requests[-1].images
    return report.analysis


@pytest.mark.parametrize("count", [1, 2, 3])
def test_very_few_frames(tmp_path, count):
    analysis = evaluated(store(tmp_path / "few.mp4", two_shots(SMALL)[:count]), tmp_path)
    assert (analysis.video.frames, analysis.video.duration) == (count, count / FPS)
    assert len(analysis.shots) == 1 and analysis.warnings == analysis.defects == []


@pytest.mark.parametrize("size", [(16, 16), (1, 1), (161, 121), (2001, 1), (1, 801)], ids=str)
def test_tiny_odd_or_thin_frames(tmp_path, size):
    path = store(tmp_path / "odd.mov", resized(two_shots(SMALL)[20:30], size), **LOSSLESS)
    analysis = evaluated(path, tmp_path)
    assert (analysis.video.width, analysis.video.height, analysis.video.frames) == (*size, 10)
    assert ["too small" in warning for warning in analysis.warnings] == [True] * (max(size) <= 16)


@pytest.mark.parametrize("sound_s", [0.5, 6])
@pytest.mark.parametrize("suffix", ["mp4", "mkv", "flv", "ts", "avi", "wmv"])
def test_the_length_is_the_pictures_whatever_the_sounds(tmp_path, suffix, sound_s):
    tone = 0.2 * np.sin(np.arange(int(sound_s * 16000)) * 0.1)
    codec = {"codec": "wmv2", "bit_rate": 10**6} if suffix == "wmv" else {}
    path = write_clip(tmp_path / f"a.{suffix}", two_shots(SMALL), FPS, audio=tone, sample_rate=16000, **codec)
    analysis = cineeval.analyze(path)
    assert (analysis.video.frames, analysis.video.duration, analysis.warnings) == (50, 2, [])
    assert analysis.audio.silence_ratio == pytest.approx(max(0, 1 - sound_s / 2), abs=0.08)


def test_a_frame_that_is_held_is_no_damage(tmp_path):
    first, *rest = map(Image.fromarray, two_shots(SMALL)[:6])
    first.save(tmp_path / "held.gif", save_all=True, append_images=rest, duration=[40, 40, 1500, 40, 40, 40])
    times = [0, 0.04, 0.08, 1.58, 1.62, 1.66]
    for path in (tmp_path / "held.gif", write_clip(tmp_path / "held.mp4", two_shots(SMALL)[:6], times=times)):
        analysis = cineeval.analyze(path)
        assert analysis.video.duration == pytest.approx(1.7, abs=0.04) and analysis.warnings == []


def test_a_thumbnail_before_the_film_is_passed_over(tmp_path):
    first, *rest = map(Image.fromarray, two_shots(SMALL)[:4])
    first.save(tmp_path / "animated.avif", save_all=True, append_images=rest, duration=40, speed=10)
    assert cineeval.analyze(tmp_path / "animated.avif").video.frames == 4


def test_a_tag_in_gbk(tmp_path):
    path = store(tmp_path / "tagged.mp4", two_shots(SMALL)[:3])
    content = path.read_bytes()
    assert b"VideoHandler" in content
    path.write_bytes(content.replace(b"VideoHandler", "视频处理程序".encode("gbk")))
    assert cineeval.analyze(path).video.frames == 3


NAMES = [
    "take:1.mp4",
    "镜头 一（终）.MP4",
    "50% [v2] #1?.mp4",
    "-.mp4",
    "no suffix",
    "wrong.gif",
    "a%03d.mp4",
]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems forbid some of these names")
@pytest.mark.parametrize("name", [*NAMES, os.fsdecode("镜头.mp4".encode("gbk"))], ids=ascii)
def test_any_file_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    store(Path("clip.mp4"), two_shots(SMALL)[:5]).rename(name)
    for command in (["analyze"], ["frames", "--out", "out"], ["audio", "--out", "out"]):
        assert run(*command, "--", name).exit_code == 0
    assert run("evaluate", "--prompt", "A fox.", "--out", f"./{name} out", "--", name).exit_code == 0
    assert json.loads(Path(f"{name} out", "report.json").read_bytes())["analysis"]["video"]["frames"] == 5
