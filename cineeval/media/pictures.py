"""Still pictures, read through Pillow."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from cineeval.errors import InputError
from cineeval.media.notices import MediaError
from cineeval.media.source import MAX_PIXELS
from cineeval.media.stills import JPEG_QUALITY
from cineeval.media.viewed import BACKDROP, on_backdrop

# What its readers raise for a damaged file.
PILLOW_ERRORS = (OSError, SyntaxError, ValueError, EOFError, RuntimeError)
# Others, such as EPS, would start a program.
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "PPM", "TGA")


def open_picture(path: Path) -> Image.Image:
    """The picture with only its header read. Close it after use."""
    if path.exists() and not path.is_file():
        raise MediaError(path, "not_a_file")
    with _refusing(path):
        picture = Image.open(path, formats=_FORMATS)
    if picture.width * picture.height > MAX_PIXELS:
        picture.close()
        raise MediaError(path, "too_large")
    return picture


def read_picture(path: Path) -> Image.Image:
    """The picture, decoded and upright."""
    with open_picture(path) as picture, _refusing(path):
        ImageOps.exif_transpose(picture, in_place=True)  # loads it too
        return picture


def given_picture(given: object) -> Image.Image:
    if isinstance(given, str | os.PathLike):
        return read_picture(Path(given))
    if not isinstance(given, Image.Image):
        raise InputError(f"a {type(given).__name__} is no image: give a path or a PIL image")
    return given


def rgb_of(picture: Image.Image, backdrop: tuple[int, int, int] = BACKDROP) -> NDArray[np.uint8]:
    """Opaque RGB, with shape (height, width, 3)."""
    if picture.mode.startswith("I"):  # 16-bit grey, which convert() would clip to white
        picture = picture.convert("I").point(lambda level: level / 256)
    elif picture.mode == "F" and np.max(np.asarray(picture)) < 2:  # from 0 to 1, which it would leave black
        picture = picture.point(lambda level: level * 255)
    if picture.has_transparency_data:
        return on_backdrop(np.asarray(picture.convert("RGBA")), backdrop)
    return np.asarray(picture if picture.mode == "RGB" else picture.convert("RGB"))


def jpeg_of(picture: Image.Image, side_px: int) -> bytes:
    """No larger than `side_px` either way, and without the picture's metadata."""
    opaque, saved = Image.fromarray(rgb_of(picture)), io.BytesIO()
    opaque.thumbnail((side_px, side_px), Image.Resampling.LANCZOS)
    opaque.save(saved, "JPEG", quality=JPEG_QUALITY)
    return saved.getvalue()


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except Image.DecompressionBombError as error:
        raise MediaError(path, "too_large") from error
    except (FileNotFoundError, PermissionError) as error:
        raise MediaError.from_os_error(path, error) from error
    except PILLOW_ERRORS as error:
        raise MediaError(path, "not_a_picture") from error
