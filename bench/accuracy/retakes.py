"""The retake list against labelled findings, on clips that real generators made from real prompts."""

import json
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from bench.accuracy.one_shot import Tally
from cineeval import Report, evaluate
from cineeval.score.result import Retake

SLACK_S = 0.2
# A missing cut can fairly be called any of these.
ONE_KIND = {"transition": "shots", "pace": "shots"}


def meets(retake: Retake, finding: dict) -> bool:
    kinds = {ONE_KIND.get(kind, kind) for kind in (retake.kind, finding["kind"])}
    overlaps = retake.start_time <= finding["to"] + SLACK_S and finding["from"] <= retake.end_time + SLACK_S
    return len(kinds) == 1 and overlaps


def grade(retake: Retake, findings: list[dict]) -> str:
    weights = {finding["weight"] for finding in findings if meets(retake, finding)}
    return "right" if "retake" in weights else "slight" if weights else "false"


def tally(clips: Iterable[tuple[Report, list[dict]]]) -> Tally:
    counts: Counter[str] = Counter()
    for report, findings in clips:
        counts.update(grade(retake, findings) for retake in report.retakes)
        failures = [finding for finding in findings if finding["weight"] == "retake"]
        counts["failures"] += len(failures)
        counts["found"] += sum(any(meets(each, failure) for each in report.retakes) for failure in failures)
        if not failures:
            counts["good"] += 1
            counts["sent back"] += report.decision == "regenerate"
            counts["failed"] += report.gate.passed is False
    retakes = counts["right"] + counts["slight"] + counts["false"]
    return {
        "retakes that are right (target 65% or more)": (counts["right"], retakes),
        "retakes that are false (15% or less)": (counts["false"], retakes),
        "real failures found (65% or more)": (counts["found"], counts["failures"]),
        "good clips sent back (one in six or less)": (counts["sent back"], counts["good"]),
        "good clips failed at the gate (none)": (counts["failed"], counts["good"]),
    }


def real(folder: Path) -> Tally:
    """`folder` holds the clips, their briefs, and a manifest.json with each one's findings."""
    return tally(
        (evaluate(folder / entry["path"], folder / entry["brief"], model=None), entry["findings"])
        for entry in json.loads((folder / "manifest.json").read_bytes())
    )
