"""What music does on purpose is no major defect."""

import numpy as np
import pytest

from cineeval.measure.defects.audible import find_sound_defects
from cineeval.measure.sound import listen
from cineeval.media.probing import probe
from tests.measure.sound.tracks import hush, tone, write_track

BEAT = np.r_[np.clip(tone(0.05, 1.1, hz=80) + tone(0.05, 0.5, hz=900), -1, 1), tone(0.25, 0.4)]


@pytest.mark.parametrize(
    ("samples", "kind"),
    [
        (np.tile(BEAT, 10), "clipping"),
        (np.r_[tone(1.5, 0.2), hush(0.4), tone(0.5, 0.7)], "dropout"),
        (np.r_[np.tile(np.r_[tone(0.6), hush(0.2)], 4), tone(0.6)], "dropout"),
    ],
    ids=["a drum at full scale", "a hush before a hit", "rests"],
)
def test_it_is_noticed_but_minor(tmp_path, samples, kind):
    found = find_sound_defects(listen(probe(write_track(tmp_path / "a.mp4", samples))))
    assert {(defect.type, defect.severity) for defect in found} == {(kind, "minor")}
