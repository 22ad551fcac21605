"""Progress bars on stderr while a video is measured and judged."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal, get_args

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

from cineeval.phrases import Lang, phrase

Stage = Literal["measuring", "judging"]


@contextmanager
def progress_display(lang: Lang = "en") -> Iterator[Callable[[Stage, float, float], None]]:
    """Yield `show(stage, done, total)`, which any thread may call. A log or a pipe is shown nothing."""
    console = Console(stderr=True)
    with Progress(
        "{task.description}",
        BarColumn(),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as bars:
        tasks = {
            stage: bars.add_task(phrase(f"report.progress.{stage}", lang), start=False, visible=False)
            for stage in get_args(Stage)
        }

        def show(stage: Stage, done: float, total: float) -> None:
            bars.start_task(tasks[stage])
            bars.update(tasks[stage], completed=done, total=total or None, visible=True)

        yield show
