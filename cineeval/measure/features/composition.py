"""F10: symmetry and visual balance. Thirds need the subject's place, which only the judge can give."""

import numpy as np

from cineeval.measure.analysis import Composition
from cineeval.measure.timeline import Bytes, Indices, Timeline

# Composition changes slowly, so this many frames stand for any shot.
MAX_FRAMES = 16


def composition_of(timeline: Timeline, looks: Indices) -> Composition:
    few = looks[:: -(-len(looks) // MAX_FRAMES)]
    luma, pixels = timeline.frames.luma[timeline.looks.frame[few]], timeline.looks.pixels[few]
    return Composition(symmetry=round(_symmetry(luma), 4), balance=round(_balance(pixels), 4))


def _symmetry(luma: Bytes) -> float:
    """The correlation of each picture with its mirror image; a flat picture is symmetrical."""
    centred = luma - luma.mean(axis=(1, 2), keepdims=True)
    variance = np.square(centred).sum(axis=(1, 2))
    mirrored = (centred * centred[:, :, ::-1]).sum(axis=(1, 2))
    return float(np.divide(mirrored, variance, out=np.ones_like(variance), where=variance > 0).mean())


def _balance(pixels: Bytes) -> float:
    """1 when the four quadrants weigh the same in brightness plus colourfulness, 0 when one has it all."""
    value = pixels.max(axis=1).astype(np.float32)
    weight = value + (value - pixels.min(axis=1))
    _, rows, columns = weight.shape
    halves = [(slice(None, side // 2), slice(side - side // 2, None)) for side in (rows, columns)]
    quadrants = np.array(
        [weight[:, down, across].mean(axis=(1, 2)) for down in halves[0] for across in halves[1]]
    )
    gap = quadrants.max(axis=0) - quadrants.min(axis=0)
    return float(1 - (gap / np.maximum(quadrants.sum(axis=0), 1)).mean())
