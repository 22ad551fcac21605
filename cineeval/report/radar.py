"""The geometry of a radar chart of 1-5 scores, round the origin. `charts.html.j2` draws it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import cos, sin, tau
from textwrap import wrap
from typing import Literal
from unicodedata import east_asian_width

from cineeval.score.scale import HIGHEST_SCORE

RADIUS = 110
LABEL_GAP = 12
LABEL_CHARS = 15
LINE_HEIGHT = 16

Anchor = Literal["start", "middle", "end"]
Point = tuple[float, float]


@dataclass(frozen=True)
class Series:
    name: str
    scores: Sequence[float | None]  # one for each axis
    style: Literal["candidate", "baseline"] = "candidate"  # blue or grey


@dataclass(frozen=True)
class Axis:
    lines: list[str]  # of its name
    tip: Point
    label: Point
    anchor: Anchor


@dataclass(frozen=True)
class Shape:
    series: Series
    dots: list[Point]  # an axis without a score has none: it is never drawn as zero
    outline: str
    edges: list[tuple[Point, Point]]  # between neighbours that both have a score


@dataclass(frozen=True)
class Radar:
    rings: list[str]
    axes: list[Axis]
    shapes: list[Shape]


def lay_out_radar(names: Sequence[str], series: Sequence[Series]) -> Radar:
    def point(axis: int, radius: float) -> Point:
        angle = tau * axis / len(names)
        return round(radius * sin(angle), 1), round(-radius * cos(angle), 1)

    def shape(each: Series) -> Shape:
        corners = [
            None if score is None else point(at, RADIUS * score / HIGHEST_SCORE)
            for at, score in enumerate(each.scores)
        ]
        dots = [corner for corner in corners if corner]
        edges = [(one, other) for one, other in pairwise([*corners, *corners[:1]]) if one and other]
        return Shape(each, dots, _outline(dots), edges)

    axes = []
    for at, name in enumerate(names):
        x, y = point(at, RADIUS + LABEL_GAP)
        # Above and below the chart a name has the whole width; the score takes a last line.
        chars = LABEL_CHARS // (2 if any(east_asian_width(char) == "W" for char in name) else 1)
        lines = wrap(name, chars * (1 if x else 3), max_lines=3 if x else 1, placeholder="…")
        first_y = y + 4 - LINE_HEIGHT * (len(lines) / 2 if x else 1.2 if y < 0 else -0.3)
        anchor: Anchor = "start" if x > 0 else "end" if x < 0 else "middle"
        axes.append(Axis(lines, point(at, RADIUS), (x, round(first_y, 1)), anchor))
    rings = [shape(Series("", [score] * len(names))).outline for score in range(1, HIGHEST_SCORE + 1)]
    return Radar(rings, axes, [shape(each) for each in series])


def _outline(points: list[Point]) -> str:
    return " ".join(f"{x},{y}" for x, y in points)
