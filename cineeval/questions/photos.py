"""A product's reference photos, as a judge is sent them."""

import io
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageOps

from cineeval.errors import InputError
from cineeval.files import read_bytes
from cineeval.media.notices import MediaError

# With 30 frames, this stays under the 50 images that small servers take.
MAX_PHOTOS = 12
MAX_PHOTO_BYTES = 100 * 2**20
JPEG_QUALITY = 90
_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF")


def load_photos(paths: Sequence[str | Path], side_px: int) -> list[bytes]:
    """Each photo as a JPEG: upright, on white where it was transparent, and without its metadata."""
    if len(paths) > MAX_PHOTOS:
        raise InputError(f"{len(paths)} reference photos were given; the limit is {MAX_PHOTOS}")
    return [_load(Path(path), side_px) for path in paths]


def _load(path: Path, side_px: int) -> bytes:
    data = read_bytes(path, max_bytes=MAX_PHOTO_BYTES)
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as opened:
            opened.draft(None, (side_px, side_px))
            photo = ImageOps.exif_transpose(opened)
            if photo.mode.startswith("I"):  # 16-bit grey, which convert() would clip to white
                photo = photo.convert("I").point(lambda level: level / 256)
            photo = photo.convert("RGBA")
    except Image.DecompressionBombError as error:
        raise MediaError(path, "too_large") from error
    except (OSError, SyntaxError, ValueError) as error:
        raise MediaError(path, "not_a_picture") from error
    photo.thumbnail((side_px, side_px), Image.Resampling.LANCZOS)
    flat = Image.new("RGB", photo.size, "white")
    flat.paste(photo, mask=photo)
    saved = io.BytesIO()
    flat.save(saved, "JPEG", quality=JPEG_QUALITY)
    return saved.getvalue()
