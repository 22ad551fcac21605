"""Turning marks on a series into stretches."""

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
