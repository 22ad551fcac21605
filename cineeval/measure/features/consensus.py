"""The motion that the largest part of a flow field shares, however large the rest.

Least squares, even reweighted, starts from a blend of subject and background and may stay there. This tries
the motions that pairs of points imply, and refines the one that most of the picture agrees with.
All lengths are in diagonals, and every function takes many fields at once.
"""

import numpy as np

from cineeval.measure.timeline import Floats

# With half of the weight on one motion, all of this many pairs miss it once in a hundred fields.
PAIRS = 16
ROUNDS = 2
# Flow agrees with a motion to within its own noise (a quarter of a pixel at 160), plus a share of its length
# for parallax and perspective.
NOISE = 0.0015
SLACK = 0.25
# Holds zoom and roll at zero where the points are too close together to show them.
RIDGE = 1e-4

# Pairs come from an evenly spread sequence rather than random draws, so that results repeat.
_DRAWS = np.concatenate([(np.arange(PAIRS) + 0.5) / PAIRS, (np.arange(PAIRS) * 0.618034 + 0.4) % 1])
# Few enough for the trials to stay in the processor's cache.
_FIELDS_AT_ONCE = 32
_RIDGE_MATRIX = np.diag(np.array([0, RIDGE, RIDGE], np.float32))


def fit_consensus(places: Floats, flows: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Each field's affine motion, and the sum of the weights that agree with it.

    `places` is (2, points), `flows` (fields, 2, points) and `weights` (fields, points). A motion is a 2x3
    matrix that takes (1, x, y) to the flow there.
    """
    basis = np.vstack([np.ones_like(places[:1]), places])
    motions, support = np.empty((len(flows), 2, 3), np.float32), np.empty(len(flows), np.float32)
    for first in range(0, len(flows), _FIELDS_AT_ONCE):
        some = slice(first, first + _FIELDS_AT_ONCE)
        motions[some], support[some] = _fit(basis, flows[some], weights[some])
    return motions, support


def _fit(basis: Floats, flows: Floats, weights: Floats) -> tuple[Floats, Floats]:
    squared_reach = NOISE**2 + SLACK**2 * (flows[:, 0] ** 2 + flows[:, 1] ** 2)
    strictness = np.asarray(0.25 / squared_reach, np.float32)
    trials = _motions_of_pairs(basis[1:], flows, weights)
    agreements = _agreement(trials, basis, flows, strictness)
    best = (agreements @ weights[..., None])[..., 0].argmax(axis=1)
    agreed = np.multiply(weights, agreements[np.arange(len(best)), best])

    products = (basis[:, None] * basis).reshape(9, -1).T
    for _ in range(ROUNDS):
        shares = agreed + 1e-12
        shares /= shares.sum(axis=1, keepdims=True)
        normal = (shares @ products).reshape(-1, 3, 3) + _RIDGE_MATRIX
        motions = np.linalg.solve(normal, ((flows * shares[:, None]) @ basis.T).mT).mT.astype(np.float32)
        agreed = np.multiply(weights, _agreement(motions[:, :, None], basis, flows, strictness)[:, 0])
    return motions, agreed.sum(axis=1)


def _motions_of_pairs(places: Floats, flows: Floats, weights: Floats) -> Floats:
    """(fields, 2, pairs, 3): the shift, zoom and roll through each pair of points, drawn by weight."""
    running = weights.cumsum(axis=1)
    drawn = np.array([np.searchsorted(row, row[-1] * _DRAWS) for row in running])
    # As complex numbers, zoom and roll are one factor.
    at = (places[0] + 1j * places[1])[drawn]
    moved = np.take_along_axis(flows[:, 0] + 1j * flows[:, 1], drawn, axis=1)
    apart = at[:, PAIRS:] - at[:, :PAIRS]
    factor = (moved[:, PAIRS:] - moved[:, :PAIRS]) * apart.conj() / (np.abs(apart) ** 2 + RIDGE)
    terms = np.stack([moved[:, :PAIRS] - factor * at[:, :PAIRS], factor, 1j * factor], axis=-1)
    return np.stack([terms.real, terms.imag], axis=1)


def _agreement(motions: Floats, basis: Floats, flows: Floats, strictness: Floats) -> Floats:
    """(fields, motions, points): 1 where the flow is a motion's own, falling smoothly to 0."""
    errors = (motions.reshape(-1, 3) @ basis).reshape(*motions.shape[:3], -1)
    errors -= flows[:, :, None]
    errors *= errors
    doubt: Floats = errors[:, 0] + errors[:, 1]
    doubt *= strictness[:, None]
    doubt += 1
    np.reciprocal(doubt, out=doubt)
    doubt *= doubt
    doubt *= doubt
    return doubt
