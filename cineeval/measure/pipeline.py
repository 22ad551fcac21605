"""Measuring a video from start to finish."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING, get_args

from cineeval.errors import InputError
from cineeval.measure.analysis import Analysis, Detector
from cineeval.measure.scan.effort import decoder_threads, lane_count
from cineeval.measure.scan.spool import StillSpool
from cineeval.measure.sound import listen
from cineeval.measure.stills import Measured
from cineeval.media.probing import VideoInput, probe
from cineeval.media.source import Source
from cineeval.workers.lanes import Lanes, usable_cores

if TYPE_CHECKING:
    from PIL.Image import Image


def analyze(
    path: VideoInput,
    *,
    fps: float | None = None,
    workers: int | None = None,
    detector: Detector = "default",
    expect_shots: int | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> Analysis:
    """Measure every frame of a video. Needs no model, key or network.

    `path` is a file, a folder of numbered pictures, or frames in memory; `fps` is the rate of the last two.
    `workers` defaults to as many processes as pay off, and never changes the result. `on_progress` is
    called with the frames done and the frames in all. Raises InputError if the video cannot be read.
    """
    with measure(
        probe(path, fps),
        workers=workers,
        detector=detector,
        expect_shots=expect_shots,
        on_progress=on_progress,
    ) as measured:
        return measured.analysis


def measure(
    video: VideoInput | Source,
    *,
    workers: int | None = None,
    detector: Detector = "default",
    expect_shots: int | None = None,
    shot_starts: Sequence[int] | None = None,
    first_image: "Image | None" = None,
    still_side_px: int | None = None,
    for_judge: bool = True,
    on_progress: Callable[[int, int], None] | None = None,
) -> Measured:
    """Like `analyze`, keeping stills of `still_side_px` on the way.

    `shot_starts` replaces the detector, and `first_image` is what the video should open on. Stills that are
    not `for_judge` are kept at fewer places.
    """
    if detector not in get_args(Detector):
        raise InputError(f"unknown detector {detector!r}: use one of {', '.join(get_args(Detector))}")
    for name, count in (("workers", workers), ("expect_shots", expect_shots)):
        if count is not None and count < 1:
            raise InputError(f"{name} must be 1 or more, not {count}")
    source = video if isinstance(video, Source) else probe(video)
    cores = workers or usable_cores()
    count = lane_count(source, cores, chosen=workers is not None)
    spool = StillSpool()
    with ThreadPoolExecutor(1) as aside:
        with Lanes(count, "cineeval.measure.scan.one_pass") as lanes:
            sound = aside.submit(listen, source)
            # Imported here, so that the workers and the sound have started while Numba loads.
            from cineeval.measure.interpret import interpret
            from cineeval.measure.scan.one_pass import scan

            scanned = scan(
                source,
                lanes if count > 1 else None,
                threads=decoder_threads(source, cores // count),
                still_side_px=still_side_px,
                for_judge=for_judge,
                spool=spool,
                on_progress=on_progress or (lambda done, total: None),
            )
        starts = None if shot_starts is None else list(shot_starts)
        analysis = interpret(source, scanned, sound.result(), detector, starts, expect_shots)
    threads = decoder_threads(source, cores)
    measured = Measured(analysis, source, scanned.timeline, spool, still_side_px, threads, first_image)
    if first_image is None:
        return measured
    from cineeval.measure.first_frame import compare_first_frame  # it needs OpenCV

    return replace(
        measured, analysis=replace(analysis, first_frame=compare_first_frame(measured, first_image))
    )
