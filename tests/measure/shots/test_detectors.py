"""The other detectors, the user's own shots, and continuity between shots."""

import json

import cv2
import numpy as np
import pytest

from bench.accuracy.boundaries import Tally, labelled_boundaries, tally
from bench.clips import editing, write_clip
from bench.clips.editing import Edit
from cineeval import analyze
from cineeval.measure.pipeline import measure
from tests.measure.shots.footage import analyzed, cuts_at, joins, shot


def tinted(frames, gains):
    return [cv2.convertScaleAbs(frame * np.float32(gains)) for frame in frames]


def test_the_histogram_detector_sees_colour_and_nothing_else(tmp_path):
    frames = tinted(shot(0), (1.3, 0.6, 0.3)) + tinted(shot(1), (0.3, 0.6, 1.3))
    assert joins(analyzed(tmp_path, frames, detector="histogram")) == cuts_at(30)
    assert joins(analyzed(tmp_path, map(editing.grey, frames), detector="histogram")) == []


def test_the_scenedetect_detector_finds_a_cut(tmp_path):
    analysis = analyzed(tmp_path, shot(0) + shot(1), detector="scenedetect")
    assert (analysis.detector, joins(analysis)) == ("scenedetect", cuts_at(30))


def test_given_shots_replace_the_detected_ones_and_keep_a_measured_type(tmp_path):
    path = write_clip(tmp_path / "clip.mp4", Edit(shot(0, 36)).dissolve(shot(1, 36), 12).cut(shot(2)).frames)
    with measure(path, workers=1, shot_starts=[0, 10, 30]) as measured:
        analysis = measured.analysis
    assert [one.start_frame for one in analysis.shots] == [0, 10, 30]
    assert [join.type for join in analysis.transitions] == ["cut", "dissolve"]


def test_one_scene_in_another_grade_is_the_same_scene_and_another_scene_is_not(tmp_path):
    warm, cool = (tinted(shot(3), gains) for gains in ((1.3, 0.7, 0.3), (0.3, 0.7, 1.3)))
    path = write_clip(tmp_path / "clip.mp4", warm + cool + tinted(shot(4), (0.5, 1.2, 0.3)))
    with measure(path, workers=1, shot_starts=[0, 30, 60]) as measured:
        regraded, moved = measured.analysis.color_continuity
    assert max(regraded.correlation, moved.correlation) < 0.5
    assert (regraded.same_scene, moved.same_scene) == (True, False)


def test_a_second_hit_on_one_boundary_is_a_false_alarm():
    truth = [(10, 10, "cut"), (30, 40, "dissolve"), (70, 70, "cut")]
    result = tally([(12, "cut"), (31, "cut"), (39, "dissolve"), (55, "cut"), (73, "cut")], truth, [[50, 60]])
    assert (result.hits, result.right_types, len(result.false_alarms), len(result.missed)) == (2, 1, 2, 1)
    assert result.f1 == pytest.approx(4 / 7)


def test_the_boundaries_of_real_footage(shared):
    total = Tally()
    for entry in json.loads((shared / "footage/manifest.json").read_bytes()):
        if "cuts" in (truth := entry.get("truth") or {}):
            transitions = analyze(shared / "footage" / entry["path"], workers=1).transitions
            found = [((join.start_frame + join.end_frame) // 2, join.type) for join in transitions]
            total += tally(found, labelled_boundaries(truth), truth.get("ignore", []))
    assert total.f1 >= 0.95
    assert total.right_types >= 0.9 * total.hits
