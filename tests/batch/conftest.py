import hashlib
import json
import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from click.testing import CliRunner

from bench.clips import camera_path, film, scene, write_clip
from bench.scripted_judge import ScriptedJudge
from cineeval.batch.inputs.preflight import preflight
from cineeval.batch.inputs.prompts import GivenPrompts
from cineeval.cli import main
from cineeval.evaluation.settings import Settings
from cineeval.rubric.loader import load_rubric

PATIENCE_S = 180  # kernels may have to compile


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    """The bytes of two small clips: one that pans right, and one that stands still."""
    folder = tmp_path_factory.mktemp("clips")
    return [
        write_clip(
            folder / "clip.mp4", film(scene(seed), camera_path(12, right=right, fps=12), (160, 90)), 12
        ).read_bytes()
        for seed, right in enumerate([0.1, 0])
    ]


@pytest.fixture
def fill(tmp_path, clips):
    """`fill(n)` gives a folder of n videos, each with a brief of its own."""

    def fill_folder(count):
        folder = tmp_path / "clips"
        folder.mkdir(exist_ok=True)
        for number in range(count):
            (folder / f"c{number}.mp4").write_bytes(clips[number % 2])
            (folder / f"c{number}.txt").write_text(f"The camera pans right past house {number}.")
        return folder

    return fill_folder


class Server(ScriptedJudge):
    """Gives each question a score of its own, and always the same one."""

    def __init__(self, **options):
        super().__init__(self.score, **options)

    @staticmethod
    def key(request):
        return hashlib.sha256(json.dumps(request.body["messages"]).encode()).hexdigest()

    def score(self, request):
        return request.answer(2 + int(self.key(request), 16) % 4)

    @property
    def options(self):
        return ["--model", "seer", "--base-url", self.url]

    @property
    def keywords(self):
        return {"model": "seer", "base_url": self.url}


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def lay(tmp_path):
    """`lay(*names, contents={name: content})` makes files in one folder, and gives it."""

    def lay_out(*names, contents=None):
        for name, content in (dict.fromkeys(names, "video") | (contents or {})).items():
            path = tmp_path / "clips" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "clips"

    return lay_out


@pytest.fixture
def checked():
    """A source's plan, given the options for its prompts."""

    def check(source, settings=None, **given):
        return preflight(source, load_rubric("film"), settings or Settings(), GivenPrompts(**given))

    return check


@pytest.fixture
def batch():
    """Run the command in this process."""

    def run(*arguments):
        return CliRunner().invoke(main, ["batch", *map(str, arguments)], catch_exceptions=False)

    return run


@pytest.fixture
def start():
    """`start(*arguments)` runs Python in a process that is killed when the test ends."""
    started = []

    def start_process(*arguments):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(
            psutil.Popen([sys.executable, *map(str, arguments)], env=environment, text=True, **pipes)
        )
        return started[-1]

    yield start_process
    for process in started:
        with suppress(psutil.NoSuchProcess):
            for each in [*process.children(recursive=True), process]:
                each.kill()
        process.communicate()


@pytest.fixture
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + PATIENCE_S
        while not (found := condition()):
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.002)
        return found

    return wait


@pytest.fixture
def read_rows():
    """A folder's rows as an outside script reads them, without what depends on the cache."""

    def read(out):
        rows = [json.loads(line) for line in (out / "results.jsonl").read_text("utf-8").splitlines()]
        return [{key: value for key, value in row.items() if key != "usage"} for row in rows]

    return read
