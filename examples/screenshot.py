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
# The page's two halves go side by side, which suits a README better than one tall strip.
WIDTH, HEIGHT = 1080, 990


def capture(page_file: Path) -> list[Image.Image]:
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
        page.goto(page_file.as_uri())
        top = page.screenshot()
        page.goto(f"{page_file.as_uri()}#t=3.75")
        page.click("#timeline summary")
        page.evaluate("scrollTo(0, document.getElementById('timeline').offsetTop - 24)")
        page.wait_for_timeout(2000)  # for the player's spinner to fade
        return [Image.open(io.BytesIO(png)) for png in (top, page.screenshot())]


if __name__ == "__main__":
    with TemporaryDirectory() as out:
        cineeval.evaluate(EXAMPLES / "lighthouse.mp4", EXAMPLES / "lighthouse.txt", out=out)
        halves = capture(Path(out) / "report.html")
    picture = Image.new("RGB", (2 * WIDTH, HEIGHT))
    for index, half in enumerate(halves):
        picture.paste(half, (index * WIDTH, 0))
    PICTURE.parent.mkdir(parents=True, exist_ok=True)
    palette = picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1)
    picture.quantize(palette=palette).save(PICTURE, optimize=True)
