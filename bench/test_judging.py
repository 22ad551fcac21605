"""How long judging takes, in units of one call's latency."""

import itertools
import subprocess
import sys

import pytest

import cineeval
from bench.judged_clip import BRIEF, write_judged_clip
from bench.scripted_judge import ScriptedJudge

LATENCY_SECONDS = 1.0
MOST_LATENCIES = 5


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path = write_judged_clip(tmp_path_factory.mktemp("judged") / "clip.mp4", seconds=10, size=(832, 480))
    cineeval.analyze(path)  # compiles the kernels
    return path


@pytest.fixture
def server():
    with ScriptedJudge(latency=LATENCY_SECONDS, keep_requests=False) as server:
        yield server


@pytest.fixture
def new_caches(tmp_path):
    return (tmp_path / str(number) for number in itertools.count())


def test_a_ten_second_clip_is_measured_and_judged_within_five_latencies(benchmark, clip, server, new_caches):
    def evaluate():
        judge = {"model": "seer", "audio_model": "hearer", "base_url": server.url, "concurrency": 16}
        return cineeval.evaluate(clip, BRIEF, cache_dir=next(new_caches), **judge)

    report = benchmark.pedantic(evaluate, rounds=3)
    latencies = benchmark.stats["median"] / LATENCY_SECONDS
    benchmark.extra_info.update(calls=report.usage.calls, latencies=latencies)
    assert (report.status, report.usage.calls) == ("complete", 23)
    assert latencies <= MOST_LATENCIES


def test_the_whole_command_with_its_start_up(benchmark, clip, server, new_caches):
    command = [sys.executable, "-m", "cineeval", "evaluate", clip, "--prompt", BRIEF, "--concurrency", "16"]
    command += ["--model", "seer", "--audio-model", "hearer", "--base-url", server.url, "--json"]

    def run():
        subprocess.run([*command, "--cache-dir", next(new_caches)], check=True, capture_output=True)

    benchmark.pedantic(run, rounds=3)
    assert server.calls == 3 * 24
