"""Seeded still scenes with a photograph's statistics: detail at every scale, edges, a few colours."""

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]


def scene(seed: int, size: tuple[int, int] = (800, 450), *, sky: float | None = None) -> Image:
    """An RGB still of `size` (width, height); a seed gives the same layout at any size of one shape.

    `sky` is the share of the height, from the top, left as a plain gradient. By default the seed chooses.
    """
    rng = np.random.default_rng([seed, 1])
    width, height = size
    palette = _palette(rng)
    drawn_sky = rng.uniform(0.15, 0.4) * (rng.random() < 0.35)
    horizon = round(height * (drawn_sky if sky is None else sky))

    canvas = cv2.resize(palette[rng.integers(len(palette), size=(3, 4))], size, interpolation=cv2.INTER_CUBIC)
    # Large shapes first and ever smaller ones over them, as things hide one another in a real view.
    for radius in np.sort(0.3 / rng.uniform(1, 28, rng.integers(90, 260)))[::-1]:
        colour = palette[rng.integers(len(palette))] * rng.uniform(0.65, 1.3)
        _draw_shape(canvas, rng, radius * np.sqrt(width * height), colour.clip(0, 255).tolist())

    lamp = cv2.resize(rng.uniform(0.7, 1.2, (2, 3)).astype(np.float32), size, interpolation=cv2.INTER_CUBIC)
    sky_colour = rng.uniform((130, 160, 190), (190, 205, 240))
    shading = lamp * (1 + rng.uniform(0.04, 0.09) * _texture(rng, size))
    picture = canvas * shading[..., None]
    picture[:horizon] = np.linspace(0.85, 1.05, horizon)[:, None, None] * sky_colour
    return picture.clip(0, 255).astype(np.uint8)


def _palette(rng: np.random.Generator) -> Image:
    """Four neighbouring hues and two accents, from dark to light."""
    hue = rng.uniform(0, 180) + np.r_[rng.normal(0, 9, 4), rng.uniform(40, 140, 2)]
    saturation = rng.uniform(50, 170) * rng.uniform(0.4, 1.4, 6)
    value = rng.permutation(np.linspace(rng.uniform(35, 90), rng.uniform(160, 235), 6))
    hsv = np.stack([hue % 180, saturation, value], axis=-1).astype(np.uint8)
    return cv2.cvtColor(hsv[None], cv2.COLOR_HSV2RGB)[0]


def _draw_shape(canvas: Image, rng: np.random.Generator, radius: float, colour: list[float]) -> None:
    corners = rng.choice([3, 4, 4, 4, 6, 32, 32])
    angles = (np.arange(corners) + 0.5) * 2 * np.pi / corners
    stretch = np.exp(rng.normal(0, 0.5))
    outline = radius * (np.cos(angles) * stretch + 1j * np.sin(angles) / stretch)
    outline *= np.exp(1j * rng.uniform(0, np.pi) * (rng.random() < 0.6))
    points = np.stack([outline.real, outline.imag], axis=-1) + rng.random(2) * canvas.shape[1::-1]
    cv2.fillConvexPoly(canvas, (points * 16).astype(np.int32), colour, cv2.LINE_AA, shift=4)


def _texture(rng: np.random.Generator, size: tuple[int, int]) -> NDArray[np.float32]:
    """Noise with equal power in each octave, down to a grain of about two pixels."""
    width, height = size
    total = np.zeros((2, 2), np.float32)
    columns = 6
    while columns < width * 0.7:
        rows = max(2, round(columns * height / width))
        total = cv2.resize(total, (columns, rows), interpolation=cv2.INTER_CUBIC)
        total += rng.standard_normal((rows, columns), np.float32)
        columns *= 2
    return cv2.resize(total, size, interpolation=cv2.INTER_CUBIC)
