"""An audit's summary for a person at a terminal."""

from rich.text import Text

from cineeval.auditing.result import Audit
from cineeval.phrases import phrase
from cineeval.report.console import new_console, new_table, plain
from cineeval.report.wording import dimension_label, one_line, score_text

_MAX_LABEL_CELLS = 30  # leaves the other columns room in a terminal of 80
_COLOURS = {
    **dict.fromkeys(["passed", "dropped", "held"], "green"),
    **dict.fromkeys(["failed", "missed", "moved", "error"], "red"),
    "incomplete": "yellow",
}


def print_audit(audit: Audit) -> None:
    def say(key: str, style: str = "", **values: object) -> Text:
        return plain(phrase(f"audit.{key}", audit.lang, **values), style)

    console = new_console()
    labels = {key: one_line(dimension_label(key, name)) for key, name in audit.names.items()}
    for name, twin in audit.twins.items():
        status = say(f"status.{twin.status}", _COLOURS.get(twin.status, "dim"))
        console.print(say(f"twin.{name}", "bold"), status, plain(twin.reason, "dim"), sep=" · ")
        table = new_table()
        for column in ("dimension", "expected", "original", "twin", "spread", "outcome"):
            table.add_column(say(f"column.{column}"), overflow="fold")
        table.columns[0].width = min(max(Text(label).cell_len for label in labels.values()), _MAX_LABEL_CELLS)
        for key, check in twin.dimensions.items():
            table.add_row(
                Text(labels[key]),
                say(f"expected.{check.expected}"),
                *map(score_text, (check.original, check.twin, check.spread)),
                say(f"outcome.{check.outcome}", _COLOURS.get(check.outcome, "dim")),
            )
        if any(check.twin is not None for check in twin.dimensions.values()):
            console.print(table)
        console.print()

    console.print(plain(f"{audit.title} · {audit.method.judge_model}", "bold"))
    colour = {True: "green", False: "red", None: "yellow"}[audit.passed]
    console.print(Text(audit.reason, f"bold {colour}"))
    if audit.spread:
        console.print(say("summary.spread", repeats=audit.method.repeats, **audit.spread.model_dump()))
    console.print(say("summary.limit", "dim"))
    usage = audit.usage
    tokens = usage.prompt_tokens + usage.completion_tokens
    spent = [say("summary.usage", calls=usage.calls, cached=usage.cache_hits, tokens=tokens)]
    if usage.cost is not None:
        spent.append(say("summary.cost", cost=usage.cost))
    console.print(*spent, sep=" · ", style="dim")
