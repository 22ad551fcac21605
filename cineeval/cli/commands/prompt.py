import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cineeval.cli.evaluate_options import (
    brief_options,
    category_option,
    first_frame_option,
    frame_size_option,
    lang_option,
    max_frames_option,
    reference_option,
    rubric_option,
    shots_option,
)
from cineeval.cli.output import json_option, print_json, print_warnings
from cineeval.cli.video_options import fps_option
from cineeval.evaluation.settings import Settings
from cineeval.files import write_atomically

if TYPE_CHECKING:
    from cineeval.brief.model import Brief
    from cineeval.questions.call import Call

FORMAT = 1


@click.command("prompt")
@click.argument("dimension")
@click.argument("video", type=Path)
@brief_options
@click.option(
    "--out", type=Path, metavar="DIR", help="Save the materials here (with --json: a temporary folder)."
)
@rubric_option
@lang_option
@category_option
@reference_option
@first_frame_option
@shots_option
@fps_option
@max_frames_option
@frame_size_option
@json_option
def command(
    dimension: str, video: Path, brief: "Brief", rubric: str, out: Path | None, as_json: bool, **settings: Any
) -> None:
    """Show exactly what the judge is asked about one dimension. Nothing is sent.

    \b
    Example:
      cineeval prompt B1 clip.mp4 --brief brief.txt
    """
    from cineeval.evaluation.preview import preview_dimension
    from cineeval.report.wording import one_line
    from cineeval.rubric.loader import load_rubric

    chosen = load_rubric(rubric)
    preview = preview_dimension(
        dimension, video, brief, chosen, Settings.from_keywords(model=None, **settings)
    )
    if as_json and preview.calls:
        out = out or Path(tempfile.mkdtemp(prefix="cineeval-"))
    stem = preview.dimension
    calls = [_save(call, out, f"{stem}_{n}") for n, call in enumerate(preview.calls, 1)] if out else []
    rule = preview.rule
    rule_score = float(rule.score) if rule and rule.score is not None else None
    text = "\n\n----\n\n".join(map(_transcript, preview.calls))
    if rule and not preview.calls:
        text = f"{stem} makes no call. Rule score: {rule_score or 'none'}. {rule.reason}"
    if preview.skipped:
        print_warnings([f"evaluate would not ask this. {preview.skipped}"])
    if not as_json:
        click.echo("\n".join(map(one_line, text.split("\n"))))
        return
    print_json(
        {
            "format": FORMAT,
            "dimension": stem,
            "path": chosen.dimensions[stem].path,
            "requires_audio": chosen.dimensions[stem].audio,
            "skipped": preview.skipped,
            "rule_score": rule_score,
            "prompt": text,
            "material_files": [material["file"] for call in calls for material in call["materials"]],
            "calls": calls,
        }
    )


def _transcript(call: "Call") -> str:
    """The request in the order in which it is sent, with a mark for each picture and sound."""
    question = call.question
    materials = [f"{picture.label} [image]" for picture in question.pictures]
    if question.sound:
        materials.append("[audio]")
    return "\n\n".join(filter(None, [question.system, "\n".join(materials), question.text]))


def _save(call: "Call", out: Path, stem: str) -> dict[str, Any]:
    """Save a call's materials under `out`, and describe it."""
    question = call.question
    contents = [(each.label, f"{n:03d}.jpg", each.jpeg) for n, each in enumerate(question.pictures, 1)]
    if question.sound:
        contents.append(("audio", "audio.wav", question.sound.wav))
    materials = []
    for label, name, content in contents:
        path = out / f"{stem}_{name}"
        write_atomically(path, content)
        materials.append({"label": label, "file": str(path.absolute())})
    return {**call.span._asdict(), "system": question.system, "materials": materials, "text": question.text}
