"""The one decoding pass: a file in, a timeline out, the same for any number of workers."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import islice, pairwise
from math import ceil

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.scan.bars import Bars, bars_of, guess_bars
from cineeval.measure.scan.effort import rough_cost_s
from cineeval.measure.scan.hot_loop import LOOKS_PER_S, Part, Scanner, ScanSettings
from cineeval.measure.scan.joiner import Joiner
from cineeval.measure.scan.spool import StillSpool
from cineeval.measure.timeline import Timeline
from cineeval.media.planes import Frame, size_bytes_of
from cineeval.media.source import Decoder, Footage, FrameSpan, Source, UnreliableSpanError, frame_times
from cineeval.media.stills import StillFormat
from cineeval.workers.lanes import Lanes

Progress = Callable[[int, int], None]  # frames done, and frames in all

# A long span is measured in parts of this many frames, so that its rows and stills reach the disk.
PART_FRAMES = 512
PROGRESS_FRAMES = 24
# A few codecs pack two frames in a packet.
MAX_FRAMES_PER_PACKET = 2
# A short clip holds frames in place of stills, as far as this much memory goes: 70 at 720p, or 30 at 1080p.
# Many stills are never asked for, and a crop would mean decoding most of the clip again.
SHORT_CLIP_S = 15
HOLD_BYTES = 96 * 2**20
ROUGH_FRAMES = 6  # a run of three in each half
# A page shows about seven stills of a shot, and these are enough to choose them from.
PAGE_STILLS = 14


@dataclass(frozen=True)
class Scan:
    timeline: Timeline
    bars: Bars
    bad_packets: int


@dataclass(frozen=True)
class _SpanJob:
    span: FrameSpan
    times_s: NDArray[np.float64]  # of the frame before, then of each frame


def scan(
    source: Source,
    lanes: Lanes | None,
    *,
    threads: int,
    still_side_px: int | None,
    for_judge: bool,
    spool: StillSpool,
    on_progress: Progress,
) -> Scan:
    """Measure every frame: by spans in `lanes` or, without them, in one sequence."""
    stills = StillFormat.of(source, still_side_px) if still_side_px else None
    hold_bytes = HOLD_BYTES if stills and lanes is None and source.duration_s <= SHORT_CLIP_S else 0
    stills_per_s = LOOKS_PER_S if for_judge else min(max(PAGE_STILLS / source.duration_s, 1), LOOKS_PER_S)
    settings = ScanSettings(
        source.width, source.height, source.orientation, guess_bars(source), stills, hold_bytes, stills_per_s
    )
    if for_judge:
        settings = _holding_rough_runs(settings, source)
    result = _Pass(source, settings, spool, on_progress).run(lanes, threads)
    bars = bars_of(result.timeline.looks.margins)
    if bars.agrees_with(settings.bars):
        return result
    # Rare: the few frames behind the guess were dark, or unlike the rest.
    del result
    return _Pass(source, replace(settings, bars=bars), spool, on_progress).run(lanes, threads)


def _holding_rough_runs(settings: ScanSettings, source: Source) -> ScanSettings:
    """A judge is shown adjacent frames where each half is roughest. With room, every frame is held."""
    count, frame_bytes = len(source.times_s), size_bytes_of(source.first_frame)
    if count * frame_bytes <= settings.hold_bytes:
        return replace(settings, stretch_frames=1)
    if (left_bytes := settings.hold_bytes - ROUGH_FRAMES * frame_bytes) < 0:
        return settings
    return replace(settings, stretch_frames=ceil(count / 2), hold_bytes=left_bytes)


class _Pass:
    def __init__(
        self, source: Source, settings: ScanSettings, stills: StillSpool, on_progress: Progress
    ) -> None:
        self._source, self._settings, self._stills, self._on_progress = source, settings, stills, on_progress
        self._scanner = Scanner(settings)
        self._joiner = Joiner(self._scanner, stills)
        self._spans = source.spans()
        self._promised = len(source.times_s)
        # Sampling follows the times that the packets promise, with a frame before and room for more after.
        spare = np.arange((MAX_FRAMES_PER_PACKET - 1) * self._promised) * (source.duration_s / self._promised)
        self._clock_s = np.concatenate([[-1], source.times_s, source.duration_s + spare])

    def run(self, lanes: Lanes | None, threads: int) -> Scan:
        with closing(self._joiner):
            bad_packets = self._decode(lanes, threads)
            pts, frames, flows, looks = self._joiner.join()
            keyframes = sorted(self._joiner.keyframes) if len(self._joiner.keyframes) < len(pts) else []
        timeline = Timeline(_times_of(self._source, pts), frames, flows, looks, tuple(keyframes))
        return Scan(timeline, self._settings.bars, bad_packets)

    def _decode(self, lanes: Lanes | None, threads: int) -> int:
        """Fill the joiner, and return the number of bad packets."""
        if lanes and self._spans:
            with suppress(UnreliableSpanError):
                return self._by_spans(lanes, threads)
        bad_packets = self._in_sequence(threads)
        if threads > 1 and (bad_packets or self._joiner.frame_count != self._promised):
            # Threads conceal damage differently from run to run, and can drop the frames round it.
            return self._in_sequence(1)
        return bad_packets

    def _by_spans(self, lanes: Lanes, threads: int) -> int:
        source = self._source
        # The longest first, so that no worker is left with a long one at the end.
        by_cost = sorted(self._spans, key=lambda span: -rough_cost_s(source, len(span.pts), span.size_bytes))
        jobs = [_SpanJob(span, self._clock_s[span.first_frame : span.end_frame + 1]) for span in by_cost]
        # Calls every kernel, so that on the first run they are compiled once, and not by every worker.
        self._scanner.scan([source.first_frame] * 2, 0, np.arange(3.0))
        elsewhere = partial(_scan_span_in_worker, source.footage, threads, self._settings)
        self._start_afresh()
        with source.footage.decoder(threads=threads) as decoder:
            for parts in lanes.map(jobs, partial(_scan_span, decoder, self._scanner), elsewhere):
                for part in parts:
                    self._joiner.add(part)
                self._report(self._joiner.frame_count)
            return decoder.bad_packets

    def _in_sequence(self, threads: int) -> int:
        # Parts start where spans do, so that the rows are those which workers would give.
        starts = [0, *(span.first_frame for span in self._spans[1:]), len(self._clock_s) - 1]
        self._start_afresh()
        with self._source.footage.decoder(threads=threads) as decoder:
            frames = self._reported(decoder.sequence())
            for first, end in pairwise(starts):
                for part in _scan_parts(self._scanner, frames, first, self._clock_s[first : end + 1]):
                    self._joiner.add(part)
            self._report(self._joiner.frame_count)
            return decoder.bad_packets

    def _start_afresh(self) -> None:
        self._stills.clear()
        self._joiner.close()

    def _reported(self, frames: Iterator[Frame]) -> Iterator[Frame]:
        for done, frame in enumerate(frames):
            if done % PROGRESS_FRAMES == 0:
                self._report(done)
            yield frame

    def _report(self, done: int) -> None:
        self._on_progress(min(done, self._promised), self._promised)


def _scan_parts(
    scanner: Scanner, frames: Iterator[Frame], first_frame: int, times_s: NDArray[np.float64]
) -> Iterator[Part]:
    for offset in range(0, len(times_s) - 1, PART_FRAMES):
        part_times_s = times_s[offset : offset + PART_FRAMES + 1]
        part = scanner.scan(islice(frames, len(part_times_s) - 1), first_frame + offset, part_times_s)
        if part is None:
            return
        yield part


def _scan_span(decoder: Decoder, scanner: Scanner, job: _SpanJob) -> list[Part]:
    return list(_scan_parts(scanner, decoder.span(job.span), job.span.first_frame, job.times_s))


_open_until_exit = ExitStack()


@cache
def _worker_tools(footage: Footage, threads: int, settings: ScanSettings) -> tuple[Decoder, Scanner]:
    """Opening a file decodes a frame, so a worker, which lives for one file, does it once."""
    return _open_until_exit.enter_context(footage.decoder(threads=threads)), Scanner(settings)


def _scan_span_in_worker(footage: Footage, threads: int, settings: ScanSettings, job: _SpanJob) -> list[Part]:
    return _scan_span(*_worker_tools(footage, threads, settings), job)


def _times_of(source: Source, pts: NDArray[np.int64]) -> NDArray[np.float64]:
    """When each decoded frame starts, then when the last one ends."""
    if len(pts) == len(source.times_s):
        return np.append(source.times_s, source.duration_s)
    last_step_s = source.duration_s - source.times_s[-1]
    times_s = frame_times(pts, source.time_base, last_step_s, shuffled=len(np.unique(pts)) == len(pts))
    return np.append(times_s, times_s[-1] + last_step_s)
