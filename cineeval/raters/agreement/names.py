"""Telling which dimension and which item a table means, as people type them."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import PurePath

from cineeval.batch.results import ItemResult
from cineeval.rubric.loader import BUILT_IN, load_rubric
from cineeval.rubric.schema import Rubric, fold
from cineeval.score.weights import ids_by_name
from cineeval.tables import heading_key

# As in the heading `Material (1-5)`, or `外观准确度得分`.
_AFTERWORD = re.compile(r"\s*(\([\d\W满分]*\)|score|得分|评分|評分)$")
_MAX_HEADING_CHARS = 200


class DimensionNames:
    """The dimensions of a rubric or, without one, of the built-in rubrics."""

    def __init__(self, rubric: Rubric | None) -> None:
        self.rubric = rubric
        self._ids: dict[str, str] = {}
        for each in [rubric] if rubric else map(load_rubric, BUILT_IN):
            for name, key in ids_by_name(each.dimensions).items():
                self._ids[heading_key(key + name)] = self._ids[heading_key(name)] = key  # `B1 Camera move`

    def find(self, typed: str) -> str | None:
        names = (typed, _AFTERWORD.sub("", fold(typed)))
        return next(filter(None, (self._ids.get(heading_key(name)) for name in names)), None)

    def split(self, typed: str) -> tuple[str, str] | None:
        """The rater and the dimension of a heading that has both, such as `material_Li` or `张三-外观`."""
        for gap in re.finditer(r"[\W_]+", typed[:_MAX_HEADING_CHARS]):
            before, after = typed[: gap.start()], typed[gap.end() :].rstrip(")）]")
            # A film id is no sign of one: `rater A1`.
            for rater, dimension in ((after, before), (before, after)):
                if rater and self.find(dimension) and not (self.rubric is None and dimension[-1].isdigit()):
                    return rater, dimension
        return None


class ItemNames:
    """A batch's ids. People also write the video's file name, and spreadsheets turn 007 into 7."""

    def __init__(self, results: Iterable[ItemResult] = ()) -> None:
        self._ids: set[str] = set()
        self._loose: dict[str, set[str]] = {}
        for result in results:
            self._ids.add(result.id)
            video = PurePath(result.video)
            for name in (result.id, video.name, video.stem):
                self._loose.setdefault(_loosely(name), set()).add(result.id)

    def find(self, typed: str) -> str:
        """The id that `typed` alone can mean, or else `typed`."""
        if typed in self._ids:
            return typed
        if not self._ids:
            return unicodedata.normalize("NFKC", typed)
        meant = self._loose.get(_loosely(typed), set())
        return next(iter(meant)) if len(meant) == 1 else typed


def _loosely(name: str) -> str:
    return fold(name).lstrip("0") or "0"
