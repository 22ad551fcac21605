import numpy as np
import pytest

from tests.measure.quality.takes import only, take

RATE = 48000
TIMES_S = np.arange(5 * RATE) / RATE


def hum():
    return 0.1 * np.sin(2 * np.pi * 220 * TIMES_S) + np.random.default_rng(0).normal(0, 0.03, len(TIMES_S))


def holed(*times_s):
    return hum() * ~np.any([(at_s <= TIMES_S) & (at_s + 0.022 > TIMES_S) for at_s in times_s], axis=0)


@pytest.mark.parametrize("sound", [holed(2), hum() * np.where(TIMES_S < 2, 0.3, 1)], ids=["hole", "step"])
def test_one_join_in_the_sound_is_minor(analyzed, sound):
    seam = only(analyzed(take(5), audio=sound), "seam")
    assert seam.is_audible and seam.severity == "minor" and seam.start_time == pytest.approx(2, abs=0.06)


def test_regular_holes_are_major_and_leave_the_score_alone(analyzed):
    analysis = analyzed(take(5), audio=holed(1.2, 2.4, 3.6))
    seam = only(analysis, "seam")
    assert seam.severity == "major" and seam.period == pytest.approx(1.2, abs=0.01)
    assert analysis.quality.score == analyzed(take(5)).quality.score


def test_sound_may_change_at_a_cut(analyzed):
    assert analyzed(take(2) + take(3, seed=2), audio=hum() * np.where(TIMES_S < 2, 0.3, 1)).defects == []


@pytest.mark.parametrize(
    "envelope", [np.exp(-6 * (TIMES_S % 0.5)), np.sin(4 * np.pi * TIMES_S) ** 2], ids=["beat", "syllables"]
)
def test_music_and_speech_have_no_seams(analyzed, envelope):
    assert "seam" not in [each.type for each in analyzed(take(5), audio=hum() * envelope).defects]
