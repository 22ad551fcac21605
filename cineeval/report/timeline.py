"""Where things go on the page's timeline: the ruler, the planned shots over the detected ones, the curves."""

from dataclasses import dataclass
from math import log10
from typing import Literal

from cineeval.brief.model import PlannedShot
from cineeval.measure.analysis import Analysis, CameraSpan, Shot
from cineeval.score.plan.alignment import planned_spans
from cineeval.score.result import PlanMatch, Report
from cineeval.score.spans import Span

TICK_STEPS_S = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600)
# The timeline gives each shot room for a thumbnail, so a film with more shots has room for more ticks.
SHOTS_PER_TICK = 2
MIN_TICKS = 10
# A plan much longer than the video would squeeze the video into a corner, so it is not drawn to scale.
MAX_PLAN_OVERRUN = 2
QUIETEST_DB = -60
LEAST_FULL_MOTION = 0.005  # in diagonals per 1/24 s: a slow move
LEAST_FULL_DRIFT = 2  # twice what is plain to see


@dataclass(frozen=True)
class PlannedBlock:
    shot: PlannedShot
    span: Span
    seek_s: float | None  # where the video has it
    state: Literal["matched", "differs", "missing"]


@dataclass(frozen=True)
class Link:
    """Joins planned shots to the detected ones that stand for them."""

    planned: Span
    detected: Span
    differs: bool


@dataclass(frozen=True)
class Area:
    """A curve as an SVG outline, 100 high."""

    width: int
    points: str


@dataclass(frozen=True)
class TimelineLayout:
    length_s: float
    ticks: list[float]
    planned: list[PlannedBlock]
    links: list[Link]
    retaken: set[int]  # numbers of the detected shots on the retake list
    camera: list[CameraSpan]
    curves: dict[str, Area]  # those that the video has

    def percent(self, time_s: float) -> float:
        return round(100 * time_s / self.length_s, 3)


def lay_out_timeline(report: Report, analysis: Analysis) -> TimelineLayout:
    plan = report.brief.plan if report.brief else []
    alignment = report.alignment if plan else []
    spans = _scripted_spans(plan, analysis) or _inferred_spans(alignment, analysis)
    mismatched = {retake.shot for retake in report.retakes if retake.source == "mismatch"}
    planned, links = [], []
    for match in alignment:
        found = _detected_span(match, analysis)
        differs = len(match.planned) != len(match.detected) or not mismatched.isdisjoint(match.detected)
        for number in match.planned:
            if found:
                state: Literal["differs", "matched"] = "differs" if differs else "matched"
                planned.append(PlannedBlock(plan[number - 1], spans[number], found[0], state))
            else:
                planned.append(PlannedBlock(plan[number - 1], spans[number], None, "missing"))
        if found and match.planned:
            links.append(Link((spans[match.planned[0]][0], spans[match.planned[-1]][1]), found, differs))
    length_s = max([analysis.video.duration, *(block.span[1] for block in planned)]) or 1.0
    return TimelineLayout(
        length_s=length_s,
        ticks=_ticks(length_s, max(MIN_TICKS, len(analysis.shots) // SHOTS_PER_TICK)),
        planned=planned,
        links=links,
        retaken={retake.shot for retake in report.retakes if retake.shot},
        camera=[span for shot in analysis.shots for span in shot.camera.spans or [_whole_shot(shot)]],
        curves=_curves(analysis),
    )


def _whole_shot(shot: Shot) -> CameraSpan:
    camera = shot.camera
    return CameraSpan(shot.start_time, shot.end_time, camera.move, camera.moves, camera.speed_class)


def _detected_span(match: PlanMatch, analysis: Analysis) -> Span | None:
    if not match.detected:
        return None
    return analysis.shots[match.detected[0] - 1].start_time, analysis.shots[match.detected[-1] - 1].end_time


def _scripted_spans(plan: list[PlannedShot], analysis: Analysis) -> dict[int, Span]:
    """The times that the brief gives, if it gives them for every shot."""
    longest_s = MAX_PLAN_OVERRUN * analysis.video.duration
    written = planned_spans(plan) if plan else []
    spans = {number: span for number, span in enumerate(written, 1) if span and span[1] <= longest_s}
    return spans if len(spans) == len(plan) else {}


def _inferred_spans(alignment: list[PlanMatch], analysis: Analysis) -> dict[int, Span]:
    """Each planned shot over what stands for it. One that is missing shares its neighbour's room."""
    rooms: list[tuple[Span, list[int]]] = []
    leading: list[int] = []
    for match in alignment:
        if found := _detected_span(match, analysis):
            rooms.append((found, [*([] if rooms else leading), *match.planned]))
        else:
            (rooms[-1][1] if rooms else leading).extend(match.planned)
    spans = {}
    for (start_s, end_s), numbers in rooms:
        for index, number in enumerate(numbers):
            each_s = (end_s - start_s) / len(numbers)
            spans[number] = (start_s + index * each_s, start_s + (index + 1) * each_s)
    return spans


def _ticks(length_s: float, most: int) -> list[float]:
    step = next((step for step in TICK_STEPS_S if length_s / step <= most), length_s / most)
    return [index * step for index in range(max(1, round(length_s / step)))]


def _loudness_share(rms: float) -> float:
    """On a decibel scale, as the ear has it: on a linear one all but the peaks would look like silence."""
    return max(0.0, 1 - 20 * log10(rms) / QUIETEST_DB) if rms > 0 else 0.0


def _curves(analysis: Analysis) -> dict[str, Area]:
    curves = analysis.curves
    audible = analysis.audio and not analysis.audio.silent
    shares = {
        "brightness": curves.brightness,
        "coherence": curves.coherence,
        "motion": _scaled(curves.motion, LEAST_FULL_MOTION),
        "drift": _scaled(curves.drift, LEAST_FULL_DRIFT),
        "loudness": [_loudness_share(rms) for rms in curves.loudness] if audible else [],
    }
    return {name: _area(each) for name, each in shares.items() if each}


def _scaled(values: list[float], least_full: float) -> list[float]:
    """The peak fills the track, unless it is so low that noise would then look like an event."""
    full = max([least_full, *values])
    return [value / full for value in values]


def _area(shares: list[float]) -> Area:
    """In whole numbers, which are the quickest to write."""
    heights = [100 - int(100 * share) if share < 1 else 0 for share in shares]
    middles = " ".join([f"{2 * index + 1},{height}" for index, height in enumerate(heights)])
    end = 2 * len(shares)
    return Area(end, f"0,100 0,{heights[0]} {middles} {end},{heights[-1]} {end},100")
