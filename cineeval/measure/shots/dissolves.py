"""Dissolves: a run of frames that is a blend of two pictures, even while both move.

Blending pictures A and B by a share `a` lowers the energy of any linear measure of them, such as their edges,
below the straight line between the two by `a (1 - a)` times the energy of A - B. Motion moves energy about
but keeps it, so that parabola marks a blend. A change of light has it too, but keeps the edges.
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.shots.cutting import TransitionFrames
from cineeval.measure.shots.pictures import (
    MARKED_EDGES_CORRELATION,
    SAME_EDGES_CORRELATION,
    SAME_LIKENESS,
    Pictures,
    cell_sums,
    edges,
    halved,
    middle_rows,
)
from cineeval.measure.timeline import Floats, Frames, Indices, Timeline

MAX_DISSOLVE_S = 3.4
# A blend of one frame, or as brief as four at 24 fps, is a cut that frame interpolation has smeared.
MAX_SMEAR_S = 0.21
# Each length tried is about this much longer than the last, and its starts lie this share of it apart.
LENGTH_GROWTH, START_STEP_SHARE = 1.17, 0.12
# Frames looked at inside each window.
PROBES = 7
# A window's doubt is its distance from an ideal blend, in depths of the parabola. Blends of moving shots
# mostly stay under the first in the quick test of the whole frame, and under the second in the thorough one.
MAX_QUICK_DOUBT, MAX_DOUBT = 0.6, 0.97
# What each sign adds to the doubt, fitted on generated edits. Straying tones count for little, since motion
# in a true dissolve causes them too; and a longer window holds more motion, so it is forgiven more.
STRAY_WEIGHT, PARTS_WEIGHT, LIKENESS_WEIGHT, LOG_LENGTH_WEIGHT = 0.2, 1.5, 1.2, -0.15
# The middle frame may lie this share of the ends' difference from any mix of them before that adds doubt.
FREE_STRAY = 0.1
# Each part of the frame must dip on its own: something crossing the lens dims one part after another.
PART_PX = 16
# Attempts to confirm windows that overlap one another.
MAX_ATTEMPTS = 3
# Frames are compared in blocks, so that time and memory grow only with the length.
BLOCK_FRAMES = 320

Doubles = NDArray[np.float64]


def find_dissolves(
    timeline: Timeline, pictures: Pictures, first_frame: int, end_frame: int
) -> list[TransitionFrames]:
    """The dissolves in a run of frames that holds no cut or fade."""
    frames = timeline.frames
    windows = sorted(_likely_windows(timeline, first_frame, end_frame))
    attempts = np.zeros(end_frame - first_frame, np.int64)
    confirmed = []
    for quick_doubt, first, last in windows:
        inside = slice(first - first_frame, last - first_frame + 1)
        if attempts[inside].min() >= MAX_ATTEMPTS:
            continue
        doubt = quick_doubt + PARTS_WEIGHT * _parts_misfit(frames, first, last)
        doubt += LOG_LENGTH_WEIGHT * math.log(last - first)
        doubt += _doubt_of_motion(frames, first, last)
        likeness = pictures.likeness_under_marks(first, last) if doubt < MAX_DOUBT else 0
        if likeness >= SAME_LIKENESS:
            continue
        attempts[inside] += 1
        doubt += LIKENESS_WEIGHT * likeness
        if doubt < MAX_DOUBT:
            confirmed.append((quick_doubt, first, last))
    transitions: list[TransitionFrames] = []
    for _, first, last in sorted(confirmed):
        if any(
            first <= transition.end_frame and transition.start_frame <= last for transition in transitions
        ):
            continue
        floor = max(
            (transition.end_frame for transition in transitions if transition.end_frame <= first),
            default=first_frame,
        )
        ceiling = min(
            (transition.start_frame for transition in transitions if transition.start_frame > last),
            default=end_frame,
        )
        first, last = _fit_extent(frames, first, last, floor, ceiling)
        if _doubt_of_motion(frames, first, last) and pictures.is_entered(first, last):
            continue
        is_smear = last - first <= 2 or timeline.times_s[last] - timeline.times_s[first] <= MAX_SMEAR_S
        transitions.append(TransitionFrames(first + 1, last, "cut" if is_smear else "dissolve"))
    return transitions


def _likely_windows(timeline: Timeline, first_frame: int, end_frame: int) -> Iterator[tuple[float, int, int]]:
    """The quick doubt of each promising window, its last frame before the blend and its first after."""
    longest = timeline.frames_in(MAX_DISSOLVE_S)
    lengths = sorted(
        {
            round(2 * LENGTH_GROWTH**power)
            for power in range(int(np.log(max(longest, 2) / 2) / np.log(LENGTH_GROWTH)) + 1)
        }
    )
    for block in range(first_frame, end_frame - 2, BLOCK_FRAMES):
        span = slice(block, min(block + BLOCK_FRAMES + longest, end_frame))
        count = span.stop - block
        starts = [
            np.arange(0, min(BLOCK_FRAMES, count - length), max(1, int(length * START_STEP_SHARE)))
            for length in lengths
        ]
        firsts = np.concatenate(starts)
        lasts = firsts + np.repeat(lengths, [len(some) for some in starts])
        doubts = _quick_doubts(timeline.frames, span, firsts, lasts)
        likely = doubts < MAX_QUICK_DOUBT
        yield from zip(
            doubts[likely].tolist(),
            (block + firsts[likely]).tolist(),
            (block + lasts[likely]).tolist(),
            strict=True,
        )


def _probes(firsts: Indices, lasts: Indices) -> tuple[Indices, Doubles]:
    """Frames spread inside each window, and the share of the second picture that each would hold."""
    lengths = (lasts - firsts)[:, None]
    offsets = np.clip(
        np.rint(lengths * np.arange(1, PROBES + 1) / (PROBES + 1)).astype(np.int64), 1, lengths - 1
    )
    return firsts[:, None] + offsets, offsets / lengths


def _dip_misfit(first: Doubles, last: Doubles, inside: Doubles, apart: Doubles, shares: Doubles) -> Doubles:
    """How far energies in a window lie from a blend's parabola. `apart` is that of the ends' difference."""
    dips = ((1 - shares) * first + shares * last - inside) / apart
    return np.asarray(4 * np.sqrt(np.square(dips - shares * (1 - shares)).mean(axis=-1)))


def _bands(frames: Frames, span: slice) -> tuple[Floats, Floats]:
    """Each frame's edges at 32 pixels, and a row of its tones and colours at 16."""
    half = halved(frames.luma[span])
    tones = np.concatenate([halved(half)[:, None], 2 * frames.chroma[span].astype(np.float32)], axis=1)
    tones -= tones.mean(axis=(2, 3), keepdims=True)
    return edges(half), tones.reshape(len(half), -1)


def _products(bands: Floats) -> Doubles:
    """The dot product of each frame's band with each other's."""
    rows = bands.reshape(len(bands), -1)
    return np.asarray(rows @ rows.T, np.float64)


def _quick_doubts(frames: Frames, span: slice, firsts: Indices, lasts: Indices) -> Doubles:
    inside, shares = _probes(firsts, lasts)
    a, b = firsts[:, None], lasts[:, None]
    fine, broad = _bands(frames, span)
    rows = middle_rows(fine.shape[2])
    middles = _products(fine[:, :, rows])
    outlines = middles + _products(np.delete(fine, rows, axis=2))
    tones = _products(broad)
    sharpness = frames.sharpness[span].astype(np.float64)

    def apart(products: Doubles) -> Doubles:
        return np.asarray(np.maximum(products[a, a] + products[b, b] - 2 * products[a, b], 1))

    def correlation(products: Doubles) -> Doubles:
        return np.asarray(products[a, b] / np.sqrt(products[a, a] * products[b, b] + 1))

    misfits = [
        _dip_misfit(products[a, a], products[b, b], products[inside, inside], apart(products), shares)
        for products in (outlines, tones)
    ]
    # The fine detail of two pictures is unrelated, so the energy of its difference is the sum of theirs,
    # less that of any banner that they share.
    in_middle = correlation(middles)
    marks = correlation(outlines) - in_middle
    unshared = np.where(marks > MARKED_EDGES_CORRELATION, np.maximum(1 - marks, 0.1), 1)
    apart_sharpness = unshared * (sharpness[a] + sharpness[b]) + 1
    misfits.append(_dip_misfit(sharpness[a], sharpness[b], sharpness[inside], apart_sharpness, shares))
    # Broad tones barely feel motion, so they should also keep near the straight path from A to B.
    ideal = (
        (1 - shares) ** 2 * tones[a, a] + shares**2 * tones[b, b] + 2 * shares * (1 - shares) * tones[a, b]
    )
    stray = tones[inside, inside] - 2 * ((1 - shares) * tones[inside, a] + shares * tones[inside, b]) + ideal
    doubts = np.mean(misfits, axis=0) + STRAY_WEIGHT * 4 * (stray / apart(tones)).mean(axis=1)
    is_one_picture = np.minimum(in_middle, in_middle + marks) > SAME_EDGES_CORRELATION
    return np.where(is_one_picture[:, 0], np.inf, doubts)


def _parts_misfit(frames: Frames, first: int, last: int) -> float:
    """How far the parts of the frame, each on its own, lie from the parabola."""
    inside, shares = _probes(np.array([first]), np.array([last]))
    fine = edges(frames.luma[[first, last, *inside[0]]].astype(np.float32))
    energies = cell_sums(np.square(np.concatenate([fine[:1] - fine[1:2], fine])).sum(axis=1), PART_PX)
    apart, before, after, *between = energies.reshape(len(energies), -1, 1).astype(np.float64)
    misfits = _dip_misfit(
        before, after, np.concatenate(between, axis=1), apart + apart.mean() / 20 + 1, shares
    )
    return float(np.average(np.minimum(misfits, 2), weights=np.sqrt(apart[:, 0]) + 1e-6))


def _doubt_of_motion(frames: Frames, first: int, last: int) -> float:
    """How much of the middle frame no mix of the ends explains, as when things move in changing light."""
    before, middle, after = halved(frames.luma[[first, (first + last) // 2, last]]).reshape(3, -1)
    whole, half = after - before, middle - before
    apart = whole @ whole + 1
    excess = float((half @ half - (half @ whole) ** 2 / apart) / apart) - FREE_STRAY
    return max(0, excess)


def _fit_extent(frames: Frames, first: int, last: int, floor: int, ceiling: int) -> tuple[int, int]:
    """The ends that best explain the frames round a window, since part of a dissolve is a dissolve too."""
    length = last - first
    span = slice(max(floor, first - length - 2), min(ceiling, last + length + 3))
    times = np.arange(span.start, span.stop)
    outlines, tones = _bands(frames, span)
    tones -= tones.mean(axis=0)
    products = _products(tones)
    energies = np.stack(
        [frames.sharpness[span], np.square(outlines).sum(axis=(1, 2, 3)), frames.std[span] ** 2], axis=1
    ).astype(np.float64)
    energies -= energies.mean(axis=0)

    def best_of(firsts: Indices, lasts: Indices) -> tuple[int, int]:
        a, b = (ends.reshape(-1, 1) for ends in np.meshgrid(firsts, lasts))
        is_possible = ((a >= span.start) & (b < span.stop) & (b - a >= 2))[:, 0]
        a, b = a[is_possible], b[is_possible]
        shares = np.clip((times - a) / (b - a), 0, 1)
        # Each shot may drift on its own, before and after the blend.
        drifts = np.minimum(times - a, 0) / len(times), np.maximum(times - b, 0) / len(times)
        basis = np.stack([shares, *drifts, shares * shares], axis=1)
        basis -= basis.mean(axis=2, keepdims=True)
        normal = basis @ basis.transpose(0, 2, 1) + 1e-6 * np.eye(4)
        moments = basis @ energies
        total = np.square(energies).sum(axis=0) + 1e-9
        unexplained = 1 - (np.linalg.solve(normal, moments) * moments).sum(axis=1) / total
        linear = basis[:, :3]
        explained = np.linalg.solve(normal[:, :3, :3], linear @ products @ linear.transpose(0, 2, 1))
        tones_unexplained = 1 - np.trace(explained, axis1=1, axis2=2) / (np.trace(products) + 1e-9)
        # In logarithms, each signal counts by how closely it can be fitted at all.
        best = (np.log(unexplained + 1e-4).sum(axis=1) + np.log(tones_unexplained + 1e-4)).argmin()
        return int(a[best, 0]), int(b[best, 0])

    step = max(1, length // 6)
    outwards = step * np.arange(-(length // (3 * step)), length // step + 2)
    first, last = best_of(first - outwards, last + outwards)
    nearby = np.arange(1 - step, step)
    return best_of(first + nearby, last + nearby)
