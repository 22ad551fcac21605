"""Whole evaluations, against a server that fails and a user who interrupts."""

import json
import random
import signal
import subprocess
import sys
import threading
from collections import Counter

import pytest

import cineeval
from bench.judged_clip import BRIEF, write_judged_clip
from bench.scripted_judge import Reply, ScriptedJudge, completion, error

FAULTS = [
    error(500),
    error(503),
    error(429, headers={"Retry-After": "0.01"}),
    Reply(None),
    Reply("<html>Try later</html>"),
    Reply({"error": {"message": "Provider failed", "code": 502}}),
    completion('{"analysis": "It is', finish_reason="length"),
    {"analysis": "", "evidence": [], "score": 9, "na_reason": None},
]


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_judged_clip(
        tmp_path_factory.mktemp("judged") / "clip.mp4", seconds=6, size=(160, 90), fps=12
    )


def task(request):
    return request.question.partition("\n\nYour last reply")[0]


def varied(request):
    """The same score for the same dimension, so that an answer given to the wrong one would show."""
    return request.answer(score=lambda key: random.Random(key).randint(1, 5))


def evaluate(clip, server, brief=BRIEF, **settings):
    judge = {"model": "seer", "audio_model": "hearer", "base_url": server.url, "retry_seconds": 5}
    return cineeval.evaluate(clip, brief, judge_id="scripted", **judge, **settings)


def findings(report):
    return report.model_dump(exclude={"usage": True, "method": {"grouped"}})


@pytest.fixture(scope="module", params=[False, True], ids=["alone", "grouped"])
def grouped(request):
    return request.param


@pytest.fixture(scope="module")
def fault_free(clip, grouped, tmp_path_factory):
    with ScriptedJudge(varied) as server:
        cache = tmp_path_factory.mktemp("fault-free")
        report = evaluate(clip, server, cache_dir=cache, api_key="none", grouped=grouped)
    assert (report.status, report.usage.calls) == ("complete", 9 if grouped else 24)
    return report


@pytest.mark.parametrize("seed", range(3))
def test_with_three_calls_in_ten_failing_the_report_is_the_same(clip, grouped, fault_free, seed):
    tries = Counter()

    def flaky(request):
        tries[task(request)] += 1
        chance = random.Random(f"{seed} {tries[task(request)]} {task(request)}")  # whatever the order
        is_sure = tries[task(request)] == 1 and "A1" in request.dimensions
        return chance.choice(FAULTS) if is_sure or chance.random() < 0.3 else varied(request)

    with ScriptedJudge(flaky) as server:
        assert findings(evaluate(clip, server, grouped=grouped)) == findings(fault_free)
    assert server.calls > fault_free.usage.calls


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("signal_name", ["SIGKILL", "SIGINT"])
def test_a_run_that_is_killed_halfway_repeats_no_finished_call(clip, grouped, fault_free, signal_name):
    finished, concurrency = fault_free.usage.calls // 2, 3
    all_waiting, killed = threading.Event(), threading.Event()

    def stall_halfway(request):
        if request.number == finished + concurrency - 1:
            all_waiting.set()
        if request.number >= finished:
            killed.wait(60)
        return varied(request)

    with ScriptedJudge(stall_halfway) as server:
        command = [sys.executable, "-m", "cineeval", "evaluate", clip, "--prompt", BRIEF, "--model", "seer"]
        command += ["--audio-model", "hearer", "--base-url", server.url, "--concurrency", str(concurrency)]
        command += ["--judge-id", "scripted", *["--grouped"] * grouped]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
            halfway = all_waiting.wait(120)
            process.send_signal(getattr(signal, signal_name))
            complaints = process.communicate(timeout=30)[1].decode()
        killed.set()
    assert halfway, complaints
    assert "Traceback" not in complaints

    with ScriptedJudge(varied) as rerun:
        report = evaluate(clip, rerun, grouped=grouped)
    assert not set(map(task, server.requests[:finished])) & set(map(task, rerun.requests))
    assert (report.usage.cache_hits, report.usage.calls) == (finished, fault_free.usage.calls - finished)
    assert findings(report) == findings(fault_free)


def test_new_weights_cost_nothing_and_an_edited_module_only_the_calls_that_read_it(clip):
    with ScriptedJudge() as server:
        evaluate(clip, server)
        reading = [request for request in server.requests if "low hum" in request.text]
        assert 0 < len(reading) < 8
        assert clip.name not in json.dumps([request.body for request in server.requests])
        assert evaluate(clip, server, weights="sound").usage.calls == 0
        assert evaluate(clip, server, BRIEF.replace("low hum", "high hum")).usage.calls == len(reading)
