from dataclasses import replace

import numpy as np
import pytest

from bench.accuracy import camera as accuracy
from bench.accuracy.one_shot import scan_whole
from bench.clips import Subject, camera_path, film, scene, write_clip
from cineeval.measure.analysis import Camera, CameraSpan
from cineeval.measure.features.camera import UNKNOWN, camera_of, overall_camera
from cineeval.measure.features.consensus import fit_consensus

STILL = scene(3, (400, 225))
SIZE = (192, 108)


@pytest.fixture
def scanned(tmp_path):
    return lambda frames, fps=12, **options: scan_whole(
        write_clip(tmp_path / "a.mp4", frames, fps, **options)
    )


@pytest.fixture
def filmed(scanned):
    return lambda path, fps=12, size=SIZE, **look: camera_of(*scanned(film(STILL, path, size, **look), fps))


@pytest.mark.parametrize(
    ("moves", "totals"),
    [
        (["static"], {}),
        (["left"], {"right": -0.1}),
        (["right"], {"right": 0.1}),
        (["up"], {"down": -0.1}),
        (["down"], {"down": 0.1}),
        (["in"], {"zoom": 1.2}),
        (["out"], {"zoom": 0.8}),
        (["roll"], {"roll_degrees": -12}),
        (["right", "in"], {"right": 0.12, "zoom": 1.25}),
        (["in", "right"], {"right": 0.05, "zoom": 1.4}),
        (["handheld"], {"shake": 0.005, "fps": 12}),
        (["right", "handheld"], {"right": 0.2, "shake": 0.005, "fps": 12}),
    ],
)
def test_moves_are_named_strongest_first(filmed, moves, totals):
    camera = filmed(camera_path(24, **totals))
    assert (camera.move, camera.moves) == (moves[0], moves)


@pytest.mark.parametrize(
    "look",
    [
        {"subject": Subject(0.25, right=0.3)},
        {"gain": 0.15, "noise": 2},
        {"parallax": 2.5},
        {"size": SIZE[::-1]},
        {"fps": 8},
    ],
    ids=["large subject", "dark", "parallax", "portrait", "8 fps"],
)
def test_a_pan_holds_in_hard_conditions(filmed, look):
    assert filmed(camera_path(18, right=0.12), **look).moves == ["right"]


def test_a_large_subject_does_not_move_a_static_camera(filmed):
    camera = filmed(camera_path(18), subject=Subject(0.25, right=0.3))
    assert (camera.moves, camera.speed_class) == (["static"], "static")


def test_a_slow_push_in_is_not_static(filmed):
    camera = filmed(camera_path(48, zoom=1.1))
    assert (camera.moves, camera.speed_class) == (["in"], "very_slow")
    assert camera.speed < 0.001


def test_an_imperceptible_drift_never_adds_up_to_a_move(filmed):
    assert filmed(camera_path(60, right=0.02), fps=1).moves == ["static"]


@pytest.mark.parametrize(
    ("fps", "speed", "speed_class"),
    [
        (8, 0.01, "slow"),
        (60, 0.01, "slow"),
        (24, 0.002, "very_slow"),
        (24, 0.03, "medium"),
        (30, 0.06, "fast"),
    ],
)
def test_speed_is_per_24th_of_a_second_at_any_rate(filmed, fps, speed, speed_class):
    camera = filmed(camera_path(fps + 1, right=24 * speed), fps)
    assert camera.speed == pytest.approx(speed, rel=0.1)
    assert (camera.moves, camera.speed_class, camera.continuity) == (["right"], speed_class, 1)


def test_repeated_frames_are_no_shake(filmed):
    assert filmed(camera_path(48, right=0.3)[np.arange(48) // 3 * 3], 24).moves == ["right"]


def test_a_pan_and_its_return_both_count(filmed):
    there = camera_path(13, right=0.2)
    camera = filmed(np.vstack([there, there[-2:2:-1]]))
    assert camera.moves == ["right", "left"]
    assert camera.continuity == pytest.approx(1 - 1 / 11, abs=0.01)


def test_nothing_is_measured_across_a_cut(scanned):
    pan, locked = film(STILL, camera_path(13, right=0.3), SIZE), film(scene(4, SIZE), camera_path(7), SIZE)
    timeline, _, end = scanned([*pan, *locked])
    assert camera_of(timeline, 0, 13).moves == ["right"]
    assert camera_of(timeline, 13, end).speed < 1e-4
    assert camera_of(timeline, 3, 5).move == "right"
    assert camera_of(timeline, 3, 4).move == "unknown"


def test_a_blank_or_chaotic_picture_is_unknown(scanned):
    for frames in [np.full((108, 192), 90, np.uint8)] * 12, (scene(seed, SIZE, sky=0) for seed in range(12)):
        camera = camera_of(*scanned(frames))
        assert replace(camera, spans=[]) == UNKNOWN
        assert camera.spans == [CameraSpan(0, 1, "unknown", [], None)]


def in_turn(*paths):
    """One camera path that makes each move where the last one ended."""
    path = np.vstack([np.diff(one, axis=0) for one in paths]).cumsum(axis=0)
    return path - path.mean(axis=0)


HOLD = camera_path(25)


@pytest.mark.parametrize(
    ("paths", "spans"),
    [
        ([HOLD, camera_path(25, zoom=1.2)], [("static", 0), ("in", 2)]),
        ([HOLD, camera_path(37, zoom=1.12, eased=True)], [("static", 0), ("in", 2.3)]),
        ([camera_path(25, right=0.1), HOLD], [("right", 0), ("static", 2)]),
        ([camera_path(25, right=-0.1), camera_path(25, down=-0.08)], [("left", 0), ("up", 2)]),
        (
            [camera_path(25, zoom=1.2), HOLD, camera_path(25, zoom=0.8)],
            [("in", 0), ("static", 2), ("out", 4)],
        ),
        ([HOLD, camera_path(5, zoom=1.3), HOLD], [("static", 0), ("in", 2), ("static", 2.3)]),
        ([camera_path(25, right=0.3), camera_path(37, zoom=1.12)], [("right", 0), ("in", 2)]),
    ],
    ids=["hold, push", "eased", "pan, hold", "pan, tilt", "in, hold, out", "snap zoom", "small after large"],
)
def test_each_thing_that_the_camera_does_is_a_span(filmed, paths, spans):
    path = in_turn(*paths)
    camera = filmed(path)
    assert [(span.move, span.start_time) for span in camera.spans] == [
        (move, pytest.approx(start_s, abs=0.35)) for move, start_s in spans
    ]
    assert [span.end_time for span in camera.spans] == pytest.approx(
        [*(span.start_time for span in camera.spans[1:]), len(path) / 12]
    )
    assert set(camera.moves) == {move for move, _ in spans} - {"static"}


@pytest.mark.parametrize(
    "path",
    [
        camera_path(60),
        camera_path(60, right=0.3, eased=True),
        camera_path(60, zoom=1.08, eased=True),
        camera_path(60, right=0.3, shake=0.005, fps=12),
        in_turn(camera_path(25, right=0.1), camera_path(5), camera_path(25, right=0.1)),
    ],
    ids=["locked", "eased pan", "slow eased push", "handheld pan", "hesitation"],
)
def test_a_shot_that_does_one_thing_has_one_span(filmed, path):
    camera = filmed(path)
    assert camera.spans == [
        CameraSpan(0, round(len(path) / 12, 6), camera.move, camera.moves, camera.speed_class)
    ]


def test_a_stretch_that_cannot_be_measured_is_an_unknown_span(scanned):
    frames = [*film(STILL, camera_path(30), SIZE), *(scene(seed, SIZE, sky=0) for seed in range(18))]
    assert [span.move for span in camera_of(*scanned(frames)).spans] == ["static", "unknown"]


def test_a_jump_of_the_picture_is_no_camera_move(filmed):
    assert filmed(in_turn(HOLD, camera_path(2, right=0.04), HOLD)).moves == ["static"]


def test_consensus_is_least_squares_on_the_majority_alone():
    places = np.random.default_rng(0).uniform(-0.3, 0.3, (2, 200)).astype(np.float32)
    truth = np.array([[0.01, 0.02, -0.01], [-0.005, 0.01, 0.02]], np.float32)
    flow = truth[:, :1] + truth[:, 1:] @ places
    flow[:, :80] = [[-0.03], [0.01]]
    motions, support = fit_consensus(places, flow[None], np.ones((1, 200), np.float32))
    np.testing.assert_allclose(motions[0], truth, atol=5e-4)
    assert support[0] == pytest.approx(120, abs=2)


def test_the_whole_video_is_weighted_by_time():
    pan, push = (
        Camera("left", ["left", "up"], 0.01, "slow", 1.0),
        Camera("in", ["in"], 0.002, "very_slow", 0.5),
    )
    whole = overall_camera([pan, push, UNKNOWN, push], [2, 1.5, 60, 1.5])
    assert whole == Camera("in", ["in", "left", "up"], 0.0052, "slow", 0.7)
    assert overall_camera([UNKNOWN], [1]) == UNKNOWN


def test_real_clips(shared):
    right, total = accuracy.real(shared / "footage")["real clips"]
    assert right >= 0.9 * total


def test_halves_that_disagree_are_unknown(scanned):
    left, right = (film(STILL, camera_path(24, right=way), SIZE) for way in (0.1, -0.1))
    frames = [np.vstack([one[:54], other[54:]]) for one, other in zip(left, right, strict=True)]
    assert camera_of(*scanned(frames)).move == "unknown"
