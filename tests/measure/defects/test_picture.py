"""Each fault in one small rendered shot, and what film-makers do on purpose."""

import json

import cv2
import numpy as np
import pytest

from bench.accuracy.defects import blur, flicker, jitter
from bench.clips import Subject, write_clip
from cineeval import analyze
from cineeval.measure.pipeline import measure
from tests.measure.defects.filmed import shot

FPS = 24


@pytest.fixture(scope="module")
def pan():
    return shot(right=0.15)


@pytest.fixture
def defects(tmp_path):
    def of(frames, **options):
        return analyze(write_clip(tmp_path / "clip.mp4", frames, **options), workers=1).defects

    return of


def summary(found):
    return [(d.type, d.severity, round(d.start_time * FPS), round(d.end_time * FPS)) for d in found]


def dimmed(frames, gains):
    return [cv2.convertScaleAbs(frame, alpha=gain) for frame, gain in zip(frames, gains, strict=True)]


def patched(frame, colour):
    frame = frame.copy()
    frame[30:80, 100:170] = colour
    return frame


def recoloured(frame):
    yuv = cv2.cvtColor(frame, cv2.COLOR_RGB2YCrCb)
    yuv[30:100, 80:180, 1:] = 255 - yuv[30:100, 80:180, 1:] // 2 - 24
    return cv2.cvtColor(yuv, cv2.COLOR_YCrCb2RGB)


@pytest.mark.parametrize(
    ("kind", "length", "damage", "slack"),
    [
        ("flicker", 20, flicker, 1),
        ("flash", 2, lambda frames, rng: [cv2.add(frame, (90,) * 3) for frame in frames], 0),
        ("freeze", 14, lambda frames, rng: [frames[0]] * len(frames), 0),
        ("jump", 12, lambda frames, rng: [], 0),
        ("glitch", 1, lambda frames, rng: [patched(frame, 255) for frame in frames], 0),
        ("glitch", 2, lambda frames, rng: [recoloured(frame) for frame in frames], 0),
        ("jitter", 20, jitter, 2),
        ("black", 1, lambda frames, rng: [0 * frame for frame in frames], 0),
        ("black", 8, lambda frames, rng: [0 * frame for frame in frames], 0),
        ("blur", 12, lambda frames, rng: blur(frames), 0),
    ],
)
def test_a_fault_is_named_once_and_placed(pan, defects, kind, length, damage, slack):
    damaged = damage(pan[20 : 20 + length], np.random.default_rng(0))
    found = defects(pan[:20] + damaged + pan[20 + length :])
    end = 20 + len(damaged)
    assert summary(found) == [(kind, "major", pytest.approx(20, abs=slack), pytest.approx(end, abs=slack))]
    assert any(20 <= frame <= max(20, end - 1) for frame in found[0].frames)


@pytest.mark.parametrize(
    "treat",
    [
        lambda pan: pan,
        lambda pan: pan[:1],
        lambda pan: pan[:3],
        lambda pan: [pan[index - index % 3] for index in range(60)],
        lambda pan: [pan[index * 4 // 5] for index in range(60)],
        lambda pan: shot(shake=0.004),
        lambda pan: shot(right=0.1, eased=True) + [shot(right=0.1, eased=True)[-1]] * 20,
        lambda pan: shot(subject=Subject(0.25, 0.6, 0)),
        lambda pan: pan[:30] + shot(seed=2)[:30],
        lambda pan: dimmed(pan, np.interp(np.arange(60), (0, 12, 45, 57), (0, 1, 1, 0))),
    ],
    ids=[
        "pan",
        "one frame",
        "three frames",
        "step-printed",
        "rate converted",
        "handheld",
        "eases to rest",
        "large subject",
        "cut to a still",
        "fades",
    ],
)
def test_what_is_meant_is_no_fault(pan, defects, treat):
    assert defects(treat(pan)) == []


def test_a_photo_a_lamp_and_a_gradient_are_no_freeze_flash_or_blur(pan, defects):
    assert summary(defects([pan[0]] * 30)) == [("still", "minor", 0, 30)]
    assert summary(defects(dimmed(pan, [0.8] * 30 + [1] * 30))) == [("seam", "minor", 30, 30)]
    gradient = np.tile(np.linspace(60, 200, 256).astype(np.uint8), (144, 1))
    assert summary(defects([gradient] * 12)) == [("blank", "major", 0, 12)]


def test_a_pan_at_8_fps_has_no_fault(pan, defects):
    assert defects(pan[::3], fps=8) == []


def test_flicker_of_a_product_on_black(pan, defects):
    lit = np.zeros_like(pan[0])
    lit[40:110, 70:190] = pan[0][40:110, 70:190]
    lit[0, :], lit[-1, :], lit[:, 0], lit[:, -1] = [60] * 4  # so that the black is not taken for bars
    found = defects(flicker([lit] * 36, np.random.default_rng(0)))
    assert [(d.type, d.severity) for d in found] == [("still", "minor"), ("flicker", "major")]


def test_a_frame_that_the_timestamps_hold_is_a_freeze(pan, defects):
    times = [index / FPS + (index > 20) for index in range(60)]
    assert summary(defects(pan, times=times)) == [("freeze", "major", 20, 45)]


@pytest.mark.parametrize(
    ("kind", "treat"), [("black", lambda f: [0 * x for x in f]), ("blur", lambda f: blur(f, 0.02))]
)
def test_a_clip_that_is_faulty_throughout(pan, defects, kind, treat):
    assert summary(defects(treat(pan[:24]))) == [(kind, "major", 0, 24)]


def test_black_between_two_scenes_is_minor(pan, tmp_path):
    path = write_clip(tmp_path / "clip.mp4", pan[:24] + [0 * pan[0]] * 6 + shot(seed=2, right=0.1)[:24])
    assert summary(measure(path, shot_starts=[0, 27]).analysis.defects) == [("black", "minor", 24, 30)]


def test_an_adverts_jump_cuts_are_jumps_or_cuts(shared):
    name = "generated/seedance2_chair_ad.mp4"
    manifest = json.loads((shared / "footage/manifest.json").read_bytes())
    jump_cuts = next(entry for entry in manifest if entry["path"] == name)["truth"]["jump_cuts"]
    analysis = analyze(shared / "footage" / name)
    jumps = {round(d.start_time * analysis.video.fps) for d in analysis.defects if d.type == "jump"}
    assert jumps <= set(jump_cuts) <= jumps | {transition.start_frame for transition in analysis.transitions}
