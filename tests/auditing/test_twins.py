"""Each twin has its fault and no other, and is left out where it would be no worse."""

from contextlib import contextmanager
from importlib.resources import files
from itertools import pairwise

import numpy as np
import pytest

from bench.clips import read_frames, scene, write_clip
from cineeval import InputError
from cineeval.auditing.trials import open_trials
from cineeval.auditing.twins import other_story
from cineeval.brief.reader import parse_brief
from cineeval.evaluation.settings import Settings
from cineeval.media.probing import probe
from cineeval.media.rewrite import store_frames, write_mp4
from cineeval.rubric.loader import load_rubric
from tests.auditing.seeing import BRIEF, FPS, SHOT_S, write_story


@contextmanager
def trials_of(video, brief=BRIEF, rubric="film"):
    settings = Settings.from_keywords(model="seer", audio_model="seer", workers=1)
    with open_trials(video, parse_brief(brief), None, load_rubric(rubric), settings) as trials:
        yield trials


@pytest.fixture(scope="module")
def trials(story):
    with trials_of(story) as opened:
        yield opened


def measured(trials, name):
    return trials.prepare(name).screening.analysis


def test_shuffling_keeps_every_shot_whole_and_parts_all_neighbours(trials):
    frames = trials.planned["shuffled"].twin.frames.reshape(-1, SHOT_S * FPS)
    assert (np.diff(frames) == 1).all()
    order = (frames[:, 0] // (SHOT_S * FPS)).tolist()
    assert sorted(order) == [0, 1, 2]
    assert all(after != before + 1 for before, after in pairwise([-1, *order]))


def test_the_measurements_find_each_fault(trials):
    original = trials.original.screening.analysis
    assert {(shot.camera.move, shot.light.temperature) for shot in original.shots} == {("right", "warm")}
    assert not original.defects
    assert {shot.camera.move for shot in measured(trials, "reversed").shots} == {"left"}
    assert {defect.type for defect in measured(trials, "freeze").defects} == {"freeze"}
    cooled = measured(trials, "temperature")
    assert {shot.light.temperature for shot in cooled.shots} == {"cool"}
    assert cooled.overall.light.brightness == pytest.approx(original.overall.light.brightness, abs=0.02)
    blurred = measured(trials, "blur")
    assert np.mean(blurred.overall.focus.grid) < np.mean(original.overall.focus.grid) / 10


def test_the_delayed_sound_is_as_long_and_as_loud(trials):
    before, after = (trials.planned[name].twin.sound for name in ("blur", "audio_shift"))
    assert (np.argmax(np.abs(after) > 5000) - np.argmax(np.abs(before) > 5000)) / 16_000 == 1.5
    assert np.array_equal(np.sort(before), np.sort(after))


def test_a_still_grey_silent_shot_can_only_be_blurred_or_misdescribed(tmp_path):
    video = write_story(tmp_path / "still.mp4", shots=1, pan=0, walks=False, tint=(1, 1, 1), sound=False)
    with trials_of(video) as trials:
        assert list(trials.planned) == ["blur", "other_story"]
        assert "single shot" in trials.skipped["shuffled"]
        assert "hardly change" in trials.skipped["temperature"]
        assert "silent" in trials.skipped["audio_shift"]


def test_what_the_brief_asks_for_or_would_prefer_is_no_fault(story):
    with trials_of(story, "A courier in cool light. The camera pans left. End on a freeze frame.") as trials:
        assert "asks for this effect" in trials.skipped["freeze"]
        assert "better one" in trials.skipped["temperature"]
        assert trials.planned["reversed"].expected.drops == ["A1", "C1"]
    with trials_of(story, "A courier. A locked-off static camera.") as trials:
        assert trials.planned["freeze"].expected.drops == ["C1"]


def test_a_rubric_without_expectations_gets_the_general_test(story, tmp_path):
    film = (files("cineeval.rubric") / "film.toml").read_text(encoding="utf-8")
    own = film[: film.index("[audit]")] + film[film.index("[dimensions.A1]") :]
    (tmp_path / "own.toml").write_text(own, encoding="utf-8")
    with trials_of(story, rubric=tmp_path / "own.toml") as trials:
        assert list(trials.planned) == ["freeze", "blur", "other_story"]
        drops = trials.planned["blur"].expected.drops
        assert "B2" in drops
        assert "D1" not in drops  # the judge is told what to answer


@pytest.mark.parametrize(
    ("brief", "absent"),
    [
        ("A blacksmith hammers a horseshoe in his forge.", "blacksmith"),
        ("潜水员在沉没的潜艇里遇到章鱼。", "divers"),
    ],
)
def test_the_other_story_is_not_this_one(brief, absent):
    assert absent not in other_story(parse_brief(brief), "en").text


def test_a_long_film_is_refused(tmp_path):
    video = write_clip(tmp_path / "long.mp4", [scene(1, (32, 18))] * 31, fps=0.1)
    with pytest.raises(InputError, match="limit of 5 minutes"), trials_of(video):
        pass


def test_rewriting_keeps_the_pictures_and_their_uneven_times(tmp_path):
    times_s = [0, 0.1, 0.15, 0.5, 0.6]
    pictures = [scene(seed, (96, 64)) for seed in range(5)]
    source = probe(write_clip(tmp_path / "uneven.mp4", pictures, fps=10, times=times_s, crf=10))
    with store_frames(source, 768) as store:
        for name in ("one.mp4", "two.mp4"):
            write_mp4(tmp_path / name, map(store.picture, range(5)), store.durations_s.tolist(), None)
    assert (tmp_path / "one.mp4").read_bytes() == (tmp_path / "two.mp4").read_bytes()
    copy = probe(tmp_path / "one.mp4")
    assert copy.times_s == pytest.approx(times_s, abs=1e-4)
    assert copy.duration_s == pytest.approx(source.duration_s, abs=1e-4)
    copied = np.array([picture for _, picture in read_frames(tmp_path / "one.mp4")], float)
    assert np.abs(copied - pictures).mean() < 8
