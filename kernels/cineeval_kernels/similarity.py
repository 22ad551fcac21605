"""The shift, zoom and roll that most of a flow field agrees on."""

import numpy as np

from cineeval_kernels._jit import kernel
from cineeval_kernels.arrays import Floats

_ROUNDS = 5
# Texture beyond this earns no more weight, or a detailed subject would outvote its background.
_FIRM_TEXTURE = np.float32(5)
# Flow this close to the fit, in pixels, agrees with it however well the rest does.
_NOISE_PX = 0.05


@kernel
def fit_similarity(flow: Floats, out: Floats) -> None:
    """Reweighted least squares on a field from `farneback.refine`.

    `out` gets the content's shift right and down in diagonals, its growth (0.01 is 1%), its clockwise
    turn in radians, and the mean distance of the flow from that fit, in diagonals.
    """
    _, rows, columns = flow.shape
    dx, dy, texture = flow[0], flow[1], flow[2]
    shift_x = shift_y = zoom = roll = np.float32(0)
    inverse_scale = np.float32(0)
    misfit = np.float32(0)
    for _ in range(_ROUNDS):
        total = sx = sy = su = sv = radial = outward = around = errors = np.float32(0)
        for row in range(rows):
            y = np.float32(2 * row + 1 - rows)
            us, vs, firmness = dx[row], dy[row], texture[row]
            for column in range(columns):
                x = np.float32(np.int32(2 * column + 1 - columns))
                u, v = us[column], vs[column]
                off_x, off_y = u - shift_x - zoom * x + roll * y, v - shift_y - zoom * y - roll * x
                error = off_x * off_x + off_y * off_y
                doubt = np.float32(1) + error * inverse_scale
                weight = firmness[column] / ((firmness[column] + _FIRM_TEXTURE) * doubt * doubt)
                total += weight
                sx += weight * x
                sy += weight * y
                su += weight * u
                sv += weight * v
                radial += weight * (x * x + y * y)
                outward += weight * (x * u + y * v)
                around += weight * (x * v - y * u)
                errors += weight * np.sqrt(error)
        total += np.float32(1e-6)
        spread = radial - (sx * sx + sy * sy) / total + np.float32(1e-3)
        zoom = (outward - (sx * su + sy * sv) / total) / spread
        roll = (around - (sx * sv - sy * su) / total) / spread
        shift_x = (su - zoom * sx + roll * sy) / total
        shift_y = (sv - zoom * sy - roll * sx) / total
        misfit = errors / total
        inverse_scale = np.float32(1 / (1.5 * misfit + _NOISE_PX) ** 2)
    diagonal = 2 * np.sqrt(rows * rows + columns * columns)
    out[0], out[1], out[2], out[3], out[4] = (
        shift_x / diagonal,
        shift_y / diagonal,
        zoom,
        roll,
        misfit / diagonal,
    )
