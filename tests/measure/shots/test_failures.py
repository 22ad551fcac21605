"""A generator's failures break the picture, and are no shots."""

import cv2
import numpy as np
import pytest

from bench.clips import editing
from tests.measure.shots.footage import SIZE, analyzed, cuts_at, joins, shot

FAILURES = {
    "white blob": lambda frames: [
        cv2.circle(one.copy(), (128, 72), 90, (255,) * 3, -1) for one in frames[:5]
    ],
    "stray frames": lambda frames: shot(2, 2),
    "out of white": lambda frames: editing.fade_in(frames, 4, 255)[:4],
}


@pytest.mark.parametrize("order", [1, -1], ids=["first", "last"])
@pytest.mark.parametrize("name", FAILURES)
def test_burnt_first_or_last_frames_are_no_shot_and_no_fade(tmp_path, name, order):
    frames = shot(1)
    failed = FAILURES[name](frames)
    analysis = analyzed(tmp_path, (failed + frames[len(failed) :])[::order], fps=16)
    assert (analysis.transitions, analysis.edge_fades) == ([], [])


def test_a_brief_last_shot_is_kept(tmp_path):
    assert joins(analyzed(tmp_path, shot(0) + shot(1, 7))) == cuts_at(30)


def test_noise_that_changes_holds_no_shots(tmp_path):
    patterns = np.random.default_rng(0).integers(0, 256, (5, 18, 32, 3), np.uint8)
    frames = [cv2.resize(one, SIZE, interpolation=cv2.INTER_NEAREST) for one in patterns.repeat(8, axis=0)]
    assert joins(analyzed(tmp_path, frames)) == []
