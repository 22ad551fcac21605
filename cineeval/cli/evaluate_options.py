"""The options that say how a video is evaluated, shared by every command that evaluates."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from cineeval.cli.judge_options import judge_options
from cineeval.cli.video_options import fps_option
from cineeval.evaluation.settings import Settings
from cineeval.judge.settings import JudgeSettings
from cineeval.phrases import Lang

if TYPE_CHECKING:
    from cineeval.brief.model import Brief

Command = Callable[..., None]

LANGUAGES = click.Choice(get_args(Lang), case_sensitive=False)
rubric_option = click.option(
    "--rubric", default="film", show_default=True, metavar="film|product|FILE.toml", help="What to score."
)
lang_option = click.option(
    "--lang",
    type=LANGUAGES,
    default="en",
    show_default=True,
    help="The language of prompts and reports.",
)
category_option = click.option("--category", metavar="NAME", help="The product's category, such as apparel.")
reference_option = click.option(
    "--reference",
    "references",
    multiple=True,
    type=Path,
    metavar="IMAGE",
    help="A photo of the real product. May be repeated.",
)
shots_option = click.option(
    "--shots", type=Path, metavar="FILE", help="A shot list to use instead of detecting one."
)
first_frame_option = click.option(
    "--first-frame", type=Path, metavar="IMAGE", help="The image that the video should open on."
)
# For the commands that choose frames and ask no judge.
max_frames_option, frame_size_option = (
    click.option(flag, type=int, default=default, show_default=True, metavar=metavar, help=text)
    for flag, default, metavar, text in [
        ("--max-frames", JudgeSettings.max_frames, "N", "The most frames in one set."),
        ("--frame-size", JudgeSettings.frame_size, "PIXELS", "The longer side of each."),
    ]
)
weights_option = click.option(
    "--weights", metavar="PRESET", help="For film: narrative, visual, editing or sound."
)
custom_weights_option = click.option("--custom-weights", metavar="JSON", help='Such as {"director": 2}.')
workers_option = click.option(
    "--workers", type=click.IntRange(min=1), metavar="N", help="Processes that measure."
)
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Count the calls, images and tokens, and call nothing."
)
_OTHERS = [
    weights_option,
    custom_weights_option,
    click.option("--no-gate", is_flag=True, help="Skip the gate, and judge every dimension regardless."),
    fps_option,
    workers_option,
]


def evaluate_options(command: Command) -> Command:
    """Add the options to a command, which receives `rubric` (a name or path) and one `Settings`."""

    @functools.wraps(command)
    def with_settings(*args: Any, judge: JudgeSettings, no_gate: bool, **options: Any) -> None:
        names = ("lang", "category", "references", "weights", "custom_weights", "fps", "workers")
        settings = Settings(judge=judge, gate=not no_gate, **{name: options.pop(name) for name in names})
        command(*args, settings=settings, **options)

    decorated = judge_options(with_settings)
    for option in reversed([rubric_option, lang_option, category_option, reference_option, *_OTHERS]):
        decorated = option(decorated)
    return decorated


def brief_options(command: Command) -> Command:
    """Add `--brief` and `--prompt` to a command, which receives whichever was given, read, as `brief`."""

    @click.option("--brief", "brief_file", type=Path, metavar="FILE", help="What the video was made from.")
    @click.option("--prompt", "brief_text", metavar="TEXT", help="The same, typed in.")
    @functools.wraps(command)
    def with_brief(*args: Any, brief_file: Path | None, brief_text: str | None, **options: Any) -> None:
        command(*args, brief=_read_brief(brief_file, brief_text), **options)

    return with_brief


def _read_brief(file: Path | None, text: str | None) -> "Brief":
    from cineeval.brief.reader import load_brief, parse_brief, refuse_file_as_prompt

    if file is not None and text is None:
        return load_brief(file)
    if text is not None and file is None:
        refuse_file_as_prompt(text)
        return parse_brief(text)
    raise click.UsageError("Give either --brief FILE or --prompt TEXT.")
