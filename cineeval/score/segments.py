"""Dividing a long video into stretches that one call can judge."""

from bisect import bisect_left, bisect_right
from itertools import pairwise
from math import ceil
from typing import NamedTuple

from cineeval.measure.analysis import Analysis

MAX_SEGMENT_S = 30
# Timestamps are rounded, and 30.0000001 s is not "over 30".
_SLACK_S = 0.001


class Segment(NamedTuple):
    start_time: float
    end_time: float

    @property
    def duration(self) -> float:
        return self.end_time - self.start_time


def whole(analysis: Analysis) -> Segment:
    return Segment(analysis.shots[0].start_time, analysis.shots[-1].end_time)


def split_into_segments(analysis: Analysis) -> list[Segment]:
    """As few runs of whole shots as stay within the limit. A longer shot is cut into equal windows."""
    edges = [analysis.shots[0].start_time]
    for shot in analysis.shots:
        windows = ceil((shot.duration - _SLACK_S) / MAX_SEGMENT_S)
        edges += [shot.start_time + shot.duration * step / windows for step in range(1, windows)]
        edges.append(shot.end_time)
    # Of the groupings with the fewest segments, the lowest limit leaves no stub of a second at the end.
    limits_s = range(MAX_SEGMENT_S // 2, MAX_SEGMENT_S + 1)
    return min((_group(edges, limit_s) for limit_s in limits_s), key=len)


def _group(edges: list[float], limit_s: float) -> list[Segment]:
    starts = [edges[0]]
    for start, end in pairwise(edges):
        if end - starts[-1] > limit_s + _SLACK_S and start > starts[-1]:
            starts.append(start)
    return [Segment(*pair) for pair in pairwise([*starts, edges[-1]])]


def shots_in(analysis: Analysis, span: Segment) -> range:
    """The indices of the shots that overlap `span`."""
    first = bisect_right(analysis.shots, span.start_time, key=lambda shot: shot.end_time)
    return range(first, bisect_left(analysis.shots, span.end_time, key=lambda shot: shot.start_time))
