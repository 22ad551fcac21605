"""The result of an evaluation, as `report.json` holds it."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, model_validator

from cineeval.brief.model import Brief
from cineeval.defect_types import DefectType
from cineeval.documents import read_document
from cineeval.measure.analysis import MAX_FILE_BYTES, Analysis
from cineeval.phrases import Lang

FORMAT = 2

Decision = Literal["usable", "no_fault_found", "regenerate"]
RetakeKind = Literal[
    "camera",
    "shots",
    "transition",
    "pace",
    "light",
    "focus",
    "duration",
    "aspect",
    "sound",
    "defect",
    "content",
]

_KIND_OF_SOURCE: dict[str, RetakeKind] = {"defect": "defect", "judge": "content"}


class Evidence(BaseModel, frozen=True):
    time: float
    note: str


class Fault(BaseModel, frozen=True):
    """Something that the judge saw go against the brief."""

    start_time: float
    end_time: float
    asked: str
    found: str
    major: bool


class Dismissal(BaseModel, frozen=True):
    """A measured defect that the judge, on a second look, calls style."""

    type: DefectType
    start_time: float  # the defect's own
    reason: str


class SegmentScore(BaseModel):
    start_time: float
    end_time: float
    score: float | None
    rule_score: float | None = None
    llm_score: float | None = None
    reason: str = ""


class DimensionResult(BaseModel):
    status: Literal["scored", "not_applicable", "not_judged", "error"]
    score: float | None = None
    rule_score: float | None = None
    llm_score: float | None = None
    reason: str = ""
    rule_reason: str = ""  # how the measurements led to the rule score
    evidence: list[Evidence] = []  # only what checked out
    faults: list[Fault] = []  # likewise
    unsupported: bool = False  # scored, but no evidence checked out: in no total, unless a rule leads it
    notes: list[str] = []  # caveats for the reader, such as a module that the brief left out
    segments: list[SegmentScore] = []
    worst_segment: int | None = None  # its index in `segments`; None if they all scored alike
    spread: float | None = None  # highest less lowest, over repeats
    declined: bool = False  # the judge, not the brief, made it not applicable
    thirds: float | None = None  # 1 when the subject is on a crossing of the thirds


class GateItem(BaseModel):
    item: str
    passed: bool | None  # None: not assessed
    note: str = ""


class Gate(BaseModel):
    passed: bool | None = None  # None: not assessed
    failed_items: list[str] = []
    items: list[GateItem] = []


class Retake(BaseModel):
    shot: int | None  # detected shot, from 1; None for the whole video, or a shot that is missing
    start_time: float
    end_time: float
    asked: str
    found: str
    kind: RetakeKind | None = None  # None only in format 1, which did not record it
    defect: DefectType | None = None  # its type, if it is a measured one
    source: Literal["mismatch", "defect", "judge"] = "mismatch"
    dimension: str | None = None
    severity: float = 0.0  # 0-1; the list is sorted by it

    @property
    def span(self) -> tuple[float, float]:
        return self.start_time, self.end_time


class PlanMatch(BaseModel):
    """Planned and detected shots that belong together, from 1. An empty side is a missing or extra shot."""

    planned: list[int]
    detected: list[int]


class Usage(BaseModel):
    calls: int = 0
    cache_hits: int = 0
    prompt_tokens: int = 0
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    completion_tokens: int = 0
    cost: float | None = None  # in the currency of the prices given

    def add(self, other: "Usage") -> None:
        for name, amount in other:
            if amount is not None:
                setattr(self, name, (getattr(self, name) or 0) + amount)


class Outline(BaseModel):
    """The rubric's names and groups in the report's language, so that a stored report stands alone."""

    title: str = ""
    names: dict[str, str] = {}  # of every dimension, role, layer and gate item, by id
    roles: dict[str, list[str]] = {}  # the dimensions of each
    layers: dict[str, list[str]] = {}
    paths: dict[str, Literal["model", "hybrid", "rule_led"]] = {}


class Verdict(BaseModel):
    """How a rubric's pass rule was applied, in the report's language."""

    weighted_sum: str  # written out: 3×0.35 + 3×0.25 + 2×0.20 + 4×0.20 = 3.00
    reason: str  # why it passed or failed
    excellent: bool
    borderline: bool  # near enough to the line to want a second opinion
    weakest: str | None  # the dimension with the lowest score; None if none lost a point
    costliest: str | None = None  # the one that took most points off the total
    advice: str  # what to improve


class Method(BaseModel):
    """How the scores were made. Two reports can be compared only if this is equal in both.

    What concerns the judge is None without one. Keys and addresses are never recorded.
    """

    rubric_hash: str
    engine_version: int
    rules_version: int = 1
    reader_version: int = 1  # of the rules that read briefs
    gate: bool  # the rubric has one, and it ran
    no_gate: bool = False  # --no-gate, which under any rubric also lets a failed or damaged file be scored
    judge_model: str | None = None
    audio_model: str | None = None
    prompt_version: str | None = None
    prompt_lang: Lang | None = None
    max_frames: int | None = None
    frame_size: int | None = None
    repeats: int | None = None
    judge_digest: str | None = None  # of its servers and models, or of --judge-id and the models
    extra_body_digest: str | None = None
    grouped: bool = False
    frames_taken: int | None = None  # the most pictures in a call, where a server took fewer than were meant


class Report(BaseModel):
    format: int = FORMAT
    rubric: str
    rubric_version: str = "1"
    title: str = ""
    lang: Lang = "en"
    status: Literal["complete", "measured_only", "gate_failed", "incomplete"]
    decision: Decision | None = None  # None: incomplete
    gate: Gate = Gate()
    dimensions: dict[str, DimensionResult] = {}
    roles: dict[str, float | None] = {}
    layers: dict[str, float | None] = {}
    weights: dict[str, float] = {}
    category: str | None = None
    diagnosis: str = ""  # what the layers say of the model that made the video
    overall_score: float | None = None  # None unless the status is complete
    measured_score: float | None = None  # the quality score, and the rule score where there is one
    rule_score: float | None = None  # None when nothing that the brief asks for could be checked
    passed: bool | None = None  # where the rubric has a pass rule
    verdict: Verdict | None = None  # likewise
    retakes: list[Retake] = []
    remarks: list[Retake] = []  # real but slight, or uncertain
    unchecked: list[str] = []  # asked for, and neither measured nor judged
    alignment: list[PlanMatch] = []
    usage: Usage = Usage()
    warnings: list[str] = []
    method: Method | None = None  # None where the scores were given, not made
    outline: Outline = Outline()
    brief: Brief | None = None
    analysis: Analysis | None = None

    def decide(self) -> None:
        """Set `decision` from the rest of the report."""
        if self.status == "incomplete":
            self.decision = None
        elif self.retakes or self.status == "gate_failed" or self.passed is False:
            self.decision = "regenerate"
        else:
            self.decision = "usable" if self.status == "complete" else "no_fault_found"

    @model_validator(mode="after")
    def _fill_in_format_1(self) -> Self:
        """What it did not record, and what follows from what it did."""
        if self.format == 1:
            self.decide()
            for retake in self.retakes:
                retake.kind = retake.kind or _KIND_OF_SOURCE.get(retake.source)
        return self

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Open a saved report.json."""
        return read_document(Path(path), cls, max_bytes=MAX_FILE_BYTES)
