"""What the rules found, in the report's language."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cineeval.defect_types import DEFECT_TYPES
from cineeval.measure.analysis import Defect
from cineeval.phrases import Lang, phrase

_LISTED_SHOTS = 8  # a longer list is no longer read


@dataclass(frozen=True)
class Words:
    lang: Lang
    shot_count: int

    def say(self, key: str, /, **values: object) -> str:
        return phrase(f"scoring.{key}", self.lang, **values)

    def term(self, kind: str, value: str) -> str:
        return phrase(f"terms.{kind}.{value}", self.lang)

    def listed(self, words: Iterable[object]) -> str:
        return self.say("join.list").join(map(str, dict.fromkeys(words)))

    def name_shots(self, numbers: Sequence[int]) -> str:
        if len(numbers) == 1:
            return self.say("where.shot", number=numbers[0])
        if len(numbers) == self.shot_count:
            return self.say("where.all", count=len(numbers))
        if len(numbers) > _LISTED_SHOTS:
            return self.say("where.many", count=len(numbers), total=self.shot_count)
        return self.say("where.shots", numbers=self.listed(numbers))

    def name_defect(self, defect: Defect) -> str:
        severity, kind = self.term("severity", defect.severity), DEFECT_TYPES[defect.type].name[self.lang]
        return self.say("defect.found", severity=severity, kind=kind)
