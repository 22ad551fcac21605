"""How much work a video is, and how many processes and threads it is worth."""

from math import ceil

from cineeval.media.source import Source

# Rough CPU seconds of the pass, fitted to H.264. A machine's speed cancels out against a worker's start.
SECONDS_PER_FRAME, SECONDS_PER_PIXEL, SECONDS_PER_BYTE = 3e-4, 1.1e-9, 1.3e-7
# A worker takes half a second to start. For less work than this, decoder threads do as well for nothing.
MIN_SECONDS_PER_LANE = 1.0
# A decoder gains little from more threads than this. Each holds frames, so large ones get fewer: four at 4K.
MAX_DECODER_THREADS, MAX_PIXELS_IN_THREADS = 8, 4 * 4096 * 2160


def rough_cost_s(source: Source, frames: int, size_bytes: int) -> float:
    per_frame_s = SECONDS_PER_FRAME + SECONDS_PER_PIXEL * source.width * source.height
    return frames * per_frame_s + SECONDS_PER_BYTE * size_bytes


def lane_count(source: Source, cores: int, *, chosen: bool) -> int:
    """How many processes to decode in. Decoder threads use the cores that are left."""
    spans = source.spans() if source.path else []  # frames in memory stay in this process
    if chosen or not spans:
        return max(1, min(cores, len(spans)))
    frames = len(source.times_s)
    worth_starting = int(rough_cost_s(source, frames, source.size_bytes) / MIN_SECONDS_PER_LANE)
    kept_busy = frames // max(len(span.pts) for span in spans)
    cores_each = ceil(cores / max(1, min(worth_starting, kept_busy)))
    return cores // cores_each


def decoder_threads(source: Source, cores: int) -> int:
    # One more than the cores, or a core would idle while a frame is measured.
    most = min(MAX_DECODER_THREADS, max(2, MAX_PIXELS_IN_THREADS // (source.width * source.height)))
    return 1 if cores == 1 else min(cores + 1, most)
