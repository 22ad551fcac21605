"""Our three detectors and PySceneDetect's two, side by side on the same files."""

import json
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

import scenedetect

from bench.accuracy.boundaries import Tally, hard_cuts, labelled_boundaries, tally
from bench.accuracy.edits import write_edit, write_effect
from bench.clips import PoolShot
from bench.clips.editing import Boundary
from cineeval.measure.analysis import Detector
from cineeval.measure.pipeline import measure
from cineeval.measure.shots.detect import find_cutting

PEERS = {
    "PySceneDetect adaptive": scenedetect.AdaptiveDetector,
    "PySceneDetect content": scenedetect.ContentDetector,
}
Tallies = dict[str, dict[str, Tally]]  # by kind of clip, then by detector


def real(folder: Path) -> Tallies:
    """The clips whose manifest entry lists their cuts."""
    return _summed(
        ("real clips", _tallies(folder / entry["path"], labelled_boundaries(truth), truth.get("ignore", [])))
        for entry in json.loads((folder / "manifest.json").read_bytes())
        if "cuts" in (truth := entry.get("truth") or {})
    )


def generated(folder: Path) -> Tallies:
    """Real generators' clips. Their labels are hard cuts, so a gradual transition elsewhere is not scored."""
    return _summed(
        (
            "generators' cuts",
            _tallies(folder / entry["path"], [(cut, cut, "cut") for cut in entry["cuts"]], None),
        )
        for entry in json.loads((folder / "manifest.json").read_bytes())
        if entry["cuts"] is not None
    )


def edited(pool: list[PoolShot], count: int, seed: int) -> Tallies:
    results = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "edit.mp4"
        for number in range(count):
            treatment, truth = write_edit(path, pool, seed, number)
            tallies = _tallies(path, truth, [])
            results += [("all edits", tallies), (f"edits: {treatment}", tallies)]
        for number in range(count // 7):
            effect, truth = write_effect(path, pool, seed, number)
            results.append((f"effects: {effect}", _tallies(path, truth, [])))
    return _summed(results)


def _tallies(path: Path, truth: list[Boundary], ignore: list[list[int]] | None) -> dict[str, Tally]:
    """With no list of frames to `ignore`, the truth holds only the cuts."""
    with measure(path, workers=1) as measured:
        found = {}
        for detector in get_args(Detector):
            transitions = find_cutting(measured.timeline, detector).transitions
            found[f"`{detector}`"] = (
                hard_cuts(transitions, truth)
                if ignore is None
                else [(one.middle_frame, one.type) for one in transitions]
            )
        for name, detector in PEERS.items():
            scenes = scenedetect.detect(str(path), detector())
            # By time, since its frame numbers assume a constant rate.
            found[name] = [(measured.frame_at(start.seconds), "cut") for start, _ in scenes[1:]]
    return {name: tally(each, truth, ignore or []) for name, each in found.items()}


def _summed(results: Iterable[tuple[str, dict[str, Tally]]]) -> Tallies:
    sums: Tallies = defaultdict(lambda: defaultdict(Tally))
    for kind, tallies in results:
        for detector, one in tallies.items():
            sums[kind][detector] += one
    return sums
