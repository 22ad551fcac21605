"""The summary and the page, from rows made by hand."""

import numpy as np
import pytest
from scipy.stats import binomtest

from cineeval.batch.results import ItemResult, Run
from cineeval.batch.summary import summarise
from cineeval.batch.views import page
from cineeval.evaluation.prepare import method_of
from cineeval.evaluation.settings import Settings
from cineeval.rubric.loader import load_rubric
from cineeval.score.aggregate import outline_of
from cineeval.score.result import Usage
from tests.browser import PHONE, chromium, open_page  # noqa: F401

HOSTILE = '"><img src=x onerror=alert(1)>{{7*7}}'


def row(name, score, prompt=None, **fields):
    scores = {"overall_score": score, "dimensions": {"A1": score, "B1": score, "B2": 5, "D1": score}}
    given = {"status": "complete", "report": f"reports/{name}/report.html", **(scores if score else {})}
    return ItemResult(id=name, prompt_key=str(prompt or name), **given | fields)


def summed(rows, lang="en", items=None, resampled="prompts"):
    rubric = load_rubric("film")
    method = method_of(rubric, Settings()).model_copy(update={"judge_model": "seer"})
    run = Run(
        rubric="film", method=method, lang=lang, outline=outline_of(rubric, lang), items=items or len(rows)
    )
    facts = {"out": "/runs/v1", "reused": 0, "usage": Usage(), "stopped": None, "warnings": []}
    return run, summarise(run, rows, has_pass_rule=False, resampled=resampled, **facts)


ROWS = [
    row("v10", 4.5, tags=["day", HOSTILE], category="animals"),
    row("v9", 2.5, tags=["day"], prompt="x"),
    row("v2", None, status="gate_failed", gate_failed_items=["physics"], tags=["night"]),
    row(HOSTILE, None, status="error", error=HOSTILE, report=None, tags=["night"]),
]


def test_means_count_a_failed_gate_as_one_and_say_what_they_leave_out():
    _, summary = summed(ROWS, items=6)
    assert (summary.score.mean, summary.score.n) == (pytest.approx(8 / 3), 3)
    assert (summary.failed, summary.unfinished, summary.complete) == (1, 2, False)
    assert summary.roles["cinematographer"].mean == pytest.approx((4.75 + 3.75 + 1) / 3)
    night = summary.tags["night"]
    assert (night.items, night.failed, night.score.mean, night.gate_failure_rate.rate) == (2, 1, 1, 1)
    assert (summary.tags["day"].score.mean, summary.categories["animals"].score.mean) == (3.5, 4.5)


@pytest.mark.parametrize("failures", [0, 3, 20])
def test_a_rate_has_wilsons_interval(failures):
    rows = [row(str(n), 4, status="gate_failed" if n < failures else "complete") for n in range(20)]
    expected = binomtest(failures, 20).proportion_ci(method="wilson")
    assert summed(rows)[1].gate_failure_rate.ci == pytest.approx(tuple(expected))


def test_more_seeds_of_the_same_prompts_do_not_narrow_an_interval():
    scores = np.random.default_rng(0).uniform(2, 5, 12)

    def intervals(seeds, **options):
        rows = [
            row(f"{n}-{seed}", score, f"p{n}", status="gate_failed" if n < 3 else "complete")
            for n, score in enumerate(scores)
            for seed in range(seeds)
        ]
        summary = summed(rows, **options)[1]
        return np.array([summary.score.ci, summary.gate_failure_rate.ci])

    assert intervals(8) == pytest.approx(intervals(1))
    assert (np.diff(intervals(8, resampled="videos")) < np.diff(intervals(1)) / 2).all()


def index_of(tmp_path, rows, lang="en"):
    path = tmp_path / "index.html"
    path.write_text(page.render_index(*summed(rows, lang), rows), "utf-8")
    return path


def shown_ids(opened):
    return opened.locator("#items tbody tr:visible th > :first-child").all_inner_texts()


def test_the_page_sorts_filters_and_links(tmp_path, open_page):  # noqa: F811
    (tmp_path / "reports/v9").mkdir(parents=True)
    (tmp_path / "reports/v9/report.html").write_text("<title>v9</title>")
    opened = open_page(index_of(tmp_path, ROWS))
    assert "1 of 4 could not be evaluated" in opened.inner_text(".warning")
    assert shown_ids(opened) == [HOSTILE, "v2", "v9", "v10"]
    for heading, order in [("Score", "v2 v9 v10"), ("Score", "v10 v9 v2"), ("Video", "v2 v9 v10")]:
        opened.locator("#items").get_by_role("button", name=heading).click()
        assert [name for name in shown_ids(opened) if name != HOSTILE] == order.split()
        assert heading != "Score" or shown_ids(opened)[-1] == HOSTILE
    opened.fill("#filter", "DAY v9")
    assert shown_ids(opened) == ["v9"]
    opened.get_by_role("link", name="v9").click()
    assert opened.title() == "v9"


@pytest.mark.parametrize(("lang", "heading"), [("en", "By tag"), ("zh", "按标签")])
def test_the_page_fits_a_phone_in_either_language(tmp_path, open_page, lang, heading):  # noqa: F811
    opened = open_page(index_of(tmp_path, ROWS, lang), **PHONE)
    assert heading in opened.locator("h2").all_inner_texts()
    assert opened.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]


def test_a_long_page_keeps_the_worst_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "MAX_ITEMS_SHOWN", 2)
    text = index_of(tmp_path, ROWS).read_text("utf-8")
    assert "first 2 of 4" in text and "reports/v2/" in text and "reports/v9/" not in text


def test_a_page_of_nothing_but_errors_has_no_mean(tmp_path):
    assert "1 of 1 could not be evaluated" in index_of(tmp_path, ROWS[-1:]).read_text("utf-8")
