"""Guessing the black bars, so that a file is decoded once."""

from itertools import chain

import numpy as np
import pytest

from bench.clips import camera_path, editing, film, scene, write_clip
from cineeval.measure.scan.bars import Bars, guess_bars
from cineeval.media.probing import probe

BAR = 0.13


@pytest.mark.parametrize("gop", [12, 250], ids=["a later keyframe is lit", "the only keyframe is dark"])
@pytest.mark.parametrize("bar", [0, BAR])
def test_the_guess_looks_past_a_dark_opening(tmp_path, gop, bar):
    frames = [
        editing.letterboxed(frame, bar) if bar else frame
        for frame in film(scene(1), camera_path(40, right=0.1))
    ]
    path = write_clip(
        tmp_path / "clip.mp4",
        chain([np.zeros_like(frames[0])] * 8, frames),
        gop=gop,
        options={"x264-params": "scenecut=0"},
    )
    source = probe(path)
    assert (len(source.keyframes) > 1) == (gop == 12)
    assert guess_bars(source).agrees_with(Bars(top_and_bottom=bar))
