"""What the camera and focus runs share: measuring a clip as one shot, and counting the right answers."""

from collections.abc import Iterable
from pathlib import Path

from cineeval.measure.pipeline import measure
from cineeval.measure.timeline import Timeline

Tally = dict[str, tuple[int, int]]  # right and total, by kind


def scan_whole(path: Path) -> tuple[Timeline, int, int]:
    """The timeline and its whole range of frames, so that the figures do not depend on shot detection."""
    timeline = measure(path, workers=1).timeline
    return timeline, 0, len(timeline)


def tally(answers: Iterable[tuple[str, bool]]) -> Tally:
    counts: Tally = {}
    for kind, is_right in answers:
        right, total = counts.get(kind, (0, 0))
        counts[kind] = right + bool(is_right), total + 1
    return counts
