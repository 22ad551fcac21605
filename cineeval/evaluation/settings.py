"""How a video is evaluated, apart from its brief and the rubric."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Protocol, Self, get_args

from cineeval.errors import InputError
from cineeval.judge.settings import JudgeKeywords, JudgeSettings
from cineeval.phrases import Lang


class PillowImage(Protocol):
    """Named by what it can do, so that `--help` need not import Pillow."""

    def getbands(self) -> tuple[str, ...]: ...


class SharedKeywords(JudgeKeywords, total=False):
    """The keywords that one video and a batch both take."""

    lang: Lang
    gate: bool
    weights: str | None
    custom_weights: Mapping[str, object] | str | None
    category: str | None
    references: Sequence[str | Path] | str | Path
    workers: int | None
    fps: float | None


class EvaluateKeywords(SharedKeywords, total=False):
    shots: str | Path | None
    first_frame: str | Path | PillowImage | None


@dataclass(frozen=True, kw_only=True)
class Settings:
    judge: JudgeSettings = field(default_factory=JudgeSettings)
    lang: Lang = "en"  # of the prompts and the report
    gate: bool = True
    weights: str | None = None  # a preset of the rubric
    custom_weights: Mapping[str, object] | str | None = None
    category: str | None = None
    references: Sequence[str | Path] = ()  # photos of the product
    shots: str | Path | None = None  # a corrected shot list
    first_frame: str | Path | PillowImage | None = None  # the image that the video was made from
    fps: float | None = None  # of a folder of pictures, or of frames in memory
    workers: int | None = None

    def __post_init__(self) -> None:
        if self.lang not in get_args(Lang):
            raise InputError(f"lang must be en or zh, not {self.lang!r}")

    @classmethod
    def from_keywords(cls, **keywords: Any) -> Self:
        """From these fields and the judge's, side by side, as the Python API takes them."""
        keywords.setdefault("model", os.environ.get("CINEEVAL_MODEL") or None)
        if isinstance(keywords.get("references"), str | os.PathLike):
            keywords["references"] = [keywords["references"]]
        judge = {
            each.name: keywords.pop(each.name) for each in fields(JudgeSettings) if each.name in keywords
        }
        return cls(judge=JudgeSettings(**judge), **keywords)
