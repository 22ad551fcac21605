"""Scoring detected shot boundaries against the truth."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from bench.clips.editing import Boundary
from cineeval.measure.shots.cutting import TransitionFrames

TOLERANCE_FRAMES = 2


@dataclass
class Tally:
    hits: int = 0
    right_types: int = 0
    missed: list[Boundary] = field(default_factory=list)
    false_alarms: list[tuple[int, str]] = field(default_factory=list)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.hits + other.hits,
            self.right_types + other.right_types,
            self.missed + other.missed,
            self.false_alarms + other.false_alarms,
        )

    @property
    def f1(self) -> float:
        return 2 * self.hits / max(2 * self.hits + len(self.missed) + len(self.false_alarms), 1)


def tally(found: Iterable[tuple[int, str]], truth: list[Boundary], ignore: Iterable[list[int]] = ()) -> Tally:
    """`found` holds each transition's middle frame and type. A boundary's second hit is a false alarm."""
    result = Tally(missed=list(truth))
    for frame, kind in found:
        near = (
            one for one in result.missed if one[0] - TOLERANCE_FRAMES <= frame <= one[1] + TOLERANCE_FRAMES
        )
        if hit := next(near, None):
            result.missed.remove(hit)
            result.hits += 1
            result.right_types += kind == hit[2]
        elif not any(first <= frame <= last for first, last in ignore):
            result.false_alarms.append((frame, kind))
    return result


def hard_cuts(transitions: Iterable[TransitionFrames], truth: list[Boundary]) -> list[tuple[int, str]]:
    """What to tally when only cuts are labelled: a fade may hold one, and the rest are left out."""
    found = []
    for one in transitions:
        held = [cut for cut, _, _ in truth if one.start_frame <= cut <= one.end_frame]
        if held or one.type == "cut":
            found.append((held[0] if held else one.middle_frame, one.type))
    return found


def labelled_boundaries(truth: dict[str, Any]) -> list[Boundary]:
    """From the `truth` of an entry in a footage manifest."""
    types = {"dissolve": "dissolve", "fade": "fade", "fade_white": "fade"}
    cuts = [(frame, frame, "cut") for frame in truth["cuts"]]
    return sorted(cuts + [(first, last, types.get(kind, "other")) for first, last, kind in truth["gradual"]])
