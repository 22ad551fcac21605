"""From the dimensions' scores to roles, layers and the overall score, in exact arithmetic."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from statistics import fmean
from typing import Literal

from cineeval.measure.analysis import Quality
from cineeval.phrases import Lang, phrase
from cineeval.rubric.schema import Rubric
from cineeval.score.result import DimensionResult, Gate, Outline, Report
from cineeval.score.scale import ACCEPTABLE_SCORE, GATE_ITEMS, GOOD_SCORE, LOWEST_SCORE
from cineeval.score.verdict import apply_pass_rule, show
from cineeval.score.weights import Weighting

_CLEAR_GAP = Fraction(1, 2)  # layers closer than this are level
_MAX_UNSUPPORTED_SHARE = Fraction(1, 4)  # of the judged dimensions

Status = Literal["complete", "measured_only", "gate_failed", "incomplete"]


def aggregate(
    rubric: Rubric,
    dimensions: Mapping[str, DimensionResult],
    scores: Mapping[str, Fraction],
    *,
    weighting: Weighting,
    gate: Gate | None = None,
    lang: Lang = "en",
    judged: bool = True,
    gate_unanswered: bool = False,
) -> Report:
    """`scores` holds the exact score of each dimension that has one. `judged` is false without a judge."""
    gate = gate or Gate()
    outline = outline_of(rubric, lang)
    outline.names |= {
        item: phrase(f"scoring.gate_item.{item}", lang) for item in gate.failed_items if item in GATE_ITEMS
    }
    scores = {} if gate.passed is False else {key: scores[key] for key in rubric.dimensions if key in scores}
    roles = {role: _mean_of(keys, scores) for role, keys in outline.roles.items()}
    layers = {layer: _mean_of(keys, scores) for layer, keys in outline.layers.items()}
    parts = {key: mean for key, mean in (roles or scores).items() if mean and weighting.weights[key]}
    total_weight = sum(weighting.weights[key] for key in parts)
    shares = {key: weighting.weights[key] / total_weight for key in parts}
    rule_scores = {key: Fraction(each.rule_score) for key, each in dimensions.items() if each.rule_score}
    if all(rubric.dimensions[key].rule == "continuity" for key in rule_scores):
        rule_scores = {}  # no brief asks for it, and cutting more must not earn a score

    status: Status = "measured_only"
    if gate.passed is False:
        status = "gate_failed"
    elif judged:
        is_complete = parts and not gate_unanswered and _is_complete(rubric, dimensions, scores)
        status = "complete" if is_complete else "incomplete"
    report = Report(
        rubric=rubric.id,
        rubric_version=rubric.version,
        lang=lang,
        status=status,
        gate=gate,
        dimensions=dict(dimensions),
        roles={role: _number(mean) for role, mean in roles.items()},
        layers={layer: _number(mean) for layer, mean in layers.items()},
        category=weighting.category,
        weights={key: float(weight) for key, weight in weighting.weights.items()},
        rule_score=_number(_mean(list(rule_scores.values()))),
        passed=False if rubric.pass_rule and status == "gate_failed" else None,
        outline=outline,
    )
    if status == "complete":
        overall = sum((parts[key] * shares[key] for key in parts), Fraction())
        report.overall_score = float(overall)
        report.diagnosis = _diagnose(rubric, layers, lang)
        if rubric.pass_rule:
            report.passed, report.verdict = apply_pass_rule(
                rubric, rubric.pass_rule, scores, parts, shares, lang
            )
    return report


def _is_complete(
    rubric: Rubric, dimensions: Mapping[str, DimensionResult], scores: Mapping[str, Fraction]
) -> bool:
    if any(each.status in ("error", "not_judged") for each in dimensions.values()):
        return False
    judged = [key for key, each in dimensions.items() if each.llm_score is not None]
    if sum(key not in scores for key in judged) > _MAX_UNSUPPORTED_SHARE * len(judged):
        return False
    # Under a pass rule, leaving a dimension out must not be a way to pass. A rubric may exempt its own.
    return not rubric.pass_rule or all(key in scores for key in never_exempt(rubric))


def never_exempt(rubric: Rubric) -> list[str]:
    """The dimensions that apply to every video."""
    return [key for key, each in rubric.dimensions.items() if not (each.not_applicable or each.audio)]


def measured_score(quality: Quality | None, rule_score: float | None, gate: Gate) -> float | None:
    """The mean of the two. `gate` is by measurement alone; failing it gives the lowest score."""
    if gate.passed is False:
        return float(LOWEST_SCORE)
    known = [score for score in (quality and quality.score, rule_score) if score]
    # Rounded, or a mean that is exactly at a threshold could fall a hair under it.
    return round(fmean(known), 9) if known else None


def outline_of(rubric: Rubric, lang: Lang) -> Outline:
    dimensions = rubric.dimensions
    names = {item: phrase(f"scoring.gate_item.{item}", lang) for item in GATE_ITEMS if rubric.gate}
    for named in (rubric.categories, rubric.layers, rubric.roles, dimensions):
        names |= {key: part.name[lang] for key, part in named.items()}
    return Outline(
        title=rubric.title[lang],
        names=names,
        roles={role: [key for key in dimensions if dimensions[key].role == role] for role in rubric.roles},
        layers={
            layer: [key for key in dimensions if dimensions[key].layer == layer] for layer in rubric.layers
        },
        paths={key: dimension.path for key, dimension in dimensions.items()},
    )


def _diagnose(rubric: Rubric, layers: Mapping[str, Fraction | None], lang: Lang) -> str:
    """What the layers say of the model that made the video."""
    means = {layer: mean for layer, mean in layers.items() if mean}
    if len(means) < 2:
        return ""
    weakest, strongest = min(means, key=means.__getitem__), max(means, key=means.__getitem__)
    for contrast in rubric.contrasts:
        strong, weak = means.get(contrast.strong), means.get(contrast.weak)
        if strong and weak and strong >= GOOD_SCORE and weak <= ACCEPTABLE_SCORE:
            return contrast.meaning[lang]
    layer = rubric.layers[weakest]
    if means[weakest] >= GOOD_SCORE:
        key = "strong"
    elif means[strongest] < ACCEPTABLE_SCORE:
        key = "weak"
    elif means[strongest] - means[weakest] < _CLEAR_GAP:
        key = "level"
    else:
        key = "explained" if layer.when_weakest else "uneven"
    meaning = layer.when_weakest[lang] if layer.when_weakest else ""
    return phrase(
        f"verdict.diagnosis.{key}", lang, layer=layer.name[lang], score=show(means[weakest]), meaning=meaning
    )


def _mean_of(keys: Iterable[str], scores: Mapping[str, Fraction]) -> Fraction | None:
    return _mean([scores[key] for key in keys if key in scores])


def _mean(values: list[Fraction]) -> Fraction | None:
    return sum(values, Fraction()) / len(values) if values else None


def _number(value: Fraction | None) -> float | None:
    return None if value is None else float(value)
