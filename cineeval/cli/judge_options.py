"""The options that choose and limit the judge, shared by every command that asks one."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from cineeval.judge.settings import JudgeSettings

# Each fills the field of JudgeSettings that is named here, and takes its default from it.
# Keys have no option: a command line is seen by other users and kept in the shell's history.
_OPTIONS: dict[str, tuple[str, str, Any, str]] = {
    "model": (
        "--model",
        "NAME",
        str,
        "The judge (or CINEEVAL_MODEL). With none, the video is only measured.",
    ),
    "base_url": ("--base-url", "URL", str, "Its server (or OPENAI_BASE_URL). The key is OPENAI_API_KEY."),
    "audio_model": ("--audio-model", "NAME", str, "A judge that hears, for the sound dimensions."),
    "audio_base_url": ("--audio-base-url", "URL", str, "Its server. The key is CINEEVAL_AUDIO_API_KEY."),
    "judge_id": ("--judge-id", "NAME", str, "Says that several addresses are one judge, with one cache."),
    "extra_body": ("--extra-body", "JSON", str, 'More fields for requests: {"reasoning_effort": "low"}.'),
    "concurrency": ("--concurrency", "N", int, "Calls in flight at once."),
    "cache_dir": ("--cache-dir", "DIR", Path, "Where replies are kept (or CINEEVAL_CACHE_DIR)."),
    "max_frames": ("--max-frames", "N", int, "The most frames in one call."),
    "frame_size": ("--frame-size", "PIXELS", int, "The longer side of the frames sent."),
    "repeats": ("--repeats", "N", int, "Ask each dimension N times, for a median and a spread."),
    "max_calls": ("--max-calls", "N", int, "Stop after N calls. Run again to resume."),
    "max_tokens": ("--max-tokens", "N", int, "Stop at about N tokens in all. Run again to resume."),
    "input_price": ("--input-price", "PRICE", float, "For a million prompt tokens, to show the cost."),
    "cached_price": ("--cached-price", "PRICE", float, "For a million cached prompt tokens."),
    "output_price": ("--output-price", "PRICE", float, "For a million reply tokens."),
    "max_reply_tokens": ("--max-reply-tokens", "N", int, "Room for one reply, reasoning included."),
    "deadline_seconds": ("--deadline", "SECONDS", float, "The longest that one call may take."),
    "retry_seconds": ("--retry-for", "SECONDS", float, "How long to wait for a server that throttles."),
}
_FLAGS = {
    "grouped": "Ask the dimensions that share their frames in one call.",
    "stream": "Stream replies even where the server does not insist.",
}


def judge_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the judge's options to a command, which receives them as one `JudgeSettings` named `judge`."""

    @functools.wraps(command)
    def with_settings(*args: Any, **options: Any) -> None:
        settings = JudgeSettings(**{name: options.pop(name) for name in (*_OPTIONS, *_FLAGS)})
        command(*args, judge=settings, **options)

    decorated: Callable[..., None] = with_settings
    for name, text in reversed(_FLAGS.items()):
        decorated = click.option(f"--{name}", is_flag=True, help=text)(decorated)
    for name, (flag, metavar, kind, text) in reversed(_OPTIONS.items()):
        decorated = click.option(
            flag,
            name,
            metavar=metavar,
            type=kind,
            help=text,
            default=getattr(JudgeSettings, name),
            show_default=True,
            envvar="CINEEVAL_MODEL" if name == "model" else None,
        )(decorated)
    return decorated
