"""Segments and the choice of frames, on measurements made up for the purpose."""

from itertools import pairwise
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cineeval.questions.facts import MAX_ROWS, state_facts
from cineeval.questions.frames import FramePicker, shot_at
from cineeval.rubric.schema import FactName, StillSet
from cineeval.score.segments import split_into_segments, whole
from tests import builders

FPS = builders.FPS
edits = st.lists(st.integers(2, 8 * FPS) | st.integers(2, 100 * FPS), min_size=1, max_size=50).map(
    lambda lengths: [frames / FPS for frames in lengths]
)


class Footage:
    def __init__(self, durations, **fields):
        self.analysis = builders.analysis(builders.shots(*durations), **fields)
        self.frame_times = np.arange(self.analysis.video.frames) / FPS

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


@pytest.mark.parametrize(("seconds", "count"), [(0.5, 2), (5, 5), (10.04, 10), (30, 30), (90, 30)])
def test_one_frame_a_second_up_to_thirty(seconds, count):
    (call,) = select(Footage([seconds]), "uniform")
    assert len(call.frames) == count
    assert np.diff(call.frames) == pytest.approx(seconds * FPS / count, abs=1)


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
