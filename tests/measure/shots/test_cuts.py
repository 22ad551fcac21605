"""Hard cuts, and what passes for one."""

from fractions import Fraction

import cv2
import numpy as np
import pytest

from bench.clips import camera_path, editing, film, scene
from tests.measure.shots.footage import SIZE, analyzed, cuts_at, joins, shot

DISTRACTIONS = {
    "flash": lambda frames, rng: editing.flash(frames, 20),
    "white flash": lambda frames, rng: editing.flash(frames, 20, lift=255),
    "whip pan": lambda frames, rng: editing.whip_pan(frames, 20, 8),
    "stage lights": editing.stage_lights,
    "crossing": lambda frames, rng: editing.crossing(frames, 20, 8, shot(9)[0]),
    "crossing, wide and quick": lambda frames, rng: editing.crossing(frames, 20, 6, shot(9)[0], 1.05),
    "lens covered": lambda frames, rng: editing.crossing(frames, 16, 14, shot(9)[0] // 255, 1.3),
    "lights go down": lambda frames, rng: frames[:20] + [frame // 3 for frame in frames[20:]],
}
LOOKS = {
    "plain": lambda frame, rng: frame,
    "greyscale": lambda frame, rng: editing.grey(frame),
    "dark and noisy": editing.dark_and_noisy,
    "out of focus": lambda frame, rng: cv2.GaussianBlur(frame, (0, 0), 6),
    "letterboxed": lambda frame, rng: editing.letterboxed(frame),
    "small on white": lambda frame, rng: editing.on_white(frame),
}


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("name", DISTRACTIONS)
def test_an_event_within_a_shot_is_no_boundary(tmp_path, name, seed):
    frames = DISTRACTIONS[name](shot(seed, 48), np.random.default_rng(seed))
    assert joins(analyzed(tmp_path, frames)) == []


@pytest.mark.parametrize("name", LOOKS)
def test_each_cut_is_found_to_the_frame(tmp_path, name):
    rng = np.random.default_rng(0)
    frames = [LOOKS[name](frame, rng) for frame in shot(0) + shot(1, 17) + shot(2) + shot(3)]
    assert joins(analyzed(tmp_path, frames)) == cuts_at(30, 47, 77)


@pytest.mark.parametrize("colour", [(40, 60, 200), (90, 90, 90)])
def test_a_product_swapped_for_one_of_the_same_outline_is_a_cut(tmp_path, colour):
    def product(colour):
        studio = np.full((*SIZE[::-1], 3), 250, np.uint8)
        return [cv2.circle(studio.copy(), (120 + step // 4, 72), 20, colour, -1) for step in range(24)]

    assert joins(analyzed(tmp_path, product((200, 40, 40)) + product(colour))) == cuts_at(24)


def test_shot_and_reverse_shot_in_the_same_colours(tmp_path):
    room = scene(5, (640, 360), sky=0)
    one, other = (list(film(view, camera_path(20, shake=0.002), SIZE)) for view in (room, room[::-1, ::-1]))
    frames = one + other + one + other
    assert joins(analyzed(tmp_path, frames)) == cuts_at(20, 40, 60)
    assert joins(analyzed(tmp_path, frames, detector="histogram")) == []


@pytest.mark.parametrize("fps", [8, 12, 16])
def test_a_low_frame_rate_gives_the_real_cuts_alone(tmp_path, fps):
    frames = [shot(seed, 96)[round(index * 24 / fps)] for seed in range(3) for index in range(2 * fps)]
    assert joins(analyzed(tmp_path, frames, fps)) == cuts_at(2 * fps, 4 * fps)


def test_a_picture_that_changes_every_third_frame(tmp_path):
    assert joins(analyzed(tmp_path, editing.step_printed(shot(0) + shot(1) + shot(2)))) == cuts_at(30, 60)


def test_a_quick_montage_keeps_every_shot(tmp_path):
    frames = [frame for seed in range(6) for frame in shot(seed, 6)]
    assert joins(analyzed(tmp_path, frames)) == cuts_at(6, 12, 18, 24, 30)


@pytest.mark.parametrize(("length", "fps"), [(3, 24), (12, 24), (3, 8)])
def test_a_stray_shot_is_kept(tmp_path, length, fps):
    assert joins(analyzed(tmp_path, shot(0) + shot(1, length) + shot(2), fps)) == cuts_at(30, 30 + length)


def test_an_impact_frame_between_two_shots_is_part_of_one_cut(tmp_path):
    assert joins(analyzed(tmp_path, shot(0) + shot(1, 1) + shot(2))) == cuts_at(30)


@pytest.mark.parametrize("scale", [1.4, 1.8])
def test_a_closer_view_of_the_same_scene_is_a_cut(tmp_path, scale):
    frames = shot(3, 60)
    closer = [editing.reframed(frame, scale, right=0.5) for frame in frames[30:]]
    assert joins(analyzed(tmp_path, frames[:30] + closer)) == cuts_at(30)


def test_times_follow_a_change_of_frame_rate(tmp_path):
    times = [index / 30 for index in range(60)] + [2 + index / 10 for index in range(20)]
    analysis = analyzed(tmp_path, shot(0, 70) + shot(1, 10), 30, times)
    assert joins(analysis) == cuts_at(70)
    assert analysis.transitions[0].time == analysis.shots[1].start_time == pytest.approx(3.0, abs=1e-6)


def test_times_do_not_drift_over_two_minutes(tmp_path):
    rate = Fraction(24000, 1001)
    first, second = (cv2.resize(shot(seed)[0], (64, 36), interpolation=cv2.INTER_AREA) for seed in (0, 1))
    analysis = analyzed(tmp_path, [first] * 2853 + [second] * 24, rate)
    assert joins(analysis) == cuts_at(2853)
    assert analysis.transitions[0].time == pytest.approx(2853 / rate, abs=1e-6)
    assert analysis.video.duration == pytest.approx(2877 / rate, abs=1e-6)
