"""The speed targets. Each row times some commands and gives figures, each with its limit."""

import json
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from bench.judged_clip import BRIEF
from bench.scripted_judge import ScriptedJudge
from bench.speed.clips import Clips
from bench.speed.timing import (
    Cost,
    analyze,
    cineeval,
    cost_of,
    decode,
    decode_in_pool,
    in_turn,
    output_of,
    scenedetect,
)
from cineeval.workers.lanes import usable_cores

Round = dict[str, Cost]
HEAVY_MODULES = {"numba", "cv2", "av", "openai"}
MAX_PROCESS_MB = 500
BATCH_ITEMS, CALLS_AT_ONCE, LATENCY_S = 100, 128, 1.0


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    limit: float
    at_least: bool = False

    @property
    def is_met(self) -> bool:
        return self.value >= self.limit if self.at_least else self.value <= self.limit


@dataclass(frozen=True)
class Row:
    clip: str | None  # the name of a method of `Clips`
    figures: list[Figure]
    rounds: list[Round] = field(default_factory=list)


def _ratio(rounds: list[Round], of: str, to: str, cost: str = "wall_s") -> float:
    return median(getattr(each[of], cost) / getattr(each[to], cost) for each in rounds)


def minute(clips: Clips, rounds: int = 5) -> Row:
    video = clips.minute()
    runs = in_turn(rounds, analyze=analyze(video), decode=decode(video), scenedetect=scenedetect(video))
    figures = [
        Figure("Time, against bare decoding", _ratio(runs, "analyze", "decode"), "x", 0.95),
        Figure("Time, against PySceneDetect", _ratio(runs, "analyze", "scenedetect"), "x", 0.75),
    ]
    return Row("minute", figures, runs)


def trailer(clips: Clips, rounds: int = 5) -> Row:
    video, instant = clips.trailer(), clips.instant()
    runs = in_turn(
        rounds,
        analyze=analyze(video),
        decode=decode(video),
        scenedetect=scenedetect(video),
        analyze_start=analyze(instant),
        decode_start=decode(instant),
    )
    cpu = median(
        (each["analyze"].cpu_s - each["analyze_start"].cpu_s)
        / (each["decode"].cpu_s - each["decode_start"].cpu_s)
        for each in runs
    )
    figures = [
        Figure("Time, against PySceneDetect", _ratio(runs, "analyze", "scenedetect"), "x", 0.85),
        Figure("CPU less start-up, against bare decoding", cpu, "x", 1.6),
    ]
    return Row("trailer", figures, runs)


def short(clips: Clips, rounds: int = 9) -> Row:
    video = clips.short()
    runs = in_turn(rounds, analyze=analyze(video), decode=decode(video), scenedetect=scenedetect(video))
    figure = Figure("Time, against PySceneDetect", _ratio(runs, "analyze", "scenedetect"), "x", 1.0)
    return Row("short", [figure], runs)


def batch(clips: Clips, rounds: int = 3) -> Row:
    with tempfile.TemporaryDirectory() as scratch:
        folder = clips.fill_batch(Path(scratch, "clips"), BATCH_ITEMS)
        runs = in_turn(
            rounds, batch=lambda: _batch_cost(folder), decode=decode_in_pool(folder, usable_cores())
        )
    what = f"A batch of {BATCH_ITEMS} short clips with reports, against bare decoding in a pool"
    return Row(None, [Figure(what, _ratio(runs, "batch", "decode"), "x", 1.4)], runs)


def overlap(clips: Clips, rounds: int = 1) -> Row:
    judging_s = []

    def judged() -> Cost:
        with (
            ScriptedJudge(latency=LATENCY_S, keep_requests=False) as judge,
            tempfile.TemporaryDirectory() as cache,
        ):
            options = ["--model", "seer", "--base-url", judge.url, "--cache-dir", cache]
            cost = _batch_cost(folder, *options, "--concurrency", str(CALLS_AT_ONCE))
            # No judging could be quicker than this: every slot busy all the time.
            judging_s.append(judge.calls * LATENCY_S / CALLS_AT_ONCE)
            return cost

    with tempfile.TemporaryDirectory() as scratch:
        folder = clips.fill_batch(Path(scratch, "clips"), BATCH_ITEMS)
        runs = in_turn(rounds, measured=lambda: _batch_cost(folder), judged=judged)
    ratio = median(
        each["judged"].wall_s / max(each["measured"].wall_s, alone_s)
        for each, alone_s in zip(runs, judging_s, strict=True)
    )
    what = (
        f"That batch judged, {CALLS_AT_ONCE} calls at once, against the slower of measuring and judging alone"
    )
    return Row(None, [Figure(what, ratio, "x", 1.25)], runs)


def _batch_cost(folder: Path, *options: str) -> Cost:
    with tempfile.TemporaryDirectory() as out:
        cost = cost_of(cineeval("batch", folder, "--out", out, *options))
        summary = json.loads(Path(out, "summary.json").read_bytes())
    if not summary["complete"] or summary["reused"]:
        raise RuntimeError("the batch did not evaluate every item")
    return cost


def memory(clips: Clips, rounds: int = 9) -> Row:
    timed = output_of([sys.executable, "-m", "bench.speed.in_memory", clips.frames(), str(rounds)])
    runs = [{name: Cost(*cost) for name, cost in each.items()} for each in json.loads(timed.stdout)]
    figures = [
        Figure(f"As an array of {layout}, warm, against the file", _ratio(runs, layout, "file"), "x", 1)
        for layout in runs[0]
        if layout != "file"
    ]
    return Row("frames", figures, runs)


def evaluate(clips: Clips, rounds: int = 3) -> Row:
    video = clips.minute()

    def judged() -> Cost:
        with ScriptedJudge(keep_requests=False) as judge, tempfile.TemporaryDirectory() as cache:
            options = ["--model", "instant", "--base-url", judge.url, "--cache-dir", cache]
            # Excerpts joined at random can fail the gate, which would leave nothing to judge.
            cost = cost_of(cineeval("evaluate", video, "--prompt", BRIEF, "--no-gate", "--json", *options))
            if not judge.calls:
                raise RuntimeError("evaluate asked the judge nothing")
            return cost

    runs = in_turn(rounds, analyze=analyze(video), evaluate=judged)
    what = "`evaluate` with an instant judge, against `analyze`"
    return Row("minute", [Figure(what, _ratio(runs, "evaluate", "analyze"), "x", 1.5)], runs)


def workers(clips: Clips, rounds: int = 3) -> Row:
    video, instant = clips.minute(), clips.instant()
    runs = in_turn(
        rounds,
        one_worker=analyze(video, "--workers", "1"),
        two_workers=analyze(video, "--workers", "2"),
        analyze_start=analyze(instant),
        one_decoder=decode(video, threads=1),
        two_decoders=lambda: cost_of(decode(video, threads=1), copies=2),
        decode_start=decode(instant),
    )

    def speed_up(each: Round, before: str, after: str, start: str) -> float:
        return (each[before].wall_s - each[start].wall_s) / (each[after].wall_s - each[start].wall_s)

    share = median(
        speed_up(each, "one_worker", "two_workers", "analyze_start")
        / (2 * speed_up(each, "one_decoder", "two_decoders", "decode_start"))
        for each in runs
    )
    what = "Speed-up of two workers less start-up, against that of two bare decoders"
    return Row("minute", [Figure(what, 100 * share, "%", 90, at_least=True)], runs)


def length(clips: Clips, rounds: int = 1) -> Row:
    runs = in_turn(rounds, once=analyze(clips.minute()), ten_times=analyze(clips.ten_times()))
    figures = [
        Figure("Time, against a tenth of the length", _ratio(runs, "ten_times", "once"), "x", 11),
        Figure(
            "Memory, against a tenth of the length", _ratio(runs, "ten_times", "once", "peak_mb"), "x", 1.3
        ),
        Figure("Largest process", max(each["ten_times"].peak_mb for each in runs), " MB", MAX_PROCESS_MB),
    ]
    return Row("ten_times", figures, runs)


def uhd(clips: Clips, rounds: int = 1) -> Row:
    runs = in_turn(rounds, analyze=analyze(clips.uhd()))
    figure = Figure("Largest process", max(each["analyze"].peak_mb for each in runs), " MB", MAX_PROCESS_MB)
    return Row("uhd", [figure], runs)


def first_run(clips: Clips, rounds: int = 1) -> Row:
    def cold() -> Cost:
        with tempfile.TemporaryDirectory() as empty:
            return cost_of(analyze(clips.instant()), NUMBA_CACHE_DIR=empty)

    runs = in_turn(rounds, cold=cold, warm=analyze(clips.instant()))
    compile_s = median(each["cold"].wall_s - each["warm"].wall_s for each in runs)
    return Row(None, [Figure("Compiling the kernels, on the first run only", compile_s, " s", 15)], runs)


def help_page(clips: Clips, rounds: int = 1) -> Row:
    imports = output_of(cineeval("--help"), PYTHONPROFILEIMPORTTIME="1").stderr
    heavy = HEAVY_MODULES & {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    figure = Figure("`--help`: how many it loads of numba, cv2, av and openai", len(heavy), "", 0)
    return Row(None, [figure], in_turn(rounds, help=cineeval("--help")))


ROWS: dict[str, Callable[..., Row]] = {
    row.__name__.replace("_", "-"): row
    for row in (
        minute,
        evaluate,
        workers,
        trailer,
        short,
        batch,
        overlap,
        memory,
        length,
        uhd,
        first_run,
        help_page,
    )
}
