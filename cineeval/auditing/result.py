"""The result of an audit, as `audit --json` prints it."""

from typing import Literal

from pydantic import BaseModel

from cineeval.phrases import Lang
from cineeval.rubric.schema import TwinName
from cineeval.score.result import Method, Usage

FORMAT = 1

Outcome = Literal["dropped", "missed", "held", "moved", "no_room", "unscored", "error"]


class AuditCheck(BaseModel):
    """One dimension of one twin. The scores are the judge's own, with no rule score blended in."""

    expected: Literal["drop", "hold"]
    outcome: Outcome
    original: float | None
    twin: float | None
    spread: float | None  # over repeats, the larger of the two clips'; None if each was asked once
    reason: str  # what the judge said of the twin, or why it said nothing


class TwinResult(BaseModel):
    status: Literal["passed", "failed", "not_applicable", "incomplete"]
    reason: str
    dimensions: dict[str, AuditCheck] = {}
    video: str | None = None  # relative to the folder of audit.json, if there is one


class Spread(BaseModel):
    """Highest less lowest score over repeats, across every question of the audit."""

    mean: float
    max: float


class Audit(BaseModel):
    format: int = FORMAT
    rubric: str
    title: str
    lang: Lang
    status: Literal["complete", "incomplete"]
    passed: bool | None  # None: incomplete, or no twin could test the judge
    reason: str
    constant: bool  # the judge gave one score to everything
    twins: dict[TwinName, TwinResult]
    spread: Spread | None  # None without repeats
    names: dict[str, str]  # of the dimensions
    method: Method
    usage: Usage
    warnings: list[str]
