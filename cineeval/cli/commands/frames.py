import json
import re
from pathlib import Path

import click

from cineeval.cli.evaluate_options import frame_size_option, max_frames_option
from cineeval.cli.output import echo, json_option, print_json, print_warnings
from cineeval.cli.video_options import fps_option
from cineeval.errors import InputError
from cineeval.evaluation.settings import Settings
from cineeval.files import write_atomically
from cineeval.judge.settings import JudgeSettings

FORMAT = 1
_OWN_MANIFEST = re.compile(rb'\{\s*"format": \d+,\s*"frames":')


@click.command("frames")
@click.argument("video", type=Path)
@click.option(
    "--out", required=True, type=Path, metavar="DIR", help="Folder for the JPEGs and manifest.json."
)
@click.option("--shots", type=Path, metavar="ANALYSIS.json", help="Also save these shots' key frames.")
@max_frames_option
@frame_size_option
@fps_option
@json_option
def command(
    video: Path,
    out: Path,
    shots: Path | None,
    max_frames: int,
    frame_size: int,
    fps: float | None,
    as_json: bool,
) -> None:
    """Save stills as a judge is shown them: one a second, up to 30.

    With --shots, each shot also gives its middle frame, and its thirds if it is over 10 s.

    \b
    Example:
      cineeval frames clip.mp4 --out stills
    """
    from cineeval.evaluation.prepare import measure_video
    from cineeval.questions.finder import shot_at
    from cineeval.questions.frames import FramePicker, thin
    from cineeval.score.segments import whole

    _refuse_to_replace_another(out / "manifest.json")
    settings = Settings(
        judge=JudgeSettings(max_frames=max_frames, frame_size=frame_size), shots=shots, fps=fps
    )
    with measure_video(video, settings, frame_size) as measured:
        analysis, picker = measured.analysis, FramePicker(measured, max_frames)
        span = whole(analysis)
        kinds = {
            "uniform": set(thin(picker.uniform(span, max_frames), max_frames)),
            "key_frame": {
                frame for shot in analysis.shots if shots for frame in picker.key_frames(shot, span)
            },
        }
        stills = measured.stills(kinds["uniform"] | kinds["key_frame"], frame_size)
    frames = []
    for still in stills:
        name = f"frame_{still.frame:06d}_t{still.time_s:.3f}s.jpg"
        write_atomically(out / name, still.jpeg)
        frames.append(
            {
                "file": name,
                "frame": still.frame,
                "time": round(still.time_s, 6),
                "shot": shot_at(analysis, still.frame) + 1,
                "kinds": [kind for kind, chosen in kinds.items() if still.frame in chosen],
            }
        )
    manifest = {"format": FORMAT, "frames": frames}
    write_atomically(out / "manifest.json", json.dumps(manifest, indent=2) + "\n")
    print_warnings(analysis.warnings)
    if as_json:
        print_json(manifest)
    else:
        echo(f"Saved {len(frames)} frames and manifest.json in {out}")


def _refuse_to_replace_another(manifest: Path) -> None:
    """Data sets often have a file of this name."""
    if manifest.is_file():
        with manifest.open("rb") as file:
            if not _OWN_MANIFEST.match(file.read(100)):
                raise InputError(f"{manifest}: was not written by this command; choose another --out")
