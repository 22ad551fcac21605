"""`cineeval analyze`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cineeval.cli.output import echo, json_option, print_json, print_warnings
from cineeval.cli.video_options import fps_option
from cineeval.phrases import clock

if TYPE_CHECKING:
    from cineeval.measure.analysis import Analysis, Detector


@click.command("analyze")
@click.argument("video", type=click.Path(path_type=Path))
@click.option(
    "--workers", type=click.IntRange(min=1), help="Processes to decode in.  [default: as many as pay off]"
)
@click.option(
    "--expect-shots", type=click.IntRange(min=1), help="Score the number of shots against this one."
)
@click.option(
    "--detector",
    type=click.Choice(["default", "histogram", "scenedetect"], case_sensitive=False),
    default="default",
    help="How shots are found: ours, the method's histogram formula, or PySceneDetect's adaptive detector.",
)
@fps_option
@json_option
def command(
    video: Path,
    fps: float | None,
    workers: int | None,
    expect_shots: int | None,
    detector: "Detector",
    as_json: bool,
) -> None:
    """Measure shots, camera, light, colour, focus, defects and sound.

    \b
    Example:
      cineeval analyze clip.mp4 --json > analysis.json
    """
    from cineeval.measure.pipeline import analyze

    with _progress() as show:
        analysis = analyze(
            video, fps=fps, workers=workers, detector=detector, expect_shots=expect_shots, on_progress=show
        )
    print_warnings(analysis.warnings)
    if as_json:
        print_json(analysis.to_dict())
    else:
        echo("\n".join(_summary(analysis)))


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():  # a pipe is shown nothing, and need not wait for rich to load
        yield None
        return
    from cineeval.report.progress import progress_display

    with progress_display() as show:
        yield partial(show, "measuring")


def _summary(analysis: "Analysis") -> list[str]:
    video, rhythm = analysis.video, analysis.rhythm
    lines = [
        f"{video.width}x{video.height}, {video.frames} frames, {video.duration:.2f} s at {video.fps:g} fps",
        f"Shots: {len(analysis.shots)}, mean length {rhythm.mean:.2f} s, pace {rhythm.pace}",
        "",
        f"{'shot':>4}  {'time':<15}  {'opens with':<10}  {'camera':<30}  {'light':<21}  focus",
    ]
    opening = next((fade.type for fade in analysis.edge_fades if fade.type == "fade_in"), "")
    joins = [opening, *(transition.type for transition in analysis.transitions)]
    for number, (shot, join) in enumerate(zip(analysis.shots, joins, strict=True), 1):
        camera = "+".join(shot.camera.moves) or shot.camera.move
        if shot.camera.speed_class not in (None, "static"):
            camera += f", {shot.camera.speed_class}"
        light = f"{shot.light.key} key, {shot.light.temperature}"
        focus = (shot.focus.depth or "-") + (", rack" if shot.focus.rack else "")
        times = f"{clock(shot.start_time)}-{clock(shot.end_time)}"
        lines.append(f"{number:>4}  {times:<15}  {join:<10}  {camera:<30}  {light:<21}  {focus}")
    lines += ["", "Defects:" if analysis.defects else "Defects: none"]
    lines += [
        f"  {clock(defect.start_time)}-{clock(defect.end_time)}  {defect.type} ({defect.severity})"
        for defect in analysis.defects
    ]
    if quality := analysis.quality:
        lines.append(
            f"Quality: {quality.score:.1f} of 5, coherence {quality.coherence:.2f}, "
            f"motion {quality.motion:.4f}, drift {quality.drift:.1f}, good until {clock(quality.good_until)}"
        )
    if audio := analysis.audio:
        sync = "unknown" if audio.sync_offset is None else f"{audio.sync_offset * 1000:+.0f} ms"
        lines.append(f"Sound: RMS {audio.rms:.3f}, {audio.silence_ratio:.0%} silent, offset {sync}")
    else:
        lines.append("Sound: no track")
    if count := analysis.d4_shot_count:
        lines.append(f"Shot count: {count.detected} against {count.expected} expected, score {count.score}")
    return lines
