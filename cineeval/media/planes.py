"""A decoded frame as 8-bit 4:2:0 planes, with the matrix that takes them to RGB."""

import threading
from functools import cache
from typing import NamedTuple, cast

import numpy as np
from av import VideoFrame
from av.video.frame import PictureType
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter
from numpy.typing import NDArray

# What the rest of the product calls a decoded frame; only this package looks inside one.
Frame = VideoFrame

_HDR_TRANSFERS = (16, 18)  # PQ and HLG
_BT709 = 1  # FFmpeg's number for its matrix, transfer and primaries alike
_BT601 = 6
# Tone mapping costs more than decoding, so it is done small: enough for stills, and twice the analysis size.
_TONE_MAPPED_SIDE_PX = 768
# Untagged video of this many lines is HD, which means BT.709 whatever FFmpeg assumes.
_HD_LINES = 720
# Each matrix's weights of red and blue in luma.
_LUMA_WEIGHTS = {
    Colorspace.ITU601: (0.299, 0.114),
    Colorspace.ITU709: (0.2126, 0.0722),
    Colorspace.SMPTE240M: (0.212, 0.087),
    Colorspace.BT2020: (0.2627, 0.0593),
}
_TAGGED_MATRICES = {
    1: Colorspace.ITU709,
    4: Colorspace.ITU601,
    5: Colorspace.ITU601,
    6: Colorspace.ITU601,
    7: Colorspace.SMPTE240M,
    9: Colorspace.BT2020,
    10: Colorspace.BT2020,
}


class Planes(NamedTuple):
    """The decoder's own memory, with its padded rows: read it, and never write to it."""

    y: NDArray[np.uint8]
    u: NDArray[np.uint8]
    v: NDArray[np.uint8]
    width: int
    height: int
    black: float  # the luma of black and of white
    white: float
    to_rgb: NDArray[np.float32]

    def one_field(self) -> "Planes":
        """Every other line, as a view: each is padded with the one that is left out."""
        if self.height < 4:
            return self
        y, u, v = (
            each[: len(each) // 2 * 2].reshape(len(each) // 2, -1) for each in (self.y, self.u, self.v)
        )
        return self._replace(y=y, u=u, v=v, height=self.height // 4 * 2)


class _Reformatters(threading.local):
    """Kept, because setting one up for tone mapping takes seconds."""

    def __init__(self) -> None:
        self.tone_mapper = VideoReformatter()
        self.to_planes = VideoReformatter()
        self.to_rgb = VideoReformatter()


_reformatters = _Reformatters()


def planes_of(frame: Frame) -> Planes:
    frame = _in_standard_range(frame)
    matrix, full_range, planes = _matrix_of(frame), _is_full_range(frame), frame.planes
    if frame.format.name not in ("yuv420p", "yuvj420p") or planes[0].line_size < 0:
        color_range = ColorRange.JPEG if full_range else ColorRange.MPEG
        frame = _reformatters.to_planes.reformat(
            frame,
            format="yuv420p",
            src_colorspace=matrix,
            dst_colorspace=matrix,
            src_color_range=color_range,
            dst_color_range=color_range,
            threads=1,
        )
        planes = frame.planes
    y, u, v = map(array_of, planes)
    black, white = (0.0, 255.0) if full_range else (16.0, 235.0)
    return Planes(y, u, v, frame.width, frame.height, black, white, _rgb_matrix(matrix, full_range))


def frame_of(rgb: NDArray[np.uint8]) -> Frame:
    """A frame from RGB of shape (height, width, 3), which in memory may lie plane by plane."""
    from cineeval_kernels.yuv import to_planes  # opening a file must not wait for Numba

    height, width, _ = rgb.shape
    frame = VideoFrame(width, height, "yuv420p")
    frame.colorspace, frame.color_range = _BT601, ColorRange.JPEG
    is_planar = rgb.strides[2] > rgb.strides[1]
    flat = (rgb.transpose(2, 0, 1) if is_planar else rgb).ravel()
    y, u, v = map(array_of, frame.planes)
    to_planes(flat, is_planar, width, np.empty((2, 3, width + 1), np.uint8), y, u, v)
    return frame


def array_of(plane: VideoPlane) -> NDArray[np.uint8]:
    """The plane's own memory, with its padded rows."""
    # PyAV's planes are buffers, though its type stubs do not say so.
    return np.ndarray((plane.height, plane.line_size), np.uint8, cast(bytes, plane))


def is_intra(frame: Frame) -> bool:
    """Whether the encoder coded it afresh, with no reference to the frames round it."""
    return bool(frame.pict_type == PictureType.I)


def size_bytes_of(frame: Frame) -> int:
    return sum(plane.buffer_size for plane in frame.planes)


def rgbx_of(frame: Frame, width: int, height: int) -> NDArray[np.uint8]:
    """The frame as it is stored, resized, with shape (height, width, 4).

    With a fourth, unused byte in each pixel, FFmpeg takes half the time and Pillow needs no copy.
    """
    frame = _in_standard_range(frame)
    resized = _reformatters.to_rgb.reformat(
        frame,
        width,
        height,
        "rgba",
        src_colorspace=_matrix_of(frame),
        src_color_range=ColorRange.JPEG if _is_full_range(frame) else ColorRange.MPEG,
        dst_color_range=ColorRange.JPEG,
        interpolation=Interpolation.AREA,
        threads=1,
    )
    return np.asarray(resized.to_ndarray(), np.uint8)


def _in_standard_range(frame: Frame) -> Frame:
    if frame.color_trc not in _HDR_TRANSFERS:
        return frame
    scale = min(1.0, _TONE_MAPPED_SIDE_PX / max(frame.width, frame.height))
    width, height = (max(2, 2 * round(side * scale / 2)) for side in (frame.width, frame.height))
    return _reformatters.tone_mapper.reformat(
        frame,
        width,
        height,
        "yuv420p",
        dst_colorspace=Colorspace.ITU709,
        dst_color_trc=_BT709,
        dst_color_primaries=_BT709,
        threads=1,
    )


def _matrix_of(frame: Frame) -> Colorspace:
    is_hd = min(frame.width, frame.height) >= _HD_LINES or frame.width >= _HD_LINES * 16 // 9
    return _TAGGED_MATRICES.get(frame.colorspace, Colorspace.ITU709 if is_hd else Colorspace.ITU601)


def _is_full_range(frame: Frame) -> bool:
    if frame.color_range != ColorRange.UNSPECIFIED:
        return bool(frame.color_range == ColorRange.JPEG)
    return not frame.format.name.startswith(("yuv4", "yuva", "nv", "uyvy", "yuyv"))


@cache
def _rgb_matrix(matrix: Colorspace, full_range: bool) -> NDArray[np.float32]:
    """Red, green and blue as rows that weigh Y, U, V and 1."""
    red, blue = _LUMA_WEIGHTS[matrix]
    luma = np.array([red, 1 - red - blue, blue])
    to_yuv = np.array([luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)])
    weights = np.linalg.inv(to_yuv) * (1 if full_range else np.array([255 / 219, 255 / 224, 255 / 224]))
    return np.column_stack([weights, -weights @ (0 if full_range else 16, 128, 128)]).astype(np.float32)
