"""Loudness and silence (F11), from one pass over the soundtrack into a small envelope."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.analysis import Audio
from cineeval.media.audio import Block, read_blocks
from cineeval.media.source import Source

STEP_S = 0.005  # fine enough to tell a sound that is cut off from one that dies away
WINDOW_STEPS = 10  # silence and clipping are judged 50 ms at a time, which holds a cycle of the lowest tone
SILENCE_RMS = 10 ** (-50 / 20)  # -50 dBFS: under the room tone of an ordinary mix
AUDIBLE_RMS = 10 ** (-60 / 20)  # a track that never reaches -60 dBFS holds only dither and coding noise
# AAC lowers a clipped wave's flat top to about 0.92 and ripples it, so the ceiling is all that lies above
# this level. The shoulder is a band as wide below it.
CEILING = 0.84
SHOULDER = 0.68


@dataclass(frozen=True)
class Soundtrack:
    """A value for every `STEP_S` of the picture's duration; zero where there is no sound."""

    mono_power: NDArray[np.float32]  # mean square of the mono mix
    power: NDArray[np.float32]  # mean square of the loudest channel, which no phase can cancel
    treble_power: NDArray[np.float32]  # mean square of the mix's slope, in which attacks stand out
    at_ceiling: NDArray[np.float32]  # share of the loudest channel's samples
    at_shoulder: NDArray[np.float32]


def listen(source: Source) -> Soundtrack | None:
    """The envelope of the sound that plays during the picture, or None if there is no track."""
    if not source.has_audio:
        return None
    steps = max(1, math.ceil(source.duration_s / STEP_S))
    envelope = np.zeros((5, steps), np.float32)
    for block in read_blocks(source):
        if block.start_s >= source.duration_s:
            break
        _add_block(envelope, block)
    return Soundtrack(*envelope)


def measure_audio(soundtrack: Soundtrack, sync_offset_s: float | None = None) -> Audio:
    window_rms = np.sqrt(window_means(soundtrack.power))
    return Audio(
        rms=round(math.sqrt(soundtrack.mono_power.mean(dtype=np.float64)), 5),
        silence_ratio=round(float(np.mean(window_rms < SILENCE_RMS)), 4),
        sync_offset=sync_offset_s,
        silent=bool(window_rms.max() < AUDIBLE_RMS),
    )


def loudness_curve(soundtrack: Soundtrack, points: int) -> list[float]:
    """RMS in `points` equal steps over the whole video."""
    power = soundtrack.mono_power
    starts = np.arange(points) * len(power) // points
    counts = np.maximum(1, np.diff(starts, append=len(power)))
    return [round(math.sqrt(mean), 5) for mean in np.add.reduceat(power, starts) / counts]


def window_means(per_step: NDArray[np.float32]) -> NDArray[np.float64]:
    starts = np.arange(0, len(per_step), WINDOW_STEPS)
    return np.add.reduceat(per_step, starts, dtype=np.float64) / np.diff(starts, append=len(per_step))


def _add_block(envelope: NDArray[np.float32], block: Block) -> None:
    """Add each sample to its step, so that a step which spans two blocks comes out whole."""
    length, per_step = block.samples.shape[1], block.rate_hz * STEP_S
    start = block.start_s / STEP_S
    first, last = max(0, math.floor(start)), min(envelope.shape[1], math.ceil(start + length / per_step))
    if last <= first:
        return
    edges = np.clip(np.rint((np.arange(first, last + 1) - start) * per_step), 0, length).astype(np.intp)
    filled = np.flatnonzero(np.diff(edges))
    if not len(filled):
        return

    def shares(values: NDArray[np.float32] | NDArray[np.bool_]) -> NDArray[np.float32]:
        sums = np.add.reduceat(values[..., : edges[-1]], edges[filled], axis=-1, dtype=np.float32)
        return np.asarray(sums / per_step, np.float32)

    steps = first + filled
    mono, squares = block.mono(), np.square(block.samples)
    powers = shares(squares)
    loudest = powers.argmax(axis=0), np.arange(len(steps))
    envelope[0, steps] += shares(np.square(mono))
    envelope[1, steps] += powers[loudest]
    slope = np.zeros_like(mono)
    np.subtract(mono[1:], mono[:-1], out=slope[1:])
    envelope[2, steps] += shares(np.square(slope, out=slope))
    if squares.max() >= SHOULDER**2:
        at_ceiling = shares(squares >= CEILING**2)[loudest]
        envelope[3, steps] += at_ceiling
        envelope[4, steps] += shares(squares >= SHOULDER**2)[loudest] - at_ceiling
