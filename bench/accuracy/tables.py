"""Each accuracy run, as a Markdown table."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bench.accuracy import (
    briefs,
    camera,
    defects,
    focus,
    generation,
    retakes,
    shots,
    sound_faults,
    styles,
    sync,
)
from bench.accuracy.one_shot import Tally
from bench.clips import PoolShot, shot_pool
from cineeval import evaluate


@dataclass(frozen=True)
class Material:
    footage: Path | None
    count: int  # generated clips for each table
    seed: int
    generated: Path | None = None  # labelled clips that real generators made, in pairs/, long/ and rated/
    suites: Path | None = None  # published prompt suites

    @cached_property
    def pool(self) -> list[PoolShot]:
        return shot_pool(self.footage)

    @property
    def labelled(self) -> Path | None:
        """The footage, if a manifest says what is in it."""
        return self.footage if self.footage and (self.footage / "manifest.json").exists() else None

    @property
    def labelled_clips(self) -> list[Path]:
        entries = json.loads((self.labelled / "manifest.json").read_bytes()) if self.labelled else []
        return [self.labelled / entry["path"] for entry in entries if entry.get("truth")]


def retakes_table(material: Material) -> str:
    marks = retakes.real(material.generated / "pairs") if material.generated else {}
    return _shares("On real generators' clips", marks, "Share")


def quality_table(material: Material) -> str:
    folder = material.generated
    rows = generation.long_clips(folder / "long") + generation.rated_clips(folder / "rated") if folder else []
    return _table(["Generators' defects, and the quality score", "Measured", "Target"], rows)


def shots_table(material: Material) -> str:
    tallies = shots.real(material.labelled) if material.labelled else {}
    tallies |= shots.generated(material.generated / "pairs") if material.generated else {}
    tallies |= shots.edited(material.pool, material.count, material.seed)
    rows = []
    for kind, by_detector in tallies.items():
        own = by_detector["`default`"]
        scores = [f"{one.f1:.3f}" for one in by_detector.values()]
        counts = [own.hits + len(own.missed), len(own.missed), len(own.false_alarms)]
        rows.append([kind, *scores, *counts, f"{own.right_types / max(own.hits, 1):.0%}"])
    return _table(["Boundary F1", *tallies["all edits"], "Boundaries", "Missed", "False", "Type right"], rows)


def camera_table(material: Material) -> str:
    marks = camera.generated([shot.still for shot in material.pool], material.count, material.seed)
    real = camera.real(material.labelled) if material.labelled else {}
    return _shares("Camera move", real | _total("all generated", marks, camera.KINDS) | marks)


def focus_table(material: Material) -> str:
    marks = focus.generated(focus.deep_stills(material.pool), material.count // 2, material.seed)
    real = focus.real(material.labelled) if material.labelled else {}
    return _shares("Focus", real | _total("all generated", marks, focus.KINDS) | marks)


def defects_table(material: Material) -> str:
    picture = defects.injected(material.pool, material.count, material.seed)
    tracks = sound_faults.real_tracks(material.labelled_clips) or sound_faults.made_tracks()
    sound = sound_faults.injected(tracks, material.count // 4, material.seed)
    marks = {kind: (one.found[kind], one.injected[kind]) for one in (picture, sound) for kind in one.injected}
    major = (picture.major + sound.major).total(), (picture.found + sound.found).total()
    clean: Tally = {"found: called major": major} | styles.spared(
        material.pool, material.count // 2, material.seed
    )
    for name, one in ("shots", picture), ("sound", sound):
        clean[f"untouched {name}: no major defect"] = one.clean_shots - one.false_major, one.clean_shots
        flawless = one.clean_shots - one.false_major - one.false_minor
        clean[f"untouched {name}: no defect at all"] = flawless, one.clean_shots
    if clips := material.labelled_clips:
        failed = sum(evaluate(clip, "A film.", model=None).gate.passed is False for clip in clips)
        clean["real clips: not failed by the gate"] = len(clips) - failed, len(clips)
    return _shares("Defect", _total("all injected", marks, marks) | marks | clean)


def sync_table(material: Material) -> str:
    result = sync.offsets(material.pool, material.count // 3, material.seed)
    marks = {kind: (result.right[kind], total) for kind, total in result.total.items()}
    clips = result.total.total()
    unrelated = {"unrelated sound: no reading": marks.pop("unrelated", (0, 0))}
    never_wrong = {"all clips: no false reading": (clips - result.wrong, clips)}
    return _shares("Sound offset", _total("all offsets", marks, marks) | marks | unrelated | never_wrong)


def briefs_table(material: Material) -> str:
    marks = briefs.recall(material.suites) if material.suites else {}
    return _shares("Camera label", _total("all", marks, marks) | marks)


TABLES = {
    "retakes": retakes_table,
    "quality": quality_table,
    "briefs": briefs_table,
    "shots": shots_table,
    "camera": camera_table,
    "focus": focus_table,
    "defects": defects_table,
    "sync": sync_table,
}


def _total(name: str, marks: Tally, kinds: Iterable[str]) -> Tally:
    counts = [marks[kind] for kind in kinds if kind in marks]
    return {name: (sum(right for right, _ in counts), sum(total for _, total in counts))}


def _shares(title: str, marks: Tally, measure: str = "Right") -> str:
    rows = [
        [kind, f"{right / total:.0%}", f"{right}/{total}"] for kind, (right, total) in marks.items() if total
    ]
    return _table([title, measure, "Count"], rows)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, rule, *rows])
