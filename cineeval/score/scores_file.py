"""The method's scores file: scores that were given elsewhere, to be added up here."""

import json
import unicodedata
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError, model_validator

from cineeval.errors import InputError
from cineeval.files import read_text, require_format
from cineeval.phrases import Lang, phrase
from cineeval.rubric.schema import Rubric, Score, fold
from cineeval.score.aggregate import aggregate, never_exempt
from cineeval.score.result import DimensionResult, Gate, Report
from cineeval.score.weights import Weighting, ids_by_name

FORMAT = 1
MAX_FILE_BYTES = 16 * 2**20  # 23 long reasons take under 100 kB
_NO_SCORE = ("", "n/a", "na", "不适用")

_Model = TypeVar("_Model", bound=BaseModel)


def _typed_score(value: object) -> object:
    """A score as people type it: `"４"`, `"3,5"` or `"N/A"`."""
    if not isinstance(value, str):
        return value
    return None if fold(value) in _NO_SCORE else unicodedata.normalize("NFKC", value).replace(",", ".")


_TypedScore = Annotated[Score | None, BeforeValidator(_typed_score)]


class _ScoreEntry(BaseModel):
    score: _TypedScore = None
    rule_score: _TypedScore = None
    llm_score: _TypedScore = None
    reason: str | None = None
    analysis: str | None = None  # a judge's reply may be pasted in whole
    na_reason: str | None = None

    @model_validator(mode="after")
    def _check_score_given(self) -> Self:
        if "score" not in self.model_fields_set and not self.na_reason:
            raise ValueError("score: is missing; write null if the dimension does not apply")
        return self


class _GateEntry(BaseModel):
    passed: bool | None = None
    failed_items: list[str] | None = None

    @model_validator(mode="after")
    def _check_agreement(self) -> Self:
        if self.passed and self.failed_items:
            raise ValueError("passed is true, but failed_items is not empty")
        return self


def aggregate_file(path: Path, rubric: Rubric, weighting: Weighting, lang: Lang = "en") -> Report:
    """A dimension that the file leaves out is not applicable, or missing under a pass rule."""
    document = _load(path)
    require_format(path, document.get("_format"), FORMAT)
    written = document.get("_gate")
    given = _validate(
        _GateEntry, written if isinstance(written, dict) else {"passed": written}, f"{path}: _gate"
    )
    gate = Gate(passed=False if given.failed_items else given.passed, failed_items=given.failed_items or [])
    entries = _entries(document, rubric, path)
    scores = {key: Fraction(entry.score) for key, entry in entries.items() if entry.score}
    if not scores and gate.passed is not False:
        raise InputError(f"{path}: holds no score")

    left_out = DimensionResult(
        status="not_judged" if rubric.pass_rule or gate.passed is False else "not_applicable",
        reason=phrase("verdict.file.left_out", lang),
    )
    dimensions = {key: _result(entries[key]) if key in entries else left_out for key in rubric.dimensions}
    report = aggregate(rubric, dimensions, scores, weighting=weighting, gate=gate, lang=lang)
    if gate.passed is not False:
        report.unchecked = [key for key in never_exempt(rubric) if key not in entries]
    if report.unchecked:
        report.warnings.append(phrase("scoring.note.left_out", lang, dimensions=", ".join(report.unchecked)))
    report.decide()
    report.decision = None if report.unchecked and report.decision == "usable" else report.decision
    report.title = str(document.get("_title") or "")
    return report


def _load(path: Path) -> dict[str, Any]:
    def folded(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        table = {}
        for key, value in pairs:
            if fold(key) in table:
                raise InputError(f"{path}: {key}: is given twice")
            table[fold(key)] = value
        return table

    text = read_text(path, max_bytes=MAX_FILE_BYTES)
    try:
        document = json.loads(text, parse_float=Decimal, object_pairs_hook=folded, strict=False)
    except InputError:
        raise
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise InputError(f"{path}: is not valid JSON ({error})") from error
    if not isinstance(document, dict):
        raise InputError(f'{path}: must be an object of scores by dimension, such as {{"A1": 4}}')
    return document


def _entries(document: dict[str, Any], rubric: Rubric, path: Path) -> dict[str, _ScoreEntry]:
    ids = ids_by_name(rubric.dimensions)
    entries = {}
    for name, value in document.items():
        if name in ids:
            key = ids[name]
            if key in entries:
                raise InputError(f"{path}: {key}: is given twice")
            entry = value if isinstance(value, dict) else {"score": value}
            entries[key] = _validate(_ScoreEntry, entry, f"{path}: {key}")
        elif not name.startswith("_"):
            raise InputError(
                f"{path}: {name}: is not a dimension of the {rubric.id} rubric "
                f"({', '.join(rubric.dimensions)}); for another rubric, give --rubric"
            )
    return entries


def _validate(model: type[_Model], value: object, source: str) -> _Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise InputError.from_validation(source, error) from error


def _result(entry: _ScoreEntry) -> DimensionResult:
    reason = entry.reason or entry.analysis or ""
    if entry.score is None:
        return DimensionResult(status="not_applicable", reason=entry.na_reason or reason)
    parts = entry.model_dump(include={"score", "rule_score", "llm_score"})
    return DimensionResult(status="scored", reason=reason, **parts)
