"""F8: where the picture is sharp, its depth of field, and rack focus."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.analysis import Focus
from cineeval.measure.features.focus_cells import relief_of
from cineeval.measure.features.rack import has_rack
from cineeval.measure.timeline import Floats, Timeline
from cineeval_kernels.laplacian import GRID

Depth = Literal["shallow", "deep"]

# A cell with less relief, in squared grey levels, is flat: a sky, a wall or a shadow, and not blur.
MIN_RELIEF = 16.0
# A cell's crispness is its Laplacian variance over its squared gradient. That is 1 / (2 sigma^2) for an edge
# blurred by sigma pixels, whatever its contrast. The picture's is that of this quantile of its cells.
IN_FOCUS_QUANTILE = 0.9
# A cell is blurred below this share of the picture's crispness: its edges are half as wide again.
BLURRED_BELOW = 0.45
# Depth is shallow when this share of the cells that are not flat is blurred.
MIN_BLURRED_SHARE = 0.2
# Depth cannot be told from fewer cells, or when nothing is crisper than compression leaves a blur.
MIN_CELLS = 6
MIN_CRISPNESS = 0.9
# Grain makes blur look crisp. It is taken as this share of the Laplacian in the fourth smoothest cell, up to
# that of noise of one grey level.
GRAIN_SHARE, GRAIN_RANK, MAX_GRAIN = 0.6, 3, 20.0

_LOOKS_AT_ONCE = 64  # bounds the memory that a long shot takes


def focus_of(timeline: Timeline, first_frame: int, end_frame: int) -> Focus:
    """The focus over a range of frames that holds no transition."""
    span = timeline.looks_in(first_frame, end_frame)
    laplacian = timeline.looks.laplacian[span]
    frames = timeline.looks.frame[span]
    batches = (frames[first : first + _LOOKS_AT_ONCE] for first in range(0, len(frames), _LOOKS_AT_ONCE))
    relief = np.concatenate([relief_of(timeline.frames.luma[batch]) for batch in batches])
    rack = has_rack(timeline, np.arange(span.start, span.stop), relief)
    # Focus cannot move from one thing to another unless depth is shallow.
    depth = "shallow" if rack else _depth(laplacian, timeline.looks.gradient[span], relief)
    return _focus(laplacian.mean(axis=0, dtype=np.float64), depth, rack)


def overall_focus(focuses: Sequence[Focus], durations_s: Sequence[float]) -> Focus:
    """The grid averaged over time, the depth that holds for longest, and whether any shot has a rack."""
    weights = np.maximum(durations_s, 1e-9)
    time_s: dict[Depth, float] = {}
    for focus, weight in zip(focuses, weights, strict=True):
        if focus.depth:
            time_s[focus.depth] = time_s.get(focus.depth, 0) + weight
    return _focus(
        np.average([focus.grid for focus in focuses], axis=0, weights=weights),
        max(time_s, key=time_s.__getitem__) if time_s else None,
        any(focus.rack for focus in focuses),
    )


def _focus(grid: NDArray[np.float64], depth: Depth | None, rack: bool) -> Focus:
    return Focus(grid.round(1).tolist(), divmod(int(grid.argmax()), GRID), depth, rack)


def _depth(laplacian: Floats, gradient: Floats, relief: Floats) -> Depth | None:
    """Judged look by look, since a moving camera would smear sharp and blurred cells together."""
    laplacian, gradient, relief = (grids.reshape(-1, GRID * GRID) for grids in (laplacian, gradient, relief))
    grain = np.minimum(GRAIN_SHARE * np.sort(laplacian)[:, [GRAIN_RANK]], MAX_GRAIN)
    # White noise has a fifth as much squared gradient as Laplacian variance.
    crispness = (laplacian - grain) / np.maximum(gradient - grain / 5, 1e-3)

    is_textured = relief >= MIN_RELIEF
    counts = is_textured.sum(axis=1)
    ordered = np.sort(np.where(is_textured, crispness, np.inf))
    in_focus = ordered[np.arange(len(counts)), (IN_FOCUS_QUANTILE * counts).astype(np.intp)]
    is_legible = (counts >= MIN_CELLS) & (in_focus >= MIN_CRISPNESS)
    if 2 * is_legible.sum() < len(counts):
        return None
    blurred = (ordered < BLURRED_BELOW * in_focus[:, None]).sum(axis=1)
    is_shallow = blurred[is_legible] >= MIN_BLURRED_SHARE * counts[is_legible]
    return "shallow" if is_shallow.mean() >= 0.5 else "deep"
