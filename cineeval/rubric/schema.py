"""What a rubric file may say. Its rules, facts and stills come from closed lists, so it needs no Python."""

import hashlib
import unicodedata
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from cineeval.brief.model import Module
from cineeval.phrases import Lang

FORMAT = 1
# The latest rulings on a dimension. More would outweigh its scale.
MAX_EXAMPLES = 20

ScoringPath = Literal["model", "hybrid", "rule_led"]
RuleName = Literal[
    "camera", "focus", "light", "color", "transitions", "pace", "shot_count", "continuity", "stability"
]
FactName = Literal[
    "shots",
    "camera",
    "focus",
    "light",
    "palette",
    "composition",
    "transitions",
    "jumps",
    "rhythm",
    "continuity",
    "defects",
    "audio",
]
StillSet = Literal[
    "uniform", "key_frames", "shot_pairs", "transitions", "consecutive", "adjacent", "close_ups", "defects",
    "crops",
]  # fmt: skip
# Situations in which a dimension has nothing to judge.
Exemption = Literal["single_shot", "no_characters", "silent"]
# Situations in which it may ask something else: those, a prompt that tells no story, a judge that only hears.
Situation = Literal[Exemption, "plain_prompt", "no_pictures"]
# Things that the brief asks for and the video lacks altogether.
Absence = Literal["cuts", "sound"]
# The ways in which `audit` spoils a clip.
TwinName = Literal["shuffled", "reversed", "freeze", "temperature", "blur", "audio_shift", "other_story"]

Id = Annotated[str, StringConstraints(pattern=r"^\w[\w-]*$", max_length=40)]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
# The arithmetic is exact, and would take minutes over 1e-999999999.
Number = Annotated[Decimal, Field(decimal_places=40)]
Score = Annotated[Number, Field(ge=1, le=5)]
Weight = Annotated[Number, Field(ge=0, le=10**6)]
Anchor = Annotated[int, Field(ge=1, le=5)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Text(_Table):
    """Words in English and Chinese. A plain string, or one language alone, serves for both."""

    en: Words
    zh: Words

    @model_validator(mode="before")
    @classmethod
    def _fill_languages(cls, value: Any) -> Any:
        if isinstance(value, str):
            return {"en": value, "zh": value}
        if isinstance(value, dict) and len(value) == 1:
            return dict.fromkeys(("en", "zh"), *value.values()) | value
        return value

    def __getitem__(self, lang: Lang) -> str:
        return self.zh if lang == "zh" else self.en


class Group(_Table):
    """A role or a layer."""

    name: Text
    aliases: list[Words] = []


class Layer(Group):
    when_weakest: Text | None = Field(None, exclude=True)  # changes no score, so it is not in the hash


class Contrast(_Table):
    """What it says of a generator when one layer is good and another no more than acceptable."""

    strong: Id
    weak: Id
    meaning: Text


class QuestionText(_Table):
    question: Text
    checkpoints: list[Text] = []


class OtherQuestion(QuestionText):
    # None: the dimension's. Then they are not in the hash, which stored runs know their rubric by.
    anchors: dict[Anchor, Text] = Field({}, exclude_if=lambda anchors: not anchors)


class Dimension(QuestionText):
    name: Text
    aliases: list[Words] = []  # what else people call it in a table of scores
    role: Id | None = None
    layer: Id | None = None
    path: ScoringPath = "model"
    rule: RuleName | None = None
    judged: bool = True  # False: the rule decides alone, and no call is made
    scope: Literal["segment", "whole"] = "segment"  # what one call sees of a long video
    modules: list[Module] = []  # none: the whole brief
    facts: list[FactName] = []
    stills: list[StillSet] = ["uniform"]
    audio: bool = False
    references: bool = False  # shown the product's photos
    thirds: bool = False  # the judge places the subject, and the rule of thirds is worked out from that
    anchors: dict[Anchor, Text] = {}  # none: the rubric's
    not_applicable: list[Exemption] = []
    fails_without: list[Absence] = []
    may_decline: bool = False  # its subject may fairly be absent, as dialogue may, and the judge can say so
    instead: dict[Situation, OtherQuestion] = {}  # another question to ask in that case
    advice: Text | None = None  # what to improve when this dimension costs most

    @model_validator(mode="after")
    def _check_path(self) -> Self:
        if self.path == "model" and self.rule:
            raise ValueError("rule: is used only where path is 'hybrid' or 'rule_led'")
        if self.path != "model" and not self.rule:
            raise ValueError(f"rule: is needed where path is {self.path!r}")
        if not self.judged and self.path != "rule_led":
            raise ValueError("judged: can be false only where path is 'rule_led'")
        if self.audio and self.scope == "whole":
            raise ValueError("scope: must be 'segment' where audio is true, since a call holds 30 s of sound")
        if self.judged and not (self.stills or self.audio or self.facts):
            raise ValueError("stills: the judge needs stills, facts or audio")
        return self


class Category(_Table):
    name: Text
    aliases: list[Words] = []
    weights: dict[Id, Weight]  # in any unit: they are divided by their sum
    checklists: dict[Id, list[Text]] = {}  # further checkpoints, by dimension


class PassRule(_Table):
    min_total: Score
    min_each: Score = Decimal(1)
    excellent: Score | None = None
    borderline: Annotated[Number, Field(ge=0, le=4)] = Decimal("0.25")  # this near min_total, either side

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.excellent is not None and self.excellent < self.min_total:
            raise ValueError("excellent: is under min_total")
        return self


class Example(_Table):
    """A case that people ruled on, which the judge is shown."""

    dimension: Id
    score: Score
    reason: Text
    category: Id | None = None  # None: every category
    item: str = ""  # the clip that it came from; never sent to the judge


class Expected(_Table):
    """The dimensions that a fair judge lowers for a spoilt twin, and those that it leaves alone."""

    drops: list[Id] = []
    holds: list[Id] = []


class Rubric(_Table):
    format: int = FORMAT
    id: Id
    version: Annotated[Words, Field(coerce_numbers_to_str=True)] = "1"
    title: Text
    expert: Text | None = None  # who the judge is for dimensions without a role
    gate: bool = False
    anchors: dict[Anchor, Text] = {}
    roles: dict[Id, Group] = {}
    layers: dict[Id, Layer] = {}
    contrasts: list[Contrast] = Field([], exclude=True)  # changes no score, so it is not in the hash
    dimensions: Annotated[dict[Id, Dimension], Field(min_length=1)]
    weights: dict[Id, Weight] = {}  # of `weighted_ids`, 1 where left out
    presets: dict[Id, dict[Id, Weight]] = {}  # likewise
    categories: dict[Id, Category] = {}
    pass_rule: PassRule | None = None
    examples: list[Example] = []
    audit: dict[TwinName, Expected] = Field({}, exclude=True)  # changes no score, so it is not in the hash

    @property
    def weighted_ids(self) -> list[str]:
        """What the overall score is a weighted mean of: the roles, or the dimensions if there are none."""
        return list(self.roles or self.dimensions)

    @property
    def content_hash(self) -> str:
        """Differs whenever two rubrics could score differently, whatever their comments and layout."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]

    def examples_for(self, dimension: str, category: str | None) -> list[Example]:
        """Those that the judge is shown."""
        fitting = (each for each in self.examples if each.dimension == dimension)
        return [each for each in fitting if each.category in (None, category)][-MAX_EXAMPLES:]

    def find_category(self, name: str) -> str | None:
        """The id of the category with this id, name or alias, in any letter case or width.

        An id wins, then the later category, so that one's own `drinks` is not the built-in alias of food.
        """
        known = {
            fold(called): key
            for key, each in self.categories.items()
            for called in (each.name.en, each.name.zh, *each.aliases)
        }
        return (known | {fold(key): key for key in self.categories}).get(fold(name))

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for key, dimension in self.dimensions.items():
            if self.roles or dimension.role:
                _require(f"dimensions.{key}.role", dimension.role, list(self.roles))
            if dimension.layer:
                _require(f"dimensions.{key}.layer", dimension.layer, list(self.layers))
            if dimension.judged and not (dimension.anchors or self.anchors):
                raise ValueError(f"dimensions.{key}.anchors: are needed, here or for the whole rubric")
        tables = {"weights": self.weights} | {f"presets.{key}": table for key, table in self.presets.items()}
        for key, category in self.categories.items():
            tables[f"categories.{key}.weights"] = category.weights
            if missing := [name for name in self.weighted_ids if name not in category.weights]:
                raise ValueError(f"categories.{key}.weights.{missing[0]}: is missing")
            for name in category.checklists:
                _require(f"categories.{key}.checklists.{name}", name, list(self.dimensions))
        for where, table in tables.items():
            for name in table:
                _require(f"{where}.{name}", name, self.weighted_ids)
            if not any(table.get(name, 1) for name in self.weighted_ids):
                raise ValueError(f"{where}: cannot all be zero")
        for index, example in enumerate(self.examples):
            _require(f"examples.{index}.dimension", example.dimension, list(self.dimensions))
            if example.category:
                _require(f"examples.{index}.category", example.category, list(self.categories))
        for twin, expected in self.audit.items():
            for name in [*expected.drops, *expected.holds]:
                _require(f"audit.{twin}", name, list(self.dimensions))
                if name in expected.drops and name in expected.holds:
                    raise ValueError(f"audit.{twin}: {name!r} cannot both drop and hold")
        return self


def fold(name: str) -> str:
    """A name as it is compared: without letter case, full-width forms or surrounding space."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _require(key: str, value: str | None, choices: list[str]) -> None:
    if value not in choices:
        found = "is missing" if value is None else f"{value!r} is not defined"
        raise ValueError(f"{key}: {found}; the rubric has {', '.join(choices) or 'none'}")
