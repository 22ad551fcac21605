"""Seams that come at a regular period: each too slight to be sure of, but not all together."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.defects.frames import DefectFrames
from cineeval.measure.defects.series import apart, quantile
from cineeval.measure.timeline import Floats, Timeline

# A peak stands above the steps from 2 to 5 frames away, which covers repeated frames and a decoder's cadence.
PEAK_REACH = range(2, 6)
PEAK_RATIO = (1.25, 1.9)  # how far above, to count, and for a major seam
PEAK_LEVELS = (0.25, 1.5)  # and by how many grey levels
MIN_PERIOD_FRAMES = 8
MIN_REPEATS = 4
PRESENT_SHARE = 0.7  # of the beats have their peak


def is_crest(steps: Floats) -> NDArray[np.bool_]:
    padded = np.concatenate([[0], steps, [0]])
    return np.asarray((steps >= padded[:-2]) & (steps > padded[2:]))


def greatest_beside(steps: Floats) -> Floats:
    """The greatest of the steps within `PEAK_REACH` of each."""
    padded, most = np.pad(steps, PEAK_REACH.stop), np.zeros_like(steps)
    for distance in PEAK_REACH:
        for start in (PEAK_REACH.stop - distance, PEAK_REACH.stop + distance):
            np.maximum(most, padded[start : start + len(steps)], out=most)
    return most


def find_regular_seams(timeline: Timeline, may_be_seam: NDArray[np.bool_]) -> list[DefectFrames]:
    """Peaks in what motion leaves unexplained, evenly spaced. The encoder's keyframes are no evidence."""
    frames = timeline.frames
    residual, beside = frames.residual, greatest_beside(frames.residual)
    is_peak = may_be_seam & (residual > np.maximum(PEAK_RATIO[0] * beside, beside + PEAK_LEVELS[0]))
    is_peak &= is_crest(residual)
    # Stop motion and slides change regularly too, but nothing moves in between.
    is_peak &= greatest_beside(frames.difference) > 0.1 * frames.difference
    is_peak[list(timeline.keyframes)] = False
    defects = []
    for chain in _regular_chains(np.flatnonzero(is_peak).tolist(), set(timeline.keyframes)):
        peaks = np.array(chain)
        if not _is_widespread(timeline, chain):
            continue
        ratio, excess = residual[peaks] / (beside[peaks] + 1e-3), residual[peaks] - beside[peaks]
        is_major = quantile(ratio, 0.5) >= PEAK_RATIO[1] and quantile(excess, 0.5) >= PEAK_LEVELS[1]
        if not is_major and len(chain) < 2 * MIN_REPEATS and chain[-1] - chain[0] < len(timeline) / 2:
            continue  # in a long video, a few faint peaks fall in step by chance
        worst = int(peaks[excess.argmax()])
        shown_by = (chain[0] - 1, chain[0], worst - 1, worst)
        period_s = period_of(timeline.times_s[peaks])
        defects.append(DefectFrames("seam", chain[0], chain[-1], is_major, shown_by, period_s))
    return defects


def _is_widespread(timeline: Timeline, peaks: Sequence[int]) -> bool:
    """Whether most of the picture changes more at the peaks than before them. A subtitle is less."""
    luma, some = timeline.frames.luma, np.array(peaks[:: len(peaks) // 16 + 1])
    at, before = (
        apart(luma[some - back], luma[some - back - 1]).sum(axis=0, dtype=np.int32) for back in (0, 2)
    )
    return bool((at > before).sum() > 2.5 * (at < before).sum() and (at > before).mean() > 0.4)


def _regular_chains(peaks: list[int], keyframes: set[int]) -> Iterator[list[int]]:
    """Runs of peaks that keep one of the commonest periods, with few others between them."""
    gaps = Counter(
        later - peak
        for index, peak in enumerate(peaks)
        for later in peaks[index + 1 : index + 4]
        if later - peak >= MIN_PERIOD_FRAMES
    )
    free = set(peaks)
    for period in sorted(gap for gap, count in gaps.most_common(4) if count >= 2):
        tried: set[int] = set()
        for first in peaks:
            if first in free and first not in tried:
                chain, missed = _follow(first, period, free, keyframes)
                tried.update(chain)
                others = bisect(peaks, chain[-1]) - bisect(peaks, first) + 1 - len(chain)
                if len(chain) >= max(MIN_REPEATS + others // 2, PRESENT_SHARE * (len(chain) + missed)):
                    free.difference_update(chain)
                    yield chain


def _follow(first: int, period: int, peaks: set[int], keyframes: set[int]) -> tuple[list[int], int]:
    """The peaks on a beat, give or take a frame, until two are missing; and how many single ones were."""
    chain, beat, missed, missing = [first], first, 0, 0
    while missing < 2:
        beat += period
        if found := [near for near in (beat, beat - 1, beat + 1) if near in peaks]:
            beat, missed, missing = found[0], missed + missing, 0
            chain.append(beat)
        elif beat not in keyframes:
            missing += 1
    return chain, missed


def period_of(times_s: NDArray[np.float64]) -> float:
    """Of regular events, some of which may be missing."""
    gaps_s = np.diff(times_s)
    return round(float(gaps_s.sum() / np.rint(gaps_s / gaps_s.min()).sum()), 3)
