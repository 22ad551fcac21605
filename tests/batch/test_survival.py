"""Real processes, really killed."""

import json
import os
import pickle
import random
import signal
import sqlite3
import sys
import threading
import time
from contextlib import closing, suppress
from functools import partial

import psutil
import pytest

import cineeval
from cineeval.workers.crew import Crew
from cineeval.workers.process import WorkerLost

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")

COMMAND = ["-m", "cineeval", "batch"]
PRODUCT = ["--rubric", "product", "--category", "home"]  # five calls an item


def cached_answers(folder):
    with closing(sqlite3.connect(folder / "replies.sqlite")) as database:
        return database.execute("SELECT count(*) FROM answers").fetchone()[0]


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("seed", range(int(os.environ.get("CINEEVAL_KILL_TRIALS", 1))))
def test_a_run_killed_at_random_points_ends_as_an_uninterrupted_one(
    fill, tmp_path, batch, server, start, wait_until, read_rows, seed
):
    chance, concurrency = random.Random(seed), 2
    arguments = [fill(12), *PRODUCT, "--workers", 1, "--concurrency", concurrency, *server.options]
    batch(*arguments, "--out", tmp_path / "whole")
    needed, server.calls, server.latency = server.calls, 0, 0.01
    cache, out = tmp_path / "cache", tmp_path / "out"
    arguments += ["--out", out, "--cache-dir", cache]

    kept = 0
    for _ in range(4):
        calls_before, target = server.calls, server.calls + chance.randint(3, 9)
        run = start(*COMMAND, *arguments)
        wait_until(lambda target=target: server.calls >= target)
        workers = run.children()
        time.sleep(chance.uniform(0, 0.01))
        run.kill()
        assert run.wait() == -signal.SIGKILL
        wait_until(lambda workers=workers: all(map(is_gone, workers)))
        wait_until(server.is_idle)
        # Only the calls in flight are lost.
        kept_before, kept = kept, cached_answers(cache)
        assert 0 <= (server.calls - calls_before) - (kept - kept_before) <= concurrency
        assert cineeval.load_batch(out).unfinished

    calls_before = server.calls
    assert batch(*arguments).exit_code == 0
    assert server.calls - calls_before == needed - kept
    assert read_rows(out) == read_rows(tmp_path / "whole")
    assert (out / "results.csv").read_bytes() == (tmp_path / "whole/results.csv").read_bytes()
    assert not list(out.rglob("*.tmp"))


def test_a_second_run_is_refused_and_ctrl_c_saves_what_is_done(
    fill, tmp_path, batch, server, start, wait_until
):
    out, release = tmp_path / "out", threading.Event()

    def hold_the_second(request):
        if "house 1" in request.text:
            release.wait(180)

    server.script = hold_the_second
    arguments = [fill(2), "--out", out, *PRODUCT, "--workers", 1, *server.options]
    run = start(*COMMAND, *arguments)
    wait_until(lambda: (out / "results.jsonl").exists() and (out / "results.jsonl").read_text())

    second = batch(*arguments)
    assert second.exit_code == 2 and "another batch is running" in second.stderr

    workers = run.children()
    run.send_signal(signal.SIGINT)
    _, errors = run.communicate(timeout=60)
    release.set()
    assert run.returncode == 130 and "same command resumes" in errors and "Traceback" not in errors
    assert all(map(is_gone, workers))
    assert "1 of 2 still to do" in (out / "index.html").read_text()
    assert json.loads(batch(*arguments, "--json").stdout)["reused"] == 1


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="needs Linux's prlimit")
@pytest.mark.parametrize("whose", ["results", "reports"])
def test_a_full_disk_stops_the_run_and_the_next_one_finishes_it(fill, tmp_path, batch, read_rows, whose):
    folder, out = fill(6), tmp_path / "out"
    me = psutil.Process()
    usual, others = me.rlimit(psutil.RLIMIT_FSIZE), me.children()

    def fill_disk(done, total):
        # A limit on the size of files fails a write part of the way through, as a full disk does.
        if done == 2:
            writer = me if whose == "results" else next(each for each in me.children() if each not in others)
            writer.rlimit(psutil.RLIMIT_FSIZE, ((out / "results.jsonl").stat().st_size + 100, usual[1]))

    try:
        summary = cineeval.evaluate_batch(folder, out, workers=1, on_progress=fill_disk)
    finally:
        me.rlimit(psutil.RLIMIT_FSIZE, usual)
    assert "too large" in summary.stopped and summary.unfinished and not summary.failed
    assert len(read_rows(out)) >= 2

    assert batch(folder, "--out", out, "--workers", 1).exit_code == 0
    assert [row["status"] for row in read_rows(out)] == ["measured_only"] * 6


@pytest.mark.parametrize(("blow", "message"), [(signal.SIGKILL, "crashed (Killed"), (signal.SIGSTOP, "hung")])
def test_a_crashed_or_hung_worker_is_one_items_error(fill, tmp_path, blow, message):
    folder, others = fill(4), psutil.Process().children()
    cineeval.evaluate(folder / "c0.mp4", "A pan", out=tmp_path / "warm")  # compiling would look like a hang

    def strike(done, total):
        if done == 1:
            (worker,) = (each for each in psutil.Process().children() if each not in others)
            worker.send_signal(signal.SIGSTOP)
            threading.Timer(0.3, worker.send_signal, [blow]).start()  # by when it has its next job

    summary = cineeval.evaluate_batch(
        folder, tmp_path / "out", workers=1, stall_seconds=3, on_progress=strike
    )
    (error,) = summary.errors.values()
    assert message in error and summary.statuses == {"measured_only": 3, "error": 1}
    assert cineeval.evaluate_batch(folder, tmp_path / "out").reused == 3


def test_a_worker_stays_warm_and_is_given_time_while_it_makes_progress():
    slow = "import time, cineeval.workers.process as i\n"
    slow += "for _ in range(6): time.sleep(.2); i.report_progress()"
    crew = Crew()

    def run(*call):
        return pickle.loads(crew.run(pickle.dumps(partial(*call)), 0.75))

    try:
        pid = run(os.getpid)
        run(exec, slow, {})
        run(print, "a library's chatter")
        assert run(os.getpid) == pid
        with pytest.raises(WorkerLost, match="exit code 7"):
            run(os._exit, 7)
        idle = psutil.Process(run(os.getpid))
        idle.kill()
        # It shows as a zombie before its last thread has ended, and only then can its parent tell.
        os.waitid(os.P_PID, idle.pid, os.WEXITED | os.WNOWAIT)
        assert run(os.getpid) not in (pid, idle.pid)
    finally:
        crew.disband()
