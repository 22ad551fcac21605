"""Pushes, slides and zooms between shots: transitions, and no camera moves."""

import numpy as np
import pytest

from bench.clips import camera_path, film, scene
from bench.clips.editing import Edit
from cineeval import analyze
from tests.measure.shots.footage import SIZE, analyzed, cuts_at, joins, shot


def filmed(seed, path):
    return list(film(scene(seed, (400, 225)), path, SIZE))


@pytest.fixture(scope="module")
def locked_and_tilting():
    return filmed(0, camera_path(42)), filmed(1, camera_path(42, down=0.05))


def assert_one_transition(analysis, first, end):
    ((kind, found_first, found_end),) = joins(analysis)
    assert kind == "other"
    assert (found_first, found_end) == pytest.approx((first, end), abs=3)
    assert [one.camera.moves for one in analysis.shots] == [["static"], ["down"]]


@pytest.mark.parametrize(
    ("way", "quarter_turns", "length", "eased"),
    [
        ("push", 0, 12, False),
        ("push", 1, 18, True),
        ("push", 2, 5, False),
        ("push", 3, 12, True),
        ("cover", 0, 12, True),
        ("cover", 3, 8, False),
        ("uncover", 1, 12, False),
        ("uncover", 2, 18, True),
    ],
)
def test_a_slide_is_a_transition_and_no_pan(tmp_path, locked_and_tilting, way, quarter_turns, length, eased):
    old, new = locked_and_tilting
    edit = Edit(list(old)).slide(new, length, way, quarter_turns, eased=eased)
    assert_one_transition(analyzed(tmp_path, edit.frames), 42 - length, 42)


@pytest.mark.parametrize("length", [24, 44])
def test_a_long_even_push_is_found_whichever_end_changes_most(tmp_path, length):
    vivid, dull = filmed(0, camera_path(70)), [frame // 2 + 60 for frame in filmed(1, camera_path(70))]
    for old, new in (vivid, dull), (dull, vivid):
        ((kind, *ends),) = joins(analyzed(tmp_path, Edit(list(old)).slide(new, length).frames))
        assert (kind, ends) == ("other", pytest.approx([70 - length, 70], abs=4))


@pytest.mark.parametrize("way", ["through", "fade", "grow"])
def test_a_zoom_between_shots_is_a_transition_and_no_push_in(tmp_path, locked_and_tilting, way):
    old, new = locked_and_tilting
    assert_one_transition(analyzed(tmp_path, Edit(list(old)).zoom(new, 12, way).frames), 30, 42)


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_a_quick_pan_of_one_frame_width_is_no_push(tmp_path, seed):
    wide = scene(seed, (512, 288))[100:244]
    lefts = np.r_[np.zeros(18), np.linspace(0, 256, 14), np.full(18, 256)].astype(int)
    analysis = analyzed(tmp_path, [wide[:, left : left + 256].copy() for left in lefts])
    assert joins(analysis) == []
    assert analysis.shots[0].camera.move == "right"


def test_a_snap_zoom_before_a_cut_is_the_camera(tmp_path):
    path = np.zeros((30, 4))
    path[22:, 2] = np.linspace(0.1, 0.8, 8)
    analysis = analyzed(tmp_path, filmed(0, path) + shot(3))
    assert joins(analysis) == cuts_at(30)
    assert analysis.shots[0].camera.move == "in"


@pytest.mark.parametrize(
    ("name", "transitions", "move"),
    [
        ("interpolated_cut_x4", ["cut"], "out"),
        ("push_transition", ["other"], "out"),
        ("slide_transition", ["other"], "down"),
        ("hopping_watermark", [], "down"),
        ("changing_subtitles", [], "down"),
        *((name, [], "out") for name in ("burnt_start", "flash_at_end", "drift_to_overexposure")),
        *((name, [], "out") for name in ("seam_colour_step", "concat_copy")),
    ],
)
def test_what_editors_and_generators_leave(shared, name, transitions, move):
    analysis = analyze(shared / "inputs" / f"{name}.mp4", workers=1)
    assert [transition.type for transition in analysis.transitions] == transitions
    assert (analysis.shots[0].camera.moves, analysis.edge_fades) == ([move], [])
