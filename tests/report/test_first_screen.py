"""What report.html answers at a glance, and what a click on a retake does, in Chromium."""

import base64
import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import cineeval
from bench.clips import camera_path, film, scene, write_clip
from bench.scripted_judge import ScriptedJudge
from cineeval.brief.model import Quote
from cineeval.measure.analysis import CameraSpan, Curves, Quality
from cineeval.report.write import write_report
from cineeval.score.result import Fault
from tests import builders
from tests.browser import PHONE, stranded_headings
from tests.report import samples

FLASH_FRAME, FPS = 20, 12


@pytest.fixture(scope="module")
def flashed(tmp_path_factory):
    """A clip with one white frame, its report, another seed of it, and a smaller copy of it."""
    folder = tmp_path_factory.mktemp("flashed")
    for name, seed, size in [("clip", 1, (320, 180)), ("other", 2, (320, 180)), ("copy", 1, (160, 90))]:
        frames = list(film(scene(seed), camera_path(36, right=0.1, fps=FPS), size))
        frames[FLASH_FRAME] = np.full_like(frames[0], 255)
        write_clip(folder / f"{name}.mp4", frames, FPS)
    cineeval.evaluate(folder / "clip.mp4", "A town. The camera pans left.", out=folder / "out", workers=1)
    (folder / "clip.mp4").rename(folder / "moved.mp4")
    return folder


def shown_still(page):
    url = page.get_attribute(page.get_attribute(".stand-in use", "href"), "href")
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))))


def test_the_first_screen_says_what_to_do_why_and_what_was_not_checked(open_page, tmp_path):
    report = samples.report("measured_only", rule_score=5.0)
    page = open_page(samples.save(tmp_path, report))
    assert page.inner_text("#verdict h2") == "Regenerate"
    assert "1 retake: camera." in page.inner_text("#verdict")
    assert all(words in page.inner_text(".unchecked") for words in ("an orbit", "need a judge"))
    figure = page.locator(".figures b", has_text="5.00")
    colour = "e => getComputedStyle(e).color"
    assert figure.evaluate(colour) == page.eval_on_selector("h1", colour)  # never a green that says "fine"

    retake, player = (page.locator(each).bounding_box() for each in ("#retakes li", "video"))
    assert retake["x"] + retake["width"] < player["x"]
    assert max(box["y"] + box["height"] for box in (retake, player)) < page.viewport_size["height"]
    assert page.is_hidden("#remarks li")
    page.click("#remarks summary")
    assert "neutral" in page.inner_text("#remarks li")
    assert page.locator(".bar, .radar").count() == 0
    assert page.is_hidden("#dimension-A1")


def test_a_retake_plays_from_just_before_it_and_stops_on_its_last_frame(open_page, tmp_path):
    report = samples.report()
    report.retakes[0].start_time = 4.25
    page = open_page(samples.save(tmp_path, report))
    page.wait_for_function("document.querySelector('video').readyState >= 2")
    page.evaluate("""() => {
        const video = document.querySelector("video");
        video.addEventListener("seeking", () => (window.sought ??= video.currentTime));
    }""")
    page.click("#retakes li .asked")
    page.wait_for_function("document.querySelector('video').played.length > 0")
    page.wait_for_function("(v => v.paused && !v.seeking)(document.querySelector('video'))")
    assert page.evaluate("sought") == pytest.approx(3.75, abs=0.01)
    assert 5 - 1 / 24 <= page.eval_on_selector("video", "video => video.currentTime") < 5


def test_without_the_video_a_retake_shows_its_own_picture_enlarged(open_page, flashed):
    page = open_page(flashed / "out/report.html")
    page.wait_for_selector(".notice")
    page.evaluate("document.querySelectorAll('.bench details').forEach(details => details.open = true)")
    rows = page.locator(".retakes li").all()
    assert len(rows) >= 2
    for row in rows:
        row.locator(".stamp").click()
        assert page.get_attribute(".stand-in use", "href") == row.locator("use").get_attribute("href")
        assert (shown_still(page).mean() > 250) == ("flash" in row.inner_text())
        assert (
            page.locator(".stand-in").bounding_box()["width"] > 3 * row.locator("svg").bounding_box()["width"]
        )
    assert any("flash" in row.inner_text() for row in rows)


@pytest.mark.parametrize("own", ["moved.mp4", "copy.mp4"])
def test_only_the_reports_own_video_can_be_opened(open_page, flashed, own):
    page = open_page(flashed / "out/report.html")
    for other in (flashed / "other.mp4", samples.VIDEO):  # of the same length and size, and of another
        page.eval_on_selector(".refusal", "refusal => refusal.hidden = true")
        page.set_input_files(".notice input", other)
        page.wait_for_selector(".refusal")
        assert page.inner_text(".refusal") == "That file is not the video of this report."
        assert page.is_hidden("video")
    page.set_input_files(".notice input", flashed / "out/report.md")
    page.wait_for_selector(".refusal:has-text('cannot play')")
    page.set_input_files(".notice input", flashed / own)
    page.wait_for_selector("video")
    assert page.is_hidden(".refusal")


def test_a_products_photo_is_beside_the_frames_judged_against_it(open_page, flashed, tmp_path):
    Image.new("RGB", (300, 400), "red").save(tmp_path / "dress.png")
    # Appearance loses 2 x 0.35 and stability 3 x 0.20.
    scores = {"appearance": 3, "material": 5, "stability": 2, "conversion": 5}

    def script(request):
        if request.kind == "reading":
            return None
        return request.answer(
            next(each for key, each in scores.items() if f"Dimension {key}" in request.question)
        )

    with ScriptedJudge(script) as judge:
        report = cineeval.evaluate(
            flashed / "other.mp4",
            "A red dress.",
            rubric="product",
            category="apparel",
            references=tmp_path / "dress.png",
            model="seer",
            base_url=judge.url,
            workers=1,
            out=tmp_path,
        )
    page = open_page(tmp_path / "report.html")
    photo, frame = page.locator("#reference img"), page.locator("#reference figure").first
    assert photo.evaluate("image => image.naturalWidth / image.naturalHeight") == 0.75
    left, right = photo.bounding_box(), frame.bounding_box()
    assert left["x"] + left["width"] < right["x"] and left["y"] == right["y"]
    assert report.dimensions["appearance"].evidence[0].note in frame.inner_text()
    assert f"Cost the most: {report.outline.names['appearance']}" in page.inner_text("#verdict")
    assert str(tmp_path) not in page.content()


def test_the_timeline_has_each_camera_span_in_words_and_the_quality_curves(open_page, tmp_path):
    shot = builders.shot(0, 10, move="in")
    spans = [CameraSpan(0, 9.8, "static", ["static"], "static"), CameraSpan(9.8, 10, "in", ["in"], "slow")]
    analysis = builders.analysis(
        [replace(shot, camera=replace(shot.camera, spans=spans))],
        curves=Curves([0.5] * 4, [], coherence=[1, 1, 0.5, 0], motion=[0.01] * 4, drift=[0, 0, 1, 4]),
        quality=Quality(score=2.5, coherence=0.6, motion=0.01, drift=4, good_until=7.5),
    )
    page = open_page(samples.save(tmp_path, samples.report(analysis=analysis, brief=None)))
    assert page.locator(".camera .clip").all_text_contents() == ["▪ static camera", "⊕ push-in, slow"]
    assert "⊕ push-in" in page.inner_text(".key")  # the span itself has no room for words
    assert page.get_attribute(".drift polygon", "points") == "0,100 0,100 1,100 3,100 5,75 7,0 8,0 8,100"
    assert page.is_visible(".coherence svg") and page.is_visible(".motion svg")
    assert page.locator(".track.loudness, .track.transitions").count() == 0
    assert page.get_attribute(".good-until", "style") == "left: 75.0%"
    assert "Good until\n0:07.5" in page.inner_text(".figures")


def test_a_judges_faults_and_the_origin_of_each_expectation_are_shown(open_page, tmp_path):
    brief = builders.brief(moves=["in"], temperature="warm", duration=8.0, suggested=["temperature"])
    brief.sources = [
        Quote(field="moves", value="in", words="pushes in"),
        Quote(field="temperature", value="warm", words="a honeyed glow", origin="judge"),
    ]
    report = samples.report(brief=brief)
    report.dimensions["A1"].faults = [
        Fault(start_time=6, end_time=7, asked="a fox", found="a dog", major=True)
    ]
    page = open_page(samples.save(tmp_path, report))
    assert [row.split("\t") for row in page.locator(".reading tbody tr").all_inner_texts()] == [
        ["push-in", "pushes in", "rules"],
        ["warm (only suggested)", "a honeyed glow", "judge"],
        ["8 s long", "", "user"],
    ]
    fault = page.locator("#dimension-A1 [data-from]")
    assert all(words in fault.inner_text() for words in ("0:06.0–0:07.0", "major", "a fox", "a dog"))


def test_a_report_with_no_video_and_no_stills_has_no_empty_player(open_page, tmp_path):
    path = write_report(samples.report("measured_only"), tmp_path, video=tmp_path)[-1]
    for options in ({}, PHONE):
        page = open_page(path, **options)
        page.click("#retakes li")
        assert page.is_hidden("#player")
        assert "no video to play" in page.inner_text(".notice")


def test_on_paper_no_heading_is_left_at_the_foot_of_a_page(open_page, tmp_path):
    assert stranded_headings(open_page(samples.save(tmp_path))) == []
