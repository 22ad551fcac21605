"""Small real inputs whose right answers are known, from the file to the report."""

import json

import numpy as np
import pytest

import cineeval
from tests.commands import run


@pytest.fixture
def answers(shared):
    return json.loads((shared / "inputs/expected.json").read_bytes())


def seen_in(report, span_s):
    analysis, (start_s, end_s) = report.analysis, span_s
    is_spoilt = any(each.start_time <= end_s and start_s <= each.end_time for each in analysis.defects)
    return {
        "gate": report.gate.passed,
        "retake": bool(report.retakes),
        "clean": not report.retakes and all(each.severity == "minor" for each in analysis.defects),
        "defect_in": span_s if is_spoilt else None,
        "shots": len(analysis.shots),
        "move": analysis.shots[0].camera.move,
        "depth": analysis.shots[0].focus.depth,
        "transitions": sorted({each.type for each in analysis.transitions}),
    }


def test_videos(shared, answers, tmp_path):
    for name, answer in answers["videos"].items():
        path, right = shared / "inputs" / name, answer["right"]
        if "wav_rms_over" in right:
            run("audio", path, "--out", tmp_path)
            samples = np.fromfile(tmp_path / "audio.wav", np.int16, offset=44)
            assert samples.std() / 2**15 > right["wav_rms_over"], name
        elif "items" not in right:  # those are folders, for the tests of batches
            seen = seen_in(
                cineeval.evaluate(path, answer["prompt"], workers=1), right.get("defect_in", [0, 0])
            )
            assert {key: seen[key] for key in right} == right, name


def test_briefs(shared, answers):
    for answer in answers["briefs"]:
        brief = cineeval.read_brief(answer.get("brief") or shared / "inputs" / answer["file"])
        read = brief.expect.model_dump(mode="json") | {
            "forbidden_moves": sorted(brief.expect.forbidden_moves)
        }
        assert {field: read[field] for field in answer["right"]} == answer["right"], answer
