import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")
# A shell starts a background job with Ctrl-C ignored, which the programs that tests interrupt would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """A busy browser loads, stores and draws in its own time, so its tests get a second try. No others do."""
    for item in items:
        if "open_page" in item.fixturenames:
            item.add_marker(pytest.mark.flaky(reruns=1))


@pytest.fixture(scope="session")
def shared():
    """The folder of real footage, briefs and ratings, which cannot be distributed with the project."""
    folder = os.environ.get("CINEEVAL_SHARED")
    if not folder:
        pytest.skip("CINEEVAL_SHARED does not name a folder of real footage")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def no_outside_judge(monkeypatch, tmp_path_factory):
    """Keep the developer's own server, key and reply cache out of every test."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "CINEEVAL_MODEL", "CINEEVAL_AUDIO_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("CINEEVAL_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
