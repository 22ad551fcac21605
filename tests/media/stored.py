"""One short film, and the ways in which cameras and encoders store it."""

import io
from fractions import Fraction
from functools import cache

import av
import numpy as np
from PIL import Image

from bench.clips import camera_path, film, scene
from cineeval.measure.pipeline import measure

FPS = 25  # whole hundredths of a second, as GIF needs
SHOT_FRAMES = 25
BT709, BT601, BT2020, UNTAGGED = 1, 6, 9, 2
PQ, HLG = 16, 18
_MATRIX_NAMES = {BT709: "ITU709", BT601: "ITU601", BT2020: "BT2020"}
_OPTIONS = {
    "libx264": {"preset": "ultrafast", "crf": "14"},
    "libx265": {"preset": "ultrafast", "crf": "14", "x265-params": "log-level=none:pools=none"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "crf": "14", "b": "0"},
    "libsvtav1": {"preset": "12", "crf": "14"},
}
_BITS_PER_PIXEL = 2  # for encoders with no constant quality


@cache
def two_shots(size=(320, 180)):
    """A pan to the right, a cut, and a push in."""
    moves = {3: {"right": 0.12}, 8: {"zoom": 1.15}}
    return [
        frame
        for seed, move in moves.items()
        for frame in film(scene(seed), camera_path(SHOT_FRAMES, **move), size)
    ]


def store(
    path,
    frames,
    *,
    codec="libx264",
    pix_fmt="yuv420p",
    matrix=BT601,
    tagged=True,
    full_range=False,
    transfer=None,
    display=None,
    pixel_aspect=None,
    container_format=None,
    options=None,
    container_options=None,
):
    """Encode RGB frames. `display` is a, b, c and d of the display matrix."""
    with (
        path.open("wb") as file,
        av.open(file, "w", format=container_format, options=container_options or {}) as container,
    ):
        stream = container.add_stream(codec, FPS, options=_OPTIONS.get(codec, {}) | (options or {}))
        encoder = stream.codec_context
        encoder.height, encoder.width = frames[0].shape[:2]
        encoder.pix_fmt = pix_fmt
        encoder.thread_count = 1
        if codec not in _OPTIONS:
            encoder.bit_rate = _BITS_PER_PIXEL * encoder.width * encoder.height * FPS
        conversion = {"dst_colorspace": _MATRIX_NAMES[matrix], "dst_color_range": 1 + full_range}
        if pix_fmt.startswith("yuv"):
            encoder.colorspace, encoder.color_range = (matrix, 1 + full_range) if tagged else (UNTAGGED, 0)
        else:
            conversion = {}
        if transfer:
            encoder.color_trc, encoder.color_primaries = transfer, BT2020
        if display:
            a, b, c, d = (each << 16 for each in display)
            stream.set_display_matrix([a, b, 0, c, d, 0, 0, 0, 1 << 30])
        if pixel_aspect:
            encoder.sample_aspect_ratio = pixel_aspect
        for number, rgb in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), _FORMATS[rgb.dtype.name])
            frame = frame.reformat(format=pix_fmt, threads=1, **conversion)
            frame.pts, frame.time_base = number, Fraction(1, FPS)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


_FORMATS = {"uint8": "rgb24", "uint16": "rgb48le"}
_BT709_TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
_REFERENCE_WHITE_NITS = 203


def as_hdr(rgb, transfer):
    """An ordinary picture placed in an HDR signal, as BT.2408 has it: white at 203 nits."""
    nits = (rgb / 255) ** 2.4 @ _BT709_TO_BT2020.T * _REFERENCE_WHITE_NITS
    if transfer == PQ:
        power = (nits / 10_000) ** 0.1593017578125
        signal = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    else:
        luminance = np.maximum(nits @ (0.2627, 0.678, 0.0593) / 1000, 1e-9)[..., None]
        light = nits / 1000 * luminance ** (-0.2 / 1.2)
        above = 0.17883277 * np.log(np.maximum(12 * light - 0.28466892, 1e-9)) + 0.55991073
        signal = np.where(light <= 1 / 12, np.sqrt(3 * light), above)
    return (signal * 65535).round().astype(np.uint16)


def seen(path, frame=0):
    """The analysis of a file, and one of its stills as RGB."""
    with measure(path, still_side_px=320) as measured:
        jpeg = measured.stills([frame], 320)[0].jpeg
        return measured.analysis, np.asarray(Image.open(io.BytesIO(jpeg)))


def resized(frames, size):
    return [np.asarray(Image.fromarray(rgb).resize(size, Image.Resampling.BICUBIC)) for rgb in frames]
