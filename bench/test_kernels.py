"""Each kernel beside the same work in plain OpenCV or NumPy, on the same pixels and with one thread.

Most of the gain is not in these pairs, but in never making a full-size RGB frame: the "whole frame" group.
"""

from itertools import islice
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest

from bench import plain
from cineeval.measure.features.palette import palette_of, sample_pixels
from cineeval.measure.scan.bars import Bars, measure_margins
from cineeval.measure.scan.flow import FlowMeter
from cineeval.measure.scan.hot_loop import Scanner, ScanSettings
from cineeval.measure.scan.resize import Resizer
from cineeval.media.orientation import Orientation
from cineeval.media.planes import planes_of
from cineeval.media.probing import probe
from cineeval_kernels import histogram
from cineeval_kernels.difference import differences, mean_and_std
from cineeval_kernels.laplacian import gradient_grid, laplacian_grid
from cineeval_kernels.light import STATISTICS, light_statistics
from cineeval_kernels.sample import pick_pixels, to_rgb
from cineeval_kernels.similarity import fit_similarity

FRAMES = 12


@pytest.fixture(scope="module")
def given(video):
    """Frames from a quarter of the way in, and the first of them in each form that a kernel takes."""
    cv2.setNumThreads(1)
    first = max(0, min(len(probe(video).times_s) // 4, 400) - FRAMES)
    with av.open(str(video)) as container:
        frames = list(islice(container.decode(video=0), first, first + FRAMES))
    planes, bgr = planes_of(frames[0]), frames[0].to_ndarray(width=128, height=72, format="bgr24")
    thumbnails = [frame.to_ndarray(width=64, height=36, format="gray").copy() for frame in frames[:2]]
    yield SimpleNamespace(
        frames=frames,
        planes=planes,
        luma=planes.y[:, : planes.width],
        box=(0, 0, planes.width, planes.height),
        bgr=bgr,
        rgb=np.ascontiguousarray(bgr[..., ::-1].transpose(2, 0, 1)),
        detail=frames[0].to_ndarray(width=320, height=180, format="gray").copy(),
        pair=[frame.to_ndarray(width=160, height=90, format="gray").copy() for frame in frames[:2]],
        thumbnails=thumbnails,
        flow=FlowMeter(36, 64).between(*thumbnails),
    )
    cv2.setNumThreads(-1)


def shrink(given):
    resizer, out = Resizer(), np.empty((180, 320), np.uint8)
    return (
        lambda: resizer.resize(given.planes.y, out, given.box),
        lambda: cv2.resize(given.luma, (320, 180), interpolation=cv2.INTER_AREA),
    )


def small_rgb(given):
    yuv, rgb = np.empty((2, 3, 72, 128), np.uint8)

    def ours():
        pick_pixels(*given.planes[:3], given.box, yuv)
        to_rgb(yuv.reshape(3, -1), given.planes.to_rgb, rgb.reshape(3, -1))

    def twin():
        picked = [cv2.resize(plane, (128, 72), interpolation=cv2.INTER_NEAREST) for plane in given.planes[:3]]
        cv2.transform(cv2.merge(picked), given.planes.to_rgb)

    return ours, twin


def margins(given):
    return (
        lambda: measure_margins(given.planes),
        lambda: [(given.luma > 22).any(axis=axis).argmax() for axis in (0, 1)],
    )


def histogram_and_correlation(given):
    hues, saturations = np.empty((2, given.rgb[0].size), np.int32)
    counts, before = np.empty(histogram.BINS, np.int32), plain.histogram(given.bgr)

    def ours():
        histogram.hue_saturation(given.rgb.reshape(3, -1), hues, saturations)
        histogram.count_bins(hues, saturations, counts)
        histogram.correlate(counts, counts)

    return ours, lambda: plain.correlation(before, plain.histogram(given.bgr))


def light(given):
    counts, out = np.empty(256, np.int32), np.empty(STATISTICS, np.float32)
    return lambda: light_statistics(given.rgb, counts, out), lambda: plain.light(given.bgr)


def palette(given):
    pixels = sample_pixels(given.rgb[None], np.arange(1))
    return lambda: palette_of(pixels), lambda: plain.palette(pixels.T.copy())


def laplacian(given):
    columns, out = np.empty((2, 320), np.int32), np.empty((8, 8), np.float32)
    return lambda: laplacian_grid(given.detail, columns, out), lambda: plain.sharpness_grid(given.detail)


def gradient(given):
    def twin():
        across, down = np.diff(np.float32(given.detail), axis=1), np.diff(np.float32(given.detail), axis=0)
        return [[cell.mean() for cell in row] for row in plain.cells(across[1:] ** 2 + down[:, 1:] ** 2, 8)]

    sums, out = np.empty(given.detail.shape[1], np.int32), np.empty((8, 8), np.float32)
    return lambda: gradient_grid(given.detail, sums, out), twin


def farneback(given):
    meter = FlowMeter(90, 160)
    return lambda: meter.between(*given.pair), lambda: plain.flow(*given.pair)


def similarity(given):
    points = 2 * np.indices(given.flow.shape[1:], np.float32)[::-1].reshape(2, -1).T
    moved, out = points + given.flow[:2].reshape(2, -1).T, np.empty(5, np.float32)
    return lambda: fit_similarity(given.flow, out), lambda: cv2.estimateAffinePartial2D(points, moved)


def difference(given):
    before, after = given.thumbnails
    undone, places = np.empty(before.shape, np.float32), np.indices(before.shape, np.float32)[::-1]

    def ours():
        return mean_and_std(after), differences(before, after, given.flow, undone)

    def twin():
        moved = cv2.remap(after, *(places + given.flow[:2].repeat(2, 1).repeat(2, 2)), cv2.INTER_LINEAR)
        return cv2.meanStdDev(after), cv2.absdiff(before, after).mean(), cv2.absdiff(before, moved).mean()

    return ours, twin


def whole_frame(given):
    """All that the pass does to twelve frames, against F1 and F9 alone as the method has them."""
    scanner = Scanner(ScanSettings(given.planes.width, given.planes.height, Orientation(), Bars(), None))

    def twin():
        before = plain.flow_picture(given.frames[0].to_ndarray(format="bgr24"))
        for frame in given.frames:
            bgr = frame.to_ndarray(format="bgr24")
            plain.histogram(bgr)
            plain.flow(before, before := plain.flow_picture(bgr))

    return lambda: scanner.scan(given.frames, 0, np.arange(-1, FRAMES) / 24), twin


PAIRS = [shrink, small_rgb, margins, histogram_and_correlation, light, palette, laplacian, gradient]
PAIRS += [farneback, similarity, difference, whole_frame]


@pytest.mark.benchmark(max_time=0.3, warmup=True, warmup_iterations=1)
@pytest.mark.parametrize("side", ["kernel", "twin"])
@pytest.mark.parametrize("pair", PAIRS)
def test_time(benchmark, given, pair, side):
    benchmark.group = pair.__name__.replace("_", " ")
    benchmark(pair(given)[side == "twin"])
