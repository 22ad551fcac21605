"""Wipes: a straight edge or a circle sweeps the frame at an even pace, and leaves another picture behind."""

from functools import cache

import numpy as np

from cineeval.measure.shots.cutting import TransitionFrames
from cineeval.measure.shots.pictures import CROSSING_S, Pictures, halved
from cineeval.measure.timeline import Bytes, Floats, Timeline

# The frame is cut into this many bands along each way that an edge may travel.
BANDS = 12
# A shorter sweep is a cut or a burst of them. Each length tried is about this much longer than the last.
MIN_WIPE_FRAMES, MAX_WIPE_S, LENGTH_GROWTH = 4, 2, 1.15
# As the edge passes, the typical band changes this many times more than the rest of the frame.
# No band counts for more than the second figure, so that a few cannot carry the others.
MIN_SWEEP_RATIO, MAX_BAND_RATIO = 3.3, 5
# Change under this many grey levels is noise.
NOISE_LEVELS = 1
# Frames are compared in blocks, so that memory does not grow with the length.
BLOCK_FRAMES = 500


def find_wipes(
    timeline: Timeline, pictures: Pictures, first_frame: int, end_frame: int
) -> list[TransitionFrames]:
    """The wipes in a run of frames that holds no cut or fade."""
    transitions: list[TransitionFrames] = []
    is_tried = np.zeros(end_frame - first_frame, np.bool_)
    span = timeline.frames_in(CROSSING_S / 2)
    for _, first, last in sorted(_sweeps(timeline, first_frame, end_frame), reverse=True):
        inside = is_tried[first + 1 - first_frame : last - first_frame]
        if inside.any():
            continue
        inside[:] = True
        if (
            first_frame <= first - span
            and last + span < end_frame
            and pictures.is_replaced(first, last, span)
        ):
            transitions.append(TransitionFrames(first + 1, last, "other"))
    return transitions


def _sweeps(timeline: Timeline, first_frame: int, end_frame: int) -> list[tuple[float, int, int]]:
    """How strongly each likely sweep stands out, its last frame before and its first after."""
    longest = timeline.frames_in(MAX_WIPE_S)
    sweeps = []
    for block in range(first_frame, end_frame - MIN_WIPE_FRAMES, BLOCK_FRAMES):
        prominence = _prominence(timeline.frames.luma[block : min(block + BLOCK_FRAMES + longest, end_frame)])
        length = MIN_WIPE_FRAMES
        while length <= min(longest, prominence.shape[-1]):
            count = prominence.shape[-1] - length + 1
            steps = ((np.arange(BANDS) + 0.5) * length / BANDS).astype(int).tolist()
            sums = np.zeros((2, len(prominence), count), np.float32)
            for band, step in enumerate(steps):
                sums[0] += prominence[:, band, step : step + count]
                sums[1] += prominence[:, -1 - band, step : step + count]
            ratios = np.exp(sums.max(axis=(0, 1)) / BANDS)
            sweeps += [
                (float(ratios[start]), block + start, block + start + length)
                for start in np.flatnonzero(ratios > MIN_SWEEP_RATIO).tolist()
            ]
            length = max(length + 1, round(length * LENGTH_GROWTH))
    return sweeps


def _prominence(luma: Bytes) -> Floats:
    """(ways, bands, steps): the logarithm of each band's change over the median band's."""
    half = halved(luma)
    steps = np.abs(np.diff(half, axis=0)).reshape(len(half) - 1, -1)
    changes = np.log(_bands(*half.shape[1:]) @ steps.T + NOISE_LEVELS)
    return np.asarray(
        np.minimum(changes - np.sort(changes, axis=1)[:, None, BANDS // 2], np.log(MAX_BAND_RATIO))
    )


@cache
def _bands(height: int, width: int) -> Floats:
    """(ways, bands, pixels): weights that average each band across, down, on both diagonals and outwards."""
    down, across = np.indices((height, width)).reshape(2, -1) - np.array([[height - 1], [width - 1]]) / 2
    ways = np.stack([across, down, across + down, across - down, np.hypot(across, down)])
    ways -= ways.min(axis=1, keepdims=True)
    band = (BANDS * (ways + 0.5) / (ways.max(axis=1, keepdims=True) + 1)).astype(int)
    inside = band[:, None] == np.arange(BANDS)[:, None]
    return np.asarray(inside / np.maximum(inside.sum(axis=2, keepdims=True), 1), np.float32)
