"""F9: the motion that the largest part of a flow field shares, however large the rest.

Least squares, even reweighted, starts from a blend of subject and background and may stay there. This tries
the motions that pairs of points imply, and refines the one that most of the picture agrees with.
"""

import numpy as np

from cineeval_kernels._jit import helper, kernel
from cineeval_kernels.arrays import Floats

# What `fit_consensus` gives for each field. Zoom and roll are the parts of one complex factor, less one.
SHIFT_X, SHIFT_Y, ZOOM, ROLL, STRETCH, SHEAR, SUPPORT = range(7)

# With half of the weight on one motion, all of this many pairs miss it once in ten thousand fields.
_PAIRS = 32
_ROUNDS = 4
# Flow agrees with a motion within its own noise (in diagonals: a quarter of a pixel at 160), plus a share of
# the motion for parallax and perspective.
_NOISE = np.float32(0.0015)
_SLACK = np.float32(0.15)
# Holds zoom, roll, stretch and shear at zero where the agreeing points are too close together to show them.
_RIDGE = 1e-4


@helper
def _agreement(places: Floats, flow: Floats, weights: Floats, motion: Floats, agreed: Floats) -> float:
    """Each point's weight, scaled by how well it fits the motion; return their sum."""
    shift_x, shift_y = motion[SHIFT_X], motion[SHIFT_Y]
    xx, yy = motion[ZOOM] + motion[STRETCH], motion[ZOOM] - motion[STRETCH]
    xy, yx = motion[SHEAR] - motion[ROLL], motion[SHEAR] + motion[ROLL]
    xs, ys, us, vs = places[0], places[1], flow[0], flow[1]
    total = np.float32(0)
    for i in range(len(weights)):
        off_x, off_y = us[i] - shift_x - xx * xs[i] - xy * ys[i], vs[i] - shift_y - yx * xs[i] - yy * ys[i]
        reach = _NOISE * _NOISE + _SLACK * _SLACK * (us[i] * us[i] + vs[i] * vs[i])
        doubt = np.float32(1) + np.float32(0.25) * (off_x * off_x + off_y * off_y) / reach
        agreed[i] = weights[i] / (doubt * doubt * doubt * doubt)
        total += agreed[i]
    return float(total)


@helper
def _refit(places: Floats, flow: Floats, agreed: Floats, motion: Floats) -> None:
    """The weighted least-squares affine motion."""
    xs, ys, us, vs = places[0], places[1], flow[0], flow[1]
    total = 1e-12
    x = y = u = v = xx = xy = yy = xu = yu = xv = yv = 0.0
    for i in range(len(agreed)):
        weight, by_x, by_y = agreed[i], agreed[i] * xs[i], agreed[i] * ys[i]
        total, x, y, u, v = total + weight, x + by_x, y + by_y, u + weight * us[i], v + weight * vs[i]
        xx, xy, yy = xx + by_x * xs[i], xy + by_x * ys[i], yy + by_y * ys[i]
        xu, yu, xv, yv = xu + by_x * us[i], yu + by_y * us[i], xv + by_x * vs[i], yv + by_y * vs[i]
    x, y, u, v = x / total, y / total, u / total, v / total
    xx, xy, yy = xx / total - x * x + _RIDGE, xy / total - x * y, yy / total - y * y + _RIDGE
    xu, yu, xv, yv = xu / total - x * u, yu / total - y * u, xv / total - x * v, yv / total - y * v
    determinant = xx * yy - xy * xy
    u_by_x, u_by_y = (yy * xu - xy * yu) / determinant, (xx * yu - xy * xu) / determinant
    v_by_x, v_by_y = (yy * xv - xy * yv) / determinant, (xx * yv - xy * xv) / determinant
    motion[SHIFT_X], motion[SHIFT_Y] = u - u_by_x * x - u_by_y * y, v - v_by_x * x - v_by_y * y
    motion[ZOOM], motion[STRETCH] = (u_by_x + v_by_y) / 2, (u_by_x - v_by_y) / 2
    motion[ROLL], motion[SHEAR] = (v_by_x - u_by_y) / 2, (v_by_x + u_by_y) / 2


@helper
def _draw(weights: Floats, share: float) -> int:
    """The point at which the running sum of the weights passes `share`."""
    for i in range(len(weights)):
        share -= weights[i]
        if share < 0:
            return i
    return len(weights) - 1


@kernel
def fit_consensus(places: Floats, flows: Floats, weights: Floats, scratch: Floats, out: Floats) -> None:
    """Fill a row of `out` for each (2, points) field of `flows`, whose points lie at `places`, in diagonals.

    `weights` is (fields, points), and `SUPPORT` the sum of those that agree. `scratch` is (2, points + 7).
    """
    agreed, trial = scratch[0, : places.shape[1]], scratch[1]
    for field in range(len(flows)):
        flow, weight, motion = flows[field], weights[field], out[field]
        for term in range(SUPPORT):
            trial[term] = motion[term] = 0
        best = _agreement(places, flow, weight, motion, agreed)
        total = 0.0
        for i in range(len(weight)):
            total += weight[i]
        for pair in range(_PAIRS):
            # An evenly spread sequence in place of random draws, so that results repeat.
            a = _draw(weight, total * (pair + 0.5) / _PAIRS)
            b = _draw(weight, total * ((pair * 0.618034 + 0.4) % 1))
            x, y = places[0, b] - places[0, a], places[1, b] - places[1, a]
            u, v = flow[0, b] - flow[0, a], flow[1, b] - flow[1, a]
            apart = x * x + y * y + _RIDGE
            zoom, roll = (x * u + y * v) / apart, (x * v - y * u) / apart
            trial[ZOOM], trial[ROLL] = zoom, roll
            trial[SHIFT_X] = flow[0, a] - zoom * places[0, a] + roll * places[1, a]
            trial[SHIFT_Y] = flow[1, a] - zoom * places[1, a] - roll * places[0, a]
            support = _agreement(places, flow, weight, trial, agreed)
            if support > best:
                best = support
                for term in range(SUPPORT):
                    motion[term] = trial[term]
        for _ in range(_ROUNDS):
            _agreement(places, flow, weight, motion, agreed)
            _refit(places, flow, agreed, motion)
        motion[SUPPORT] = _agreement(places, flow, weight, motion, agreed)
