"""Checking an installation and its judge, for `cineeval doctor`."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class CheckupLine:
    status: Literal["ok", "warning", "failed"]
    detail: str  # for the user; holds no key
