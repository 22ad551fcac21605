"""F8 against OpenCV and NumPy."""

import cv2
import numpy as np
import pytest

from bench import plain
from cineeval_kernels.laplacian import gradient_grid, laplacian_grid


def over_cells(statistic, inner):
    """Of each cell, given the values at all but the picture's outermost pixels."""
    whole = np.pad(inner, 1, constant_values=np.nan)
    return np.array([[statistic(cell) for cell in row] for row in plain.cells(whole, 8)])


@pytest.fixture(params=["wide", "tall", "harshest"])
def grey(request, picture):
    wide = picture.grey(320)
    checks = np.uint8(255) * (np.indices((320, 320)).sum(axis=0) % 2).astype(np.uint8)
    return {"wide": wide, "tall": wide.T.copy(), "harshest": checks}[request.param]


def test_laplacian_variances_are_those_of_opencv(grey):
    ours = np.empty((8, 8), np.float32)
    mean = laplacian_grid(grey, np.full((2, grey.shape[1]), -1, np.int32), ours)
    twin = over_cells(np.nanvar, cv2.Laplacian(grey, cv2.CV_64F)[1:-1, 1:-1])
    np.testing.assert_allclose(ours, twin, rtol=1e-5, atol=1e-5)
    assert mean == pytest.approx(twin.mean(), rel=1e-5)


def test_gradients_are_the_mean_squared_steps(grey):
    levels = grey.astype(float)
    squares = np.diff(levels, axis=1)[1:-1, 1:] ** 2 + np.diff(levels, axis=0)[1:, 1:-1] ** 2
    ours = np.empty((8, 8), np.float32)
    gradient_grid(grey, np.full(grey.shape[1], -1, np.int32), ours)
    np.testing.assert_allclose(ours, over_cells(np.nanmean, squares), rtol=1e-4)
