"""F8's rack focus: some things in the picture sharpen while others soften, and they stay so."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from cineeval.measure.features.focus_cells import likeness
from cineeval.measure.timeline import MISFIT, Bytes, Floats, Indices, Timeline
from cineeval_kernels.laplacian import GRID

Complexes = NDArray[np.complex128]

STEP_S = 0.25
# Focus must hold for most of a window of this many steps: 3 in a shot under 3 s, and otherwise 5.
SHORT_WINDOW, WINDOW, SHORT_SHOT_STEPS = 3, 5, 12
# Moments are compared this many steps apart, to catch a snap and a slow pull alike.
LAGS = (4, 8, 20)
# Relief, in squared grey levels, that shows a change of focus. Against itself, a cell needs little.
MIN_RELIEF = 4.0
# A cell goes in or out of focus when its fine detail changes by this factor, and this many must do each.
MIN_CHANGE = 4.0
MIN_CELLS = 3
# Below this correlation those cells show something else: a sharp subject has moved, and the focus has not.
MIN_LIKENESS = 0.75
# A cell that the camera has moved by less than this share of its size still counts as the same cell.
CELL_SLACK = 0.2
# Only the likeliest pairs of moments get the costly check of likeness: two, and one more every so many steps.
STEPS_PER_CHECK = 12


def has_rack(timeline: Timeline, looks: Indices, relief: Floats) -> bool:
    """Whether focus moves within one shot's `looks`, whose cells have `relief`."""
    times_s = timeline.times_s[timeline.looks.frame[looks]]
    _, even = np.unique(np.floor(times_s / STEP_S + 1e-3), return_index=True)
    window = SHORT_WINDOW if len(even) < SHORT_SHOT_STEPS else WINDOW
    if len(even) <= window:
        return False
    # Over the relief, so that a change of light is no change of focus.
    fine = np.log((timeline.looks.laplacian[looks[even]] + 1) / (relief[even] + MIN_RELIEF))
    fine = np.sort(sliding_window_view(fine, window, axis=0))[..., window // 2]
    even = even[window // 2 : -(window // 2)]
    fine[relief[even] < MIN_RELIEF] = np.nan
    frames = timeline.looks.frame[looks[even]]

    lags = {min(lag, len(even) - 1) for lag in LAGS}
    before, after = np.array([(i, i + lag) for lag in sorted(lags) for i in range(len(even) - lag)]).T
    factors, shifts = _motion(timeline, frames, before, after)
    luma = timeline.frames.luma
    least, most = _followed(fine[after], factors, shifts, luma.shape[1:])
    sharpened, softened = least - fine[before] > np.log(MIN_CHANGE), fine[before] - most > np.log(MIN_CHANGE)
    counts = np.minimum(sharpened.sum(axis=(1, 2)), softened.sum(axis=(1, 2)))

    for pair in np.argsort(-counts, kind="stable")[: 2 + len(even) // STEPS_PER_CHECK]:
        if counts[pair] < MIN_CELLS:
            break
        aligned = _aligned(luma[frames[after[pair]]], factors[pair], shifts[pair])
        earlier = luma[frames[before[pair]]]
        if all(likeness(earlier, aligned, cells[pair]) >= MIN_LIKENESS for cells in (sharpened, softened)):
            return True
    return False


def _motion(
    timeline: Timeline, frames: Indices, before: Indices, after: Indices
) -> tuple[Complexes, Complexes]:
    """For each pair of moments, the factor and shift that take a place x + iy, in diagonals, to its next."""
    steps = timeline.frames.motion[frames[0] : frames[-1] + 1, :MISFIT].astype(np.float64)
    path = steps.cumsum(axis=0)[frames - frames[0]]
    right, down, zoom, roll = (path[after] - path[before]).T
    return np.exp(zoom + 1j * roll), right + 1j * down


def _moved(
    counts: tuple[int, ...], factors: Complexes, shifts: Complexes, shape: tuple[int, ...]
) -> NDArray[np.float64]:
    """(2, ...): the row and column to which each centre of a grid of `counts` over the picture moves."""
    tall, wide = np.array(shape) / np.linalg.norm(shape)
    down, across = ((np.arange(count) + 0.5) / count - 0.5 for count in counts)
    places = (across * wide + 1j * down[:, None] * tall) * factors[..., None, None] + shifts[..., None, None]
    rows, columns = (places.imag / tall + 0.5) * counts[0], (places.real / wide + 0.5) * counts[1]
    return np.array([rows - 0.5, columns - 0.5])


def _followed(
    grids: Floats, factors: Complexes, shifts: Complexes, shape: tuple[int, ...]
) -> tuple[Floats, Floats]:
    """The least and the most in the cells that each cell's content has moved onto; NaN out of the frame."""
    places = _moved((GRID, GRID), factors, shifts, shape) + 1
    low, high = (
        edge.clip(0, GRID + 1).astype(np.intp) for edge in (places + CELL_SLACK, places + 1 - CELL_SLACK)
    )
    padded = np.full((len(grids), GRID + 2, GRID + 2), np.nan, np.float32)
    padded[:, 1:-1, 1:-1] = grids
    pairs = np.arange(len(grids))[:, None, None]
    corners = [padded[pairs, rows[0], columns[1]] for rows in (low, high) for columns in (low, high)]
    return np.fmin.reduce(corners), np.fmax.reduce(corners)


def _aligned(thumbnail: Bytes, factor: Complexes, shift: Complexes) -> Bytes:
    rows, columns = _moved(thumbnail.shape, factor, shift, thumbnail.shape).round().astype(np.intp)
    return np.asarray(
        thumbnail[rows.clip(0, thumbnail.shape[0] - 1), columns.clip(0, thumbnail.shape[1] - 1)]
    )
