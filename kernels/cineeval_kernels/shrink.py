"""Area-averaged resizing of one 8-bit plane."""

import numpy as np

from cineeval_kernels._jit import helper, kernel
from cineeval_kernels.arrays import Bytes, Ints, Words

# Row weights add up to this, so that a weighted sum of bytes just fits 16 bits.
_ROW_WEIGHT = 256
# An output that is up to three columns wide touches four, each with a weight of up to this.
_TAPS, _TAP_WEIGHT = 4, 8192
_1, _2, _3 = np.uint64(1), np.uint64(2), np.uint64(3)  # an index that may be negative costs a test


@helper
def _blend_rows(plane: Bytes, left: int, start: float, end: float, line: Words) -> None:
    """Average the rows from `start` to `end`, counting the outer ones in part."""
    width = len(line)
    for x in range(width):
        line[x] = 0
    given = 0
    for y in range(int(start), min(int(np.ceil(end)), plane.shape[0])):
        due = int((min(y + 1.0, end) - start) / (end - start) * _ROW_WEIGHT + 0.5)
        weight = np.uint16(due - given)
        given = due
        row = plane[y, left : left + width]
        for x in range(width):
            line[x] += np.uint16(row[x]) * weight


@helper
def _pool_columns(line: Words, factor: int, gain: np.float32, offset: np.float32, out: Bytes) -> None:
    for x in range(len(out)):
        total = np.int32(0)
        for tap in range(factor):
            total = np.int32(total + line[x * factor + tap])
        out[x] = min(max(np.int32(np.float32(total) * gain + offset), np.int32(0)), np.int32(255))


@helper
def _plan_taps(step: float, count: int, table: Ints) -> None:
    """For each output: its first column, then in a row for each tap, how much of that column it covers."""
    for x in range(count):
        start = x * step
        table[x] = first = int(start)
        for tap in range(_TAPS):
            covered = min(first + tap + 1, start + step) - max(first + tap, start)
            table[(tap + 1) * count + x] = int(max(covered, 0.0) * _TAP_WEIGHT + 0.5)


@helper
def _pool_taps(
    line: Words, table: Ints, gain: np.float32, offset: np.float32, picked: Words, out: Bytes
) -> None:
    """Average up to three columns' width. Only the picking is done one output at a time."""
    count = len(out)
    for x in range(count):
        first = np.uint64(np.uint32(table[x]))
        a, b, c, d = line[first], line[first + _1], line[first + _2], line[first + _3]
        picked[4 * x], picked[4 * x + 1], picked[4 * x + 2], picked[4 * x + 3] = a, b, c, d
    of_a, of_b, of_c, of_d = table[count:], table[2 * count :], table[3 * count :], table[4 * count :]
    for x in range(count):
        near = np.int32(picked[4 * x] * of_a[x]) + np.int32(picked[4 * x + 1] * of_b[x])
        total = np.int32(near + np.int32(picked[4 * x + 2] * of_c[x]) + np.int32(picked[4 * x + 3] * of_d[x]))
        out[x] = min(max(np.int32(np.float32(total) * gain + offset), np.int32(0)), np.int32(255))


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
    return width + _TAPS + (_TAPS + 1) * out_width


@kernel
def shrink(
    plane: Bytes,
    box: tuple[int, int, int, int],
    black: float,
    white: float,
    line: Words,
    sums: Ints,
    out: Bytes,
) -> None:
    """Fill `out` from the box (left, top, width, height) of `plane`, stretching black..white to 0..255.

    `line` and `sums` are scratch, each at least as long as `scratch_length` says.
    """
    left, top, width, height = box
    out_height, out_width = out.shape
    x_step, y_step = width / out_width, height / out_height
    gain = np.float32(255 / (white - black) / _ROW_WEIGHT / x_step)
    offset = np.float32(0.5 - black * 255 / (white - black))
    blended, picked = line[:width], line[width + _TAPS :]
    has_taps = x_step < _TAPS - 1 and width != 2 * out_width
    if has_taps:
        _plan_taps(x_step, out_width, sums)
    for y in range(out_height):
        _blend_rows(
            plane, left, top + y * height / out_height, top + y * height / out_height + y_step, blended
        )
        row = out[y]
        if has_taps:
            _pool_taps(line, sums, gain / np.float32(_TAP_WEIGHT), offset, picked, row)
        # A constant factor lets the compiler vectorise: 640 to 1920 pixels to 320.
        elif width == 2 * out_width:
            _pool_columns(blended, 2, gain, offset, row)
        elif width == 3 * out_width:
            _pool_columns(blended, 3, gain, offset, row)
        elif width == 4 * out_width:
            _pool_columns(blended, 4, gain, offset, row)
        elif width == 6 * out_width:
            _pool_columns(blended, 6, gain, offset, row)
        else:
            _pool_any(blended, x_step, gain, offset, sums, row)
