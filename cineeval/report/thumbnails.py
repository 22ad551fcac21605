"""Which stills a page shows, and making them small enough to travel inside it."""

import base64
import io
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil, sqrt

from cineeval.measure.analysis import Analysis, Shot, Video
from cineeval.measure.stills import Measured
from cineeval.media.stills import Still
from cineeval.score.result import DimensionResult, Evidence, Fault, Report, Retake

# Together these keep a page's pictures to about a megabyte, however long the film.
MAX_STILLS = 300
MAX_SIDE_PX = 512
STILLS_AT_FULL_SIZE = 38
JPEG_QUALITY = 72
# A still within its share of that budget goes in as it is: encoding it again would be most of a page's cost.
SMALL_BYTES_PER_SQUARE_PX = 0.1
# About this many 16:9 pictures fit side by side across the timeline.
STRIP_STILLS = 7
# Times that were rounded to the millisecond still name their frame.
_ROUNDING_S = 0.001
# A still stands for a time that a judge cites only if it is this close to it.
_CITED_REACH_S = 0.1
# A defect that lasts this long shows as well in a frame that is at hand as in its own.
_LASTING_S = 2.0


@dataclass(frozen=True)
class ReferenceImages:
    """The JPEGs that a video was held against."""

    photos: Sequence[bytes] = ()
    dimensions: Sequence[str] = ()  # those that are judged against the photos
    first_frame: bytes | None = None


def retake_time(analysis: Analysis, retake: Retake) -> float:
    """The moment that shows a retake best: a frame of its defect, its shot's key frame, or its middle."""
    if retake.source == "defect":
        own = (each for each in analysis.defects if each.frames and retake.defect in (each.type, None))
        times = [each.frames[len(each.frames) // 2] / analysis.video.fps for each in own]
    else:
        times = [shot.key_time for shot in analysis.shots[(retake.shot or 0) - 1 : retake.shot or 0]]
    first_s, last_s = _bounds_s(retake)
    return next((time_s for time_s in times if first_s <= time_s <= last_s), (first_s + last_s) / 2)


def _bounds_s(retake: Retake) -> tuple[float, float]:
    """Between these start the frames of a retake. The frame at its end is not its own, but for an instant."""
    return retake.start_time - _ROUNDING_S, max(
        retake.end_time - _ROUNDING_S, retake.start_time + _ROUNDING_S
    )


def strip_times(shot: Shot, video: Video) -> list[float]:
    """The moments that fill a shot's place on the timeline: its key frame, among others if it is long."""
    count = max(1, round(STRIP_STILLS * shot.duration / video.duration)) if video.duration else 1
    times = [shot.start_time + shot.duration * (index + 0.5) / count for index in range(count)]
    times[_nearest(times, shot.key_time)] = shot.key_time
    return times


def wanted_times(analysis: Analysis, retakes: Iterable[Retake], cited_s: Iterable[float] = ()) -> list[float]:
    """The moments that the page has a use for, in seconds: the most needed MAX_STILLS, in order."""
    shots = analysis.shots
    times = [retake_time(analysis, retake) for retake in retakes][: MAX_STILLS // 2]
    times += [shot.key_time for shot in shots[:: ceil(len(shots) / (MAX_STILLS - len(times)))]]
    times += [*cited_s, *(time_s for shot in shots for time_s in strip_times(shot, analysis.video))]
    return sorted(list(dict.fromkeys(times))[:MAX_STILLS])


def page_frames(measured: Measured, retakes: Sequence[Retake]) -> set[int]:
    """The frames for the shots and the measured retakes: where any will do, one that costs no decoding."""
    analysis = measured.analysis
    own = {retake_time(analysis, retake): retake for retake in retakes}
    starts_s = [shot.start_time for shot in analysis.shots]
    frames = set()
    for time_s in wanted_times(analysis, retakes):
        if not (retake := own.get(time_s)):
            shot = analysis.shots[max(bisect_left(starts_s, time_s + _ROUNDING_S) - 1, 0)]
            frames.add(measured.frame_near(time_s, shot.start_frame, shot.end_frame))
        elif retake.source == "defect" and retake.end_time - retake.start_time < _LASTING_S:
            frames.add(measured.frame_at(time_s))
        else:
            first, last = measured.frame_at(retake.start_time), measured.frame_at(_bounds_s(retake)[1])
            frames.add(measured.frame_near(time_s, first, last + 1))
    return frames


def side_px(count: int) -> int:
    """The long side of each of `count` stills, so that their total area stays the same."""
    return min(_room_px(count), MAX_SIDE_PX)


def _room_px(count: int) -> int:
    """The long side at which `count` stills would use up the page's budget."""
    return round(MAX_SIDE_PX * sqrt(STILLS_AT_FULL_SIZE / max(count, 1)))


@dataclass(frozen=True)
class Thumbnail:
    id: str
    time_s: float
    jpeg: bytes


class Thumbnails:
    """Of the stills at hand, the nearest to each wanted moment. The page holds each one once."""

    def __init__(self, report: Report, stills: Iterable[Still], also_s: Iterable[float] = ()) -> None:
        offered = sorted(stills, key=lambda still: still.time_s)
        times = [still.time_s for still in offered]
        self._analysis = analysis = report.analysis
        results = report.dimensions.values()
        cited_s = [*also_s, *(item.time for result in results for item in result.evidence)]
        cited_s += [(fault.start_time + fault.end_time) / 2 for result in results for fault in result.faults]
        wanted_s = wanted_times(analysis, [*report.retakes, *report.remarks], cited_s) if analysis else []
        chosen = sorted({_nearest(times, time_s) for time_s in wanted_s}) if offered else []
        self.all = [
            Thumbnail(f"still-{at}", times[at], shrunk(offered[at].jpeg, len(chosen))) for at in chosen
        ]
        self._times = [thumbnail.time_s for thumbnail in self.all]
        self._retakes = report.retakes

    def of_retake(self, retake: Retake) -> Thumbnail | None:
        if not self._analysis:
            return None
        first_s, last_s = _bounds_s(retake)
        # One that starts part-way through a frame has that frame too.
        first_s -= 1 / self._analysis.video.fps - 3 * _ROUNDING_S
        return self.near(retake_time(self._analysis, retake), first_s, last_s)

    def near(self, time_s: float, start_s: float, end_s: float) -> Thumbnail | None:
        """The still nearest `time_s`, of those within the stretch that it would illustrate."""
        after = bisect_left(self._times, time_s)
        beside = [each for each in self.all[max(after - 1, 0) : after + 1] if start_s <= each.time_s <= end_s]
        return min(beside, key=lambda each: abs(each.time_s - time_s), default=None)

    def of_fault(self, fault: Fault) -> Thumbnail | None:
        middle_s = (fault.start_time + fault.end_time) / 2
        return self.near(middle_s, fault.start_time - _CITED_REACH_S, fault.end_time + _CITED_REACH_S)

    def of_evidence(self, evidence: Evidence) -> Thumbnail | None:
        return self.near(evidence.time, evidence.time - _CITED_REACH_S, evidence.time + _CITED_REACH_S)

    def cited(self, results: Sequence[DimensionResult], most: int) -> list[tuple[Thumbnail, str]]:
        """The stills that these results cite, with what was seen in each; then others, evenly spread."""
        seen = [(self.of_fault(fault), fault.found) for result in results for fault in result.faults]
        seen += [(self.of_evidence(item), item.note) for result in results for item in result.evidence]
        seen += [(each, "") for each in self.all[:: len(self.all) // most or 1]]
        notes: dict[Thumbnail, str] = {}
        for thumbnail, note in seen:
            if thumbnail and len(notes) < most:
                notes.setdefault(thumbnail, note)
        return list(notes.items())

    def cover(self) -> Thumbnail | None:
        """One still to stand for the report: that of the worst retake, else the middle one."""
        worst = self.of_retake(self._retakes[0]) if self._retakes else None
        return worst or (self.all[len(self.all) // 2] if self.all else None)


def _nearest(times: list[float], time_s: float) -> int:
    after = bisect_left(times, time_s)
    return min(range(max(after - 1, 0), min(after + 1, len(times))), key=lambda at: abs(times[at] - time_s))


def shrunk(jpeg: bytes, count: int) -> bytes:
    """A picture, within its share of a page that holds `count` of them."""
    if len(jpeg) <= SMALL_BYTES_PER_SQUARE_PX * _room_px(count) ** 2:
        return jpeg
    from PIL import Image

    with Image.open(io.BytesIO(jpeg)) as image:
        image.thumbnail((side_px(count), side_px(count)))
        image.save(saved := io.BytesIO(), "JPEG", quality=JPEG_QUALITY, optimize=True)
        return saved.getvalue()


def data_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
