"""The stage after the scan: from the timeline and the soundtrack to an Analysis."""

import numpy as np

from cineeval.measure.analysis import Analysis, Curves, Detector, Video
from cineeval.measure.defects.audible import find_sound_defects
from cineeval.measure.defects.generation.find import add_generation_defects
from cineeval.measure.defects.picture import find_picture_defects
from cineeval.measure.features.describe import describe_shots, describe_transitions
from cineeval.measure.features.rhythm import count_shots, rhythm_of
from cineeval.measure.quality.score import Soundness, measure_quality, measure_soundness
from cineeval.measure.scan.one_pass import Scan
from cineeval.measure.shots.detect import find_cutting, given_cutting
from cineeval.measure.sound import Soundtrack, loudness_curve, measure_audio
from cineeval.measure.sync import find_sync_offset
from cineeval.media.notices import Notice
from cineeval.media.source import Source
from cineeval_kernels import light

# About as many as a page is wide enough to show.
CURVE_POINTS = 400
# Enlarged from less than this, a picture is blocks whose edges never move, and a slow move reads as static.
MIN_SIDE_PX = 64


def interpret(
    source: Source,
    scan: Scan,
    soundtrack: Soundtrack | None,
    detector: Detector,
    shot_starts: list[int] | None,
    expect_shots: int | None,
) -> Analysis:
    timeline = scan.timeline
    cutting = (
        find_cutting(timeline, detector) if shot_starts is None else given_cutting(timeline, shot_starts)
    )
    shots, overall, continuity = describe_shots(timeline, cutting)
    transitions, edge_fades = describe_transitions(timeline, cutting)
    defects = find_picture_defects(timeline, cutting) + (find_sound_defects(soundtrack) if soundtrack else [])
    soundness = measure_soundness(timeline, cutting)
    defects = add_generation_defects(defects, timeline, cutting, soundness, soundtrack)
    notices = _notices(source, scan)
    return Analysis(
        detector=detector if shot_starts is None else "given",
        video=_video(source, scan),
        shots=shots,
        transitions=transitions,
        edge_fades=edge_fades,
        rhythm=rhythm_of([shot.duration for shot in shots]),
        overall=overall,
        color_continuity=continuity,
        defects=defects,
        audio=measure_audio(soundtrack, find_sync_offset(soundtrack, timeline)) if soundtrack else None,
        curves=_curves(scan, soundtrack, soundness),
        quality=measure_quality(soundness, defects, timeline.time_s(len(timeline))),
        d4_shot_count=None if expect_shots is None else count_shots(expect_shots, len(shots)),
        warnings=[notice.text("en") for notice in notices],
        notices=notices,
    )


def _video(source: Source, scan: Scan) -> Video:
    across, down = (round(bar, 4) for bar in (scan.bars[::-1] if source.orientation.swap else scan.bars))
    return Video(
        width=source.width,
        height=source.height,
        frames=len(scan.timeline),
        duration=scan.timeline.time_s(len(scan.timeline)),
        fps=round(scan.timeline.fps, 3),
        has_audio=source.has_audio,
        picture_area=(across, down, round(1 - across, 4), round(1 - down, 4)),
        missing=_missing_s(source, scan),
        timecode=source.timecode,
    )


def _curves(scan: Scan, soundtrack: Soundtrack | None, soundness: Soundness) -> Curves:
    timeline = scan.timeline
    points = min(CURVE_POINTS, len(timeline))
    times_s = (np.arange(points) + 0.5) * timeline.times_s[-1] / points
    latest_look = np.searchsorted(timeline.times_s[timeline.looks.frame], times_s, side="right") - 1
    brightness = timeline.looks.light[latest_look, light.VALUE].astype(float) / 255
    frame = np.searchsorted(timeline.times_s, times_s, side="right") - 1
    return Curves(
        brightness=brightness.round(3).tolist(),
        loudness=loudness_curve(soundtrack, points) if soundtrack else [],
        coherence=soundness.coherence[frame].round(3).tolist(),
        motion=soundness.motion[frame].round(5).tolist(),
        drift=soundness.drift[frame].round(2).tolist(),
    )


def _notices(source: Source, scan: Scan) -> list[Notice]:
    notices = []
    if max(source.width, source.height) < MIN_SIDE_PX:
        notices.append(Notice("tiny", {"width": source.width, "height": source.height}))
    if count := max(scan.bad_packets, len(source.times_s) - len(scan.timeline)):
        notices.append(Notice("damaged", {"count": count}))
    return notices + source.notices


def _missing_s(source: Source, scan: Scan) -> float:
    lost_share = max(0.0, 1 - len(scan.timeline) / len(source.times_s))
    return round(source.missing_s + lost_share * source.duration_s, 3)
