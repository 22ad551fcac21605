"""Each defect of generators in a rendered take."""

import numpy as np
import pytest

from bench.clips import Subject, camera_path
from tests.measure.quality.takes import (
    FPS,
    SIZE,
    burnt,
    clipped,
    filmed,
    flat,
    from_frame,
    gradually,
    hazy,
    latents,
    named,
    noise,
    only,
    panned,
    saturated,
    smeared,
    take,
    tinted,
)


def vignette(count):
    across, down = np.meshgrid(np.linspace(-1, 1, SIZE[0]), np.linspace(-1, 1, SIZE[1]))
    return [clipped((1 - 0.2 * (across**2 + down**2))[..., None] * [150, 110, 70])] * count


COLLAPSES = {
    "white": ("blank", lambda count: flat(count, 250)),
    "green": ("blank", lambda count: flat(count, (20, 140, 40))),
    "gradient": ("blank", vignette),
    "latents": ("noise", noise),
    "fine noise": ("noise", lambda count: noise(count, 1)),
    "static": ("noise", lambda count: [np.dstack([each] * 3) for each in noise(count, 2, 1)]),
    "frozen noise": ("noise", lambda count: noise(1, 1) * count),
    "frozen static": ("noise", lambda count: [np.dstack(noise(1, 1, 1) * 3)] * count),
    "frozen latents": ("noise", lambda count: latents(1) * count),
    "slow latents": ("noise", lambda count: latents(count, hold=2 * FPS)),
    "faint latents": ("noise", lambda count: latents(count, 0.25, hold=4)),
    "mottle": ("blank", lambda count: latents(1, 0.13) * count),
}


@pytest.mark.parametrize("good_s", [0, 2])
@pytest.mark.parametrize("name", COLLAPSES)
def test_a_failed_generation_is_one_major_defect(analyzed, name, good_s):
    kind, make = COLLAPSES[name]
    analysis = analyzed(take(2)[: good_s * FPS] + make(FPS + 4))
    assert [(each.type, each.severity) for each in analysis.defects] == [(kind, "major")]
    assert analysis.quality.good_until == pytest.approx(good_s, abs=0.26)
    assert analysis.quality.score < (3 if good_s else 1.1)


def test_a_picture_that_melts_into_one_colour_is_a_blank(analyzed):
    frames, mud = take(4), np.array([120.0, 105, 85])
    melting = gradually(frames[3 * FPS :], lambda frame, amount: clipped(frame + amount * (mud - frame)))
    blank = only(analyzed(frames[: 3 * FPS] + melting + flat(3 * FPS, mud)), "blank")
    assert blank.severity == "major" and blank.start_time == pytest.approx(4, abs=0.3)


@pytest.mark.parametrize("grain", [0, 3])
def test_a_photograph_is_still_and_loses_to_any_sound_take(analyzed, grain):
    analysis = analyzed(filmed(camera_path(3 * FPS), noise=grain))
    assert named(analysis) == [("still", "major")]
    assert analysis.quality.score < 2 and analysis.quality.motion < 0.0001


@pytest.mark.parametrize("seconds", [4, 12])
@pytest.mark.parametrize("change", [burnt, tinted, saturated, hazy, smeared])
def test_drift_is_named_with_its_first_and_last_frames(analyzed, change, seconds):
    analysis = analyzed(gradually(take(seconds), change))
    drift = only(analysis, "drift")
    assert drift.severity == "major" and drift.end_time == seconds
    assert drift.frames[0] < FPS and drift.frames[-1] == seconds * FPS - 1
    assert analysis.quality.drift > 1.3 and analysis.quality.score < 3.5
    assert analysis.curves.drift[0] < 0.3 and analysis.curves.drift[-1] > 1.3


def test_a_late_drift_leaves_the_opening_good(analyzed):
    frames = take(16)
    analysis = analyzed(frames[: 9 * FPS] + gradually(frames[9 * FPS :], tinted))
    assert named(analysis) == [("drift", "major")]
    assert 9 <= analysis.quality.good_until <= 11.5


def test_motion_that_dies_away_is_a_stall(analyzed):
    analysis = analyzed(panned(np.interp(np.arange(22 * FPS) / FPS, (8, 13), (0.06, 0.002))))
    assert named(analysis) == [("stall", "major")]
    assert only(analysis, "stall").start_time == pytest.approx(12, abs=1.5)


def test_a_pan_that_stops_dead_and_goes_on_is_a_stall(analyzed):
    stall = only(analyzed(panned(np.repeat([0.08, 0.001, 0.08], 3 * FPS))), "stall")
    assert (stall.start_time, stall.end_time) == pytest.approx((3, 6), abs=0.5)


@pytest.mark.parametrize("replayed_s", [(0, 2), (2, 4)])
def test_a_passage_played_again_is_a_loop(analyzed, replayed_s):
    frames, (start_s, end_s) = take(5, right=0.04), replayed_s
    loop = only(analyzed(frames + frames[start_s * FPS : end_s * FPS]), "loop")
    assert loop.severity == "major" and (loop.start_time, loop.end_time) == pytest.approx((5, 7), abs=0.2)
    assert loop.frames[2] - loop.frames[0] == (5 - start_s) * FPS


def test_a_small_action_played_again_is_a_minor_loop(analyzed):
    frames = filmed(camera_path(2 * FPS), subject=Subject(0.08, 0.2))
    assert only(analyzed(frames * 2), "loop").severity == "minor"


def test_many_cycles_are_one_loop(analyzed):
    loop = only(analyzed(take(2, right=0.05) * 5), "loop")
    assert (loop.start_time, loop.end_time) == pytest.approx((2, 10), abs=0.2)


def test_a_return_to_a_quiet_opening_is_a_minor_loop(analyzed):
    opening = filmed(camera_path(FPS + 2), noise=1)
    assert named(analyzed(opening + take(3, seed=2) + opening)) == [("loop", "minor")]


@pytest.mark.parametrize(("change", "amount"), [(tinted, 0.3), (saturated, 0.4), (hazy, 0.3)])
def test_a_step_in_tone_is_a_seam_shown_from_both_sides(analyzed, change, amount):
    analysis = analyzed(from_frame(take(4), 2 * FPS, change, amount))
    assert named(analysis) == [("seam", "major")]
    seam = only(analysis, "seam")
    assert seam.start_time == 2 and {2 * FPS - 1, 2 * FPS} <= set(seam.frames) and seam.period is None


def test_a_step_in_detail_is_a_seam(analyzed):
    assert only(analyzed(from_frame(take(4), 2 * FPS, smeared, 0.18)), "seam").start_time == 2


def test_a_step_in_motion_is_a_minor_seam(analyzed):
    analysis = analyzed(panned(np.repeat([0.05, -0.05], [2 * FPS, FPS])))
    assert named(analysis) == [("seam", "minor")] and only(analysis, "seam").start_time == 2


def chunked(frames, length):
    """Each chunk has a texture of its own."""
    textures = [each - 120.0 for each in noise(len(frames) // length + 1, 6)]
    return [clipped(frame + 0.3 * textures[number // length]) for number, frame in enumerate(frames)]


@pytest.mark.parametrize(("length", "gop"), [(16, None), (17, 51), (30, None)])
def test_regular_seams_are_one_defect_with_its_period(analyzed, length, gop):
    analysis = analyzed(chunked(take(10, fps=24), length), fps=24, gop=gop)
    assert [(each.type, each.severity) for each in analysis.defects] == [("seam", "major")]
    seam = only(analysis, "seam")
    assert (seam.start_time, seam.period) == pytest.approx((length / 24, length / 24), abs=0.002)


def test_files_joined_with_a_gap_in_time_have_a_seam(analyzed):
    times = np.arange(4 * FPS) / FPS + 0.04 * (np.arange(4 * FPS) >= 2 * FPS)
    assert only(analyzed(take(4), times=times, gop=2 * FPS), "seam").start_time == pytest.approx(2.04)
