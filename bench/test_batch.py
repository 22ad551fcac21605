"""A batch against bare decoding, against judging alone, and against a batch a tenth of its size.

pytest bench/test_batch.py -s [--batch-items 20] [--footage FOLDER]
"""

import json
import os
import shutil
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from bench.clips import camera_path, film, scene, write_clip
from bench.scripted_judge import ScriptedJudge
from bench.speed.clips import Clips
from bench.speed.timing import cineeval, cost_of, decode_in_pool, output_of
from cineeval.workers.lanes import usable_cores

MOST_DECODINGS = 1.6
MOST_OF_THE_SLOWER = 1.25
MOST_MEMORY_GROWTH = 1.3
LATENCY_S = 1.0
RUBRICS = {"film": [], "product": ["--rubric", "product", "--category", "home"]}
# Rubric and calls at once. With the last, measuring is the slower part, and the calls take CPU from it.
OVERLAPS = [("product", 8), ("film", 32), ("film", 128)]
WORKERS = usable_cores()


def fill(folder, clip, count):
    """Each copy has a brief of its own, so that no answer comes from the cache."""
    folder.mkdir()
    first = shutil.copy(clip, folder.parent / f"{folder.name}.mp4")
    for number in range(count):
        os.link(first, folder / f"{number}.mp4")
        brief = f"Take {number}: a courier crosses town. Two shots joined by a cut, a pan right, warm light."
        (folder / f"{number}.txt").write_text(brief)
    return folder


def batch(folder, out, *options):
    return cineeval("batch", folder, "--out", out, "--workers", str(WORKERS), *map(str, options))


def summary_of(out):
    summary = json.loads((out / "summary.json").read_text())
    assert summary["complete"] and not summary["reused"] and not summary["usage"]["cache_hits"]
    return summary


def disk_kb(out):
    return sum(path.stat().st_size for path in out.rglob("*") if path.is_file()) / 1e3


@pytest.fixture(scope="module")
def items(pytestconfig):
    return pytestconfig.getoption("batch_items")


@pytest.fixture(scope="module")
def folder(pytestconfig, tmp_path_factory, items):
    clip = pytestconfig.getoption("video") or Clips(pytestconfig.getoption("footage")).short()
    scratch = tmp_path_factory.mktemp("batch")
    output_of(batch(fill(scratch / "warm-up", clip, 1), scratch / "warm"))  # compiles the kernels
    return fill(scratch / "clips", clip, items)


@pytest.fixture(scope="module")
def measuring(folder):
    """The whole command without a judge: start-up, sound, rule scores and every report included."""
    cost = cost_of(batch(folder, folder.parent / "measured"))
    summary_of(folder.parent / "measured")
    return cost


def test_measuring_takes_little_longer_than_decoding(folder, measuring, items):
    decoding = cost_of(decode_in_pool(folder, WORKERS))
    ratio = measuring.wall_s / decoding.wall_s
    print(
        f"\n{items} clips, {WORKERS} workers: batch {measuring.wall_s:.1f} s, bare decoding "
        f"{decoding.wall_s:.1f} s: {ratio:.2f}x (in CPU time {measuring.cpu_s / decoding.cpu_s:.2f}x)"
        f"\nMEASURE_S = {measuring.cpu_s / items:.3f}"
        f"\nDISK_KB = {disk_kb(folder.parent / 'measured') / items:.0f}"
        f"\nWORKER_MB = {measuring.peak_mb:.0f}"
    )
    assert ratio <= MOST_DECODINGS


@pytest.mark.parametrize(("rubric", "concurrency"), OVERLAPS)
def test_judging_and_measuring_overlap(folder, measuring, items, tmp_path, rubric, concurrency):
    with ScriptedJudge(latency=LATENCY_S, keep_requests=False) as server:
        judge = ["--model", "seer", "--base-url", server.url, "--cache-dir", tmp_path / "cache"]
        wall_s, parent_cpu_s, _, _ = watch(
            batch(folder, tmp_path / "out", *judge, *RUBRICS[rubric], "--concurrency", concurrency)
        )
    assert summary_of(tmp_path / "out")["usage"]["calls"] == server.calls
    assert server.most_in_flight <= concurrency
    # No judging could be quicker than this: every slot busy all the time, and nothing spent on a call.
    judging_s = server.calls * LATENCY_S / concurrency
    ratio = wall_s / max(measuring.wall_s, judging_s)
    print(
        f"\n{rubric}, {concurrency} calls at once: both {wall_s:.1f} s, "
        f"measuring alone {measuring.wall_s:.1f} s, judging alone {judging_s:.1f} s: {ratio:.2f}x"
        f"\nCALLS = {server.calls / items:.1f}\nPARENT_S = {parent_cpu_s / items:.3f}"
        f"\nDISK_KB = {disk_kb(tmp_path / 'out') / items:.0f}"
    )
    assert ratio <= MOST_OF_THE_SLOWER


def test_memory_hardly_grows_with_the_number_of_items(items, tmp_path):
    clip = write_clip(
        tmp_path / "clip.mp4", film(scene(1), camera_path(12, right=0.1, fps=12), (160, 90)), 12
    )
    peaks = []
    with ScriptedJudge(keep_requests=False) as server:
        for count in (items, 10 * items):
            out, cache = tmp_path / f"out{count}", tmp_path / f"cache{count}"
            judge = ["--model", "seer", "--base-url", server.url, "--cache-dir", cache]
            clips = fill(tmp_path / str(count), clip, count)
            peaks.append(watch(batch(clips, out, *judge, *RUBRICS["product"]))[2:])
            summary_of(out)
    (few_parent, few_all), (many_parent, many_all) = peaks
    print(
        f"\n{items} and {10 * items} items: all processes {few_all:.0f} and {many_all:.0f} MB: "
        f"{many_all / few_all:.2f}x; the command's own {few_parent:.0f} and {many_parent:.0f} MB: "
        f"{many_parent / few_parent:.2f}x\nPARENT_KB = {(many_parent - few_parent) * 1e3 / (9 * items):.1f}"
    )
    assert max(many_all / few_all, many_parent / few_parent) <= MOST_MEMORY_GROWTH


def watch(command):
    """Wall seconds, the command's own CPU seconds, its own peak MB, and the peak MB with its workers."""
    started, process = time.perf_counter(), psutil.Popen(command, stdout=subprocess.DEVNULL)
    cpu_s = own_mb = all_mb = 0.0
    while process.poll() is None:
        with suppress(psutil.Error):
            sizes_mb = [each.memory_info().rss / 1e6 for each in [process, *process.children()]]
            own_mb, all_mb = max(own_mb, sizes_mb[0]), max(all_mb, sum(sizes_mb))
            cpu_s = sum(process.cpu_times()[:2])
        time.sleep(0.1)
    assert process.returncode == 0
    return time.perf_counter() - started, cpu_s, own_mb, all_mb
