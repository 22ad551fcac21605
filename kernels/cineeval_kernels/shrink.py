"""Area-averaged resizing of one 8-bit plane."""

import numpy as np

from cineeval_kernels._jit import helper, kernel
from cineeval_kernels.arrays import Bytes, Ints, Words

# Row weights add up to this, so that a weighted sum of bytes just fits 16 bits.
_ROW_WEIGHT = 256
# An output touches up to this many columns, taken two at a time, each with a weight of up to this.
# Past four columns the weights are halved, so that their sum still fits 32 bits.
_MAX_TAPS, _TAP_WEIGHT = 6, 8192
_1, _2, _3, _4, _5 = map(np.uint64, range(1, 6))  # an index that may be negative costs a test


@helper
def _row_weight(y: int, start: float, end: float) -> int:
    """The weight of all the rows from `start` up to this one."""
    return int((min(y, end) - start) / (end - start) * _ROW_WEIGHT + 0.5)


@helper
def _blend(a: np.uint8, b: np.uint8, c: np.uint8, weights: tuple[np.uint16, ...]) -> np.uint16:
    # Numba widens every result to 64 bits. Narrowed at each step, sixteen fit in a vector.
    two = np.uint16(np.uint16(a * weights[0]) + np.uint16(b * weights[1]))
    return np.uint16(two + np.uint16(c * weights[2]))


@helper
def _blend_rows(plane: Bytes, left: int, start: float, end: float, line: Words) -> None:
    """Average the rows from `start` to `end`, counting the outer ones in part. Three are read at a time."""
    first, last = int(start), min(int(np.ceil(end)), plane.shape[0]) - 1
    given = 0
    for y in range(first, last + 1, 3):
        a, b, c = plane[y, left:], plane[min(y + 1, last), left:], plane[min(y + 2, last), left:]
        to_a, to_b = _row_weight(y + 1, start, end), _row_weight(y + 2, start, end)
        to_c = _row_weight(y + 3, start, end)
        weights = np.uint16(to_a - given), np.uint16(to_b - to_a), np.uint16(to_c - to_b)
        given = to_c
        if y == first:
            for x in range(len(line)):
                line[x] = _blend(a[x], b[x], c[x], weights)
        else:
            for x in range(len(line)):
                line[x] += _blend(a[x], b[x], c[x], weights)


@helper
def _level(total: np.int32, gain: np.float32, offset: np.float32) -> np.int32:
    return min(max(np.int32(np.float32(total) * gain + offset), np.int32(0)), np.int32(255))


@helper
def _pool_columns(line: Words, factor: int, gain: np.float32, offset: np.float32, out: Bytes) -> None:
    for x in range(len(out)):
        total = np.int32(0)
        for tap in range(factor):
            total = np.int32(total + line[x * factor + tap])
        out[x] = _level(total, gain, offset)


@helper
def _pool_pairs(pairs: Ints, factor: int, gain: np.float32, offset: np.float32, out: Bytes) -> None:
    """The same for an even factor. Read two at a time, the columns need half the shuffling."""
    for x in range(len(out)):
        total = np.int32(0)
        for tap in range(factor // 2):
            pair = np.uint32(pairs[x * (factor // 2) + tap])
            total = np.int32(total + np.int32(pair & 0xFFFF) + np.int32(pair >> 16))
        out[x] = _level(total, gain, offset)


@helper
def _plan_taps(step: float, weight: int, count: int, table: Ints) -> None:
    """For each output: its first column, then in a row for each tap, how much of that column it covers."""
    for x in range(count):
        start = x * step
        table[x] = first = int(start)
        for tap in range(_MAX_TAPS):
            covered = min(first + tap + 1, start + step) - max(first + tap, start)
            table[(tap + 1) * count + x] = int(max(covered, 0.0) * weight + 0.5)


@helper
def _weighed(pair: np.int32, of_low: np.int32, of_high: np.int32) -> np.int32:
    return np.int32((pair & 0xFFFF) * of_low + (np.uint32(pair) >> 16) * of_high)


@helper
def _pool_taps(
    line: Words, table: Ints, is_wide: bool, gain: np.float32, offset: np.float32, out: Bytes
) -> None:
    """Average up to three columns' width, or five if `is_wide`. Only the picking is done one by one."""
    count = len(out)
    picked = table[(_MAX_TAPS + 1) * count :]
    near, middle, far = picked, picked[count:], picked[2 * count :]
    for x in range(count):
        first = np.uint64(np.uint32(table[x]))
        near[x] = line[first] | line[first + _1] << 16
        middle[x] = line[first + _2] | line[first + _3] << 16
        if is_wide:
            far[x] = line[first + _4] | line[first + _5] << 16
    a, b, c = table[count:], table[2 * count :], table[3 * count :]
    d, e, f = table[4 * count :], table[5 * count :], table[6 * count :]
    for x in range(count):
        total = np.int32(_weighed(near[x], a[x], b[x]) + _weighed(middle[x], c[x], d[x]))
        if is_wide:
            total = np.int32(total + _weighed(far[x], e[x], f[x]))
        out[x] = _level(total, gain, offset)


@helper
def _pool_any(line: Words, step: float, gain: np.float32, offset: np.float32, sums: Ints, out: Bytes) -> None:
    """Average columns at any ratio, as differences of a running sum."""
    total = 0
    for x in range(len(line)):
        sums[x] = total
        total += line[x]
    sums[len(line)] = sums[len(line) + 1] = total
    # Positions and sums in 16.16 fixed point.
    fixed_step = np.uint64(step * 65536)
    position = np.uint64(0)
    before = 0
    for x in range(len(out)):
        position += fixed_step
        column = position >> np.uint64(16)
        low = np.int64(sums[column])
        after = (low << 16) + (sums[column + np.uint64(1)] - low) * np.int64(position & np.uint64(65535))
        level = np.float32((after - before) >> 16) * gain + offset
        out[x] = min(max(np.int32(level), np.int32(0)), np.int32(255))
        before = after


def scratch_length(width: int, out_width: int) -> int:
    """Room for a line and its last taps, and for the table of taps and what they pick. It is even."""
    return width + width % 2 + _MAX_TAPS + 2 * _MAX_TAPS * out_width


@kernel
def shrink(
    plane: Bytes,
    box: tuple[int, int, int, int],
    black: float,
    white: float,
    line: Words,
    pairs: Ints,
    sums: Ints,
    out: Bytes,
) -> None:
    """Fill `out` from the box (left, top, width, height) of `plane`, stretching black..white to 0..255.

    `line` and `sums` are scratch, each at least as long as `scratch_length` says. `pairs` is a view of
    `line`: one made here would have Numba import its array library at every start.
    """
    left, top, width, height = box
    out_height, out_width = out.shape
    x_step, y_step = width / out_width, height / out_height
    gain = np.float32(255 / (white - black) / _ROW_WEIGHT / x_step)
    offset = np.float32(0.5 - black * 255 / (white - black))
    blended = line[:width]
    has_taps = x_step < _MAX_TAPS - 1 and (x_step < 2 or width % out_width != 0)
    is_wide = x_step > 3
    tap_weight = _TAP_WEIGHT // 2 if is_wide else _TAP_WEIGHT
    if has_taps:
        _plan_taps(x_step, tap_weight, out_width, sums)
    for y in range(out_height):
        _blend_rows(
            plane, left, top + y * height / out_height, top + y * height / out_height + y_step, blended
        )
        row = out[y]
        if has_taps:
            _pool_taps(line, sums, is_wide, gain / np.float32(tap_weight), offset, row)
        # A constant factor lets the compiler vectorise: 640 to 2560 pixels to 320.
        elif width == 2 * out_width:
            _pool_pairs(pairs, 2, gain, offset, row)
        elif width == 3 * out_width:
            _pool_columns(blended, 3, gain, offset, row)
        elif width == 4 * out_width:
            _pool_pairs(pairs, 4, gain, offset, row)
        elif width == 5 * out_width:
            _pool_columns(blended, 5, gain, offset, row)
        elif width == 6 * out_width:
            _pool_pairs(pairs, 6, gain, offset, row)
        elif width == 8 * out_width:
            _pool_pairs(pairs, 8, gain, offset, row)
        else:
            _pool_any(blended, x_step, gain, offset, sums, row)
