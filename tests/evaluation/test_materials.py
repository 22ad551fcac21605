"""Segments and the choice of frames, on measurements made up for the purpose."""

import io
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from cineeval.measure.timeline import Timeline
from cineeval.questions.facts import MAX_ROWS, state_facts
from cineeval.questions.finder import shot_at
from cineeval.questions.frames import FramePicker
from cineeval.rubric.schema import FactName, StillSet
from cineeval.score.segments import split_into_segments, whole
from tests import builders

FPS = builders.FPS
edits = st.lists(st.integers(2, 8 * FPS) | st.integers(2, 100 * FPS), min_size=1, max_size=50).map(
    lambda lengths: [frames / FPS for frames in lengths]
)


def timeline_of(count):
    """Steady and grey, with a look a second."""
    frames = np.arange(0, count, FPS)
    looks = SimpleNamespace(
        frame=frames,
        pixels=np.full((len(frames), 3, 18, 32), 128, np.uint8),
        laplacian=np.ones((len(frames), 8, 8)),
    )
    return Timeline(np.arange(count + 1) / FPS, SimpleNamespace(residual=np.zeros(count)), None, looks)


class Footage:
    def __init__(self, durations, **fields):
        self.analysis = builders.analysis(builders.shots(*durations), **fields)
        self.frame_times = np.arange(self.analysis.video.frames) / FPS
        self.timeline = timeline_of(len(self.frame_times))

    def frame_at(self, time_s):
        return min(int(time_s * FPS + 0.01), len(self.frame_times) - 1)

    def frame_near(self, time_s, first_frame, end_frame):
        return min(max(round(time_s * FPS), first_frame), end_frame - 1)


def select(footage, *sets, limit=30, **options):
    return FramePicker(footage, limit).select(sets, whole(footage.analysis), **options)


@given(edits)
def test_segments_tile_the_video_and_split_only_long_shots(durations):
    analysis = Footage(durations).analysis
    segments = split_into_segments(analysis)
    assert (segments[0].start_time, segments[-1].end_time) == whole(analysis)
    assert all(0 < segment.duration <= 30.001 for segment in segments)
    assert (len(segments) == 1) == (sum(durations) <= 30.001)
    for before, after in pairwise(segments):
        assert before.end_time == after.start_time
        assert not any(
            s.start_time < after.start_time < s.end_time for s in analysis.shots if s.duration <= 30
        )


def test_no_stub_is_left_at_the_end():
    assert [span.duration for span in split_into_segments(Footage([1] * 31).analysis)] == [16, 15]
    assert [span.duration for span in split_into_segments(Footage([75]).analysis)] == [25, 25, 25]


@pytest.mark.parametrize(("seconds", "count"), [(0.25, 6), (0.5, 8), (5, 8), (10.04, 10), (30, 30), (90, 30)])
def test_one_frame_a_second_from_the_first_to_the_last_at_least_eight_and_up_to_thirty(seconds, count):
    footage = Footage([seconds])
    (call,) = select(footage, "uniform")
    last = len(footage.frame_times) - 1
    assert (len(call.frames), call.frames[0], call.frames[-1]) == (count, 0, last)
    assert np.diff(call.frames) == pytest.approx(last / (count - 1), abs=1)


@given(
    edits,
    st.sets(st.sampled_from(["consecutive", "adjacent", "close_ups", "defects", "crops"])),
    st.integers(8, 40),
)
def test_nothing_crowds_out_the_eight_frames_or_the_ends(durations, others, limit):
    footage = Footage(durations, defects=[builders.defect("jump", 0, 0)])
    last = len(footage.frame_times) - 1
    for call in select(footage, "uniform", *sorted(others), limit=limit, every_shot=True):
        assert (call.frames[0], call.frames[-1]) == (0, last)
        assert len(call.frames) >= min(8, last + 1)


def test_adjacent_frames_are_taken_where_the_motion_is_roughest_and_never_across_a_cut():
    footage = Footage([2, 3])
    footage.timeline.frames.residual[[20, 48, 100]] = 5, 50, 5
    (call,) = select(footage, "adjacent")
    assert call.frames == (19, 20, 21, 99, 100, 101)


def test_in_a_long_video_adjacent_frames_follow_a_keyframe():
    footage = Footage([30])
    footage.timeline = replace(footage.timeline, keyframes=(0, 250, 500))
    footage.timeline.frames.residual[[200, 255, 505]] = 50, 5, 5
    assert select(footage, "adjacent")[0].frames == (254, 255, 256, 504, 505, 506)


@pytest.mark.parametrize("skin", [(240, 200, 175), (95, 60, 45)])
def test_the_shot_that_a_face_fills_has_more_frames(skin):
    footage = Footage([2, 2, 2])
    footage.timeline.looks.pixels[:2, :, 6:8, 15:17] = np.reshape(skin, (3, 1, 1))
    footage.timeline.looks.pixels[4:, :, 2:16, 11:21] = np.reshape(skin, (3, 1, 1))
    (call,) = select(footage, "close_ups")
    assert [shot_at(footage.analysis, frame) for frame in call.frames] == [2] * 4


def holds(region, x, y):
    return region[0] < x - 0.05 and x + 0.05 < region[2] and region[1] < y - 0.08 and y + 0.08 < region[3]


def test_crops_find_a_product_held_at_the_side_of_a_face_before_sharp_foliage():
    footage = Footage([4])
    looks = footage.timeline.looks
    looks.pixels[:] = np.reshape((60, 120, 50), (3, 1, 1))
    looks.laplacian[:, :, :3] = 900
    looks.pixels[:, :, 2:10, 12:19] = looks.pixels[:, :, 13:, 25:30] = np.reshape((225, 170, 140), (3, 1, 1))
    looks.pixels[:, :, 10:15, 26:29] = np.reshape((30, 60, 200), (3, 1, 1))
    (call,) = select(footage, "uniform", "crops")
    assert sum(holds(region, 27.5 / 32, 12.5 / 18) for _, region in call.crops) == 2
    assert (0.25, 0.25, 0.75, 0.75) in [region for _, region in call.crops]


def test_the_products_photo_tells_it_from_a_gaudier_thing():
    footage, photo, saved = Footage([4]), Image.new("RGB", (96, 96), "white"), io.BytesIO()
    photo.paste((90, 110, 150), (30, 20, 66, 76))
    photo.save(saved, "JPEG")
    footage.timeline.looks.pixels[:, :, 3:7, 3:7] = np.reshape((0, 255, 0), (3, 1, 1))
    footage.timeline.looks.pixels[:, :, 11:15, 25:29] = np.reshape((85, 105, 145), (3, 1, 1))
    for photos, place in [([], (5 / 32, 5 / 18)), ([saved.getvalue()], (27 / 32, 13 / 18))]:
        (call,) = FramePicker(footage, 30, photos).select(["crops"], whole(footage.analysis))
        assert holds(call.crops[0][1], *place)


def test_the_gate_sees_every_suspect_from_both_sides_in_as_many_calls_as_that_takes():
    defects = [builders.defect("glitch", second, second + 0.25) for second in range(1, 20)]
    footage = Footage([20], defects=defects)
    calls = FramePicker(footage, 30).for_gate(whole(footage.analysis), defects)
    assert len(calls) > 1 and [each for _, own in calls for each in own] == defects
    for call, own in calls:
        assert len(call.frames) <= 30 and {0, 20 * FPS - 1} <= set(call.frames)
        for defect in own:
            assert {defect.start_time * FPS - 1, *defect.frames, defect.end_time * FPS} <= set(call.frames)


def test_a_long_defect_shows_its_frames_and_makes_only_its_ends_citable():
    drift = replace(builders.defect("drift", 3, 20), frames=[75, 470])
    footage = Footage([20], defects=[drift])
    assert {75, 470} <= set(select(footage, "uniform", "defects")[0].frames)
    assert state_facts(["defects"], footage.analysis, whole(footage.analysis), "en").events == (
        (3, 3),
        (20, 20),
    )


def test_a_short_shot_is_seen_without_adding_a_frame():
    footage = Footage([4, 0.25, 5.75])
    (call,) = select(footage, "uniform")
    assert len(call.frames) == 10 and {shot_at(footage.analysis, frame) for frame in call.frames} == {0, 1, 2}


def test_a_shot_over_ten_seconds_gives_its_thirds():
    (call,) = select(Footage([10, 12]), "key_frames")
    assert [frame / FPS for frame in call.frames] == [5, 14, 16, 18]


def test_a_dissolve_is_shown_before_during_and_after_and_so_is_a_jump():
    footage = Footage([2, 2], transitions="dissolve", defects=[builders.defect("jump", 3, 3)])
    (call,) = select(footage, "transitions")
    assert call.frames == (41, 44, 48, 52, 54, 72)


def test_defects_bring_their_own_frames():
    footage = Footage([30], defects=[builders.defect("glitch", 7.125, 7.2)])
    (call,) = select(footage, "uniform", "defects")
    assert 171 in call.frames and len(call.frames) == 30


@given(edits, st.sampled_from(["uniform", "key_frames", "shot_pairs", "consecutive"]), st.integers(6, 40))
def test_a_whole_film_is_covered_shot_by_shot(durations, name, limit):
    footage = Footage(durations)
    calls = select(footage, name, limit=limit, every_shot=True)
    seen = [{shot_at(footage.analysis, frame) for frame in call.frames} for call in calls]
    assert set().union(*seen) == set(range(len(durations)))
    if name in ("key_frames", "shot_pairs"):
        assert all(any({n, n + 1} <= shots for shots in seen) for n in range(len(durations) - 1))


@given(edits, st.sets(st.sampled_from(get_args(StillSet)), min_size=1), st.integers(1, 40))
def test_every_call_has_frames_and_none_too_many(durations, sets, limit):
    footage = Footage(durations, defects=[builders.defect("jump", 0, 0)])
    picker = FramePicker(footage, limit)
    for segment in split_into_segments(footage.analysis)[:2]:
        for call in picker.select(sorted(sets), segment):
            assert 0 < len(call.frames) + len(call.crops) <= limit
            assert all(0 <= frame < len(footage.frame_times) for frame in call.frames)
            assert call.span.duration > 0


@pytest.mark.parametrize("name", get_args(FactName))
@pytest.mark.parametrize("lang", ["en", "zh"])
def test_facts_stay_short_and_make_only_moments_citable(name, lang):
    analysis = Footage([1] * 500, audio=builders.SOUND).analysis
    facts = state_facts([name], analysis, whole(analysis), lang)
    assert 2 <= len(facts.text.splitlines()) <= MAX_ROWS + 2
    assert all(start == end for start, end in facts.events)
