"""A batch's summary for a person at a terminal."""

from itertools import islice

from rich.text import Text

from cineeval.batch.results import Run
from cineeval.batch.summary import BatchSummary, Mean
from cineeval.batch.views.wording import BatchWording
from cineeval.report.console import new_console, new_table, plain
from cineeval.report.wording import one_line, score_text

# The page and the JSON have the rest.
MAX_SLICES_SHOWN = 12
MAX_CAUSES_SHOWN = MAX_WARNED_SHOWN = 5


def print_summary(run: Run, summary: BatchSummary) -> None:
    say, console = BatchWording(run, summary), new_console()
    tables: dict[str, list[tuple[str, Mean | None]]] = {
        "dimension": [(say.dimension(key), mean) for key, mean in summary.dimensions.items()],
        "role": [(say.name(key), mean) for key, mean in summary.roles.items()],
        "category": [(say.name(key), each.score) for key, each in summary.categories.items()],
        "tag": [(key, each.score) for key, each in summary.tags.items()],
    }
    table = new_table()
    for heading in ("", say("column.mean"), say("column.interval"), say("column.n")):
        table.add_column(heading, overflow="fold", justify="right" if heading else "left")
    for kind, means in tables.items():
        if 0 < len(means) <= MAX_SLICES_SHOWN:
            table.add_row(Text(say(f"heading.{kind}"), "bold"))
            for name, mean in means:
                shown, count = score_text(mean.mean if mean else None), f"{mean.n if mean else 0:,}"
                table.add_row(Text(f"  {one_line(name)}"), shown, say.interval(mean), count)
    if table.rows:
        console.print(table, "")

    if summary.warned:
        console.print(plain(say("fact.warned", count=summary.warned), "yellow"))
        for item, warnings in islice(summary.item_warnings.items(), MAX_WARNED_SHOWN):
            console.print(Text("  ") + plain(f"{item} · {' '.join(warnings)}"), soft_wrap=True)
        console.print()

    lines = [plain(text, "dim") for text in (" · ".join(say.facts()), say.sources()) if text]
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
    lines += [Text(text) for text in (say.decisions(), say.causes(MAX_CAUSES_SHOWN)) if text]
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
