"""A running batch on stderr: how far it is, its rate, and the items that fail."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic

from rich.console import Console
from rich.progress import BarColumn, Progress

from cineeval.batch.results import ItemResult
from cineeval.phrases import Lang, phrase
from cineeval.report.console import plain

LOG_EVERY_S = 30.0
MAX_ERRORS_SHOWN = 20


class Display:
    """A bar on a terminal, and a line now and then in a log. Failures are shown as they happen."""

    def __init__(self, bar: Progress, lang: Lang) -> None:
        self._bar, self._lang, self._failed = bar, lang, 0
        self._task = bar.add_task("", total=None, visible=False)
        self._started = self._logged = monotonic()

    def show_progress(self, done: int, total: int) -> None:
        now = monotonic()
        if not done:
            self._started = self._logged = now
        parts = [f"{done:,}/{total:,}"]
        if done and (spent_s := now - self._started):
            left = timedelta(seconds=round((total - done) * spent_s / done))
            parts.append(phrase("batch.progress.rate", self._lang, rate=60 * done / spent_s, left=left))
        if self._failed:
            parts.append(phrase("batch.progress.failed", self._lang, count=self._failed))
        self._bar.update(self._task, completed=done, total=total, description=" · ".join(parts), visible=True)
        if self._bar.disable and now - self._logged >= LOG_EVERY_S:
            self._logged = now
            self._print(" · ".join(parts))

    def show_result(self, row: ItemResult) -> None:
        self._failed += row.failed
        if row.failed and self._failed <= MAX_ERRORS_SHOWN:
            self._print(f"{row.id}: {row.error}")

    def _print(self, text: str) -> None:
        self._bar.console.print(plain(text), soft_wrap=True)


@contextmanager
def display(lang: Lang) -> Iterator[Display]:
    console = Console(stderr=True)
    with Progress(
        BarColumn(),
        "{task.description}",
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as bar:
        yield Display(bar, lang)
