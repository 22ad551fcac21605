"""Stopping a run, and writing beside other people's files."""

import errno
import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from bench.clips import write_clip
from tests.commands import run
from tests.media.stored import two_shots

# The command line, held at its first progress report, by when its workers have been started.
HELD_COMMAND = """\
import signal, time
import cineeval.measure.pipeline as pipeline
from cineeval.cli import main

def hold(done, total):
    print("held", flush=True)
    time.sleep(600)

analyze = pipeline.analyze
pipeline.analyze = lambda path, **options: analyze(path, **options | {"on_progress": hold})
signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background inherits "ignore"
main()
"""


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("clip") / "clip.mp4", two_shots((96, 54)) * 2, gop=25)


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("how", ["ctrl-c", "kill"])
def test_no_worker_outlives_a_run_that_is_stopped(clip, how):
    command = [sys.executable, "-c", HELD_COMMAND, "analyze", clip, "--workers", "2"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as parent:
        try:
            assert parent.stdout.readline() == "held\n"
            workers = psutil.Process(parent.pid).children(recursive=True)
            if how == "kill":
                parent.kill()
            else:
                os.killpg(parent.pid, signal.SIGINT)  # a terminal signals the whole group
            errors = parent.communicate(timeout=60)[1]  # the workers hold these pipes open too
            assert workers and all(map(is_gone, psutil.wait_procs(workers, 1)[1]))
        finally:
            with suppress(ProcessLookupError):
                os.killpg(parent.pid, signal.SIGKILL)
    if how == "ctrl-c":
        assert parent.returncode == 130 and "Traceback" not in errors


@pytest.mark.parametrize("command", [["evaluate", "--prompt", "A fox."], ["frames"], ["audio"]], ids=str)
def test_other_files_in_the_output_folder_stay(clip, tmp_path, command):
    others = [tmp_path / name for name in ("notes.txt", "frame_1.jpg", ".hidden")]
    for path in others:
        path.write_text("mine")
    for _ in range(2):
        assert run(*command, clip, "--out", tmp_path).exit_code == 0
    assert [path.read_text() for path in others] == ["mine"] * 3
    assert not list(tmp_path.glob(".*.tmp"))


def test_a_data_sets_own_manifest_is_not_replaced(clip, tmp_path):
    manifest = tmp_path / "manifest.json"
    manifest.write_text('{"clips": []}')
    result = run("frames", clip, "--out", tmp_path)
    assert result.exit_code == 2 and "choose another --out" in result.stderr
    assert list(tmp_path.iterdir()) == [manifest] and manifest.read_text() == '{"clips": []}'


def test_a_full_disk_is_a_message(clip, monkeypatch):
    def full(*args, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("tempfile.mkdtemp", full)
    result = run("prompt", "B1", clip, "--prompt", "A fox.", "--json")
    assert result.exit_code == 2 and "No space left" in result.stderr
