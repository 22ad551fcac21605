"""A picture as a viewer sees it: what is transparent laid on a backdrop, and one field of two."""

from functools import cache

import numpy as np
from av import VideoFormat, VideoFrame
from numpy.typing import NDArray

from cineeval.media.planes import array_of, rgbx_of

# Mid-grey, on which neither a white nor a black subject vanishes.
BACKDROP = (128, 128, 128)
_OPAQUE = 0xFF000000  # and above, for a pixel of RGBA read as one little-endian number


def as_viewed(frame: VideoFrame) -> VideoFrame:
    """The frame itself, unless it is interlaced or has transparency."""
    seen = _one_field(frame) if frame.interlaced_frame else frame
    if _may_be_clear(frame.format.name):
        rgba = np.ascontiguousarray(rgbx_of(seen, seen.width, seen.height))
        if rgba.view("<u4").min() < _OPAQUE:
            seen = VideoFrame.from_ndarray(on_backdrop(rgba), "rgb24")
    if seen is not frame:
        seen.pts, seen.pict_type = frame.pts, frame.pict_type
    return seen


def on_backdrop(rgba: NDArray[np.uint8], backdrop: tuple[int, int, int] = BACKDROP) -> NDArray[np.uint8]:
    """RGB from RGBA. What lies under a clear pixel is anything at all, and would invent cuts and moves."""
    from PIL import Image

    picture = Image.fromarray(rgba)
    flat = Image.new("RGB", picture.size, backdrop)
    flat.paste(picture, mask=picture)
    return np.asarray(flat)


@cache
def _may_be_clear(format_name: str) -> bool:
    pixels = VideoFormat(format_name)
    return pixels.has_palette or any(component.is_alpha for component in pixels.components)


def _one_field(frame: VideoFrame) -> VideoFrame:
    """Every other line. The two fields are two moments, and a cut between them would read as a dissolve."""
    if frame.height < 4 or frame.format.has_palette or frame.planes[0].line_size < 0:
        return frame
    field = VideoFrame(frame.width, frame.height // 4 * 2, frame.format.name)
    field.colorspace, field.color_range = frame.colorspace, frame.color_range
    field.color_trc, field.color_primaries = frame.color_trc, frame.color_primaries
    for whole, half in zip(frame.planes, field.planes, strict=True):
        lines, kept = array_of(whole), array_of(half)
        width_bytes = min(whole.line_size, half.line_size)
        kept[:, :width_bytes] = lines[: 2 * half.height : 2, :width_bytes]
    return field
