"""Which stills a page shows, and making them small enough to travel inside it."""

import base64
import io
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil, sqrt

from PIL import Image

from cineeval.measure.analysis import Analysis, Shot, Video
from cineeval.media.stills import Still
from cineeval.score.result import Report, Retake

# Together these keep a page's pictures to about a megabyte, however long the film.
MAX_STILLS = 300
MAX_SIDE_PX = 640
STILLS_AT_FULL_SIZE = 24
JPEG_QUALITY = 72
# A still within its share of that budget goes in as it is: encoding it again would be most of a page's cost.
SMALL_BYTES_PER_SQUARE_PX = 0.1
# About this many 16:9 pictures fit side by side across the timeline.
STRIP_STILLS = 8


def _retake_time(shots: list[Shot], retake: Retake) -> float:
    """The moment that shows a retake best: its shot's key frame if that lies within it, else its middle."""
    if retake.source != "defect" and retake.shot and retake.shot <= len(shots):
        key_time = shots[retake.shot - 1].key_time
        if retake.start_time <= key_time <= retake.end_time:
            return key_time
    return (retake.start_time + retake.end_time) / 2


def strip_times(shot: Shot, video: Video) -> list[float]:
    """The moments that fill a shot's place on the timeline: its key frame, or several if it is long."""
    count = round(STRIP_STILLS * shot.duration / video.duration) if video.duration else 1
    if count <= 1:
        return [shot.key_time]
    return [shot.start_time + shot.duration * (index + 0.5) / count for index in range(count)]


def wanted_times(analysis: Analysis, retakes: Iterable[Retake], cited_s: Iterable[float] = ()) -> list[float]:
    """The moments that the page has a use for, in seconds: the most needed MAX_STILLS, in order."""
    shots = analysis.shots
    times = [
        *(shot.key_time for shot in shots[:: ceil(len(shots) / MAX_STILLS)]),
        *(_retake_time(shots, retake) for retake in retakes),
        *cited_s,
        *(time_s for shot in shots for time_s in strip_times(shot, analysis.video)),
    ]
    return sorted(list(dict.fromkeys(times))[:MAX_STILLS])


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
    data_url: str


class Thumbnails:
    """Of the stills at hand, the nearest to each wanted moment. The page holds each one once."""

    def __init__(self, report: Report, stills: Iterable[Still]) -> None:
        offered = sorted(stills, key=lambda still: still.time_s)
        times = [still.time_s for still in offered]
        cited_s = [item.time for result in report.dimensions.values() for item in result.evidence]
        wanted_s = wanted_times(report.analysis, report.retakes, cited_s) if report.analysis else []
        chosen = sorted({_nearest(times, time_s) for time_s in wanted_s}) if offered else []
        self.all = [
            Thumbnail(f"still-{at}", times[at], _data_url(offered[at].jpeg, len(chosen))) for at in chosen
        ]
        self._times = [thumbnail.time_s for thumbnail in self.all]
        self._report = report

    def of_retake(self, retake: Retake) -> Thumbnail | None:
        if not (analysis := self._report.analysis):
            return None
        frame_s = 1 / analysis.video.fps
        # A retake may be an instant, such as a cut, which its frame's time matches only roughly.
        start_s, end_s = retake.start_time - frame_s / 2, retake.end_time + frame_s / 2
        return self.near(_retake_time(analysis.shots, retake), start_s, end_s)

    def near(self, time_s: float, start_s: float, end_s: float) -> Thumbnail | None:
        """The still nearest `time_s`, unless it lies outside the stretch that it would illustrate."""
        if not self.all:
            return None
        thumbnail = self.all[_nearest(self._times, time_s)]
        return thumbnail if start_s <= thumbnail.time_s <= end_s else None


def _nearest(times: list[float], time_s: float) -> int:
    after = bisect_left(times, time_s)
    return min(range(max(after - 1, 0), min(after + 1, len(times))), key=lambda at: abs(times[at] - time_s))


def _data_url(jpeg: bytes, count: int) -> str:
    room, side = _room_px(count), side_px(count)
    with Image.open(io.BytesIO(jpeg)) as image:
        if max(image.size) > room or len(jpeg) > SMALL_BYTES_PER_SQUARE_PX * room**2:
            image.thumbnail((side, side))
            image.save(saved := io.BytesIO(), "JPEG", quality=JPEG_QUALITY, optimize=True)
            jpeg = saved.getvalue()
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
