"""A report as Markdown, by role and by layer."""

import html
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from cineeval.phrases import clock
from cineeval.report.headline import headline_of
from cineeval.report.reading import reading_of
from cineeval.report.wording import DimensionGroup, ReportWording, one_line, score_text, span_text
from cineeval.score.result import DimensionResult, Report, Retake

# What starts markup or a bare link. An underscore inside a word, as in most file names, starts nothing.
_MARKUP = re.compile(r"[\\`*\[\]|#~$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def render_markdown(report: Report) -> str:
    say = ReportWording(report)
    parts = (_verdict, _retakes, _gate, _dimensions, _layers, _shots, _reading)
    blocks = [block for part in parts for block in part(say)]
    return "\n\n".join([*blocks, "---", _text(" · ".join(say.run_facts()))]) + "\n"


@lru_cache(maxsize=1024)  # most cells of a batch's reports are the same
def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", html.escape(one_line(text), quote=False))


def _table(say: ReportWording, columns: list[str], rows: Iterable[list[str]]) -> str:
    lines = [[say(f"column.{column}") for column in columns], ["---"] * len(columns), *rows]
    return "\n".join(f"| {' | '.join(map(_text, cells))} |" for cells in lines)


def _verdict(say: ReportWording) -> Iterator[str]:
    report, headline = say.report, headline_of(say)
    yield f"# {_text(say.title())}"
    if facts := say.video_facts():
        yield " · ".join(facts)
    yield " · ".join(filter(None, [f"**{headline.decision}**", headline.standing]))
    lines = [*headline.reasons]
    if headline.unchecked:
        lines.append(say.labelled(say("heading.unchecked"), say("join.items").join(headline.unchecked)))
    lines += [say.labelled(figure.name, figure.value) + _aside(figure.note) for figure in headline.figures]
    yield "\n".join(f"- {_text(line)}" for line in lines)
    for warning in report.warnings:
        yield f"> {_text(say.labelled(say('heading.warning'), warning))}"


def _gate(say: ReportWording) -> Iterator[str]:
    if not say.has_gate():
        return
    yield f"## {say.labelled(say('heading.gate'), say.check(say.report.gate.passed))}"
    if items := say.gate_items():
        rows = ([say.name(item.item), say.check(item.passed), item.note] for item in items)
        yield _table(say, ["item", "result", "note"], rows)


def _aside(note: str) -> str:
    return f" ({note})" if note else ""


def _retakes(say: ReportWording) -> Iterator[str]:
    report = say.report
    if report.retakes:
        yield f"## {say('heading.retakes')}"
        yield _retake_table(say, report.retakes)
    if report.remarks:
        summary = f"{say('heading.remarks')}: {len(report.remarks)} ({say('retake.slight')})"
        yield f"<details><summary>{summary}</summary>"
        yield _retake_table(say, report.remarks)
        yield "</details>"


def _retake_table(say: ReportWording, retakes: list[Retake]) -> str:
    rows = (
        [say.kind(each), say.place(each), span_text(each.start_time, each.end_time), each.asked, each.found]
        for each in retakes
    )
    return _table(say, ["kind", "where", "time", "asked", "found"], rows)


def _dimensions(say: ReportWording) -> Iterator[str]:
    sections = say.sections()
    if not sections:
        return
    by_role = bool(sections[0].id)
    yield f"## {say('heading.roles' if by_role else 'heading.dimensions')}"
    if by_role and say.report.status == "measured_only":
        yield say("dimension.rule_means")
    for group in sections:
        if by_role:
            yield f"### {_text(say.labelled(group.name, _mean(group)) if group.id else group.name)}"
        rows = (_dimension_row(say, key, result) for key, result in group.dimensions.items())
        yield _table(say, ["dimension", "score", "rule", "judge", "reason"], rows)


def _mean(group: DimensionGroup) -> str:
    return score_text(group.score) + _aside(group.caveat)


def _dimension_row(say: ReportWording, key: str, result: DimensionResult) -> list[str]:
    evidence = [f"({clock(item.time)} {item.note})" for item in result.evidence]
    faults = [f"({span_text(each.start_time, each.end_time)} {say.fault(each)})" for each in result.faults]
    reason = " ".join([*say.reasons(result), *faults, *evidence, *say.caveats(result)])
    parts = [score_text(result.rule_score), score_text(result.llm_score)]
    return [say.dimension(key), say.result(result), *parts, reason]


def _layers(say: ReportWording) -> Iterator[str]:
    if layers := say.layers():
        yield f"## {say('heading.layers')}"
        rows = ([layer.name, _mean(layer), " ".join(layer.dimensions)] for layer in layers)
        yield _table(say, ["layer", "score", "dimension"], rows)
    if say.report.diagnosis:
        yield _text(say.labelled(say("verdict.diagnosis"), say.report.diagnosis))


def _shots(say: ReportWording) -> Iterator[str]:
    analysis = say.report.analysis
    if analysis is None:
        return
    yield f"## {say('heading.shots')}"
    entries = ["", *(say.term("transition", transition.type) for transition in analysis.transitions)]
    rows = (
        [
            str(number),
            span_text(shot.start_time, shot.end_time),
            entry,
            say.camera(shot.camera),
            say.look(shot),
        ]
        for number, (shot, entry) in enumerate(zip(analysis.shots, entries, strict=False), 1)
    )
    yield _table(say, ["shot", "time", "transition", "camera", "look"], rows)
    if analysis.defects:
        yield f"## {say('heading.defects')}"
        found = (
            [span_text(item.start_time, item.end_time), say.defect(item), item.sentence(say.report.lang)]
            for item in analysis.defects
        )
        yield _table(say, ["time", "kind", "found"], found)


def _reading(say: ReportWording) -> Iterator[str]:
    if lines := reading_of(say.report.brief, say) if say.report.brief else []:
        yield f"## {say('reading.title')}"
        rows = ([line.expectation, say("join.items").join(line.words), line.origin] for line in lines)
        yield _table(say, ["asked", "words", "origin"], rows)
