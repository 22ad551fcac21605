"""Dissolves, wipes and fades."""

import numpy as np
import pytest

from bench.clips import editing, write_clip
from bench.clips.editing import Edit
from cineeval.measure.pipeline import measure
from tests.measure.shots.footage import analyzed, cuts_at, joins, shot


def assert_extent(found, kind, first, end, slack):
    ((found_kind, found_first, found_end),) = found
    assert found_kind == kind
    assert abs(found_first - first) <= slack
    assert abs(found_end - end) <= slack


@pytest.mark.parametrize("seeds", [(0, 1), (2, 3)])
@pytest.mark.parametrize("length", [5, 6, 24, 60])
def test_a_dissolve_between_moving_shots_is_one_transition_with_its_extent(tmp_path, length, seeds):
    first, second = (shot(seed, 24 + length) for seed in seeds)
    found = joins(analyzed(tmp_path, Edit(first).dissolve(second, length).frames))
    assert_extent(found, "dissolve", 24, 24 + length, slack=1 + length // 10)


@pytest.mark.parametrize("warped", [False, True])
@pytest.mark.parametrize(("length", "fps"), [(1, 8), (2, 24), (4, 24), (3, 64)])
def test_a_cut_smeared_by_interpolation_is_a_cut(tmp_path, length, fps, warped):
    analysis = analyzed(tmp_path, Edit(shot(0)).smeared_cut(shot(1), length, warped=warped).frames, fps)
    ((kind, start, end),) = joins(analysis)
    assert kind == "cut"
    assert 30 <= start == end == analysis.shots[1].start_frame <= 30 + length


def test_a_few_frames_at_a_low_rate_are_still_a_dissolve(tmp_path):
    found = joins(analyzed(tmp_path, Edit(shot(0)).dissolve(shot(1), 4).frames, fps=8))
    assert_extent(found, "dissolve", 26, 30, slack=1)


@pytest.mark.parametrize("seeds", [(0, 1), (2, 3)])
def test_a_dissolve_under_a_banner(tmp_path, seeds):
    frames = Edit(shot(seeds[0], 36)).dissolve(shot(seeds[1], 36), 12).frames
    assert_extent(joins(analyzed(tmp_path, map(editing.under_banner, frames))), "dissolve", 24, 36, slack=2)


def test_something_that_enters_an_empty_scene_is_no_transition(tmp_path):
    road = np.tile(np.linspace(90, 120, 256).astype(np.uint8)[:, None], (144, 1, 3))
    frames = [road.copy() for _ in range(60)]
    for index, frame in enumerate(frames):
        top = 144 - 4 * min(max(index - 20, 0), 24)
        frame[top : top + 70, 100:150] = 250
        frame[top + 15 : top + 30, 105:145] = 20
    assert joins(analyzed(tmp_path, frames)) == []


@pytest.mark.parametrize("degrees", [0, 270, 45, None])
def test_a_wipe_is_one_transition(tmp_path, degrees):
    found = joins(analyzed(tmp_path, Edit(shot(0, 36)).wipe(shot(3, 36), 12, degrees).frames))
    assert_extent(found, "other", 24, 36, slack=3)


@pytest.mark.parametrize(("level", "hold"), [(255, 1), (0, 1), (0, 48)])
def test_a_dip_is_one_fade_with_no_blank_shot_or_keyframe(tmp_path, level, hold):
    edit = Edit(shot(0)).dip(shot(1), 10, hold, 10, level)
    with measure(write_clip(tmp_path / "clip.mp4", edit.frames), workers=1) as measured:
        analysis = measured.analysis
    assert_extent(joins(analysis), "fade", 20, 40 + hold, slack=2)
    assert all(edit.frames[one.key_frame].std() > 20 for one in analysis.shots)
    assert analysis.defects == []


def test_an_opening_or_closing_fade_is_no_boundary(tmp_path):
    analysis = analyzed(tmp_path, editing.fade_out(editing.fade_in(shot(0, 72), 12), 18))
    assert joins(analysis) == []
    assert [(fade.type, fade.start_time, fade.end_time) for fade in analysis.edge_fades] == [
        ("fade_in", pytest.approx(0, abs=0.1), pytest.approx(0.5, abs=0.1)),
        ("fade_out", pytest.approx(2.25, abs=0.1), pytest.approx(3, abs=0.1)),
    ]


def test_a_shot_that_fades_from_its_first_frame_keeps_its_cut(tmp_path):
    analysis = analyzed(tmp_path, shot(0) + editing.fade_out([frame // 2 for frame in shot(1, 24)], 24))
    assert joins(analysis) == cuts_at(30)
    assert [fade.type for fade in analysis.edge_fades] == ["fade_out"]
