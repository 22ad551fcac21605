from pathlib import Path

import pytest

from bench.speed.clips import Clips


def pytest_addoption(parser):
    parser.addoption("--footage", type=Path, help="a folder of real videos to make the clips from")
    parser.addoption("--video", type=Path, help="a video to time, in place of those clips")
    parser.addoption("--batch-items", type=int, default=200, help="how many clips a timed batch has")


@pytest.fixture(scope="session")
def video(pytestconfig):
    """Rendered, unless real footage is given. With the Sintel trailer in the footage, it is that."""
    clips = Clips(pytestconfig.getoption("footage"))
    return pytestconfig.getoption("video") or (clips.trailer() if clips.footage else clips.short())
