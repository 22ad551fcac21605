import numpy as np
import pytest

from cineeval.measure.gradient import gradient_grid


@pytest.mark.parametrize("shape", [(180, 320), (320, 137), (60, 320)])
def test_matches_a_loop_over_the_cells(shape):
    grey = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    levels = grey.astype(float)
    squares = np.full(shape, np.nan)
    squares[1:-1, 1:-1] = np.diff(levels, axis=1)[1:-1, 1:] ** 2 + np.diff(levels, axis=0)[1:, 1:-1] ** 2
    rows, columns = (np.arange(1, 8) * side // 8 for side in shape)
    twin = [[np.nanmean(cell) for cell in np.hsplit(band, columns)] for band in np.vsplit(squares, rows)]
    np.testing.assert_allclose(gradient_grid(grey), twin, rtol=1e-4)
