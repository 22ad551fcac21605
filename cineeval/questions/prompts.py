"""The words put to a judge, in three layers: one contract, the stance of the path, and the dimension."""

import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from cineeval.brief.model import Module
from cineeval.defect_types import DEFECT_TYPES
from cineeval.measure.analysis import Defect
from cineeval.phrases import Lang, phrase
from cineeval.questions.excerpts import Excerpts, fence
from cineeval.questions.facts import Facts, defect_row, row_text
from cineeval.rubric.schema import Dimension, Rubric
from cineeval.score.applicability import missing_modules, wording_for
from cineeval.score.blend import nearest_whole
from cineeval.score.rules import RuleScore
from cineeval.score.screening import Screening
from cineeval.score.segments import Segment, whole

# Raised when the code changes what a judge is sent. A change of wording is noticed without it.
ASSEMBLY_VERSION = 2
# What can excuse a picture that looks faulty: a floating island, a ghost, a strobe cut, a whip pan.
GATE_MODULES: tuple[Module, ...] = ("scene", "characters", "narrative", "editing", "camera")


@cache
def prompt_version() -> str:
    words = (files("cineeval.phrases") / "prompts.toml").read_text(encoding="utf-8")
    return f"{ASSEMBLY_VERSION}-{hashlib.sha256(words.encode()).hexdigest()[:8]}"


class Prompter:
    """Writes the prompts about one video."""

    def __init__(self, rubric: Rubric, screening: Screening, category: str | None, has_photos: bool) -> None:
        self._rubric = rubric
        self._screening = screening
        self._excerpts = Excerpts(screening)
        self._category = category if category in rubric.categories else None  # a user's own has only weights
        self._has_photos = has_photos
        self._lang: Lang = screening.lang
        # The same for every question, so that those with the same frames share a prefix.
        self.system = self._say("contract.system")

    def dimension(
        self, key: str, span: Segment, facts: Facts, rule: RuleScore | None, *, unseen: bool = False
    ) -> tuple[str, ...]:
        """The paragraphs of its task. `unseen`: for a judge that hears, and takes no pictures."""
        dimension, lang = self._rubric.dimensions[key], self._lang
        wording = dimension.instead["no_pictures"] if unseen else wording_for(dimension, self._screening)
        checkpoints = list(wording.checkpoints)
        heading = [
            self._say("part.role", role=self._role(dimension)),
            self._say("part.dimension", id=key, name=dimension.name[lang], question=wording.question[lang]),
        ]
        if self._category:
            category = self._rubric.categories[self._category]
            heading.append(self._say("part.category", name=category.name[lang]))
            checkpoints += category.checklists.get(key, [])
        anchors = sorted((wording.anchors or dimension.anchors or self._rubric.anchors).items(), reverse=True)
        return _paragraphs(
            heading,
            [*self._brief(dimension.modules, span), self._unspecified(dimension)],
            [*self._stretch(span), *([] if unseen else self._materials(dimension))],
            self._headed("facts", [facts.text] if facts.text else []),
            self._headed("checkpoints", [f"{n}. {text[lang]}" for n, text in enumerate(checkpoints, 1)]),
            self._headed("scale", [f"{score}: {text[lang]}" for score, text in anchors]),
            self._headed("examples", self._examples(key)),
            [
                self._stance(dimension, rule),
                self._say("contract.may_decline" if dimension.may_decline else "contract.must_score"),
                self._say("contract.unheard") if dimension.audio else "",
                self._say("contract.subject") if dimension.thirds else "",
            ],
        )

    def alone(self, paragraphs: Sequence[str]) -> str:
        """The text of a call that asks one dimension."""
        return "\n\n".join([*paragraphs, f"{self._say('contract.reply')}\n{self._say('contract.answer')}"])

    def gate(self, span: Segment, facts: Facts, suspects: Sequence[Defect]) -> str:
        asked = self._screening.brief.expect.effects
        effects = self._list([DEFECT_TYPES[effect].name[self._lang] for effect in asked])
        rows = [f"{row_text(defect_row(each))} {each.sentence(self._lang)}" for each in suspects]
        paragraphs = _paragraphs(
            [self._say("gate.task")],
            [*self._brief(GATE_MODULES, span), self._say("gate.effects", effects=effects) if asked else ""],
            [*self._stretch(span), self._say("stills.uniform"), self._say("stills.defects")],
            self._headed("facts", [facts.text]),
            [self._say("gate.second_look"), *rows] if rows else [],
            [self._say("gate.reply"), self._say("gate.dismissed") if rows else ""],
        )
        return "\n\n".join(paragraphs)

    def _role(self, dimension: Dimension) -> str:
        name = self._rubric.roles[dimension.role].name if dimension.role else self._rubric.expert
        return name[self._lang] if name else self._say("part.reviewer")

    def _brief(self, modules: Sequence[Module], span: Segment) -> list[str]:
        text = self._excerpts.of(modules, span)
        return self._headed("brief", [fence(text)] if text else [])

    def _unspecified(self, dimension: Dimension) -> str:
        missing = missing_modules(dimension, self._screening.brief)
        names = self._list([phrase(f"terms.module.{module}", self._lang) for module in missing])
        return self._say("part.unspecified", modules=names) if missing else ""

    def _stretch(self, span: Segment) -> list[str]:
        video = whole(self._screening.analysis)
        if span == video:
            return []
        numbers = self._list(list(map(str, self._excerpts.numbers_in(span))))
        return [
            self._say("part.stretch", duration=video.duration, start=span.start_time, end=span.end_time),
            self._say("part.planned", numbers=numbers) if numbers else "",
        ]

    def _materials(self, dimension: Dimension) -> list[str]:
        lines = [self._say(f"stills.{name}") for name in dimension.stills]
        if dimension.references:
            lines.append(self._say("part.photos" if self._has_photos else "part.no_photos"))
        return lines

    def _examples(self, key: str) -> list[str]:
        return [
            f"{example.score}: {' '.join(example.reason[self._lang].split())}"
            for example in self._rubric.examples_for(key, self._category)
        ]

    def _stance(self, dimension: Dimension, rule: RuleScore | None) -> str:
        base = rule.score if rule else None
        if rule is None or base is None or dimension.path == "hybrid":
            return self._say("path.hybrid" if dimension.path == "hybrid" else "path.model")
        shown = f"{round(float(base), 2):g}"
        return self._say("path.rule_led", base=shown, reason=rule.reason, agreed=nearest_whole(base))

    def _headed(self, heading: str, lines: list[str]) -> list[str]:
        return [self._say(f"part.{heading}"), *lines] if lines else []

    def _list(self, names: list[str]) -> str:
        return self._say("part.list_separator").join(names)

    def _say(self, key: str, /, **values: object) -> str:
        return phrase(f"prompts.{key}", self._lang, **values)


def _paragraphs(*paragraphs: list[str]) -> tuple[str, ...]:
    return tuple(filter(None, ("\n".join(filter(None, lines)) for lines in paragraphs)))
