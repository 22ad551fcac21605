"""The geometry of a radar chart of 1-5 scores, round the origin. `charts.html.j2` draws it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import cos, sin, tau
from typing import Literal

TOP_SCORE = 5
RADIUS = 110
LABEL_GAP = 12

Point = tuple[float, float]


@dataclass(frozen=True)
class Series:
    name: str
    scores: Sequence[float | None]  # one for each axis
    style: Literal["candidate", "baseline"] = "candidate"  # blue or grey


@dataclass(frozen=True)
class Axis:
    name: str
    tip: Point
    label: Point
    anchor: Literal["start", "middle", "end"]


@dataclass(frozen=True)
class Shape:
    series: Series
    dots: list[Point]  # an axis without a score has none: it is never drawn as zero
    outline: str


@dataclass(frozen=True)
class Radar:
    rings: list[str]
    axes: list[Axis]
    shapes: list[Shape]


def lay_out_radar(names: Sequence[str], series: Sequence[Series]) -> Radar:
    def point(axis: int, radius: float) -> Point:
        angle = tau * axis / len(names)
        return round(radius * sin(angle), 1), round(-radius * cos(angle), 1)

    def dots(scores: Iterable[float | None]) -> list[Point]:
        return [point(at, RADIUS * score / TOP_SCORE) for at, score in enumerate(scores) if score is not None]

    axes = []
    for at, name in enumerate(names):
        x, y = point(at, RADIUS + LABEL_GAP)
        axes.append(Axis(name, point(at, RADIUS), (x, y), "start" if x > 0 else "end" if x < 0 else "middle"))
    rings = [_outline(dots([score] * len(names))) for score in range(1, TOP_SCORE + 1)]
    return Radar(
        rings, axes, [Shape(each, dots(each.scores), _outline(dots(each.scores))) for each in series]
    )


def _outline(points: list[Point]) -> str:
    return " ".join(f"{x},{y}" for x, y in points)
