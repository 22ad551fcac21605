"""Generators' defects and the quality score, against labels and people's ratings of real clips."""

import json
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.stats import spearmanr

from cineeval import Analysis, analyze
from cineeval.measure.pipeline import measure
from cineeval.measure.quality.coherence import measure_signals
from cineeval.measure.quality.movement import measure_movement
from cineeval.measure.shots.detect import find_cutting

Rows = list[tuple[str, str, str]]  # what is measured, the figure, and its target

# The labels' names for the types that are counted.
TYPES = {"drift": "drift", "decay": "drift", "stall": "stall", "loop": "loop", "seam": "seam"}
REAL_FOOTAGE = "ground-truth"
# For each signal of coherence, in its order.
WEIGHT_CHOICES = ((1,), (0, 0.5, 1, 2, 3), (0, -0.25, -0.5))


def long_clips(folder: Path) -> Rows:
    entries = json.loads((folder / "manifest.json").read_bytes())
    return long_rows([(entry, analyze(folder / entry["path"])) for entry in entries])


def long_rows(clips: Sequence[tuple[dict, Analysis]]) -> Rows:
    faults = [(fault, analysis) for entry, analysis in clips for fault in _major(entry)]
    found = {
        name: [
            _severities(fault, {name}, analysis)
            for fault, analysis in faults
            if TYPES.get(fault["type"]) == name
        ]
        for name in dict.fromkeys(TYPES.values())
    }
    every = [severities for cases in found.values() for severities in cases]
    collapses = [
        _severities(fault, {"blank", "noise"}, each) for fault, each in faults if fault["type"] == "collapse"
    ]
    alarms = [
        any(each.severity == "major" for each in analysis.defects)
        for entry, analysis in clips
        if entry["clean"]
    ]
    groups = {entry["group"] for entry, _ in clips}
    without = [_auc([clip for clip in clips if clip[0]["group"] != group]) for group in groups]
    return [
        ("Major drifts, stalls, loops and seams: named by type", _share(every), "70% or more"),
        *((f"&emsp;{name}", _share(cases), "") for name, cases in found.items()),
        ("&emsp;named, and called major", _share(["major" in each for each in every]), ""),
        ("Collapses: named as a major blank or noise", _share(["major" in each for each in collapses]), ""),
        ("Clean clips with any major defect", _share(alarms), "10% or less"),
        ("Score, clean against faulty: AUC", f"{_auc(clips):.2f}", "0.85 or more"),
        ("&emsp;with any one prompt's clips left out", f"{min(without):.2f} to {max(without):.2f}", ""),
    ]


def rated_clips(folder: Path) -> Rows:
    entries = json.loads((folder / "manifest.json").read_bytes())
    scores, signals = {}, []
    for entry in entries:
        with measure(folder / entry["path"], workers=1) as measured:
            scores[entry["path"]], timeline = measured.analysis.quality.score, measured.timeline
        signals.append(
            measure_signals(timeline, find_cutting(timeline), measure_movement(timeline)).mean(axis=1)
        )
    gaps = [
        abs(analyze(gif, workers=1).quality.score - scores[twin])
        for gif in folder.glob("*.gif")
        if (twin := gif.with_suffix(".mp4").name) in scores
    ]
    twins = [("A GIF against its MP4: largest gap in score", f"{max(gaps):.2f}", "")] if gaps else []
    return rated_rows(entries, np.array(list(scores.values())), np.array(signals)) + twins


def rated_rows(entries: Sequence[dict], scores: NDArray[np.float64], signals: NDArray[np.float64]) -> Rows:
    ratings = np.array([np.mean(entry["temporal_quality"]) for entry in entries])
    models = np.array([entry["model"] for entry in entries])
    generators = [models == model for model in sorted(set(models) - {REAL_FOOTAGE})]
    generated = models != REAL_FOOTAGE
    refits = [_refitted(signals, ratings, generated & ~own) for own in generators]
    held_out = np.select(generators, refits)

    def rho(values: NDArray[np.float64], *subsets: NDArray[np.bool_]) -> str:
        return f"{np.mean([spearmanr(values[each], ratings[each]).statistic for each in subsets]):.2f}"

    return [
        ("Spearman with people's temporal quality: generated clips", rho(scores, generated), "0.70 or more"),
        ("&emsp;with the real footage too", rho(scores, np.ones_like(generated)), "0.70 or more"),
        ("&emsp;within one generator, mean", rho(scores, *generators), "0.35 or more"),
        ("&emsp;each generator left out of the fit: all", rho(held_out, generated), ""),
        ("&emsp;each generator left out of the fit: within it, mean", rho(held_out, *generators), ""),
        (
            "&emsp;the worst of those fits, on all generated clips",
            min((rho(refit, generated) for refit in refits), key=float),
            "",
        ),
    ]


def _refitted(
    signals: NDArray[np.float64], ratings: NDArray[np.float64], known: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """Scores from the weights that rank the known clips best, of the few that keep each signal's sense."""
    candidates = [signals @ weights / np.linalg.norm(weights) for weights in product(*WEIGHT_CHOICES)]
    best = min(candidates, key=lambda values: spearmanr(values[known], ratings[known]).statistic)
    return np.polyval(np.polyfit(best[known], ratings[known], 1), best)


def _major(entry: dict) -> list[dict]:
    return [fault for fault in entry["faults"] if fault["severity"] == "major"]


def _severities(fault: dict, types: set[str], analysis: Analysis) -> set[str]:
    """Of the defects of these types that overlap a labelled fault."""
    return {
        defect.severity
        for defect in analysis.defects
        if defect.type in types and defect.start_time <= fault["to"] and fault["from"] <= defect.end_time
    }


def _auc(clips: Sequence[tuple[dict, Analysis]]) -> float:
    clean = np.array([analysis.quality.score for entry, analysis in clips if entry["clean"]])
    faulty = np.array([analysis.quality.score for entry, analysis in clips if _major(entry)])
    return float((np.sign(clean[:, None] - faulty).mean() + 1) / 2)


def _share(answers: Sequence[object]) -> str:
    count = sum(map(bool, answers))
    return f"{count / max(len(answers), 1):.0%} ({count}/{len(answers)})"
