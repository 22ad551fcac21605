"""How far black reaches in from the edges of a frame."""

from cineeval_kernels._jit import helper, kernel
from cineeval_kernels.arrays import Bytes, Floats

_PROBES = 32  # pixels looked at in each line
# A line with fewer lit probes than this is black, so that a logo or a speck does not end a bar.
_LIT_PROBES = 5
# Past the soft edge that compression leaves.
_INSIDE_PX = 3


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
