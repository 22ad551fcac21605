"""Frames in memory, as NumPy, PyTorch, diffusers and Pillow hand them over."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
from av import AudioFrame, VideoFrame
from numpy.typing import NDArray
from PIL import Image

from cineeval.errors import InputError
from cineeval.media.pictures import rgb_of
from cineeval.media.planes import frame_of
from cineeval.media.source import Source
from cineeval.media.sources.numbered import NumberedDecoder, numbered_source
from cineeval.media.viewed import on_backdrop

# A decoder's output that was not clamped strays this far outside 0 to 1.
MAX_OVERSHOOT = 0.05

_CHANNELS = (1, 3, 4)
_WANTED = "give an array as THWC or TCHW, or a list of PIL images"


@dataclass(frozen=True, eq=False)
class MemoryFootage:
    pictures: Sequence[Image.Image | NDArray[Any]]  # an array's shape is (height, width, channels)

    def decoder(self, *, threads: int = 1) -> AbstractContextManager[NumberedDecoder]:
        return nullcontext(NumberedDecoder(len(self.pictures), self._frame_at))

    def sound(self, seek_s: float | None) -> Iterator[AudioFrame]:
        return iter(())

    def _frame_at(self, number: int) -> VideoFrame:
        picture = self.pictures[number]
        if isinstance(picture, Image.Image):
            return frame_of(rgb_of(picture))
        pixels = picture if picture.dtype == np.uint8 else _as_bytes(picture, number)
        if pixels.shape[2] == 4:
            pixels = on_backdrop(pixels)
        elif pixels.shape[2] == 1:
            pixels = pixels.repeat(3, axis=2)
        return frame_of(pixels)


def probe_frames(frames: object, fps: float | None) -> Source:
    pictures = _pictures_of(frames)
    return numbered_source(MemoryFootage(pictures), None, [0] * len(pictures), fps, [])


def _pictures_of(frames: object) -> Sequence[Image.Image | NDArray[Any]]:
    if _is_array(frames):
        video = _as_array(frames)
        if video.ndim == 5:
            return _pictures_of(_only_video(video))
        return _channels_last(list(video) if video.ndim else [], video.shape)
    if not isinstance(frames, Iterable) or isinstance(frames, bytes | dict):
        raise InputError(f"frames: a {type(frames).__name__} is no video; give a path, or {_WANTED[5:]}")
    items = list(frames)
    if not items:
        raise InputError("frames: there are none")
    if all(isinstance(item, Image.Image) for item in items):
        return items
    if isinstance(items[0], list | tuple) or len(getattr(items[0], "shape", ())) == 4:
        return _pictures_of(_only_video(items))
    if strangers := [item for item in items if not _is_array(item)]:
        raise InputError(f"frames: the list holds a {type(strangers[0]).__name__}; {_WANTED}")
    arrays = [_as_array(item) for item in items]
    if unlike := [each.shape for each in arrays if each.shape != arrays[0].shape]:
        raise InputError(f"frames: their shapes differ: {arrays[0].shape} and {unlike[0]}")
    return _channels_last(arrays, (len(arrays), *arrays[0].shape))


def _is_array(value: object) -> bool:
    return hasattr(value, "__array__") or hasattr(value, "detach")


def _as_array(tensor: Any) -> NDArray[Any]:
    """A tensor may carry a gradient, lie on a GPU, or be of a type that NumPy lacks, such as bfloat16."""
    for step in ("detach", "cpu"):
        tensor = getattr(tensor, step)() if hasattr(tensor, step) else tensor
    if "bfloat16" in str(getattr(tensor, "dtype", "")) and hasattr(tensor, "float"):
        tensor = tensor.float()
    return np.asarray(tensor if hasattr(tensor, "__array__") else tensor.numpy())


def _only_video(batch: Sequence[object] | NDArray[Any]) -> object:
    if len(batch) != 1:
        shape = f" (shape {batch.shape})" if isinstance(batch, np.ndarray) else ""
        raise InputError(f"frames: a batch of {len(batch)} videos{shape}; give one at a time, as frames[0]")
    return batch[0]


def _channels_last(arrays: list[NDArray[Any]], shape: tuple[int, ...]) -> list[NDArray[Any]]:
    if len(shape) != 4 or 0 in shape:
        raise InputError(f"frames: shape {shape} is not that of a video; {_WANTED}")
    is_last, is_first = shape[3] in _CHANNELS, shape[1] in _CHANNELS
    if is_last and is_first:
        raise InputError(f"frames: shape {shape} is ambiguous: it could be THWC or TCHW; give PIL images")
    if shape[0] == 3 and not is_last and shape[1] != 3:
        raise InputError(f"frames: shape {shape} looks like CTHW; swap its first two axes to give TCHW")
    if not (is_last or is_first):
        raise InputError(f"frames: shape {shape} has no axis of 1, 3 or 4 channels; {_WANTED}")
    for dtype in {each.dtype for each in arrays}:
        if dtype != np.uint8 and dtype.kind != "f":
            raise InputError(f"frames: the range of {dtype} is ambiguous; give uint8, or floats from 0 to 1")
    if arrays[0].dtype == np.uint8 and all(each.max() <= 1 for each in arrays) and any(map(np.any, arrays)):
        raise InputError("frames: the range is ambiguous: uint8 with only 0 and 1; multiply by 255 first")
    return arrays if is_last else [each.transpose(1, 2, 0) for each in arrays]


def _as_bytes(picture: NDArray[Any], number: int) -> NDArray[np.uint8]:
    """Checked as each frame is read, while it is in the processor's cache."""
    from cineeval_kernels.yuv import to_bytes

    is_planar = picture.strides[2] > picture.strides[1]
    levels = np.ascontiguousarray(picture.transpose(2, 0, 1) if is_planar else picture, np.float32)
    pixels = np.empty(levels.shape, np.uint8)
    if not to_bytes(levels.ravel(), MAX_OVERSHOOT, pixels.ravel()):
        return pixels.transpose(1, 2, 0) if is_planar else pixels
    low, high = float(levels.min()), float(levels.max())
    if not np.isfinite(low + high):
        raise InputError(f"frames: frame {number} holds {'NaN' if np.isnan(low) else 'infinity'}")
    raise InputError(
        f"frames: floats must be in the range 0 to 1, but frame {number} runs from {low:.3g} to "
        f"{high:.3g}; from -1 to 1 give frames / 2 + 0.5, and from 0 to 255 give frames / 255"
    )
