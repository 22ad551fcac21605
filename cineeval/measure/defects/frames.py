"""A defect of the picture while it is still counted in frames."""

from dataclasses import dataclass

import numpy as np

from cineeval.defect_types import DefectType
from cineeval.measure.timeline import Bytes

# Two thumbnails that correlate this well show the same thing, whatever their exposure.
SAME_PICTURE = 0.7


@dataclass(frozen=True)
class DefectFrames:
    type: DefectType
    start_frame: int
    end_frame: int  # a jump has no frames of its own, and ends where it starts
    is_major: bool
    shown_by: tuple[int, ...]


def likeness(first: Bytes, second: Bytes) -> float:
    """The correlation of two thumbnails; 0 if either is flat."""
    one, other = (picture - picture.mean(dtype=np.float32) for picture in (first, second))
    return float((one * other).sum() / (np.sqrt(np.square(one).sum() * np.square(other).sum()) + 1e-6))
