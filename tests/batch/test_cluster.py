"""A real scheduler and two worker processes on 127.0.0.1, started as the manual says."""

import asyncio
import json
import os
import pickle
import socket
import sys
import time
from functools import partial
from types import SimpleNamespace

import pytest

import cineeval
from cineeval.workers.process import WorkerLost

pytest.importorskip("distributed")

QUIET = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path, start, wait_until):
    file = tmp_path / "scheduler.json"
    scheduler = start("-m", "dask", "scheduler", "--port", 0, "--scheduler-file", file, *QUIET)
    wait_until(lambda: file.exists() and file.read_text().endswith("}"))
    address = json.loads(file.read_text())["address"]

    def add_worker():
        options = ["--nthreads", 1, "--no-nanny", "--local-directory", tmp_path]
        worker = start("-m", "dask", "worker", address, *options, *QUIET)
        assert any("Registered to" in line for line in worker.stderr)
        return worker

    return SimpleNamespace(address=address, scheduler=scheduler, add_worker=add_worker)


def test_a_cluster_that_loses_a_worker_gives_the_local_results(fill, tmp_path, server, cluster, read_rows):
    folder = fill(12)
    (folder / "c3.mp4").write_text("not a video")
    options = {"rubric": "product", "category": "home", "concurrency": 3, **server.keywords}
    cineeval.evaluate_batch(folder, tmp_path / "local", workers=1, **options)
    needed, server.calls = server.calls, 0
    workers, killed = [cluster.add_worker(), cluster.add_worker()], []

    def kill_one(done, total):
        if done == 2:
            killed.append(next(worker for worker in workers if worker.children()))
            killed[0].kill()

    options |= {"scheduler": cluster.address, "cache_dir": tmp_path / "cache"}
    summary = cineeval.evaluate_batch(folder, tmp_path / "out", on_progress=kill_one, **options)
    assert killed and summary.statuses == {"complete": 11, "error": 1}
    assert read_rows(tmp_path / "out") == read_rows(tmp_path / "local")
    assert server.calls == needed and server.most_in_flight <= 3
    (survivor,) = set(workers) - set(killed)
    assert survivor.children() == []


def test_a_crash_or_hang_on_a_cluster_costs_one_job_and_no_dask_worker(cluster):
    from cineeval.workers.cluster import cluster_pool

    worker = cluster.add_worker()

    async def run_jobs():
        async with cluster_pool(cluster.address, stall_s=0.5) as pool:
            for call, message in [(partial(os._exit, 1), "crashed"), (partial(time.sleep, 600), "hung")]:
                with pytest.raises(WorkerLost, match=message):
                    await pool.run(pickle.dumps(call))
            return pickle.loads(await pool.run(pickle.dumps(os.getppid)))

    assert asyncio.run(run_jobs()) == worker.pid


def test_a_run_that_loses_its_scheduler_stops_and_can_be_finished_here(fill, tmp_path, cluster, monkeypatch):
    monkeypatch.setattr("cineeval.workers.cluster.CONNECT_S", 2)
    folder, out = fill(8), tmp_path / "out"
    cluster.add_worker()

    def kill_scheduler(done, total):
        if done == 2:
            cluster.scheduler.kill()

    summary = cineeval.evaluate_batch(folder, out, scheduler=cluster.address, on_progress=kill_scheduler)
    assert "cluster was lost" in summary.stopped and not summary.failed
    summary = cineeval.evaluate_batch(folder, out, workers=1)
    assert summary.complete and summary.reused >= 2


def test_a_scheduler_that_is_not_there_is_refused(fill, tmp_path, batch, monkeypatch):
    monkeypatch.setattr("cineeval.workers.cluster.CONNECT_S", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        result = batch(fill(1), "--out", tmp_path / "out", "--scheduler", address)
    assert result.exit_code == 2 and "cannot be reached" in result.stderr
    assert not (tmp_path / "out/run.json").exists()

    monkeypatch.delitem(sys.modules, "cineeval.workers.cluster")
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "cineeval[cluster]" in batch(fill(1), "--out", tmp_path / "out", "--scheduler", address).stderr


def test_a_worker_that_cannot_see_the_folder_stops_the_run(fill, tmp_path):
    def hide(done, total):
        (tmp_path / "out/run.json").unlink()

    summary = cineeval.evaluate_batch(fill(2), tmp_path / "out", workers=1, on_progress=hide)
    assert "cannot see this folder" in summary.stopped and not (tmp_path / "out/reports").exists()
