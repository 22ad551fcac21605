"""The JSON files that the product writes and opens again. Each carries a format number."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from cineeval.errors import InputError
from cineeval.files import read_text, require_format, write_atomically

Document = TypeVar("Document", bound=BaseModel)

MAX_DOCUMENT_BYTES = 16 * 2**20  # for those that list settings, and do not grow with a video


class _Numbered(BaseModel):
    format: int | None = None


def read_document(path: Path, model: type[Document], *, max_bytes: int = MAX_DOCUMENT_BYTES) -> Document:
    """The default of the model's `format` is the newest that it can read."""
    text = read_text(path, max_bytes=max_bytes)
    try:
        # The number first: a newer file may differ in any other key.
        require_format(path, _Numbered.model_validate_json(text).format, model.model_fields["format"].default)
        return model.model_validate_json(text)
    except ValidationError as error:
        raise InputError.from_validation(path, error) from error


def write_document(path: Path, document: BaseModel) -> None:
    write_atomically(path, document.model_dump_json(indent=2) + "\n")
