"""Where in the video each part of the plan was delivered."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from cineeval.brief.model import PlannedShot
from cineeval.measure.analysis import Shot
from cineeval.score.plan.alignment import planned_spans
from cineeval.score.result import PlanMatch
from cineeval.score.spans import Span


@dataclass(frozen=True)
class Delivery:
    """A stretch of the plan and the shots that deliver it. Either may be empty."""

    planned: list[PlannedShot]
    numbers: list[int]  # of the detected shots, from 1
    span: Span  # for a missing shot, the instant at which it belongs


def deliveries_of(
    alignment: Sequence[PlanMatch], plan: Sequence[PlannedShot], shots: Sequence[Shot]
) -> list[Delivery]:
    deliveries, reached_s = [], 0.0
    for match in alignment:
        found = [shots[number - 1] for number in match.detected]
        span = (found[0].start_time, found[-1].end_time) if found else (reached_s, reached_s)
        deliveries.append(Delivery([plan[number - 1] for number in match.planned], match.detected, span))
        reached_s = span[1]
    return deliveries


def planned_places(
    deliveries: Sequence[Delivery], plan: Sequence[PlannedShot]
) -> Iterator[tuple[PlannedShot, Span]]:
    """Where each planned shot fell. Those merged into one shot share it by their planned lengths."""
    spans = iter(planned_spans(plan) if plan else [])
    for delivery in deliveries:
        own = [next(spans) for _ in delivery.planned]
        lengths = [span[1] - span[0] for span in own if span] if all(own) else [1.0] * len(own)
        start_s, end_s = delivery.span
        scale = (end_s - start_s) / (sum(lengths) or 1)
        for planned, length in zip(delivery.planned, lengths, strict=True):
            yield planned, (start_s, start_s + length * scale)
            start_s += length * scale
