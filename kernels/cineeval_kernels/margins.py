"""How far black, or a smooth padding, reaches in from the edges of a frame."""

import numpy as np

from cineeval_kernels._jit import helper, kernel
from cineeval_kernels.arrays import Bytes, Floats

_PROBES = 32  # pixels looked at in each line
# A line with fewer lit probes than this is black, so that a logo or a speck does not end a bar.
_LIT_PROBES = 5
# Past the soft edge that compression leaves.
_INSIDE_PX = 3
# A blur bends by less than this between lines this far apart, even with the blocks of compression on it.
_KINK_LEVELS, _REACH_PX = 6, 2
# Of the probes on a line: those that make a straight edge, and those that a caption on the padding may take.
_EDGE_KINKS, _SMOOTH_KINKS = 14, 3
# Fewer lines than this are smooth by chance.
_MIN_SMOOTH_LINES = 12


@helper
def _lit_probes(plane: Bytes, across: bool, line: int, length: int, black_up_to: int) -> int:
    lit = 0
    for probe in range(_PROBES):
        along = (2 * probe + 1) * length // (2 * _PROBES)
        lit += (plane[line, along] if across else plane[along, line]) > black_up_to
    return lit


@kernel
def black_margins(plane: Bytes, width: int, height: int, black_up_to: int, out: Floats) -> None:
    """For the sides (row 0 of `out`) and for top and bottom (row 1): the black margin that both edges
    share, as a share of the frame, and the share of the line just inside it that is lit."""
    for axis in range(2):
        across = axis == 1
        lines, length = (height, width) if across else (width, height)
        margin = 0
        while (
            margin < lines // 2
            and _lit_probes(plane, across, margin, length, black_up_to) < _LIT_PROBES
            and _lit_probes(plane, across, lines - 1 - margin, length, black_up_to) < _LIT_PROBES
        ):
            margin += 1
        inside = min(margin + _INSIDE_PX, lines - 1)
        near = _lit_probes(plane, across, inside, length, black_up_to)
        far = _lit_probes(plane, across, lines - 1 - inside, length, black_up_to)
        out[axis, 0] = margin / lines
        out[axis, 1] = max(near, far) / _PROBES


@helper
def _kinks(plane: Bytes, across: bool, line: int, length: int) -> int:
    """At how many probes the level bends sharply on its way over this line."""
    kinks = 0
    for probe in range(_PROBES):
        along = (2 * probe + 1) * length // (2 * _PROBES)
        if across:
            before, here, after = (
                plane[line - _REACH_PX, along],
                plane[line, along],
                plane[line + _REACH_PX, along],
            )
        else:
            before, here, after = (
                plane[along, line - _REACH_PX],
                plane[along, line],
                plane[along, line + _REACH_PX],
            )
        kinks += bool(abs(2 * np.int32(here) - np.int32(before) - np.int32(after)) > _KINK_LEVELS)
    return kinks


@helper
def _smooth_lines(plane: Bytes, across: bool, lines: int, length: int, from_end: np.bool_) -> int:
    """How many lines lie before a straight edge, if they are smooth. Otherwise 0."""
    kinks = 0
    for margin in range(_REACH_PX, lines // 2 - _REACH_PX):
        here = _kinks(plane, across, lines - 1 - margin if from_end else margin, length)
        if here >= _EDGE_KINKS:
            return (
                margin + _REACH_PX if margin >= _MIN_SMOOTH_LINES and kinks <= _SMOOTH_KINKS * margin else 0
            )
        kinks += here
        if kinks > _SMOOTH_KINKS * margin + _PROBES:
            break
    return 0


@kernel
def smooth_margin(plane: Bytes, width: int, height: int, across: bool) -> float:
    """The smooth margin that ends in a straight edge at both sides or, if `across`, at top and bottom.

    It is a share of the frame, and 0 if there is none.
    """
    lines, length = (height, width) if across else (width, height)
    near = _smooth_lines(plane, across, lines, length, np.bool_(False))
    far = _smooth_lines(plane, across, lines, length, np.bool_(True)) if near else 0
    return max(near, far) / lines if far and abs(near - far) <= 2 * _REACH_PX + lines // 100 else 0.0
