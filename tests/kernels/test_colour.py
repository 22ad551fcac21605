"""F1, F5 and F6 against the formulas in plain OpenCV."""

import cv2
import numpy as np
import pytest

from bench import plain
from cineeval.measure.features.palette import palette_of, sample_pixels
from cineeval.media.planes import frame_of, planes_of
from cineeval_kernels import histogram, light
from cineeval_kernels.kmeans import refine_clusters
from cineeval_kernels.yuv import to_bytes


def hue_saturation(rgb_planes):
    flat = rgb_planes.reshape(3, -1)
    hues, saturations = np.empty((2, flat.shape[1]), np.int32)
    histogram.hue_saturation(flat, hues, saturations)
    return hues, saturations


def counts_of(hues, saturations):
    counts = np.full(histogram.BINS, -1, np.int32)
    histogram.count_bins(hues, saturations, counts)
    return counts


def test_hue_and_saturation_are_within_one_of_opencv_for_every_kind_of_colour():
    cube = np.mgrid[0:256:5, 0:256:5, 0:256:5].astype(np.uint8).reshape(3, -1)
    hues, saturations = hue_saturation(cube)
    twin = cv2.cvtColor(cube.T[None].copy(), cv2.COLOR_RGB2HSV)[0].astype(int)
    assert hues.min() == 0 and hues.max() == 179
    assert np.abs((hues - twin[:, 0] + 90) % 180 - 90).max() <= 1
    assert np.abs(saturations - twin[:, 1]).max() <= 1


def test_bins_are_exactly_those_of_opencv(picture):
    hsv = cv2.cvtColor(picture.rgb(), cv2.COLOR_RGB2HSV)
    twin = cv2.calcHist([hsv], [0, 1], None, [50, 60], [0, 180, 0, 256])
    hues, saturations = (hsv[..., plane].ravel().astype(np.int32) for plane in (0, 1))
    np.testing.assert_array_equal(counts_of(hues, saturations), twin.ravel())


@pytest.mark.parametrize("swap_colours", [False, True])
def test_correlation_is_within_a_hundredth_of_f1(pair, swap_colours):
    first, second = pair[0].rgb(), pair[1].rgb()[..., [0, 2, 1] if swap_colours else [0, 1, 2]]
    ours = histogram.correlate(
        *(counts_of(*hue_saturation(rgb.transpose(2, 0, 1).copy())) for rgb in (first, second))
    )
    twin = plain.correlation(*(plain.histogram(rgb[..., ::-1].copy()) for rgb in (first, second)))
    assert ours == pytest.approx(twin, abs=0.01)


def test_a_flat_histogram_correlates_as_in_opencv():
    flat, other = np.ones(histogram.BINS, np.int32), np.arange(histogram.BINS, dtype=np.int32)
    assert histogram.correlate(flat, other) == plain.correlation(np.float32(flat), np.float32(other))


def test_light_statistics_are_within_half_a_percent_of_f5(picture):
    ours = np.empty(light.STATISTICS, np.float32)
    light.light_statistics(picture.rgb_planes(128), np.full(256, -1, np.int32), ours)
    twin = plain.light(picture.bgr(128))
    measured = {
        "brightness": ours[light.VALUE] / 255,
        "red_blue_ratio": ours[light.RED] / ours[light.BLUE],
        "global_contrast": ours[light.GREY_RANGE] / 255,
        "local_contrast": ours[light.GREY_STD] / 255,
        "light_ratio": ours[light.BRIGHTEST_FIFTH] / ours[light.DARKEST_FIFTH],
    }
    assert measured == pytest.approx({name: twin[name] for name in measured}, rel=0.005)
    ninths = [patch.mean() for row in plain.cells(picture.grey(128), 3) for patch in row]
    np.testing.assert_allclose(ours[light.NINTHS :], ninths, rtol=0.005)


def test_clusters_end_within_half_a_level_of_lloyds_rounds_in_numpy(picture):
    planes = picture.rgb_planes(64).reshape(3, -1).astype(np.float32)
    colours = np.unique(planes.T, axis=0)
    twin = colours[np.linspace(0, len(colours) - 1, 5).astype(int)] + np.float32([0.11, 0.23, 0.37])
    ours, labels = twin.copy(), np.full(planes.shape[1], -1, np.int32)
    refine_clusters(planes, ours, labels, np.empty((5, 4), np.float32))
    for _ in range(20):
        nearest = np.square(planes.T[:, None] - twin).sum(axis=2).argmin(axis=1)
        twin = np.array([planes.T[nearest == cluster].mean(axis=0) for cluster in range(5)])
    np.testing.assert_allclose(ours, twin, atol=0.5)
    assert (labels == nearest).mean() > 0.99


def test_the_palette_fits_the_picture_within_a_fifth_of_opencvs_best_of_three(picture):
    pixels = picture.rgb(64).reshape(-1, 1, 3).astype(float)

    def rms_error(colours):
        return np.sqrt(np.square(pixels - colours).sum(axis=2).min(axis=1).mean())

    ours = palette_of(sample_pixels(picture.rgb_planes(64)[None], np.arange(1)))
    twin = plain.palette(picture.bgr(64))
    assert rms_error([swatch.rgb for swatch in ours]) < 1.2 * rms_error([swatch["rgb"] for swatch in twin])
    assert sum(swatch.weight for swatch in ours) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("is_planar", [False, True])
@pytest.mark.parametrize("shape", [(36, 64), (7, 33), (1, 1)])
def test_planes_from_rgb_are_those_of_jpeg(shape, is_planar):
    rgb = np.random.default_rng(0).choice(np.uint8([0, 40, 200, 255]), (*shape, 3))
    rgb[:2, :2] = 0, 0, 255  # where U would overflow
    planes = planes_of(frame_of(rgb.transpose(2, 0, 1).copy().transpose(1, 2, 0) if is_planar else rgb))
    luma, red, blue = cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb).transpose(2, 0, 1).astype(float)
    np.testing.assert_allclose(planes.y[:, : shape[1]], luma, atol=1)
    for ours, whole in ((planes.u, blue), (planes.v, red)):
        even = np.pad(whole, [(0, side % 2) for side in shape], "edge")
        twin = even.reshape(len(even) // 2, 2, -1, 2).mean(axis=(1, 3))
        np.testing.assert_allclose(ours[:, : twin.shape[1]], twin, atol=1.5)


def test_floats_are_rounded_to_bytes_and_strays_counted():
    levels, ours = np.linspace(-0.04, 1.04, 999, dtype=np.float32), np.empty(999, np.uint8)
    assert to_bytes(levels, 0.05, ours) == 0
    np.testing.assert_allclose(ours, levels.clip(0, 1) * 255, atol=0.501)
    levels[[3, 500, 700, 998]] = np.nan, -0.06, 1.06, np.inf
    assert to_bytes(levels, 0.05, ours) == 4
