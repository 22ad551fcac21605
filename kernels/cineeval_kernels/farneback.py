"""F9: Farneback's dense optical flow, one pyramid level at a time.

A frame is expanded once, however many pairs it is in, and flow is solved for every second pixel each way,
since the expansion has already smoothed over its neighbours. Planes are flat and padded by `PAD` on each
side, so that every filter is one long loop that vectorises.
"""

import numpy as np

from cineeval_kernels._jit import helper, kernel
from cineeval_kernels.arrays import Bytes, Floats

PAD = 2
_SIGMA_PX = 1.1  # OpenCV's advice for a five-pixel neighbourhood
# Holds flat regions at the coarser level's estimate. About the energy of rounding noise in one window.
_DAMPING = np.float32(0.05)

_OFFSETS = np.arange(-PAD, PAD + 1)
_GAUSSIAN = np.exp(-(_OFFSETS**2) / (2 * _SIGMA_PX**2))
_GAUSSIAN /= _GAUSSIAN.sum()
# Under the Gaussian these are orthogonal, so each polynomial coefficient is one separable filter.
_BASIS = (np.ones(5), _OFFSETS, _OFFSETS**2 - _GAUSSIAN @ _OFFSETS**2)
_LEVEL, _SLOPE, _CURVE = (
    tuple(np.asarray(_GAUSSIAN * term / (_GAUSSIAN @ term**2), np.float32)) for term in _BASIS
)
_BOX = tuple(np.ones(5, np.float32))


@helper
def _filter(source: Floats, step: int | np.int64, taps: tuple[np.float32, ...], out: Floats) -> None:
    count = len(source) - 4 * step
    a, b, c, d, e = source, source[step:], source[2 * step :], source[3 * step :], source[4 * step :]
    centred = out[2 * step :]
    for i in range(count):
        centred[i] = taps[0] * a[i] + taps[1] * b[i] + taps[2] * c[i] + taps[3] * d[i] + taps[4] * e[i]


@kernel
def expand(grey: Bytes, scratch: Floats, out: Floats) -> None:
    """Fit a quadratic round each pixel: the rows of `out` get its x, y, xx, yy and xy coefficients.

    `scratch` has two rows; those of both have a place for each padded pixel.
    """
    height, width = grey.shape
    stride, next_pixel = width + 2 * PAD, np.int64(1)
    padded, vertical = scratch[0], scratch[1]
    for y in range(height + 2 * PAD):
        row = grey[min(max(y - PAD, 0), height - 1)]
        line = padded[y * stride :]
        for x in range(width):
            line[x + PAD] = row[x]
        line[0] = line[1] = row[0]
        line[width + PAD] = line[width + PAD + 1] = row[width - 1]
    _filter(padded, stride, _LEVEL, vertical)
    _filter(vertical, next_pixel, _SLOPE, out[0])
    _filter(vertical, next_pixel, _CURVE, out[2])
    _filter(padded, stride, _SLOPE, vertical)
    _filter(vertical, next_pixel, _LEVEL, out[1])
    _filter(vertical, next_pixel, _SLOPE, out[4])
    _filter(padded, stride, _CURVE, vertical)
    _filter(vertical, next_pixel, _LEVEL, out[3])


@helper
def _constrain(before: Floats, after: Floats, width: int, height: int, flow: Floats, terms: Floats) -> None:
    """Each point's normal equations for the displacement, given the flow so far."""
    _, rows, columns = flow.shape
    stride, one, half = np.uint64(width + 2 * PAD), np.uint64(1), np.float32(0.5)
    for row in range(rows):
        for column in range(columns):
            # Staggered, so that on average the point lies at the centre of its 2x2 cell.
            x, y = 2 * column + (row & 1), 2 * row + (column & 1)
            dx, dy = flow[0, row, column], flow[1, row, column]
            to_x, to_y = np.float32(x) + dx, np.float32(y) + dy
            xx = yy = xy = bx = by = np.float32(0)
            # The outermost pixels' expansions see padding, which does not move with the picture.
            starts_inside = min(x, y) >= 1 and x < width - 1 and y < height - 1
            if starts_inside and min(to_x, to_y) >= 0.5 and to_x < width - 1.5 and to_y < height - 1.5:
                left, top = np.int32(to_x), np.int32(to_y)
                right_share, lower_share = to_x - np.float32(left), to_y - np.float32(top)
                se = right_share * lower_share
                ne, sw = right_share - se, lower_share - se
                nw = np.float32(1) - right_share - sw
                here = np.uint64(y + PAD) * stride + np.uint64(x + PAD)
                a = np.uint64(top + PAD) * stride + np.uint64(left + PAD)
                b, c, d = a + one, a + stride, a + stride + one
                bx = nw * after[0, a] + ne * after[0, b] + sw * after[0, c] + se * after[0, d]
                by = nw * after[1, a] + ne * after[1, b] + sw * after[1, c] + se * after[1, d]
                xx = nw * after[2, a] + ne * after[2, b] + sw * after[2, c] + se * after[2, d]
                yy = nw * after[3, a] + ne * after[3, b] + sw * after[3, c] + se * after[3, d]
                xy = nw * after[4, a] + ne * after[4, b] + sw * after[4, c] + se * after[4, d]
                xx, yy = half * (xx + before[2, here]), half * (yy + before[3, here])
                xy = half * half * (xy + before[4, here])
                bx = half * (before[0, here] - bx) + xx * dx + xy * dy
                by = half * (before[1, here] - by) + xy * dx + yy * dy
            at = np.uint64((row + PAD) * (columns + 2 * PAD) + column + PAD)
            terms[0, at] = xx * xx + xy * xy
            terms[1, at] = (xx + yy) * xy
            terms[2, at] = yy * yy + xy * xy
            terms[3, at] = xx * bx + xy * by
            terms[4, at] = xy * bx + yy * by


@helper
def _solve(sums: Floats, flow: Floats) -> None:
    _, rows, columns = flow.shape
    for row in range(rows):
        for column in range(columns):
            at = np.uint64((row + PAD) * (columns + 2 * PAD) + column + PAD)
            xx, xy, yy = sums[0, at], sums[1, at], sums[2, at]
            # In proportion too, or rounding would decide the flow along a straight edge.
            damping = _DAMPING + np.float32(1e-3) * (xx + yy)
            bx = sums[3, at] + damping * flow[0, row, column]
            by = sums[4, at] + damping * flow[1, row, column]
            inverse = np.float32(1) / ((xx + damping) * (yy + damping) - xy * xy)
            flow[0, row, column] = ((yy + damping) * bx - xy * by) * inverse
            flow[1, row, column] = ((xx + damping) * by - xy * bx) * inverse
            flow[2, row, column] = max(xx * yy - xy * xy, np.float32(0)) / (xx + yy + _DAMPING)


@kernel
def refine(
    before: Floats, after: Floats, width: int, height: int, coarser: Floats, scratch: Floats, flow: Floats
) -> None:
    """The flow between two expansions, starting from that of the level half the size.

    `flow` is (3, height // 2, width // 2): x and y displacement in pixels, and how firmly the texture
    fixes them. `scratch` is (3, 5, padded points), and zero the first time.
    """
    _, rows, columns = flow.shape
    for row in range(rows):
        parent_row = min(row >> 1, coarser.shape[1] - 1)
        for column in range(columns):
            parent_column = min(column >> 1, coarser.shape[2] - 1)
            flow[0, row, column] = 2 * coarser[0, parent_row, parent_column]
            flow[1, row, column] = 2 * coarser[1, parent_row, parent_column]
    terms, vertical, sums = scratch[0], scratch[1], scratch[2]
    for _ in range(2):
        _constrain(before, after, width, height, flow, terms)
        for term in range(5):
            _filter(terms[term], columns + 2 * PAD, _BOX, vertical[term])
            _filter(vertical[term], np.int64(1), _BOX, sums[term])
        _solve(sums, flow)
