"""Cuts on a plain backdrop, where only the subject can show them and its outline may not change."""

import numpy as np

from cineeval.measure.shots.pictures import halved
from cineeval.measure.timeline import Floats, Frames

# A backdrop is this share of the frame, within these levels of one colour.
BACKDROP_SHARE, BACKDROP_LEVELS = 0.6, 4
# Darker than this, a backdrop cannot show whether the light has changed.
MIN_LIT_LEVEL = 40
# A point has changed if it moves by this many levels, which is well over what compression does.
CHANGED_LEVELS = 12
# A new subject changes this share of the points that either one covers. A gesture or a glitch changes fewer.
SWAPPED_SHARE = 0.4


def swaps_subject(frames: Frames, frame: int, straddling: list[tuple[int, int]]) -> bool:
    """Whether the step into `frame` replaces the subject or backdrop, and no `straddling` pair undoes it."""
    pair = np.stack([_planes(frames, frame - 1), _planes(frames, frame)])
    backdrops = np.sort(pair)[..., pair.shape[-1] // 2, None]
    is_subject = np.abs(pair - backdrops).sum(axis=1) > BACKDROP_LEVELS
    if (is_subject.mean(axis=1) > 1 - BACKDROP_SHARE).any():
        return False
    step = np.abs(pair[1] - pair[0]).sum(axis=0)
    luma_step, *colour_steps = np.abs(backdrops[1] - backdrops[0]).ravel().tolist()
    light_is_steady = luma_step <= BACKDROP_LEVELS and backdrops[0, 0, 0] > MIN_LIT_LEVEL
    is_swapped = (step > CHANGED_LEVELS).sum() > max(SWAPPED_SHARE * is_subject.any(axis=0).sum(), 1)
    if not (sum(colour_steps) > 2 * CHANGED_LEVELS or (light_is_steady and is_swapped)):
        return False
    return all(
        2 * np.abs(_planes(frames, one) - _planes(frames, other)).sum() > step.sum()
        for one, other in straddling
    )


def _planes(frames: Frames, frame: int) -> Floats:
    """A row each of Y, U and V, at half the size of the luma thumbnail."""
    chroma = frames.chroma[frame].repeat(2, axis=1).repeat(2, axis=2)
    luma = halved(frames.luma[frame])[: chroma.shape[1], : chroma.shape[2]]
    return np.concatenate([luma[None], chroma[:, : len(luma), : luma.shape[1]]], dtype=np.float32).reshape(
        3, -1
    )
