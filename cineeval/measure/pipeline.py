"""Measuring a video from start to finish."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from math import ceil
from pathlib import Path
from typing import get_args

from cineeval.errors import InputError
from cineeval.measure.analysis import Analysis, Detector
from cineeval.measure.lanes import Lanes, usable_cores
from cineeval.measure.measured import Measured
from cineeval.measure.sound import listen
from cineeval.measure.spool import StillSpool
from cineeval.media.source import Source, probe

# Rough CPU seconds of the pass, fitted to H.264. Only their ratio to a worker's start matters.
SECONDS_PER_FRAME, SECONDS_PER_PIXEL, SECONDS_PER_BYTE = 3e-4, 1.1e-9, 1.3e-7
# A worker takes half a second to start. For less work than this, decoder threads do as well for nothing.
MIN_SECONDS_PER_LANE = 2.0
# A decoder gains little from more threads than this. Each holds frames, so large ones get fewer: four at 4K.
MAX_DECODER_THREADS, MAX_PIXELS_IN_THREADS = 8, 4 * 4096 * 2160


def analyze(
    path: str | Path,
    *,
    workers: int | None = None,
    detector: Detector = "default",
    expect_shots: int | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> Analysis:
    """Measure every frame of a video. Needs no model, key or network.

    `workers` defaults to as many processes as pay off, and never changes the result. `on_progress` is
    called with the frames done and the frames in all. Raises InputError if the file cannot be read.
    """
    with measure(
        path, workers=workers, detector=detector, expect_shots=expect_shots, on_progress=on_progress
    ) as measured:
        return measured.analysis


def measure(
    path: str | Path,
    *,
    workers: int | None = None,
    detector: Detector = "default",
    expect_shots: int | None = None,
    shot_starts: Sequence[int] | None = None,
    still_side_px: int | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> Measured:
    """Like `analyze`, keeping stills of `still_side_px` on the way. `shot_starts` replaces the detector."""
    if detector not in get_args(Detector):
        raise InputError(f"unknown detector {detector!r}: use one of {', '.join(get_args(Detector))}")
    for name, count in (("workers", workers), ("expect_shots", expect_shots)):
        if count is not None and count < 1:
            raise InputError(f"{name} must be 1 or more, not {count}")
    source = probe(path)
    cores = workers or usable_cores()
    lane_count = _lane_count(source, cores, chosen=workers is not None)
    spool = StillSpool()
    with ThreadPoolExecutor(1) as aside:
        with Lanes(lane_count, "cineeval.measure.scan") as lanes:
            sound = aside.submit(listen, source)
            # Imported here, so that the workers and the sound have started while Numba loads.
            from cineeval.measure.assemble import assemble
            from cineeval.measure.scan import scan

            scanned = scan(
                source,
                lanes if lane_count > 1 else None,
                threads=_decoder_threads(source, cores // lane_count),
                still_side_px=still_side_px,
                spool=spool,
                on_progress=on_progress or (lambda done, total: None),
            )
        starts = None if shot_starts is None else list(shot_starts)
        analysis = assemble(source, scanned, sound.result(), detector, starts, expect_shots)
    return Measured(analysis, source, scanned.timeline, spool, still_side_px, _decoder_threads(source, cores))


def _lane_count(source: Source, cores: int, *, chosen: bool) -> int:
    """How many processes to decode in. Decoder threads use the cores that are left."""
    spans = source.spans()
    if chosen or not spans:
        return max(1, min(cores, len(spans)))
    frames = len(source.times_s)
    per_frame_s = SECONDS_PER_FRAME + SECONDS_PER_PIXEL * source.width * source.height
    worth_starting = int((frames * per_frame_s + SECONDS_PER_BYTE * source.size_bytes) / MIN_SECONDS_PER_LANE)
    kept_busy = frames // max(len(span.pts) for span in spans)
    cores_each = ceil(cores / max(1, min(worth_starting, kept_busy)))
    return cores // cores_each


def _decoder_threads(source: Source, cores: int) -> int:
    # One more than the cores, or a core would idle while a frame is measured.
    most = min(MAX_DECODER_THREADS, max(2, MAX_PIXELS_IN_THREADS // (source.width * source.height)))
    return 1 if cores == 1 else min(cores + 1, most)
