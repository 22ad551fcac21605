"""Chromium, for tests of pages. Import both fixtures into a test module or a conftest."""

import shutil
from contextlib import ExitStack

import pytest

PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True}


@pytest.fixture(scope="module")
def chromium():
    """Only for a module: while Playwright runs, its event loop keeps other tests from starting theirs."""
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        pytest.skip("Chromium is not installed")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def open_page(chromium):
    """`open_page(path, **options)` gives a page. A script error, dialog or network request fails the test."""
    faults = []

    def on_request(request):
        if not request.url.startswith(("file:", "data:", "blob:")):
            faults.append(f"request for {request.url}")

    def on_dialog(dialog):
        faults.append(f"dialog {dialog.message}")
        dialog.dismiss()

    with ExitStack() as contexts:

        def open_file(path, fragment="", **options):
            context = contexts.enter_context(chromium.new_context(offline=True, **options))
            page = context.new_page()
            page.on("request", on_request)
            page.on("dialog", on_dialog)
            page.on("pageerror", lambda error: faults.append(str(error)))
            page.goto(path.as_uri() + fragment)
            return page

        yield open_file
    assert faults == []


def stranded_headings(page):
    """The headings that end a sheet of paper, for sheets of many lengths.

    Columns stand for the sheets: Chromium breaks both by the same rules, and only columns can be measured.
    """
    page.emulate_media(media="print")
    return page.evaluate("""() => {
        dispatchEvent(new Event("beforeprint"));
        const words = (node) => (node.data.trim() && node.parentElement.checkVisibility() ? 1 : 3); // or skip
        const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT, words);
        const sheet = (node) => {
            const range = new Range();
            range.selectNode(node);
            return Math.floor((range.getClientRects()[0]?.left ?? NaN) / 800);
        };
        const stranded = new Set();
        for (let height = 700; height < 1050; height += 25) {
            document.body.style.cssText = `margin: 0; width: 700px; height: ${height}px; columns: 1;
                column-width: 700px; column-gap: 100px; column-fill: auto`;
            for (const heading of document.querySelectorAll("main :is(h2, h3, summary)")) {
                walker.currentNode = heading;
                const own = walker.nextNode();
                let next = own;
                while (next && heading.contains(next)) next = walker.nextNode();
                if (next && heading.contains(own) && sheet(next) > sheet(own)) stranded.add(own.data);
            }
        }
        return [...stranded];
    }""")


def split_words(page, selector):
    """The words of up to 15 letters that these elements break across lines."""
    return page.eval_on_selector_all(
        selector,
        """(elements) => elements.flatMap((element) => {
            const text = document.createTreeWalker(element, NodeFilter.SHOW_TEXT).nextNode();
            return [...text.data.matchAll(/\\b\\w{1,15}\\b/g)].filter((word) => {
                const range = new Range();
                range.setStart(text, word.index);
                range.setEnd(text, word.index + word[0].length);
                return range.getClientRects().length > 1;
            }).map(String);
        })""",
    )


def spills_over(page):
    return page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]
