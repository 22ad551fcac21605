"""Measuring a video from start to finish."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import get_args

from cineeval.errors import InputError
from cineeval.measure.analysis import Analysis, Detector
from cineeval.measure.lanes import Lanes, usable_cores
from cineeval.measure.measured import Measured
from cineeval.measure.sound import listen
from cineeval.measure.spool import StillSpool
from cineeval.media.source import Source, probe

# A worker costs about as much to start as decoding this many pixels: 15 s of 720p.
PIXELS_PER_WORKER = 330_000_000
# A decoder gains little from more threads than this, and each holds frames.
MAX_DECODER_THREADS = 8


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
    threads = min(cores, MAX_DECODER_THREADS)
    spool = StillSpool()
    with ExitStack() as stack:
        lanes = stack.enter_context(Lanes(lane_count, load_kernels)) if lane_count > 1 else None
        sound = stack.enter_context(ThreadPoolExecutor(1)).submit(listen, source)
        # Imported here, so that the workers and the sound have started while Numba loads.
        from cineeval.measure.assemble import assemble
        from cineeval.measure.scan import scan

        scanned = scan(
            source,
            lanes,
            threads=threads,
            still_side_px=still_side_px,
            spool=spool,
            on_progress=on_progress or (lambda done, total: None),
        )
        starts = None if shot_starts is None else list(shot_starts)
        analysis = assemble(source, scanned, sound.result(), detector, starts, expect_shots)
    return Measured(analysis, source, scanned.timeline, spool, still_side_px, threads)


def _lane_count(source: Source, cores: int, *, chosen: bool) -> int:
    """How many processes to decode in. With one, the decoder's own threads use the cores."""
    spans = source.spans()
    if chosen or not spans:
        return max(1, min(cores, len(spans)))
    frames = len(source.times_s)
    worth_starting = 1 + frames * source.width * source.height // PIXELS_PER_WORKER
    kept_busy = frames // max(len(span.pts) for span in spans)
    return min(cores, worth_starting, kept_busy)


def load_kernels() -> None:
    """Pay for importing Numba, so that a worker is ready when it is given a span."""
    import cineeval.measure.scan  # noqa: F401
