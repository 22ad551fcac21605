"""The one decoding pass: a file in, a timeline out, the same for any number of workers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.bars import Bars, bars_of, guess_bars
from cineeval.measure.joiner import Joiner
from cineeval.measure.lanes import Lanes
from cineeval.measure.scanner import Part, Scanner, ScanSettings
from cineeval.measure.spool import StillSpool
from cineeval.measure.timeline import Timeline
from cineeval.media.decoder import Decoder, UnreliableSpanError, open_decoder
from cineeval.media.planes import Frame
from cineeval.media.source import Source, Span, frame_times
from cineeval.media.stills import StillFormat

Progress = Callable[[int, int], None]  # frames done, and frames in all

# A long span is measured in parts of this many frames, so that progress shows and stills reach the disk.
PART_FRAMES = 512
# A few codecs pack two frames in a packet.
MAX_FRAMES_PER_PACKET = 2


@dataclass(frozen=True)
class Scan:
    timeline: Timeline
    bars: Bars
    bad_packets: int


@dataclass(frozen=True)
class _Job:
    span: Span
    times_s: NDArray[np.float64]  # of the frame before, then of each frame


def scan(
    source: Source,
    lanes: Lanes | None,
    *,
    threads: int,
    still_side_px: int | None,
    spool: StillSpool,
    on_progress: Progress,
) -> Scan:
    """Measure every frame: by spans in `lanes` or, without them, in one sequence."""
    stills = (
        StillFormat(source.width, source.height, source.orientation, still_side_px) if still_side_px else None
    )
    settings = ScanSettings(source.width, source.height, source.orientation, guess_bars(source), stills)
    run = partial(_scan_once, source, lanes, threads, spool, on_progress)
    result = run(settings)
    # Rare: the few frames behind the guess were dark, or unlike the rest.
    bars = bars_of(result.timeline.looks.margins)
    return result if bars.agrees_with(settings.bars) else run(replace(settings, bars=bars))


def _scan_once(
    source: Source,
    lanes: Lanes | None,
    threads: int,
    spool: StillSpool,
    on_progress: Progress,
    settings: ScanSettings,
) -> Scan:
    scanner = Scanner(settings)
    promised = len(source.times_s)
    capacity = MAX_FRAMES_PER_PACKET * promised
    usual_step_s = source.duration_s / promised
    # Sampling follows the times that the packets promise, with a frame before and room for more after.
    clock_s = np.concatenate(
        [[-1], source.times_s, source.duration_s + usual_step_s * np.arange(capacity - promised)]
    )
    spans = source.spans()

    def gather(parts: Iterable[Part], decoder: Decoder) -> Scan:
        spool.clear()
        joiner = Joiner(scanner, capacity, spool)
        for part in parts:
            joiner.add(part)
            on_progress(min(joiner.frame_count, promised), promised)
        pts, frames, flows, looks = joiner.join()
        return Scan(
            Timeline(_times_of(source, pts), frames, flows, looks), settings.bars, decoder.bad_packets
        )

    if lanes and spans:
        # The longest first, so that no worker is left with a long one at the end.
        spans_by_cost = sorted(
            spans, key=lambda span: -(len(span.pts) / promised + span.size_bytes / source.size_bytes)
        )
        jobs = [_Job(span, clock_s[span.first_frame : span.end_frame + 1]) for span in spans_by_cost]
        # Calls every kernel, so that on the first run they are compiled once, and not by every worker.
        scanner.scan([source.first_frame] * 2, 0, np.arange(3.0))
        try:
            with open_decoder(source.path, source.stream_index, threads=threads) as decoder:
                here = partial(_scan_span, decoder, scanner)
                elsewhere = partial(_scan_span_in_worker, source.path, source.stream_index, threads, settings)
                return gather((part for parts in lanes.map(jobs, here, elsewhere) for part in parts), decoder)
        except UnreliableSpanError:
            pass

    starts = [*(span.first_frame for span in spans or ()), capacity] if spans else [0, capacity]

    def in_sequence(decoder: Decoder) -> Iterator[Part]:
        frames = decoder.sequence()
        for first, end in pairwise(starts):
            yield from _scan_parts(scanner, frames, first, clock_s[first : end + 1])

    with open_decoder(source.path, source.stream_index, threads=threads) as decoder:
        result = gather(in_sequence(decoder), decoder)
    if threads == 1 or not (result.bad_packets or len(result.timeline) != promised):
        return result
    # Threads conceal damage differently from run to run, and can drop the frames round it.
    with open_decoder(source.path, source.stream_index) as decoder:
        return gather(in_sequence(decoder), decoder)


def _scan_parts(
    scanner: Scanner, frames: Iterator[Frame], first_frame: int, times_s: NDArray[np.float64]
) -> Iterator[Part]:
    for offset in range(0, len(times_s) - 1, PART_FRAMES):
        part_times_s = times_s[offset : offset + PART_FRAMES + 1]
        part = scanner.scan(islice(frames, len(part_times_s) - 1), first_frame + offset, part_times_s)
        if part is None:
            return
        yield part


def _scan_span(decoder: Decoder, scanner: Scanner, job: _Job) -> list[Part]:
    return list(_scan_parts(scanner, decoder.span(job.span), job.span.first_frame, job.times_s))


_open_until_exit = ExitStack()


@cache
def _worker_tools(
    path: Path, stream_index: int, threads: int, settings: ScanSettings
) -> tuple[Decoder, Scanner]:
    """Opening a file decodes a frame, so a worker, which lives for one file, does it once."""
    return _open_until_exit.enter_context(open_decoder(path, stream_index, threads=threads)), Scanner(
        settings
    )


def _scan_span_in_worker(
    path: Path, stream_index: int, threads: int, settings: ScanSettings, job: _Job
) -> list[Part]:
    return _scan_span(*_worker_tools(path, stream_index, threads, settings), job)


def _times_of(source: Source, pts: NDArray[np.int64]) -> NDArray[np.float64]:
    """When each decoded frame starts, then when the last one ends."""
    if len(pts) == len(source.times_s):
        return np.append(source.times_s, source.duration_s)
    last_step_s = source.duration_s - source.times_s[-1]
    times_s = frame_times(pts, source.time_base, last_step_s, shuffled=len(np.unique(pts)) == len(pts))
    return np.append(times_s, times_s[-1] + last_step_s)
