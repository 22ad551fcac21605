"""A report's summary for a person at a terminal."""

from collections.abc import Iterator

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from cineeval.report.wording import (
    Group,
    Tone,
    Wording,
    check_tone,
    one_line,
    score_text,
    score_tone,
    span_text,
)
from cineeval.score.result import DimensionResult, Report

# A summary should fit on a screen or two; the saved report has everything.
MAX_RETAKES = 10
MAX_NAME_CHARS = 26
MAX_REASON_CHARS = 160

_COLOURS: dict[Tone, str] = {"good": "green", "fair": "yellow", "bad": "red", "none": "default"}


def print_report(report: Report) -> None:
    """Print the summary on stdout. The report's warnings are for the caller to print, on stderr."""
    say = Wording(report)
    console = Console(highlight=False)
    for part in (_dimensions, _layers, _retakes, _verdict):  # the verdict last, where the eye rests
        if blocks := list(part(say)):
            console.print(*blocks, "", sep="\n")


def _text(text: str, style: str = "") -> Text:
    """rich reads a plain string as markup, but never a Text."""
    return Text(one_line(text), style)


def _table(say: Wording, *columns: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="dim")
    for column in columns:
        table.add_column(say(f"column.{column}"), overflow="fold", no_wrap=column in ("score", "time"))
    return table


def _score(score: float | None, style: str = "") -> Text:
    return _text(score_text(score), f"{style} {_COLOURS[score_tone(score)]}")


def _verdict(say: Wording) -> Iterator[RenderableType]:
    report, headline = say.report, say.headline()
    yield Text.assemble(_text(say.title(), "bold"), "  ", _text(" · ".join(say.video_facts()), "dim"))
    score = "" if headline.score is None else f" · {headline.score_name} {score_text(headline.score)} / 5"
    yield _text(headline.verdict + score, f"bold {_COLOURS[headline.tone]}")
    yield from map(_text, headline.explanation)
    if say.has_gate():
        gate = _text(say.check(report.gate.passed), _COLOURS[check_tone(report.gate.passed)])
        yield Text.assemble(say.labelled(say("heading.gate"), ""), gate)
    for item in say.gate_items():
        if item.passed is False and item.note:
            yield Text.assemble("  ", _text(say.labelled(say.name(item.item), item.note)))
    yield _text(" · ".join(say.run_facts()), "dim")


def _retakes(say: Wording) -> Iterator[RenderableType]:
    retakes = say.report.retakes
    if not retakes:
        if say.report.analysis:
            yield _text(say.no_retakes())
        return
    yield _text(say("heading.retakes"), "bold")
    table = _table(say, "where", "time", "asked", "found")
    for retake in retakes[:MAX_RETAKES]:
        time = span_text(retake.start_time, retake.end_time)
        table.add_row(
            _text(say.place(retake)), _text(time), _shortened(retake.asked), _shortened(retake.found)
        )
    yield table
    if len(retakes) > MAX_RETAKES:
        yield _text(say("retake.more_elsewhere", count=len(retakes) - MAX_RETAKES), "dim")


def _shortened(reason: str, style: str = "") -> Text:
    text = _text(reason, style)
    text.truncate(MAX_REASON_CHARS, overflow="ellipsis")
    return text


def _dimensions(say: Wording) -> Iterator[RenderableType]:
    table = _table(say, "dimension", "score", "reason")
    table.columns[0].max_width = MAX_NAME_CHARS
    left_out: dict[str, list[str]] = {}  # the dimensions with nothing to show, by why
    for group in say.sections():
        rows = []
        for key, result in group.dimensions.items():
            if result.status in ("scored", "error") or result.rule_score is not None:
                rows.append((_text(say.dimension(key)), *_score_and_reason(say, result)))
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


def _score_and_reason(say: Wording, result: DimensionResult) -> tuple[Text, Text]:
    if result.status == "not_judged":
        label = f" {say('column.rule').lower()}"
        return Text.assemble(_score(result.rule_score), (label, "dim")), _shortened(result.rule_reason)
    tone = "bad" if result.status == "error" else score_tone(result.score)
    unsupported = [say("dimension.unsupported")] if result.unsupported else []
    reason = " ".join([*unsupported, result.reason or result.rule_reason])
    return _text(say.result(result), _COLOURS[tone]), _shortened(reason)


def _add_group(table: Table, group: Group) -> None:
    table.add_row(_text(group.name, "bold"), _score(group.score, "bold"), _text(group.caveat, "dim"))


def _layers(say: Wording) -> Iterator[RenderableType]:
    layers = say.layers()
    if any(layer.score is not None for layer in layers):
        table = _table(say, "layer", "score", "note")
        for layer in layers:
            _add_group(table, layer)
        yield table
    if say.report.diagnosis:
        yield _text(say.report.diagnosis)
