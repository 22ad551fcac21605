from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from cineeval.cli.output import echo, json_option, print_json, print_warnings
from cineeval.cli.video_options import fps_option
from cineeval.files import write_atomically
from cineeval.phrases import clock

FORMAT = 1


@click.command("audio")
@click.argument("video", type=click.Path(path_type=Path))
@click.option("--out", required=True, type=click.Path(path_type=Path), help="Folder for audio.wav.")
@fps_option
@json_option
def command(video: Path, out: Path, fps: float | None, as_json: bool) -> None:
    """Save the sound as 16 kHz mono WAV, and measure its loudness and silence.

    The WAV starts at the first frame and lasts as long as the picture.

    \b
    Example:
      cineeval audio clip.mp4 --out sound
    """
    from cineeval.measure.defects.audible import find_sound_defects
    from cineeval.measure.sound import listen, measure_audio
    from cineeval.media.audio import wav_bytes
    from cineeval.media.probing import probe

    source = probe(video, fps)
    soundtrack = listen(source)
    warnings = [notice.text("en") for notice in source.notices]
    result: dict[str, Any] = {"format": FORMAT, "has_audio": source.has_audio, "warnings": warnings}
    if soundtrack is None:
        result |= {"wav": None, "rms": None, "silence_ratio": None, "silent": None, "defects": []}
        lines = [f"{video} has no audio track, so nothing was saved."]
    else:
        wav = out / "audio.wav"
        write_atomically(wav, wav_bytes(source))
        audio, defects = measure_audio(soundtrack), find_sound_defects(soundtrack)
        result |= {
            "wav": str(wav),
            "rms": audio.rms,
            "silence_ratio": audio.silence_ratio,
            "silent": audio.silent,
            "defects": [asdict(defect) for defect in defects],
        }
        lines = [
            f"Saved {wav}",
            "The track is silent."
            if audio.silent
            else f"RMS {audio.rms:.3g}, {audio.silence_ratio:.0%} silence",
            *(f"{clock(d.start_time)}-{clock(d.end_time)}  {d.type} ({d.severity})" for d in defects),
        ]
    print_warnings(warnings)
    if as_json:
        print_json(result)
    else:
        echo("\n".join(lines))
