"""Small tools for a series with a value for each frame or step."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def runs(marked: NDArray[np.bool_], bridge: int = 0) -> list[tuple[int, int]]:
    """The half-open stretches that are marked, joined across gaps of at most `bridge`."""
    indices = np.flatnonzero(marked)
    if not len(indices):
        return []
    breaks = np.flatnonzero(np.diff(indices) > bridge + 1)
    starts = [int(indices[0]), *indices[breaks + 1].tolist()]
    ends = [*(indices[breaks] + 1).tolist(), int(indices[-1]) + 1]
    return list(zip(starts, ends, strict=True))


def quantile(values: NDArray[Any], share: float) -> float:
    """The nearest value at that rank; 0 if there are none. NumPy's own is slow to call."""
    return float(np.sort(values, axis=None)[round(share * (values.size - 1))]) if values.size else 0.0


def greatest_before(values: NDArray[Any], reach: int) -> NDArray[Any]:
    """The greatest of the `reach` values before each, or 0."""
    greatest = np.zeros_like(values)
    for distance in range(1, min(reach, len(values) - 1) + 1):
        np.maximum(greatest[distance:], values[:-distance], out=greatest[distance:])
    return greatest


def greatest_near(values: NDArray[Any], reach: int) -> NDArray[Any]:
    """The greatest of the `reach` values on either side of each, leaving out its own."""
    greatest: NDArray[Any] = np.maximum(
        greatest_before(values, reach), greatest_before(values[::-1], reach)[::-1]
    )
    return greatest


def apart(first: NDArray[np.uint8], second: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Absolute differences, without leaving bytes."""
    return np.maximum(first, second) - np.minimum(first, second)
