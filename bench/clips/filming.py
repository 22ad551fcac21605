"""Filming a still with a moving camera, to a fraction of a pixel."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from bench.clips.scenes import Image, scene

SIZE = (320, 180)
# A row per frame: right and down in frame diagonals, the logarithm of the zoom, clockwise roll in radians.
CameraPath = NDArray[np.float64]

# Frames are sampled from a picture twice as fine, so that their sharpness is the same at any offset.
_OVERSAMPLING = 2
_NEAR_LAYER_SHARE = 0.3


@dataclass(frozen=True)
class Subject:
    """A textured ellipse that passes the centre of the frame at mid-shot, whatever the camera does."""

    area: float = 0.1  # share of the frame
    right: float = 0.2  # travel over the whole shot, in frame diagonals
    down: float = 0.0


def camera_path(
    frames: int,
    *,
    right: float = 0.0,
    down: float = 0.0,
    zoom: float = 1.0,
    roll_degrees: float = 0.0,
    shake: float = 0.0,
    eased: bool = False,
    fps: float = 24.0,
    seed: int = 0,
) -> CameraPath:
    """A move given by its totals over the shot: `right` and `down` in diagonals, `zoom=1.1` for 10% in.

    `shake` is a hand's sway (0.5-3 Hz at `fps`) as an RMS in diagonals; 0.004 is plainly handheld.
    """
    progress = np.linspace(0, 1, frames)
    if eased:
        progress = (1 - np.cos(np.pi * progress)) / 2
    path = np.outer(progress - 0.5, [right, down, np.log(zoom), np.radians(roll_degrees)])
    if shake:
        rng = np.random.default_rng([seed, 2])
        hertz = np.geomspace(0.5, 3, 6) * rng.uniform(0.85, 1.15, (4, 6))
        phases = 2 * np.pi * (np.arange(frames)[:, None, None] / fps * hertz + rng.random((4, 6)))
        sway = (np.sin(phases) / np.sqrt(hertz)).sum(axis=2) / np.sqrt((1 / hertz).sum(axis=1))
        path += shake * sway * [1, 1, 0, 0.7]
    return path


def film(
    still: Image,
    path: CameraPath,
    size: tuple[int, int] = SIZE,
    *,
    subject: Subject | None = None,
    parallax: float = 0.0,
    gain: float = 1.0,
    noise: float = 0.0,
    view: float = 0.8,
    seed: int = 0,
) -> Iterator[Image]:
    """An RGB frame of `size` for each row of `path`.

    At rest the frame shows `view` of the still's width or height; past its edges the still is mirrored.
    `parallax` adds near objects that shift and grow that many times as fast as the rest. `gain` scales the
    light, and `noise` is the sensor's standard deviation in grey levels.
    """
    rng = np.random.default_rng([seed, 3])
    width, height = size
    world = _oversampled(still, max(width / still.shape[1], height / still.shape[0]) / view)
    if subject or parallax:
        front = _oversampled(scene(int(rng.integers(2**31)), size, sky=0), 1)
        near = np.dstack([front, _blobs(rng, front)])
        body = np.dstack([front, _ellipse(front, subject.area if subject else 0)])
    if noise:
        grain = (
            (noise * rng.standard_normal((2 * height, 2 * width, 1))).round().astype(np.int16).repeat(3, 2)
        )

    for pose, progress in zip(path, np.linspace(-0.5, 0.5, len(path)), strict=True):
        frame = _shoot(world, pose, size, cv2.BORDER_REFLECT)
        if parallax:
            frame = _over(
                frame, _shoot(near, pose * [parallax, parallax, parallax, 1], size, cv2.BORDER_REFLECT)
            )
        if subject:
            place = -progress * np.array([subject.right, subject.down, 0, 0])
            frame = _over(frame, _shoot(body, place, size, cv2.BORDER_CONSTANT))
        if gain != 1:
            frame = cv2.convertScaleAbs(frame, alpha=gain)
        if noise:
            top, left = rng.integers(height), rng.integers(width)
            frame = cv2.add(frame, grain[top : top + height, left : left + width], dtype=cv2.CV_8U)
        yield frame


def _oversampled(still: Image, scale: float) -> Image:
    scale *= _OVERSAMPLING
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cv2.GaussianBlur(cv2.resize(still, None, fx=scale, fy=scale, interpolation=method), (3, 3), 0.6)


def _shoot(layer: Image, pose: NDArray[np.float64], size: tuple[int, int], border: int) -> Image:
    right, down, log_zoom, roll = pose
    step = _OVERSAMPLING * np.exp(-log_zoom + 1j * roll)
    centre = complex(layer.shape[1] - 1, layer.shape[0] - 1) / 2
    origin = centre + _OVERSAMPLING * np.hypot(*size) * complex(right, down)
    origin -= step * complex(size[0] - 1, size[1] - 1) / 2
    matrix = np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])
    return cv2.warpAffine(
        layer, matrix, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=border
    )


def _over(frame: Image, rgba: Image) -> Image:
    alpha = rgba[..., 3].astype(np.float32) / 255
    return cv2.blendLinear(cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), frame, alpha, 1 - alpha)


def _ellipse(layer: Image, area: float) -> Image:
    height, width = layer.shape[:2]
    across, down = np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height))
    # Upright like a person, as far as the frame allows.
    tall = min(0.95, 1.4 * np.sqrt(4 * area / np.pi)) + 1e-9
    wide = 4 * area / np.pi / tall + 1e-9
    return cv2.blur(255 * (np.hypot(across / wide, down / tall) < 1).astype(np.uint8), (3, 3))


def _blobs(rng: np.random.Generator, layer: Image) -> Image:
    field = cv2.resize(rng.random((4, 7), np.float32), layer.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    return cv2.blur(255 * (field < np.quantile(field, _NEAR_LAYER_SHARE)).astype(np.uint8), (3, 3))
