"""What the page, the Markdown and the terminal say."""

import html
import io
import re
from collections import Counter
from typing import get_args, get_origin

import pytest
from markdown_it import MarkdownIt

from cineeval.brief.model import Brief, Expectations
from cineeval.brief.quotes import PORTRAIT, stated
from cineeval.report.html import render_html
from cineeval.report.markdown import render_markdown
from cineeval.report.progress import progress_display
from cineeval.report.reading import reading_of
from cineeval.report.terminal import print_report
from cineeval.report.wording import ReportWording, score_text
from cineeval.score.result import DimensionResult, Report
from tests.report import samples

VERDICTS = {
    "en": {
        "measured_only": "Measured, not judged",
        "gate_failed": "Failed the gate",
        "incomplete": "Incomplete",
    },
    "zh": {"measured_only": "未经模型评审", "gate_failed": "未通过准入门槛", "incomplete": "评估未完成"},
}
REGENERATE = {"en": "Regenerate", "zh": "需重新生成"}
KINDS = {"en": ("camera", "Remarks", "light"), "zh": ("运镜", "备注", "光线")}


@pytest.fixture
def forms(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "400")

    def render(report):
        print_report(report)
        return [html.unescape(render_html(report)), render_markdown(report), capsys.readouterr().out]

    return render


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("fields", [{}, {"analysis": None, "brief": None}], ids=["measured", "aggregated"])
@pytest.mark.parametrize("status", samples.STATUSES)
def test_every_form_gives_the_verdict_and_retakes(forms, status, fields, lang):
    report = samples.report(status, lang=lang, **fields)
    texts = forms(report)
    for text in texts:
        assert VERDICTS[lang].get(status, score_text(report.overall_score)) in text
        assert "0:02.5–0:05.0" in text
        assert (REGENERATE[lang] in text) == (status != "incomplete")
        assert all(words in text for words in ("an orbit", *KINDS[lang]))
        assert not re.search(r"\bNone\b", text)
    for text in texts[:2]:  # the command prints a terminal's warnings, on stderr
        assert "Truncated." in text
        assert all(report.outline.names[key] in text for key in report.dimensions)
        assert status != "complete" or all(report.outline.names[key] in text for key in report.roles)


def test_a_product_has_its_sum_written_out_and_no_gate_or_roles(forms):
    for text in forms(samples.report(rubric="product", scores=(3, 3, 2, 4))):
        assert "3×0.35 + 3×0.25 + 2×0.20 + 4×0.20 = 3.00" in text
        assert "Fail" in text
        assert "Gate" not in text
        assert "By role" not in text


def test_a_rubric_without_an_outline_still_shows(forms):
    dimensions = {"charm": DimensionResult(status="scored", score=2.5, reason="Little of it.")}
    for text in forms(Report(rubric="mine", status="complete", overall_score=2.5, dimensions=dimensions)):
        assert all(words in text for words in ("charm", "2.50", "Little of it."))


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_everything_that_a_brief_can_ask_for_has_words(lang):
    fields = {name: field.annotation for name, field in Expectations.model_fields.items()}
    report = samples.report(lang=lang)
    for name, annotation in fields.items():
        inner = [each for arg in get_args(annotation) for each in get_args(arg) if isinstance(each, str)]
        if get_origin(annotation) is list:
            values = [inner]
        else:
            values = inner or {"shots": [(2, 3)], "aspect": [PORTRAIT], "duration": [5.0]}.get(name, [True])
        for value in values:
            expect = Expectations.model_construct(**{name: value})
            lines = reading_of(Brief(text="", expect=expect), ReportWording(report))
            assert len(lines) == len(stated(expect))


def test_markdown_has_the_role_and_layer_means():
    report = samples.report()
    text = render_markdown(report)
    assert "### Director: 4.00" in text
    assert f"| {report.outline.names['inter_shot']} | 3.40 | " in text


def test_markdown_keeps_users_text_as_text():
    def tags(text):
        parsed = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
        return Counter(re.findall(r"<(\w+)", parsed)), html.unescape(parsed)

    awkward = f"{samples.MARKUP} _a_ ~~b~~ ![c](d) snake_case"
    found, shown = tags(render_markdown(samples.report(text=f"{awkward}\n\n# heading\n- item")))
    assert found == tags(render_markdown(samples.report(text="plain")))[0]
    assert f"<h1>{awkward} # heading - item</h1>" in shown


def test_the_terminal_obeys_neither_markup_nor_escape_codes(forms):
    shown = forms(samples.report(text="[red]x[/nothing] :smile: \x1b[2J\x1b]0;title\x07\x9b\r\u202e"))[-1]
    assert "[red]x[/nothing] :smile:" in shown
    assert not set(shown) & set("\x1b\x07\x9b\r\u202e")


@pytest.mark.parametrize(("score", "text"), [(3.125, "3.13"), (2.675, "2.68"), (5, "5.00"), (None, "–")])
def test_halves_round_up(score, text):
    assert score_text(score) == text


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_is_shown_only_on_a_terminal(monkeypatch, capsys, is_terminal):
    stderr = io.StringIO()
    monkeypatch.setenv("TTY_COMPATIBLE", str(int(is_terminal)))
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("sys.stderr", stderr)
    with progress_display("zh") as show:
        show("judging", 1, 4)
    assert capsys.readouterr().out == ""
    assert re.search("评审中.*25%", stderr.getvalue()) if is_terminal else stderr.getvalue() == ""
