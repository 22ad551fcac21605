"""What the camera did round a timed beat. Generators keep time loosely, so the beat is given room."""

from collections.abc import Iterator
from dataclasses import dataclass

from cineeval.brief.model import AskedMove, Beat
from cineeval.measure.analysis import CameraSpan
from cineeval.score.screening import Screening
from cineeval.score.spans import Span, overlap_s

# A move this far from its beat is still that beat's: the larger of some seconds and a share of the video.
_NEARBY_S, _NEARBY_SHARE = 2.0, 0.2
_MARGIN_S = 1.0  # either side of a beat, in which a camera that missed it is wrong too


@dataclass(frozen=True)
class BeatPlace:
    own: Span  # stretched to the video's length
    around: Span
    nearby: Span


def places_asking_for(move: AskedMove, screening: Screening) -> list[BeatPlace]:
    expect, length_s = screening.brief.expect, screening.whole[1]
    scripted_s = max([expect.duration or 0, *(beat.end_time for beat in expect.beats)])
    return [_place(beat, scripted_s, length_s) for beat in expect.beats if move in beat.moves]


def _place(beat: Beat, scripted_s: float, length_s: float) -> BeatPlace:
    scale = length_s / scripted_s
    start_s, end_s = beat.start_time * scale, beat.end_time * scale
    slack_s = max(_NEARBY_S, _NEARBY_SHARE * length_s)
    # A video of another length may also have kept the times as they were written.
    earliest_s, latest_s = min(start_s, beat.start_time) - slack_s, max(end_s, beat.end_time) + slack_s
    return BeatPlace(
        (start_s, end_s),
        (max(start_s - _MARGIN_S, 0), min(end_s + _MARGIN_S, length_s)),
        (max(earliest_s, 0), min(latest_s, length_s)),
    )


def spans_in(screening: Screening, stretch: Span) -> Iterator[tuple[CameraSpan, float]]:
    """What the camera does in `stretch`, and the share of it that each fills. The rest was not measured."""
    first, last = map(screening.number_at, stretch)
    for shot in screening.analysis.shots[first - 1 : last]:
        camera = shot.camera
        whole = CameraSpan(shot.start_time, shot.end_time, camera.move, camera.moves, camera.speed_class)
        # A lone span need not reach the shot's ends, and a very slow move shows only in the whole.
        is_uniform = all(span.move == camera.move for span in camera.spans)
        is_creeping = all(span.move == "static" for span in camera.spans)
        for span in [whole] if is_uniform or is_creeping else camera.spans:
            if (
                span.move != "unknown"
                and (within_s := overlap_s((span.start_time, span.end_time), stretch)) > 0
            ):
                yield span, within_s / (stretch[1] - stretch[0])
