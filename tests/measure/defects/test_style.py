"""A major defect is a retake, so style must never be one, and the fault that looks like it must."""

import json

import cv2
import numpy as np
import pytest

from bench.accuracy.defects import blur
from bench.accuracy.styles import FPS, FRAMES, STYLES
from bench.clips import Subject, camera_path, film, scene, write_clip
from cineeval import analyze
from cineeval.measure.pipeline import measure
from tests.measure.defects.filmed import SIZE, shot


@pytest.fixture(scope="module")
def pan():
    return shot(right=0.15)


@pytest.fixture
def defects(tmp_path):
    def of(frames, **options):
        found = analyze(write_clip(tmp_path / "clip.mp4", frames, **options), workers=1).defects
        return [(d.type, d.severity, round(d.start_time * FPS), round(d.end_time * FPS)) for d in found]

    return of


def major(found):
    return [defect for defect in found if defect[1] == "major"]


def burnt(frame):
    grey = frame.mean(axis=2, keepdims=True)
    return np.clip(1.5 * (grey + 2.5 * (frame - grey)) - 30, 0, 255).astype(np.uint8)


def blotched(frame):
    return cv2.ellipse(frame.copy(), (128, 72), (90, 50), 0, 0, 360, (255, 255, 255), -1)


@pytest.mark.parametrize("style", STYLES, ids=lambda style: style.__name__)
def test_style_is_no_major_defect(pan, defects, style):
    assert major(defects(style(pan, np.random.default_rng(0)))) == []


@pytest.mark.parametrize("name", ["subtitles", "hopping_watermark"])
def test_an_overlay_is_not_even_a_minor_defect(pan, defects, name):
    style = next(style for style in STYLES if style.__name__ == name)
    assert defects(style(pan, np.random.default_rng(0))) == []


def test_the_keyframes_of_a_starved_encoder_are_no_defect(defects):
    grainy = film(scene(1, (640, 360)), camera_path(FRAMES, right=0.004), SIZE, noise=2)
    assert defects(grainy, crf=40, gop=20) == []


@pytest.mark.parametrize(
    ("treat", "expected"),
    [
        (lambda pan: [*map(burnt, pan[:4]), *pan[4:]], ("flash", "major", 0, 4)),
        (lambda pan: [pan[0], *map(burnt, pan[1:5]), *pan[5:]], ("flash", "major", 1, 5)),
        (lambda pan: [*pan[:-3], *map(blotched, pan[-3:])], ("flash", "major", 57, 60)),
        (lambda pan: pan[:30] + [pan[29]] * 30, ("freeze", "major", pytest.approx(29, abs=1), 60)),
        (lambda pan: pan[:30] + blur(pan[30:]), ("blur", "major", 30, 60)),
    ],
    ids=["burnt start", "burnt after the given frame", "flash at the end", "frozen half", "blurred half"],
)
def test_a_fault_at_either_end(pan, defects, treat, expected):
    assert defects(treat(pan)) == [expected]


def test_a_small_clip_of_haze_over_a_sharp_ridge_is_no_major_blur(pan, defects):
    sky = np.linspace(250, 20, SIZE[1])[:, None, None]
    haze = [np.uint8(0.3 * frame + 0.7 * sky) for frame in blur(pan[:24], 0.02)]
    for number, frame in enumerate(haze):
        ridge = np.array([(0, 120), (90 - number, 105), (256, 130), (256, 144), (0, 144)])
        cv2.fillPoly(frame, [ridge], (18, 18, 18), cv2.LINE_AA)
    assert major(defects(haze)) == []


def test_a_stray_frame_of_another_shot_is_no_flash(pan, defects):
    assert major(defects([burnt(shot(seed=2)[0]), *pan])) == []


def test_a_subject_that_skips_before_a_fixed_camera_is_a_major_jump(defects):
    frames = shot(subject=Subject(0.15, 0.5, 0))
    assert defects(frames[:25] + frames[35:]) == [("jump", "major", 25, 25)]


def test_action_that_sticks_and_snaps_is_a_jump_even_at_a_cut(pan, tmp_path):
    def jumps(before):
        path = write_clip(tmp_path / "clip.mp4", before + pan[36:])
        with measure(path, workers=1, shot_starts=[0, len(before)]) as measured:
            return [(d.severity, d.start_time) for d in measured.analysis.defects if d.type == "jump"]

    assert jumps([*pan[:23], pan[22]]) == [("major", 1)]
    assert jumps(pan[:24]) == []


@pytest.mark.parametrize(
    "name", ["h3_carui", "h3_gameui", "rf_dialogue", "sd_nezha_zh", "sv02_sora", "sv_rope1"]
)
def test_generated_clips_have_the_major_defects_of_their_labels(shared, name):
    folder = shared / "generated/pairs"
    entry = next(e for e in json.loads((folder / "manifest.json").read_bytes()) if e["path"] == f"{name}.mp4")
    wanted = [f for f in entry["findings"] if (f["kind"], f["weight"]) == ("defect", "retake")]
    found = [d.start_time for d in analyze(folder / entry["path"]).defects if d.severity == "major"]
    assert found == [pytest.approx(finding["from"], abs=0.2) for finding in wanted]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("changing_subtitles", []),
        ("hopping_watermark", []),
        ("burnt_start", [("flash", "major", 0)]),
        ("flash_at_end", [("flash", "major", pytest.approx(1.83, abs=0.02))]),
    ],
)
def test_overlays_and_ends_of_real_footage(shared, name, expected):
    found = analyze(shared / f"inputs/{name}.mp4", workers=1).defects
    assert [(d.type, d.severity, d.start_time) for d in found] == expected
