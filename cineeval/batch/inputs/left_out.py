"""Counting the files and prompts that make no item, so that none is dropped in silence."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Literal

from cineeval.files import printable
from cineeval.phrases import Lang, phrase

Reason = Literal["not_video", "same_clip", "linked_twice", "lone_text", "lone_pictures", "lone_prompt"]

_EXAMPLES, _MAX_EXAMPLE_CHARS = 3, 60


class LeftOut:
    def __init__(self) -> None:
        self.counts = Counter[str]()
        self._examples = defaultdict[str, list[str]](list)

    def add(self, reason: Reason, what: Path | str) -> None:
        self.counts[reason] += 1
        if self.counts[reason] <= _EXAMPLES:
            text = printable(what.as_posix()) if isinstance(what, Path) else what
            self._examples[reason].append(text[:_MAX_EXAMPLE_CHARS] + "…" * (len(text) > _MAX_EXAMPLE_CHARS))

    def warnings(self, lang: Lang) -> list[str]:
        return [
            phrase(
                f"batch.left_out.{reason}",
                lang,
                count=count,
                examples="; ".join(self._examples[reason] + ["…"] * (count > _EXAMPLES)),
            )
            for reason, count in self.counts.items()
            if reason != "same_clip"  # nothing is lost
        ]
