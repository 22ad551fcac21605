"""A report's summary for a person at a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from cineeval.phrases import clock
from cineeval.report.console import COLOURS, new_console, new_table, plain
from cineeval.report.headline import headline_of
from cineeval.report.wording import (
    DimensionGroup,
    ReportWording,
    score_text,
    score_tone,
    span_text,
)
from cineeval.score.result import DimensionResult, Report

# A summary should fit on a screen or two; the saved report has everything.
MAX_RETAKES = 10
MAX_NAME_CHARS = 26
MAX_REASON_CHARS = 160


def print_report(report: Report) -> None:
    """Print the summary on stdout. The report's warnings are for the caller to print, on stderr."""
    say = ReportWording(report)
    console = new_console()
    for part in (_dimensions, _layers, _retakes, _remarks, _verdict):  # the verdict where the eye rests
        if blocks := list(part(say)):
            console.print(*blocks, "", sep="\n")


def _table(say: ReportWording, *columns: str) -> Table:
    table = new_table()
    for column in columns:
        table.add_column(say(f"column.{column}"), overflow="fold", no_wrap=column in ("score", "time"))
    return table


def _score(score: float | None, style: str = "") -> Text:
    return plain(score_text(score), f"{style} {COLOURS[score_tone(score)]}")


def _verdict(say: ReportWording) -> Iterator[RenderableType]:
    report, headline = say.report, headline_of(say)
    yield Text.assemble(plain(say.title(), "bold"), "  ", plain(" · ".join(say.video_facts()), "dim"))
    standing = f" · {headline.standing}" if headline.standing else ""
    yield Text.assemble(plain(headline.decision, f"bold {COLOURS[headline.tone]}"), standing)
    yield from map(plain, headline.reasons)
    if headline.unchecked:
        yield plain(say.labelled(say("heading.unchecked"), say("join.items").join(headline.unchecked)))
    figures = [f"{figure.name} {figure.value}" for figure in headline.figures]
    if say.has_gate():
        figures.append(say.labelled(say("heading.gate"), say.check(report.gate.passed)))
    yield plain(" · ".join(figures))
    yield plain(" · ".join(say.run_facts()), "dim")


def _retakes(say: ReportWording) -> Iterator[RenderableType]:
    retakes = say.report.retakes
    if not retakes:
        return
    yield plain(say("heading.retakes"), "bold")
    table = _table(say, "kind", "where", "time", "asked", "found")
    for retake in retakes[:MAX_RETAKES]:
        cells = (say.kind(retake), say.place(retake), span_text(retake.start_time, retake.end_time))
        table.add_row(*map(plain, cells), _shortened(retake.asked), _shortened(retake.found))
    yield table
    if len(retakes) > MAX_RETAKES:
        yield plain(say("retake.more_elsewhere", count=len(retakes) - MAX_RETAKES), "dim")


def _remarks(say: ReportWording) -> Iterator[RenderableType]:
    """Only what and when: they are not to compete with the retakes."""
    if remarks := say.report.remarks:
        listed = say("join.list").join(f"{say.kind(each)} {clock(each.start_time)}" for each in remarks)
        label = f"{say('heading.remarks')} ({len(remarks)}, {say('retake.slight')})"
        yield _shortened(say.labelled(label, listed), "dim")


def _shortened(reason: str, style: str = "") -> Text:
    text = plain(reason, style)
    text.truncate(MAX_REASON_CHARS, overflow="ellipsis")
    return text


def _dimensions(say: ReportWording) -> Iterator[RenderableType]:
    table = _table(say, "dimension", "score", "reason")
    table.columns[0].max_width = MAX_NAME_CHARS
    left_out: dict[str, list[str]] = {}  # the dimensions with nothing to show, by why
    for group in say.sections():
        rows = []
        for key, result in group.dimensions.items():
            if result.status in ("scored", "error") or result.rule_score is not None:
                rows.append((plain(say.dimension(key)), *_score_and_reason(say, result)))
            else:
                why = " · ".join(filter(None, [say.result(result), result.reason]))
                left_out.setdefault(why, []).append(key)
        if rows and group.id:
            _add_group(table, group)
        for row in rows:
            table.add_row(*row)
    if table.rows:
        yield table
    for why, keys in left_out.items():
        yield _shortened(say.labelled(" ".join(keys), why), "dim")


def _score_and_reason(say: ReportWording, result: DimensionResult) -> tuple[Text, Text]:
    if result.status == "not_judged":
        label = f" {say('column.rule').lower()}"
        return Text.assemble(_score(result.rule_score), (label, "dim")), _shortened(result.rule_reason)
    tone = "bad" if result.status == "error" else score_tone(result.score)
    unsupported = [say("dimension.unsupported")] if result.unsupported else []
    reason = " ".join([*unsupported, result.reason or result.rule_reason])
    return plain(say.result(result), COLOURS[tone]), _shortened(reason)


def _add_group(table: Table, group: DimensionGroup) -> None:
    table.add_row(plain(group.name, "bold"), _score(group.score, "bold"), plain(group.caveat, "dim"))


def _layers(say: ReportWording) -> Iterator[RenderableType]:
    layers = say.layers()
    if any(layer.score is not None for layer in layers):
        table = _table(say, "layer", "score", "note")
        for layer in layers:
            _add_group(table, layer)
        yield table
    if say.report.diagnosis:
        yield plain(say.report.diagnosis)
