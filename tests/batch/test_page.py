"""index.html in Chromium."""

import pytest

import cineeval
from cineeval.batch.views import page as index
from cineeval.score.result import Retake
from tests.batch.made_rows import HOSTILE, row, summed
from tests.browser import PHONE, chromium, open_page, spills_over, split_words, stranded_headings  # noqa: F401

# ruff: noqa: F811


def retaken(name, score, prompt, *causes, **fields):
    top = Retake(shot=1, start_time=0, end_time=2, asked=f"a pan {HOSTILE}", found="none", kind="camera")
    found = {"decision": "regenerate", "retakes": len(causes), "top_retake": top, "causes": causes}
    return row(name, score, prompt, **found, **fields)


ROWS = [
    row("v10", 4.5, "fox", decision="usable", best=True, tags=["day", HOSTILE], category="animals"),
    retaken("v3", 3, "owl", "camera", "drift", best=True, warnings=[f"Cut short. {HOSTILE}"]),
    retaken("v9", 2.5, "fox", "camera", tags=["day"]),
    row("v2", None, status="gate_failed", decision="regenerate", gate_failed_items=["physics"], best=True),
    row(HOSTILE, None, status="error", error=HOSTILE, report=None, tags=["night"]),
]


def index_of(tmp_path, rows, lang="en"):
    path = tmp_path / "index.html"
    path.write_text(index.render_index(*summed(rows, lang), rows), "utf-8")
    return path


def shown_ids(page):
    return page.locator("#items tbody tr:visible th > :first-child").all_inner_texts()


def press(page, name):
    page.locator("#videos").get_by_role("button", name=name).click()


def test_the_worst_come_first_with_a_prompts_seeds_together_and_each_fault_is_a_filter(tmp_path, open_page):
    page = open_page(index_of(tmp_path, ROWS))
    assert "1 of 5 could not be evaluated" in page.inner_text(".warning")
    assert shown_ids(page) == [HOSTILE, "v2", "v10", "v9", "v3"]
    assert page.locator("tr:has(.best) th a").all_inner_texts() == ["v10"]  # the others have no rival
    assert page.locator("[data-group=fault]").all_inner_texts() == ["camera 2", "drift 1"]
    assert f"Asked: a pan {HOSTILE}. Found: none (and 1 more)" in page.inner_text("tr:has-text('v3') .miss")
    for name, kept in [("camera", "v9 v3"), ("Best of", "v3"), ("camera", "v2 v10 v3"), ("Usable", "v10")]:
        press(page, name)
        assert shown_ids(page) == kept.split()
    press(page, "Clear")
    page.fill("#filter", "DAY v9")
    assert shown_ids(page) == ["v9"]


def test_headings_sort_either_way_and_back(tmp_path, open_page):
    page = open_page(index_of(tmp_path, ROWS))
    for order in ["v2 v9 v3 v10 {}", "v10 v3 v9 v2 {}", "{} v2 v10 v9 v3"]:
        press(page, "Score")
        assert shown_ids(page) == [name.format(HOSTILE) for name in order.split()]
    page.locator("#items").get_by_role("button", name="Video").click()
    assert shown_ids(page)[1:] == ["v2", "v3", "v9", "v10"]


def test_the_items_warnings_are_counted_and_listed(tmp_path, open_page):
    page = open_page(index_of(tmp_path, ROWS))
    page.click("summary:has-text('Videos with warnings: 1')")
    assert page.inner_text(".item-warnings li") == f"v3 Cut short. {HOSTILE}"
    press(page, "With warnings")
    assert shown_ids(page) == ["v3"]


def test_a_real_batch_has_stills_and_keeps_its_view_while_a_report_is_read(fill, tmp_path, open_page):
    cineeval.evaluate_batch(fill(4), tmp_path / "run", workers=1)
    page = open_page(tmp_path / "run/index.html")
    page.wait_for_function("[...document.images].filter(image => image.naturalWidth).length == 4")
    assert "Regenerate" in page.inner_text("tr:has-text('c1') .decision")
    press(page, "camera")
    page.fill("#filter", "house")
    for _ in range(2):
        page.locator("#items").get_by_role("button", name="Video").click()
    for come_back in (page.go_back, lambda: page.click("nav .up")):
        assert shown_ids(page) == ["c3", "c1"]
        page.get_by_role("link", name="c3").click()
        assert page.inner_text("#verdict h2") == "Regenerate"
        come_back()
        page.wait_for_selector("#items tbody tr:visible")
    assert (shown_ids(page), page.input_value("#filter")) == (["c3", "c1"], "house")
    assert str(tmp_path) not in page.content()


@pytest.mark.parametrize(("lang", "decision"), [("en", "Regenerate"), ("zh", "需重新生成")])
def test_a_phone_shows_the_columns_that_matter(tmp_path, open_page, lang, decision):
    page = open_page(index_of(tmp_path, ROWS, lang), **PHONE)
    assert not spills_over(page) and split_words(page, "#scores tbody th") == []
    line = page.locator("#items tbody tr", has_text="v3")
    assert decision in line.inner_text()
    for cell in ("img", "th", ".decision .pill", ".miss", ".score"):
        box = line.locator(cell).bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= PHONE["viewport"]["width"], cell


def test_on_paper_every_row_is_there_and_no_heading_is_stranded(tmp_path, open_page):
    page = open_page(index_of(tmp_path, [retaken(f"v{n}", 3, n, "camera") for n in range(105)]))
    assert len(shown_ids(page)) == 100
    assert stranded_headings(page) == []
    assert len(shown_ids(page)) == 105


def test_of_5000_rows_only_a_page_is_laid_out_and_a_filter_reaches_them_all(tmp_path, open_page):
    rows = [retaken(f"v{n}", 1 + n / 1250, n // 4, "camera" if n < 4997 else "seam") for n in range(5000)]
    page = open_page(index_of(tmp_path, rows))
    assert page.inner_text("#count") == "100 / 5000"
    page.click("#more")
    assert page.locator("#items tbody tr:not([hidden])").count() == 300
    page.click("[data-flag=seam]")
    assert shown_ids(page) == ["v4997", "v4998", "v4999"]
    assert page.locator("#items img").last.get_attribute("src") == "reports/v4999/still.jpg"


def test_a_longer_page_keeps_the_worst_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(index, "MAX_ITEMS_SHOWN", 2)
    text = index_of(tmp_path, ROWS).read_text("utf-8")
    assert "first 2 of 5" in text and "reports/v2/" in text and "reports/v9/" not in text


def test_a_page_of_nothing_but_errors_has_no_mean(tmp_path):
    assert "1 of 1 could not be evaluated" in index_of(tmp_path, ROWS[-1:]).read_text("utf-8")
