"""Runs are compared by their versions, so no result may change behind one.

Each table holds what a version gives. Add an entry for a new version; never edit that of a released one.
"""

import hashlib
import json
from dataclasses import replace
from pathlib import Path

import pytest

import cineeval
from bench.clips import camera_path
from cineeval.brief.model import READER_VERSION
from cineeval.defect_types import DEFECT_TYPES
from cineeval.measure.analysis import ENGINE_VERSION, Quality
from cineeval.score.rules import RULES_VERSION
from tests import builders
from tests.brief.cases import load_cases
from tests.measure.quality import takes

EXAMPLE = Path(__file__).parents[2] / "examples/lighthouse.mp4"
CASES_READ = 30  # from the top of each file, so that a case can be added without a new version

READINGS = {2: "54685377076265e0"}
VERDICTS = {2: "33be9620c4607103"}
# Kernels round differently on each processor, so these are compared with some room.
MEASUREMENTS = {
    2: {
        "example": (
            "0:right:shallow 60:static:deep 120:in:deep 180:out:shallow cut dissolve cut",
            [4.96, 0.06, 10.0, 0.53, 1.05],
        ),
        "drift": ("0:right:deep drift:major", [1.46, 3.59, 0.42, 0.47, 0.78]),
        "seam": ("0:right:deep seam:major", [3.5, 0.07, 2.0, 0.44, 0.77]),
        "noise": ("0:right:deep noise:major", [1.93, 0.02, 2.0, 0.48, 0.89]),
        "freeze": ("0:right:deep freeze:major", [3.44, 0.06, 1.0, 0.41, 0.77]),
        "shake": ("0:handheld:deep", [4.72, 0.01, 4.0, 0.4, 0.77]),
    }
}


def digest(results):
    return hashlib.sha256(json.dumps(results, sort_keys=True).encode()).hexdigest()[:16]


def test_readings_change_only_with_the_readers_version():
    texts = [text for name, text, _ in load_cases() if int(name.split(":")[1]) <= CASES_READ]
    readings = [
        cineeval.read_brief(text).model_dump(mode="json", include={"expect", "plan"}) for text in texts
    ]
    assert READINGS.get(READER_VERSION) == digest(readings), "raise READER_VERSION"


def verdict(analysis, brief, rubric):
    report = cineeval.evaluate(
        analysis, brief, rubric=rubric, **{"category": "home"} if rubric == "product" else {}
    )
    listed = [
        [(each.kind, each.defect, each.shot, round(each.start_time, 3)) for each in some]
        for some in (report.retakes, report.remarks)
    ]
    scores = [report.measured_score, *(each.rule_score for each in report.dimensions.values())]
    return report.status, report.decision, listed, [score and round(score, 3) for score in scores]


def test_verdicts_change_only_with_the_rules_version():
    films = [
        builders.shots(6),
        builders.shots(6, move="right", speed="fast", red_blue=1.6, brightness=0.7),
        builders.shots(2, 2, 2, move="in", red_blue=0.6, brightness=0.2, depth="shallow"),
        builders.shots(1, 7, 1, 1, 9, move="handheld"),
    ]
    analyses = [builders.analysis(shots, transitions=kind) for shots in films for kind in ("cut", "dissolve")]
    analyses += [
        replace(analyses[0], defects=[builders.defect(kind, 1, 4, severity)], audio=builders.SOUND)
        for kind in DEFECT_TYPES
        for severity in ("minor", "major")
    ]
    briefs = [
        builders.brief(),
        builders.brief(shots=(1, 1), moves=["left"], temperature="cool", key="low", sound=True, motion=True),
        builders.brief(transitions=["fade"], pace="fast", depth="shallow", duration=12, effects=["flash"]),
        builders.brief(plan=[{"moves": ["in"]}, {"moves": ["static"], "transition": "cut"}, {"key": "high"}]),
    ]
    quality = Quality(score=3.5, coherence=0.7, motion=0.002, drift=0.2, good_until=6)
    verdicts = [
        verdict(replace(analysis, quality=quality), brief, rubric)
        for analysis in analyses
        for brief in briefs
        for rubric in ("film", "product")
    ]
    assert VERDICTS.get(RULES_VERSION) == digest(verdicts), "raise RULES_VERSION"


def measured(analysis):
    """What was named, and some figures."""
    names = [f"{shot.start_frame}:{shot.camera.move}:{shot.focus.depth}" for shot in analysis.shots]
    names += [each.type for each in analysis.transitions]
    names += [f"{each.type}:{each.severity}" for each in analysis.defects]
    quality, light = analysis.quality, analysis.overall.light
    figures = quality.score, quality.drift, quality.good_until, light.brightness, light.red_blue_ratio
    return " ".join(names), [round(figure, 2) for figure in figures]


def test_measurements_change_only_with_the_engines_version():
    take = takes.take(4)
    spoilt = {
        "drift": takes.gradually(take, takes.tinted),
        "seam": takes.from_frame(take, 24, takes.tinted, 0.5),
        "noise": take[:24] + takes.noise(24),
        "freeze": take[:12] + take[12:13] * 18 + take[13:],
        "shake": takes.filmed(camera_path(48, shake=0.004)),
    }
    found = {"example": measured(cineeval.analyze(EXAMPLE))}
    found |= {name: measured(cineeval.analyze(frames, fps=takes.FPS)) for name, frames in spoilt.items()}
    expected = {
        name: (names, pytest.approx(figures, abs=0.025))
        for name, (names, figures) in MEASUREMENTS.get(ENGINE_VERSION, {}).items()
    }
    assert found == expected, f"raise ENGINE_VERSION, and add {found}"
