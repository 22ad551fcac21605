"""The text that a file carries about itself, where generators leave their prompts."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from PIL import ExifTags, Image

from cineeval.media.notices import MediaError
from cineeval.media.pictures import PILLOW_ERRORS, open_picture
from cineeval.media.probing import picture_files
from cineeval.media.sources.container import open_container

# The eight bytes that open an EXIF UserComment name its encoding.
_COMMENT_ENCODINGS = {b"UNICODE\0": "utf-16-be", b"ASCII\0\0\0": "utf-8", bytes(8): "utf-8"}
_APNG_TEXT_CHUNK = b"comf"  # ComfyUI's own, laid out as tEXt is
_COMFY_NAMES = ("prompt", "workflow")


def read_tags(path: Path) -> dict[str, str]:
    """The tags of a file, or of a folder's first picture, by name in lower case. No frame is decoded.

    A file that cannot be read has none.
    """
    if path.is_dir():
        return next((read_tags(picture) for picture in picture_files(path)), {})
    tags: dict[str, str] = {}
    with suppress(*PILLOW_ERRORS), open_picture(path) as picture:
        for name, text in _picture_tags(picture, path):
            tags.setdefault(name.lower(), text)
        return tags
    with suppress(MediaError), open_container(path) as container:
        for owner in (container, *container.streams):
            for name, text in owner.metadata.items():
                tags.setdefault(name.lower(), text)
    return tags


def _picture_tags(picture: Image.Image, path: Path) -> Iterator[tuple[str, str]]:
    if picture.format == "PNG":
        yield from _png_tags(path)
    for name, value in picture.info.items():
        if isinstance(value, str) or (name == "comment" and isinstance(value, bytes)):
            yield str(name), _text(value)
    if "exif" in picture.info:
        exif = picture.getexif()
        for number, value in (*exif.items(), *exif.get_ifd(ExifTags.IFD.Exif).items()):
            if isinstance(value, str | bytes):
                # ComfyUI writes "prompt:{...}" and "workflow:{...}" as the camera's model and make.
                # Pillow has read the bytes of a string as Latin-1.
                text = _text(value.encode("latin-1", "replace") if isinstance(value, str) else value)
                name, _, rest = text.partition(":")
                is_comfy = name.lower() in _COMFY_NAMES and rest.lstrip().startswith("{")
                yield (name, rest) if is_comfy else (ExifTags.TAGS.get(number, str(number)), text)


def _png_tags(path: Path) -> Iterator[tuple[str, str]]:
    """Text that follows the first picture, which Pillow reaches only by decoding every frame."""
    with path.open("rb") as file:
        end = file.seek(0, 2)
        at = 8
        while at + 8 <= end:
            file.seek(at)
            length, kind = int.from_bytes(file.read(4)), file.read(4)
            if kind in (b"tEXt", _APNG_TEXT_CHUNK) and at + length < end:
                name, _, text = file.read(length).partition(b"\0")
                yield name.decode("latin-1"), text.decode("latin-1")
            at += length + 12


def _text(value: str | bytes) -> str:
    if isinstance(value, str):
        return value
    encoding = _COMMENT_ENCODINGS.get(value[:8])
    return (value[8:] if encoding else value).decode(encoding or "utf-8", "replace").rstrip("\0")
