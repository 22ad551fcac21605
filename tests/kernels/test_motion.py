"""F9 and the frame differences, against OpenCV's flow, exact motion, and NumPy."""

import cv2
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from bench import plain
from cineeval.measure.scan.flow import FlowMeter
from cineeval_kernels.difference import differences, edge_change, mean_and_std
from cineeval_kernels.farneback import PAD, expand
from cineeval_kernels.similarity import fit_similarity


def flow_between(before, after):
    return FlowMeter(*before.shape).between(before, after)


def fit(flow):
    out = np.empty(5, np.float32)
    fit_similarity(flow, out)
    return out


def places(flow):
    """Each point's place from the centre, in pixels, as x + iy."""
    _, rows, columns = flow.shape
    return (2 * np.arange(columns) + 1 - columns) + 1j * (2 * np.arange(rows)[:, None] + 1 - rows)


def test_the_expansion_is_a_weighted_least_squares_quadratic(picture):
    grey = picture.grey(64)
    padded = np.pad(grey, PAD, mode="edge")
    ours = np.zeros((5, padded.size), np.float32)
    expand(grey, np.zeros((2, padded.size), np.float32), ours)

    y, x = np.mgrid[-2:3, -2:3].reshape(2, -1)
    root_weights = np.exp(-(x**2 + y**2) / (4 * 1.1**2))[:, None]
    terms = np.column_stack([x, y, x * x, y * y, x * y, np.ones(25)])
    windows = sliding_window_view(padded, (5, 5)).reshape(-1, 25).T
    twin = np.linalg.lstsq(terms * root_weights, windows * root_weights)[0][:5].reshape(5, *grey.shape)
    np.testing.assert_allclose(ours.reshape(5, *padded.shape)[:, PAD:-PAD, PAD:-PAD], twin, atol=1e-3)


def test_flow_on_texture_is_typically_within_a_fifth_of_a_pixel_of_opencv(pair):
    before, after = (picture.grey(160) for picture in pair)
    ours = flow_between(before, after)
    _, rows, columns = ours.shape
    twin = cv2.resize(plain.flow(before, after), (columns, rows), interpolation=cv2.INTER_AREA)
    textured = ours[2] > np.median(ours[2])
    assert np.median(np.hypot(*(ours[:2] - twin.transpose(2, 0, 1)))[textured]) < 0.2


@pytest.mark.parametrize(("width", "share"), [(64, 0.2), (160, 0.1)])
@pytest.mark.parametrize(
    ("shift", "zoom", "roll"), [(0.004, 0, 0), (-0.03 + 0.02j, 0, 0), (0, 0.03, 0), (0.01j, -0.01, 0.02)]
)
def test_a_known_move_is_recovered_within_a_share_of_its_size(picture, width, share, shift, zoom, roll):
    large = picture.grey(4 * width)[: picture.grey(width).shape[0] // 2 * 8 - 8]
    centre, step = complex(large.shape[1] - 1, large.shape[0] - 1) / 2, 1 + complex(zoom, roll)
    origin = centre * (1 - step) + shift * np.hypot(*large.shape)
    matrix = np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])
    moved = cv2.warpAffine(large, matrix, large.shape[::-1], borderMode=cv2.BORDER_REFLECT)
    small = (
        cv2.resize(each, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA) for each in (large, moved)
    )
    truth = np.array([np.real(shift), np.imag(shift), zoom, roll])
    np.testing.assert_allclose(fit(flow_between(*small))[:4], truth, atol=share * np.linalg.norm(truth))


def test_flat_pictures_have_no_flow():
    flow = flow_between(np.zeros((36, 64), np.uint8), np.full((36, 64), 255, np.uint8))
    np.testing.assert_allclose(flow, 0, atol=1e-3)
    np.testing.assert_allclose(fit(flow), 0, atol=1e-3)


def test_the_fit_is_reweighted_least_squares(pair):
    flow = flow_between(*(picture.grey(64) for picture in pair))
    moves, texture = (flow[0] + 1j * flow[1]).ravel(), flow[2].ravel()
    terms = np.column_stack([np.ones(len(moves)), places(flow).ravel()])
    solution, scale = np.zeros(2), np.inf
    for _ in range(5):
        errors = np.abs(moves - terms @ solution)
        weights = texture / (texture + 5) / (1 + (errors / scale) ** 2) ** 2
        solution = np.linalg.lstsq(terms * np.sqrt(weights)[:, None], moves * np.sqrt(weights))[0]
        misfit = np.average(errors, weights=weights)
        scale = 1.5 * misfit + 0.05
    diagonal = 2 * np.hypot(*flow.shape[1:])
    shift, turn = solution[0] / diagonal, solution[1]
    twin = [shift.real, shift.imag, turn.real, turn.imag, misfit / diagonal]
    np.testing.assert_allclose(fit(flow), twin, atol=1e-5)


def test_differences_are_within_a_twentieth_of_a_level_of_opencvs_remap(pair):
    before, after = (picture.grey(64) for picture in pair)
    flow = flow_between(before, after)
    y, x = np.indices(before.shape)
    dx, dy = flow[:2, np.minimum(y // 2, flow.shape[1] - 1), np.minimum(x // 2, flow.shape[2] - 1)]
    maps = np.float32([x + dx, y + dy])
    undone = cv2.remap(np.float32(after), *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    twin = cv2.absdiff(before, after).mean(), np.abs(undone - before).mean()
    assert differences(before, after, flow, np.empty_like(undone)) == pytest.approx(twin, abs=0.05)


@pytest.mark.parametrize("shape", [(36, 64), (64, 43), (12, 64)])
def test_edge_change_is_a_fourth_power_mean_over_cells(shape):
    rng = np.random.default_rng(0)
    before = rng.integers(0, 256, shape, np.uint8)
    undone = np.float32(before + rng.normal(0, 1, shape) * np.arange(shape[1]))
    down, across = np.gradient(undone - before, 0.5)
    cells = sliding_window_view((down**2 + across**2)[2:-2, 2:-2], (4, 4))[::4, ::4].mean(axis=(2, 3))
    twin = np.mean(cells**2) ** 0.25
    assert edge_change(before, undone, np.empty_like(undone[0])) == pytest.approx(twin, rel=1e-4)


def test_mean_and_std_are_those_of_numpy(picture):
    grey = picture.grey(64)
    assert mean_and_std(grey) == pytest.approx((grey.mean(), grey.std()), rel=1e-9)
