"""Remake docs/images/report.png from the example's offline report: `python examples/screenshot.py`."""

import io
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

import cineeval

EXAMPLES = Path(__file__).parent
PICTURE = EXAMPLES.parent / "docs" / "images" / "report.png"
WIDTH = 1232


def capture(page_file: Path) -> Image.Image:
    """The page down to the end of its timeline, with the retake of shot 2 in the player."""
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 1400})
        page.goto(page_file.as_uri())
        page.wait_for_function("document.querySelector('video').readyState >= 2")
        page.click("#retakes li:has-text('Shot 2')")
        page.eval_on_selector("video", "video => { video.pause(); video.currentTime = 3.75 }")
        page.wait_for_timeout(2000)  # for the player's spinner to fade
        height = page.evaluate("document.querySelector('.suite').getBoundingClientRect().bottom + 8")
        return Image.open(
            io.BytesIO(page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": height}))
        )


if __name__ == "__main__":
    with TemporaryDirectory() as out:
        cineeval.evaluate(EXAMPLES / "lighthouse.mp4", EXAMPLES / "lighthouse.txt", out=out)
        picture = capture(Path(out) / "report.html").convert("RGB")
    PICTURE.parent.mkdir(parents=True, exist_ok=True)
    palette = picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1)
    picture.quantize(palette=palette).save(PICTURE, optimize=True)
