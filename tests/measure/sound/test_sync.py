import numpy as np
import pytest

from bench.accuracy.sync import CLIP_S, FPS, show, strikes
from bench.clips import PoolShot, camera_path, film, scene, write_clip
from cineeval import analyze

UNEVEN = [14, 33, 61, 77, 104, 126]


@pytest.fixture(scope="module")
def pool():
    stills = [scene(seed, (320, 180)) for seed in range(3)]
    frames = [np.array(list(film(still, camera_path(48, right=0.05), (128, 72)))) for still in stills]
    return [PoolShot(shot, still, FPS, "", 0) for shot, still in zip(frames, stills, strict=True)]


@pytest.fixture
def offset(pool, tmp_path):
    def read(sight, events, sounds_s):
        rng = np.random.default_rng(0)
        frames, audio = show(sight, events, pool, rng), strikes(sounds_s, CLIP_S, rng)
        return analyze(write_clip(tmp_path / "clip.mp4", frames, audio=audio), workers=1).audio.sync_offset

    return read


@pytest.mark.parametrize(
    ("sight", "late_s"), [("flash", 0), ("flash", 0.3), ("cut", -0.3), ("patch", 0.12), ("bounce", 0.3)]
)
def test_offset_is_read(offset, sight, late_s):
    assert offset(sight, UNEVEN, np.array(UNEVEN) / FPS + late_s) == pytest.approx(late_s, abs=0.03)


@pytest.mark.parametrize("late_s", [0.3, -0.3])
def test_a_steady_beat_gives_the_nearer_offset(offset, late_s):
    events = list(range(12, 140, FPS))
    assert offset("flash", events, np.array(events) / FPS + late_s) == pytest.approx(late_s, abs=0.03)


def test_two_events_are_too_few(offset):
    assert offset("flash", [30, 90], [30 / FPS, 90 / FPS]) is None


def test_unrelated_sounds_give_no_offset(offset):
    assert offset("flash", UNEVEN, [0.2, 1.7, 2.2, 3.9, 4.3, 5.6]) is None
