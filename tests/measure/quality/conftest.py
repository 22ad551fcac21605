import pytest

from bench.clips import write_clip
from cineeval import analyze
from tests.measure.quality.takes import FPS


@pytest.fixture
def analyzed(tmp_path):
    def of(frames, fps=FPS, **options):
        return analyze(write_clip(tmp_path / "clip.mp4", frames, fps, **options), workers=1)

    return of
