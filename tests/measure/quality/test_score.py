import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from bench.clips import write_clip
from cineeval import Analysis, analyze
from cineeval.measure.pipeline import measure
from cineeval.measure.quality import movement
from tests.measure.quality.takes import FPS, SIZE, clipped, gradually, panned, smeared, take, tinted


def wobbling(frames, reach_px):
    """Each frame is bent in a way of its own, as a weak generator's are."""
    rng, grid = np.random.default_rng(0), np.dstack(np.meshgrid(*map(np.arange, SIZE))).astype(np.float32)
    bends = (cv2.resize(rng.normal(0, reach_px, (5, 8, 2)).astype(np.float32), SIZE) for _ in frames)
    return [
        cv2.remap(frame, grid + bend, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        for frame, bend in zip(frames, bends, strict=True)
    ]


def test_the_score_falls_as_the_picture_wobbles(analyzed):
    clean, slight, gross = (analyzed(wobbling(take(3), reach_px)).quality for reach_px in (0, 1, 4))
    assert clean.score > 4.5 and clean.score > slight.score + 0.3 > gross.score + 0.6 and gross.score < 2.5
    assert clean.coherence > slight.coherence > gross.coherence
    assert clean.good_until == 3


def test_one_part_that_breaks_up_lowers_the_score(analyzed):
    frames = take(3)
    broken = [frame.copy() for frame in frames]
    for frame, bent in zip(broken, wobbling(frames, 6), strict=True):
        frame[30:78, 70:118] = bent[30:78, 70:118]
    assert analyzed(broken).quality.score < analyzed(frames).quality.score - 0.5


def test_a_good_half_makes_up_for_nothing(analyzed):
    frames = take(12)
    bent = wobbling(frames, 3)
    half = analyzed(frames[: 6 * FPS] + bent[6 * FPS :]).quality
    assert half.score == pytest.approx(analyzed(bent).quality.score, abs=0.4)


def test_grain_is_not_taken_for_detail(analyzed):
    frames, rng = [smeared(frame, 0.4) for frame in wobbling(take(3), 2)], np.random.default_rng(0)
    grainy = [clipped(frame + rng.normal(0, 6, (*frame.shape[:2], 1))) for frame in frames]
    assert analyzed(grainy).quality.score < analyzed(frames).quality.score + 0.15


def test_motion_is_in_the_cameras_unit(analyzed):
    analysis = analyzed(panned(np.full(3 * FPS, 0.096)))
    assert analysis.quality.motion == pytest.approx(0.004, rel=0.1)
    assert analysis.quality.motion == pytest.approx(analysis.overall.camera.speed, rel=0.1)


def test_a_cut_costs_nothing(analyzed):
    one, other = take(2), take(2, seed=2)
    alone = np.mean([analyzed(each).quality.score for each in (one, other)])
    assert analyzed(one + other).quality.score == pytest.approx(alone, abs=0.05)


def test_the_score_holds_across_rates_sizes_and_formats(analyzed, tmp_path):
    frames = wobbling(take(3, fps=10), 1)
    first, *rest = (Image.fromarray(frame).quantize(64).convert("RGB") for frame in frames)
    first.save(tmp_path / "clip.gif", save_all=True, append_images=rest, duration=100)
    others = [
        analyze(tmp_path / "clip.gif", workers=1),
        analyzed(
            [cv2.resize(frame, None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC) for frame in frames], fps=10
        ),
        analyzed([frame for frame in frames for _ in range(3)], fps=30),
    ]
    score = analyzed(frames, fps=10).quality.score
    assert [each.quality.score for each in others] == pytest.approx([score] * 3, abs=0.25)


def test_the_curves_show_where_it_goes_wrong(analyzed):
    frames = take(8)
    curves = analyzed(frames[: 4 * FPS] + wobbling(frames[4 * FPS :], 3)).curves
    assert len(curves.coherence) == len(curves.motion) == len(curves.drift) == len(curves.brightness)
    assert min(curves.coherence[: 2 * FPS]) > 0.9 and max(curves.coherence[-2 * FPS :]) < 0.6


@pytest.mark.parametrize("count", [1, 2, 3, 7])
def test_a_few_frames_have_a_quality(analyzed, count):
    analysis = analyzed(take(1)[:count])
    json.dumps(analysis.to_dict(), allow_nan=False)
    assert 1 <= analysis.quality.score <= 5


def test_workers_and_chunks_change_nothing(tmp_path, monkeypatch):
    clip = write_clip(tmp_path / "clip.mp4", gradually(take(12), tinted), FPS, gop=4 * FPS)
    with measure(clip, workers=1) as measured:
        assert analyze(clip, workers=2) == measured.analysis
        whole = movement.measure_movement(measured.timeline)
        monkeypatch.setattr(movement, "_CHUNK_SAMPLES", 7)
        np.testing.assert_equal(vars(movement.measure_movement(measured.timeline)), vars(whole))


def test_an_analysis_saved_without_quality_opens(analyzed, tmp_path):
    analysis = analyzed(take(1))
    saved = analysis.to_dict()
    del saved["quality"]
    saved["curves"] = {name: saved["curves"][name] for name in ("brightness", "loudness")}
    (tmp_path / "old.json").write_text(json.dumps(saved))
    curves = replace(analysis.curves, coherence=[], motion=[], drift=[])
    assert Analysis.load(tmp_path / "old.json") == replace(analysis, quality=None, curves=curves)


@pytest.mark.parametrize(
    ("name", "kind", "start_s"),
    [
        ("all_white", "blank", 0),
        ("all_noise", "noise", 0),
        ("photo_then_noise", "noise", 0),
        ("still_image", "still", 0),
        ("drift_to_overexposure", "drift", 0.5),
        ("seam_colour_step", "seam", 2),
        ("concat_copy", "seam", 1),
    ],
)
def test_shared_inputs(shared, name, kind, start_s):
    first = analyze(shared / "inputs" / f"{name}.mp4", workers=1).defects[0]
    assert first.type == kind and first.start_time == pytest.approx(start_s, abs=0.2)
