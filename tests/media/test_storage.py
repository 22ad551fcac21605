"""One film measures the same however it is stored."""

from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

from tests.media.stored import BT709, BT2020, HLG, PQ, as_hdr, resized, seen, store, two_shots

HDR = {"pix_fmt": "yuv420p10le", "matrix": BT2020}
FORMS = {
    "10-bit.mp4": {"pix_fmt": "yuv420p10le"},
    "full-range.mp4": {"full_range": True},
    "422.mp4": {"pix_fmt": "yuv422p"},
    "444-10-bit-full.mp4": {"pix_fmt": "yuv444p10le", "full_range": True},
    "709.mp4": {"matrix": BT709},
    "untagged.mp4": {"tagged": False},
    "untagged-720p.mp4": {"size": (1280, 720), "matrix": BT709, "tagged": False},
    "90p.mp4": {"size": (160, 90)},
    "pq.mp4": {**HDR, "transfer": PQ},
    "hlg.mp4": {**HDR, "transfer": HLG},
    "dithered.gif": {"codec": "gif", "pix_fmt": "rgb8"},
    "animated.apng": {"codec": "apng", "pix_fmt": "rgb24", "options": {"compression_level": "0"}},
    "bottom-up.avi": {"codec": "rawvideo", "pix_fmt": "bgr24"},
    "raw.y4m": {"codec": "rawvideo"},
    "hevc.mov": {"codec": "libx265"},
    "vp9.webm": {"codec": "libvpx-vp9"},
    "av1.mkv": {"codec": "libsvtav1"},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj420p", "full_range": True},
    **{f"b-frames.{suffix}": {"options": {"bf": "3", "g": "12"}} for suffix in ("avi", "flv", "ts")},
    **{f"mpeg2.{suffix}": {"codec": "mpeg2video"} for suffix in ("mpg", "mxf")},
    "wmv2.wmv": {"codec": "wmv2"},
    "vp8.ogv": {"codec": "libvpx"},
}
# Each display matrix, and the stored pixels that it shows upright.
TURNS = {
    (0, 1, -1, 0): np.rot90,
    (0, -1, 1, 0): lambda rgb: np.rot90(rgb, -1),
    (-1, 0, 0, -1): lambda rgb: rgb[::-1, ::-1],
    (-1, 0, 0, 1): np.fliplr,
    (1, 0, 0, -1): np.flipud,
    (0, 1, 1, 0): lambda rgb: rgb.swapaxes(0, 1),
    (0, -1, -1, 0): lambda rgb: rgb.swapaxes(0, 1)[::-1, ::-1],
}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    analysis, _ = seen(store(tmp_path_factory.mktemp("plain") / "plain.mp4", two_shots()))
    assert [(shot.start_frame, shot.camera.move) for shot in analysis.shots] == [(0, "right"), (25, "in")]
    return analysis


def assert_measures_as(plain, path, size=(320, 180)):
    analysis, still = seen(path)
    video = analysis.video
    assert (video.width, video.height, video.frames, video.duration) == (*size, 50, 2)
    assert analysis.warnings == analysis.defects == []
    for shot, expected in zip(analysis.shots, plain.shots, strict=True):
        assert (shot.start_frame, shot.camera.moves) == (expected.start_frame, expected.camera.moves)
        assert shot.camera.speed == pytest.approx(expected.camera.speed, rel=0.03)
        assert shot.light.brightness == pytest.approx(expected.light.brightness, abs=0.01)
        assert shot.light.local_contrast == pytest.approx(expected.light.local_contrast, abs=0.01)
        assert shot.light.red_blue_ratio == pytest.approx(expected.light.red_blue_ratio, rel=0.02)
        assert shot.light.light_ratio == pytest.approx(expected.light.light_ratio, rel=0.12)
        assert shot.focus.depth == expected.focus.depth
        assert shot.composition.symmetry == pytest.approx(expected.composition.symmetry, abs=0.02)
        assert shot.composition.balance == pytest.approx(expected.composition.balance, abs=0.02)
    assert still.shape[1] / still.shape[0] == 16 / 9
    # In coarse blocks, where dither averages out and a wrong matrix or range does not.
    ours, original = (each.astype(int) for each in resized([still, two_shots()[0]], (16, 9)))
    assert np.abs(ours - original).max() <= 6


@pytest.mark.parametrize("name", FORMS)
def test_any_pixel_format_codec_or_size(plain, tmp_path, monkeypatch, name):
    monkeypatch.setenv("SVT_LOG", "0")
    form = dict(FORMS[name])
    size = form.pop("size", (320, 180))
    frames = two_shots(size)
    if "transfer" in form:
        frames = [as_hdr(rgb, form["transfer"]) for rgb in frames]
    assert_measures_as(plain, store(tmp_path / name, frames, **form), size)


@pytest.mark.parametrize("matrix", TURNS, ids=str)
def test_a_pan_stored_sideways_or_mirrored_is_the_same_pan(plain, tmp_path, matrix):
    frames = [TURNS[matrix](rgb) for rgb in two_shots()]
    assert_measures_as(plain, store(tmp_path / "turned.mp4", frames, display=matrix))


def test_wide_pixels_in_a_turned_frame(plain, tmp_path):
    frames = [np.rot90(rgb) for rgb in resized(two_shots(), (320, 120))]
    path = store(tmp_path / "anamorphic.mp4", frames, display=(0, 1, -1, 0), pixel_aspect=Fraction(3, 2))
    assert_measures_as(plain, path)


def test_a_change_of_size_and_depth_in_mid_shot(plain, tmp_path):
    first = store(tmp_path / "first.ts", two_shots()[:12])
    rest = store(tmp_path / "rest.ts", resized(two_shots()[12:], (640, 360)), pix_fmt="yuv444p10le")
    first.write_bytes(first.read_bytes() + rest.read_bytes())
    assert_measures_as(plain, first)


def test_an_animated_webp_is_read(plain, tmp_path):
    path = tmp_path / "animated.webp"
    first, *rest = map(Image.fromarray, two_shots())
    first.save(path, save_all=True, append_images=rest, duration=40, quality=95, method=0)
    assert_measures_as(plain, path)
