"""However frames are thrown together, the shots cover them in order."""

from itertools import pairwise

import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.clips import editing
from bench.clips.editing import Edit
from tests.measure.shots.footage import analyzed, shot

PIECES = st.tuples(
    st.sampled_from(["cut", "dissolve", "wipe", "dip", "black", "noise"]),
    st.integers(0, 3),
    st.integers(1, 20),
    st.integers(1, 12),
)


@settings(max_examples=25)
@given(
    st.lists(PIECES, max_size=5), st.sampled_from([(96, 54), (16, 16), (18, 96)]), st.sampled_from([2, 24])
)
def test_shots_cover_every_frame_once(tmp_path_factory, pieces, size, fps):
    def small(seed, count):
        return [cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in shot(seed)[:count]]

    edit, rng = Edit(small(0, 1)), np.random.default_rng(0)
    for kind, seed, count, length in pieces:
        frames, length = small(seed, count), min(length, count, len(edit.frames))
        if kind in ("dissolve", "wipe"):
            getattr(edit, kind)(frames, length)
        elif kind == "dip":
            edit.dip(frames, length, seed, length)
        else:
            gain, noise = {"cut": (1, 0), "black": (0, 0), "noise": (0.1, 60)}[kind]
            edit.cut([editing.dark_and_noisy(frame, rng, gain, noise) for frame in frames])
    analysis = analyzed(tmp_path_factory.mktemp("edit"), edit.frames, fps)
    shots = analysis.shots
    assert (shots[0].start_frame, shots[-1].end_frame) == (0, len(edit.frames))
    assert all(one.start_frame <= one.key_frame < one.end_frame for one in shots)
    for (before, after), join in zip(pairwise(shots), analysis.transitions, strict=True):
        assert join.start_frame <= before.end_frame == after.start_frame <= join.end_frame
