"""Whole processes, timed in turn."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

Command = list[str | Path]

# A child's peak memory starts at its parent's, so commands are started from an empty interpreter.
_LAUNCHER = """\
import json, resource, subprocess, sys, time
started = time.perf_counter()
children = [subprocess.Popen(sys.argv[2:], stdout=subprocess.DEVNULL) for _ in range(int(sys.argv[1]))]
failed = [child.wait() for child in children]
wall_s, used = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
print(json.dumps([wall_s, used.ru_utime + used.ru_stime, megabytes]))
sys.exit(any(failed))
"""
_DECODE = """\
import av, sys
with av.open(sys.argv[1]) as container:
    stream = container.streams.video[0]
    stream.codec_context.thread_type, stream.codec_context.thread_count = "AUTO", int(sys.argv[2])
    for frame in container.decode(stream):
        pass
"""
_DECODE_IN_POOL = """\
import av, multiprocessing, pathlib, sys
def decode(path):
    with av.open(str(path)) as container:
        container.streams.video[0].thread_count = 1
        return sum(1 for _ in container.decode(video=0))
pool = multiprocessing.get_context("fork").Pool(int(sys.argv[2]))
assert all(pool.map(decode, pathlib.Path(sys.argv[1]).glob("*.mp4"), 1))
pool.close(), pool.join()
"""
_DETECT = "import scenedetect, sys; scenedetect.detect(sys.argv[1], scenedetect.AdaptiveDetector())"


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float  # of the process and its workers
    peak_mb: float  # of the largest of them


def cineeval(*arguments: str | Path) -> Command:
    return [sys.executable, "-m", "cineeval", *arguments]


def analyze(video: Path, *options: str) -> Command:
    return cineeval("analyze", video, "--json", *options)


def decode(video: Path, threads: int = 0) -> Command:
    """Bare PyAV; 0 threads means as many as FFmpeg likes."""
    return [sys.executable, "-c", _DECODE, video, str(threads)]


def decode_in_pool(folder: Path, processes: int) -> Command:
    return [sys.executable, "-c", _DECODE_IN_POOL, folder, str(processes)]


def scenedetect(video: Path) -> Command:
    return [sys.executable, "-c", _DETECT, video]


def output_of(command: Command, **variables: str) -> subprocess.CompletedProcess[str]:
    # As after an installation, each program has its bytecode; and none of them is given a judge.
    dropped = ("PYTHONDONTWRITEBYTECODE", "CINEEVAL_MODEL", "CINEEVAL_AUDIO_", "OPENAI_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    run = subprocess.run(command, capture_output=True, text=True, env=environment | variables)
    if run.returncode:
        raise RuntimeError(f"a timed command failed:\n{run.stderr}")
    return run


def cost_of(command: Command, copies: int = 1, **variables: str) -> Cost:
    """Of running `copies` of the command at once."""
    launch = [sys.executable, "-S", "-c", _LAUNCHER, str(copies), *command]
    return Cost(*json.loads(output_of(launch, **variables).stdout))


def in_turn(rounds: int, **runs: Command | Callable[[], Cost]) -> list[dict[str, Cost]]:
    """Each round runs everything once, so that a slow spell of the machine falls on both sides of a ratio."""
    return [
        {name: run() if callable(run) else cost_of(run) for name, run in runs.items()} for _ in range(rounds)
    ]
