"""F8: where the picture is sharp, its depth of field, and rack focus."""

from cineeval.measure.analysis import Focus
from cineeval.measure.timeline import Timeline


def focus_of(timeline: Timeline, first_frame: int, end_frame: int) -> Focus:
    grid = timeline.looks.laplacian[timeline.looks_in(first_frame, end_frame)].mean(axis=0, dtype=float)
    return Focus(grid.round(1).tolist(), divmod(int(grid.argmax()), 8), None, False)


def overall_focus(focuses: list[Focus], durations_s: list[float]) -> Focus:
    return focuses[durations_s.index(max(durations_s))]
