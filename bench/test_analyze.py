"""`analyze` against bare decoding, in CPU time with one thread each and start-up aside."""

import time
from statistics import median

import av
import pytest

import cineeval

ROUNDS = 3
MOST_DECODINGS = 2


def decode(video):
    with av.open(str(video)) as container:
        container.streams.video[0].codec_context.thread_count = 1
        return sum(1 for _ in container.decode(video=0))


def cpu_s(function, *arguments):
    started = time.process_time()
    function(*arguments)
    return time.process_time() - started


@pytest.mark.benchmark(group="whole video", timer=time.process_time)
def test_bare_decoding(benchmark, video):
    assert benchmark.pedantic(decode, [video], rounds=ROUNDS) > 0


@pytest.mark.benchmark(group="whole video", timer=time.process_time)
def test_analyze_takes_at_most_twice_the_cpu_of_decoding(benchmark, video):
    cineeval.analyze(video, workers=1)  # loads the kernels
    decoding_s = []
    benchmark.pedantic(
        lambda: cineeval.analyze(video, workers=1),
        setup=lambda: decoding_s.append(cpu_s(decode, video)),
        rounds=ROUNDS,
    )
    ratio = median(ours / bare for ours, bare in zip(benchmark.stats["data"], decoding_s, strict=True))
    benchmark.extra_info["decodings"] = ratio
    assert ratio <= MOST_DECODINGS
