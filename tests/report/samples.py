"""Reports of every kind for the example film, with made-up scores."""

import io
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from cineeval.report.thumbnails import wanted_times
from cineeval.report.write import write_report
from cineeval.rubric.loader import load_rubric
from cineeval.score.aggregate import aggregate
from cineeval.score.plan.alignment import align
from cineeval.score.result import DimensionResult, Evidence, Gate, GateItem, Retake
from cineeval.score.scale import GATE_ITEMS
from cineeval.score.weights import choose_weights
from tests import builders

EXAMPLES = Path(__file__).parents[2] / "examples"
VIDEO = EXAMPLES / "lighthouse.mp4"
STATUSES = ["complete", "measured_only", "gate_failed", "incomplete"]
MARKUP = '<img src=x onerror=alert(1)></script><b>"&amp; **[red]x[/](http://127.0.0.1/)** | `a` \\ {{ 7*7 }}'


class Still(NamedTuple):
    time_s: float
    jpeg: bytes


def still(time_s, size=(640, 360)):
    """Coarse noise, which takes about as many bytes as a detailed picture."""
    saved = io.BytesIO()
    Image.effect_noise((size[0] // 8, size[1] // 8), 50).resize(size).convert("RGB").save(saved, "JPEG")
    return Still(time_s, saved.getvalue())


def _result(path, score, status, text):
    rule = {} if path == "model" else {"rule_score": 4, "rule_reason": f"Measured. {text}"}
    if status in ("measured_only", "gate_failed"):
        return DimensionResult(status="not_judged", **rule)
    evidence = [Evidence(time=6.25, note=f"Seen. {text}")]
    return DimensionResult(
        status="scored", score=score, llm_score=score, reason=f"Judged. {text}", evidence=evidence, **rule
    )


def report(status="complete", *, rubric="film", scores=(4, 3, 5, 2), lang="en", text="", **fields):
    """`text` is put wherever a user or a model can write. `fields` replace those of the report."""
    loaded = load_rubric(rubric)
    dimensions = {
        key: _result(dimension.path, scores[at % len(scores)], status, text)
        for at, (key, dimension) in enumerate(loaded.dimensions.items())
    }
    if status == "incomplete":
        dimensions[next(iter(dimensions))] = DimensionResult(status="error", reason=f"HTTP 500. {text}")
    failed = ["physics"] if status == "gate_failed" else []
    items = [GateItem(item=item, passed=item not in failed, note=text) for item in GATE_ITEMS]
    built = aggregate(
        loaded,
        dimensions,
        {key: Fraction(each.score) for key, each in dimensions.items() if each.score},
        weighting=choose_weights(loaded, category="apparel" if rubric == "product" else None),
        gate=Gate(passed=not failed, failed_items=failed, items=items) if loaded.gate else None,
        lang=lang,
        judged=status != "measured_only",
    )
    assert built.status == status
    plan = [{"text": text, "moves": [move] if move else []} for move in ("right", "in", None, "out")]
    built = built.model_copy(
        update={
            "title": text or VIDEO.name,
            "brief": builders.brief(f"A lighthouse. {text}", plan=plan),
            "analysis": builders.analysis(
                builders.shots(2.5, 2.5, 2.5, 2.5),
                transitions=["cut", "dissolve", "cut"],
                audio=builders.SOUND,
                defects=[builders.defect("flicker", 8, 8.5)],
            ),
            "retakes": [
                Retake(
                    shot=2,
                    start_time=2.5,
                    end_time=5,
                    asked=f"a push-in {text}",
                    found="static",
                    kind="camera",
                )
            ],
            "remarks": [
                Retake(
                    shot=1, start_time=0, end_time=2.5, asked="warm", found=f"neutral {text}", kind="light"
                )
            ],
            "unchecked": [f"an orbit {text}"],
            "measured_score": 3.25,
            "warnings": [f"Truncated. {text}"],
            **fields,
        }
    )
    built.decide()
    if built.analysis and built.brief and "alignment" not in fields:
        built.alignment = align(built.brief.plan, built.analysis.shots)
    return built


def page_times(report):
    cited_s = [item.time for result in report.dimensions.values() for item in result.evidence]
    return wanted_times(report.analysis, report.retakes + report.remarks, cited_s) if report.analysis else []


def save(folder, saved=None, video=VIDEO, **options):
    """Write a report with made-up stills, and give its page."""
    saved = saved or report()
    stills = [still(time_s, (160, 90)) for time_s in page_times(saved)]
    return write_report(saved, folder, video=video, stills=stills, **options)[-1]
