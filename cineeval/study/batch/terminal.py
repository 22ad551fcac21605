"""A batch for a person at a terminal: its progress, then its summary."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from time import monotonic

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress
from rich.table import Table
from rich.text import Text

from cineeval.phrases import Lang, phrase
from cineeval.report.wording import one_line, score_text
from cineeval.study.batch.summary import BatchSummary, Mean
from cineeval.study.batch.wording import BatchWording
from cineeval.study.results import ItemResult, Run

LOG_EVERY_S = 30.0
MAX_ERRORS_SHOWN = 20
MAX_SLICES_SHOWN = 12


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
        self._bar.console.print(Text(one_line(text)), soft_wrap=True)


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


def print_summary(run: Run, summary: BatchSummary) -> None:
    say, console = BatchWording(run, summary), Console(highlight=False)
    tables: dict[str, list[tuple[str, Mean | None]]] = {
        "dimension": [(say.dimension(key), mean) for key, mean in summary.dimensions.items()],
        "role": [(say.name(key), mean) for key, mean in summary.roles.items()],
        "category": [(say.name(key), each.score) for key, each in summary.categories.items()],
        "tag": [(key, each.score) for key, each in summary.tags.items()],
    }
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="dim")
    for heading in ("", say("column.mean"), say("column.interval"), say("column.n")):
        table.add_column(heading, overflow="fold", justify="right" if heading else "left")
    for kind, means in tables.items():
        if 0 < len(means) <= MAX_SLICES_SHOWN:  # the page has the rest
            table.add_row(Text(say(f"heading.{kind}"), "bold"))
            for name, mean in means:
                shown, count = score_text(mean.mean if mean else None), f"{mean.n if mean else 0:,}"
                table.add_row(Text(f"  {one_line(name)}"), shown, say.interval(mean), count)
    if table.rows:
        console.print(table, "")

    lines = [Text(one_line(" · ".join(say.facts())), "dim")]
    if score := summary.score:
        detail = say("detail.mean", n=score.n)
        detail += f" · {say('column.interval')} {say.interval(score)}" if score.ci else ""
        lines.append(
            Text.assemble(
                (f"{say(f'metric.{summary.metric}')} {score_text(score.mean)}", "bold"), "  ", detail
            )
        )
    for key, rate in (("pass_rate", summary.pass_rate), ("gate_failure_rate", summary.gate_failure_rate)):
        if rate:
            lines.append(Text(f"{say(f'column.{key}')} {say.rate(rate)}  {rate.count:,}/{rate.n:,}"))
    lines += [Text(gap, "yellow") for gap in say.gaps()]
    if summary.reused:
        lines.append(Text(say("fact.reused", count=summary.reused), "dim"))
    if run.method.judge_model:
        usage = summary.usage
        tokens = usage.prompt_tokens + usage.completion_tokens
        spent = say("fact.usage", calls=usage.calls, hits=usage.cache_hits, tokens=tokens)
        lines.append(
            Text(spent + ("" if usage.cost is None else f" · {say('fact.cost', cost=usage.cost)}"), "dim")
        )
    console.print(*lines, sep="\n", soft_wrap=True)
