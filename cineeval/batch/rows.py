"""An item's line of results.jsonl, from its report or its fault."""

from collections.abc import Mapping
from typing import Any

from cineeval.batch.inputs.preflight import Item
from cineeval.batch.marks import prompt_key
from cineeval.batch.results import MAX_PROMPT_CHARS, ItemResult
from cineeval.files import printable
from cineeval.phrases import phrase
from cineeval.score.result import DimensionResult, Report, Usage


def row_of(item: Item, video_digest: str, report: Report, page: str) -> ItemResult:
    dimensions, retakes = report.dimensions, report.retakes
    counted = {key: each for key, each in dimensions.items() if _counts(each, report.outline.paths.get(key))}
    defects = report.analysis.defects if report.analysis else []
    return ItemResult(
        **_inputs(item),
        status=report.status,
        decision=report.decision,
        overall_score=report.overall_score,
        measured_score=report.measured_score,
        rule_score=report.rule_score,
        passed=report.passed,
        error=_why_incomplete(report) if report.status == "incomplete" else None,
        gate_passed=report.gate.passed,
        gate_failed_items=report.gate.failed_items,
        dimensions=_known({key: each.score for key, each in counted.items()}),
        rule_scores=_known({key: each.rule_score for key, each in dimensions.items()}),
        llm_scores=_known({key: each.llm_score for key, each in dimensions.items() if not each.unsupported}),
        not_applicable=[key for key, each in dimensions.items() if each.status == "not_applicable"],
        roles=_known(report.roles),
        layers=_known(report.layers),
        report=page,
        retakes=len(retakes),
        top_retake=retakes[0] if retakes else None,
        retake_kinds=list(dict.fromkeys(each.kind for each in retakes if each.kind)),
        causes=list(dict.fromkeys(each.defect or each.kind for each in retakes if each.kind)),
        defect_types=sorted({each.type for each in defects}),
        remarks=report.remarks,
        unchecked=report.unchecked,
        warnings=[printable(warning) for warning in report.warnings],
        frames_taken=report.method.frames_taken if report.method else None,
        usage=report.usage,
        fingerprint=item.fingerprint(video_digest),
        video_digest=video_digest,
    )


def error_row(item: Item, error: str, usage: Usage) -> ItemResult:
    return ItemResult(**_inputs(item), status="error", error=printable(error), usage=usage)


def labels(item: Item) -> dict[str, Any]:
    """What may change without the item being done again."""
    return {
        "tags": list(item.tags),
        "category": item.category,
        "video": printable(item.video),
        "video_stamp": item.video_stamp,
        "brief": item.brief and printable(item.brief),
        "references": [printable(path) for path in item.references],
        "first_frame": item.first_frame and printable(item.first_frame),
        "prompt_source": item.prompt_source,
    }


def _inputs(item: Item) -> dict[str, Any]:
    return {
        **labels(item),
        "id": item.id,
        "prompt": item.prompt[:MAX_PROMPT_CHARS].encode(errors="replace").decode(),
        "prompt_key": prompt_key(item.prompt),
    }


def _counts(dimension: DimensionResult, path: str | None) -> bool:
    """A score without evidence is in no mean, unless a rule gave it."""
    return not dimension.unsupported or (path == "rule_led" and dimension.rule_score is not None)


def _known(scores: Mapping[str, float | None]) -> dict[str, float]:
    return {key: score for key, score in scores.items() if score is not None}


def _why_incomplete(report: Report) -> str:
    failed = {key: each.reason for key, each in report.dimensions.items() if each.status == "error"}
    if failed:
        cause = next(iter(failed.values()))
        return phrase("batch.error.unanswered", report.lang, dimensions=", ".join(failed), cause=cause)
    return report.warnings[-1] if report.warnings else phrase("batch.error.no_score", report.lang)
