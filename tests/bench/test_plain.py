import numpy as np
import pytest

from bench import plain
from bench.clips import camera_path, film, scene, write_clip


def test_the_baseline_measures_a_pan_cut_to_a_push_in(tmp_path):
    pan = film(scene(1), camera_path(9, right=0.08))
    push = film(scene(2), camera_path(9, zoom=1.15))
    tone = 0.2 * np.sin(np.arange(36000) / 10)
    result = plain.analyze(write_clip(tmp_path / "a.mp4", [*pan, *push], audio=tone))
    assert result["transitions"] == [{"frame": 9, "type": "cut"}]
    assert [shot["camera"]["move"] for shot in result["shots"]] == ["right", "in"]
    assert result["shots"][0]["camera"]["speed"] == pytest.approx(0.01, rel=0.25)
    assert result["audio"]["rms"] == pytest.approx(0.2 / 2**0.5, rel=0.05)
