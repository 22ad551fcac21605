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
