"""A video's measurements beside its brief: what the rules, the gate and the retake list all start from."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from cineeval.brief.model import Brief, Look, PlannedShot
from cineeval.measure.analysis import Analysis, Defect, Shot
from cineeval.phrases import Lang, phrase
from cineeval.score.alignment import Span, align, overlap_s, planned_spans
from cineeval.score.result import PlanMatch

SOUND_DEFECTS = ("clipping", "dropout")
_LISTED_SHOTS = 8  # a longer list is no longer read
_TIME_SLACK_S = 1e-6

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Delivery:
    """A stretch of the plan and the shots that deliver it. Either may be empty."""

    planned: list[PlannedShot]
    numbers: list[int]  # of the detected shots, from 1
    span: Span  # for a missing shot, the instant at which it belongs


class Placed(Generic[_Item]):
    """Things at places in a video, so that each of many segments finds its own without a walk through all."""

    def __init__(self, items: Iterable[tuple[_Item, Span]]) -> None:
        self.items = list(items)
        self._starts, self._ends = np.array([place for _, place in self.items]).reshape(-1, 2).T

    def near(self, span: Span) -> list[tuple[_Item, Span]]:
        found = np.flatnonzero((self._ends >= span[0]) & (self._starts <= span[1] + _TIME_SLACK_S))
        return [self.items[index] for index in found]


@dataclass(frozen=True)
class Comparison:
    analysis: Analysis
    brief: Brief
    lang: Lang = "en"
    checks: dict[object, Placed[Any]] = field(
        default_factory=dict, init=False, repr=False
    )  # the rules' cache

    @cached_property
    def alignment(self) -> list[PlanMatch]:
        return align(self.brief.plan, self.analysis.shots)

    @cached_property
    def deliveries(self) -> list[Delivery]:
        deliveries, reached_s = [], 0.0
        for match in self.alignment:
            span = self.span_of(match.detected) if match.detected else (reached_s, reached_s)
            planned = [self.brief.plan[number - 1] for number in match.planned]
            deliveries.append(Delivery(planned, match.detected, span))
            reached_s = span[1]
        return deliveries

    def planned_in(self, span: Span) -> list[PlannedShot]:
        """The part of the plan that this stretch of the video should deliver."""
        return self.within(self._planned_places, span)

    @cached_property
    def _planned_places(self) -> Placed[PlannedShot]:
        """Where each planned shot fell. Those merged into one shot share it by their planned lengths."""
        spans = iter(planned_spans(self.brief.plan) if self.brief.plan else [])
        places = []
        for delivery in self.deliveries:
            own = [next(spans) for _ in delivery.planned]
            lengths = [span[1] - span[0] for span in own if span] if all(own) else [1.0] * len(own)
            start_s, end_s = delivery.span
            scale = (end_s - start_s) / (sum(lengths) or 1)
            for planned, length in zip(delivery.planned, lengths, strict=True):
                places.append((planned, (start_s, start_s + length * scale)))
                start_s += length * scale
        return Placed(places)

    def within(self, placed: Placed[_Item], span: Span) -> list[_Item]:
        return [item for item, place in placed.near(span) if self.touches(place, span)]

    def touches(self, place: Span, span: Span) -> bool:
        """Whether a stretch or an instant falls in `span`. The video's last instant is in its last span."""
        if place[0] < place[1]:
            return overlap_s(place, span) > _TIME_SLACK_S
        return span[0] <= place[0] < span[1] or place[0] >= span[1] >= self.whole[1] - _TIME_SLACK_S

    @property
    def whole(self) -> Span:
        return 0.0, self.analysis.shots[-1].end_time

    @property
    def numbers(self) -> range:
        return range(1, len(self.analysis.shots) + 1)

    def shot(self, number: int) -> Shot:
        return self.analysis.shots[number - 1]

    def number_at(self, time_s: float) -> int:
        return max(bisect_right(self.analysis.shots, time_s, key=lambda shot: shot.start_time), 1)

    def span_of(self, numbers: Sequence[int]) -> Span:
        return self.shot(numbers[0]).start_time, self.shot(numbers[-1]).end_time

    def unplanned(self, field: str) -> list[Any]:
        """The values of a Look's field that the brief asks for, and that no planned shot answers for."""
        planned = {value for shot in self.brief.plan for value in values_of(shot, field)}
        return [value for value in values_of(self.brief.expect, field) if value not in planned]

    @property
    def joins_asked(self) -> list[str]:
        """The transitions asked for between shots. An opening or closing fade says nothing about those."""
        expect = self.brief.expect
        edges_only = expect.edge_fades and not expect.fades_between
        return [kind for kind in expect.transitions if not (kind == "fade" and edges_only)]

    @property
    def cuts_asked(self) -> bool:
        expect = self.brief.expect
        if expect.shots and (expect.shots[0] > 1 or expect.shots[1] == 1):
            return expect.shots[0] > 1
        # A fade or a slow pace can be had in a single shot.
        return bool(set(self.joins_asked) - {"fade"}) or expect.pace in ("fast", "regular", "variable")

    @property
    def has_sound(self) -> bool:
        return self.analysis.audio is not None and not self.analysis.audio.silent

    @cached_property
    def faults(self) -> list[Defect]:
        """The defects that the brief did not ask for."""
        expect = self.brief.expect
        excused: set[str] = set(expect.effects)
        if excused & {"flicker", "flash"}:  # a strobe or lightning measures as either
            excused |= {"flicker", "flash"}
        if "handheld" in expect.moves:
            excused.add("jitter")
        if expect.rack_focus:
            excused.add("blur")
        return [defect for defect in self.analysis.defects if defect.type not in excused]

    def say(self, key: str, /, **values: object) -> str:
        return phrase(f"scoring.{key}", self.lang, **values)

    def term(self, kind: str, value: str) -> str:
        return phrase(f"terms.{kind}.{value}", self.lang)

    def listed(self, words: Iterable[object]) -> str:
        return self.say("join.list").join(map(str, dict.fromkeys(words)))

    def name_shots(self, numbers: Sequence[int]) -> str:
        if len(numbers) == 1:
            return self.say("where.shot", number=numbers[0])
        if len(numbers) == len(self.analysis.shots):
            return self.say("where.all", count=len(numbers))
        if len(numbers) > _LISTED_SHOTS:
            return self.say("where.many", count=len(numbers), total=len(self.analysis.shots))
        return self.say("where.shots", numbers=self.listed(numbers))

    def name_defect(self, defect: Defect) -> str:
        severity, kind = self.term("severity", defect.severity), self.term("defect", defect.type)
        return self.say("defect.found", severity=severity, kind=kind)


def values_of(look: Look, field: str) -> list[Any]:
    """A field of a Look as a list, whether it holds many values, one or none."""
    value = getattr(look, field)
    return value if isinstance(value, list) else [value] if value else []
