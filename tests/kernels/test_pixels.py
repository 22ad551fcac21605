"""The kernels that read the decoder's planes."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cineeval.measure.scan.resize import Resizer
from cineeval_kernels.margins import black_margins, smooth_margin
from cineeval_kernels.sample import is_combed, pick_pixels, to_rgb


def area_average(plane, shape):
    """Each output pixel is the mean of the input that it covers."""

    def weights(old, new):
        edges, pixels = np.arange(new + 1)[:, None] * old / new, np.arange(old)
        return np.clip(np.minimum(edges[1:], pixels + 1) - np.maximum(edges[:-1], pixels), 0, 1) * new / old

    return weights(plane.shape[0], shape[0]) @ plane @ weights(plane.shape[1], shape[1]).T


@pytest.mark.parametrize("factor", [1.5, 2, 2.5, 3.4, 4, 4.2, 5, 6, 7.3, 8])
def test_shrink_is_within_a_level_of_opencv(picture, factor):
    height, width = picture.luma.shape
    shape = int(height / factor), int(width / factor)
    ours = Resizer().resize(picture.planes.y, np.empty(shape, np.uint8), (0, 0, width, height))
    twin = cv2.resize(picture.luma.astype(np.float32), shape[::-1], interpolation=cv2.INTER_AREA)
    np.testing.assert_allclose(ours, twin, atol=1)


def test_shrink_stretches_video_levels_to_the_full_range(picture):
    height, width = picture.luma.shape
    ours = Resizer().resize(
        picture.planes.y, np.empty((36, 64), np.uint8), (0, 0, width, height), 16.0, 235.0
    )
    twin = ((area_average(picture.luma, (36, 64)) - 16) * 255 / 219).clip(0, 255)
    np.testing.assert_allclose(ours, twin, atol=1.25)


@given(st.tuples(*[st.integers(0, 5)] * 2, *[st.integers(1, 90)] * 2), st.tuples(*[st.integers(1, 40)] * 2))
def test_shrink_reads_only_its_box_and_writes_only_its_output(box, shape):
    left, top, width, height = box
    inside = np.random.default_rng(width).integers(100, size=(height, width), dtype=np.uint8)
    plane = np.pad(inside, ((top, 3), (left, 3)), constant_values=255)
    fenced = np.full((3, *shape), 7, np.uint8)
    Resizer().resize(plane, fenced[1], box)
    np.testing.assert_allclose(fenced[1], area_average(inside, shape), atol=2)
    assert (fenced[::2] == 7).all()


def test_pick_pixels_takes_the_middle_of_each_cell(picture):
    planes, (rows, columns) = picture.planes, (36, 64)
    left, top, width, height = box = (3, 5, planes.width - 6, planes.height - 10)
    ours = np.empty((3, rows, columns), np.uint8)
    pick_pixels(planes.y, planes.u, planes.v, box, ours)
    ys = top + ((np.arange(rows) + 0.5) * height / rows).astype(int)[:, None]
    xs = left + ((np.arange(columns) + 0.5) * width / columns).astype(int)
    np.testing.assert_array_equal(ours, [planes.y[ys, xs], *(c[ys // 2, xs // 2] for c in planes[1:3])])


def test_to_rgb_is_within_a_level_of_ffmpeg(picture):
    full = picture.frame.reformat(format="yuv444p")
    yuv = full.to_ndarray().reshape(3, -1)
    ours = np.empty_like(yuv)
    to_rgb(yuv, picture.planes.to_rgb, ours)
    twin = full.to_ndarray(format="rgb24", src_colorspace="ITU709" if full.height >= 720 else "ITU601")
    np.testing.assert_allclose(ours.T, twin.reshape(-1, 3), atol=1)


@pytest.mark.parametrize(("side", "top"), [(0, 0), (0, 14), (31, 0), (9, 20)])
def test_black_margins_are_the_lines_with_nothing_lit(picture, side, top):
    plane = np.pad(np.maximum(picture.luma, 30), ((top, top), (side, side)), constant_values=16)
    ours = np.empty((2, 2), np.float32)
    black_margins(plane, *plane.shape[::-1], 22, ours)
    twin = [(plane > 22).any(axis=axis).argmax() / plane.shape[1 - axis] for axis in (0, 1)]
    np.testing.assert_allclose(ours[:, 0], twin, rtol=1e-6)
    # The lit share comes from 32 probes, so it may be out by one at each end.
    lit_shares = np.divide(picture.luma.shape, plane.shape)
    np.testing.assert_allclose(ours[:, 1], lit_shares, atol=2 / 32)


@pytest.mark.parametrize(("near", "far"), [(40, 40), (40, 41), (40, 70), (0, 0)])
@pytest.mark.parametrize("across", [False, True])
def test_a_smooth_margin_ends_at_the_first_line_that_bends(across, near, far):
    noise = np.random.default_rng(0).integers(0, 256, (100, 64), np.uint8)
    lines = np.pad(noise, ((near, far), (0, 0)), constant_values=90)
    bends = np.flatnonzero((np.diff(lines.astype(int), 2, axis=0) != 0).mean(axis=1) > 0.5)
    margins = bends[0] + 2, len(lines) - 1 - bends[-1]
    twin = max(margins) / len(lines) if abs(margins[0] - margins[1]) < 5 else 0
    plane = lines if across else lines.T.copy()
    assert smooth_margin(plane, *plane.shape[::-1], across) == pytest.approx(twin, abs=2.1 / len(lines))


def test_only_two_pictures_woven_together_are_combed(picture):
    luma = picture.luma.copy()
    woven, dithered = luma.copy(), np.where(np.indices(luma.shape).sum(axis=0) % 2, luma // 2, luma)
    woven[1::2] = 255 - luma[1::2]
    for plane, expected in ((luma, False), (woven, True), (dithered, False)):
        levels = plane.astype(int)
        to_next, to_second, along = (
            np.abs(levels - np.roll(levels, *shift)).mean() for shift in ((1, 0), (2, 0), (1, 1))
        )
        assert is_combed(plane, *plane.shape[::-1]) == (to_next > 2 * max(to_second, along) + 2) == expected
