import json

import numpy as np
import pytest

from bench import plain
from bench.clips import camera_path, film, read_frames, real_shots, scene, write_clip


def test_a_seed_fixes_the_scene():
    assert np.array_equal(scene(1, (160, 90)), scene(1, (160, 90)))
    assert not np.array_equal(scene(1, (160, 90)), scene(2, (160, 90)))


def test_the_picture_drifts_against_the_camera_by_fractions_of_a_pixel():
    diagonal = np.hypot(320, 180)
    frames = film(scene(1), camera_path(2, right=2.5 / diagonal, down=-1 / diagonal))
    shift = np.median(plain.flow(*map(plain.gray, frames)), axis=(0, 1))
    assert shift == pytest.approx((-2.5, 1), abs=0.1)


def test_frames_keep_their_times_and_colours(tmp_path):
    times = [0, 0.04, 0.08, 0.3, 0.5]
    green = np.full((32, 32, 3), (20, 180, 40), np.uint8)
    read = list(read_frames(write_clip(tmp_path / "a.mp4", [green] * 5, times=times, audio=np.zeros(24000))))
    assert [time for time, _ in read] == pytest.approx(times)
    assert np.abs(read[-1][1].astype(int) - green).max() <= 3


def test_the_pool_cuts_at_the_labels_and_crops_bars(tmp_path, monkeypatch):
    monkeypatch.setenv("CINEEVAL_BENCH_CACHE", str(tmp_path / "cache"))
    pictures = [np.pad(scene(seed, (96, 48)), ((8, 8), (0, 0), (0, 0))) for seed in (1, 2)]
    write_clip(tmp_path / "a.mp4", [pictures[0]] * 20 + [pictures[1]] * 30)
    truth = {"cuts": [20], "ignore": [[40, 41]]}
    (tmp_path / "manifest.json").write_text(json.dumps([{"path": "a.mp4", "truth": truth}]))
    shots = real_shots(tmp_path, (64, 36))
    assert [(shot.first_frame, len(shot.frames)) for shot in shots] == [(0, 20), (20, 20)]
    assert shots[0].frames[0, [0, -1]].mean() > 40
