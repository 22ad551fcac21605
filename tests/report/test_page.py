"""report.html in Chromium. The `open_page` fixture also fails any test in which the page uses the network."""

import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

from cineeval.score.result import DimensionResult
from tests import builders
from tests.browser import PHONE
from tests.report import samples
from tests.report.samples import save


def wait_for_frame(page, time_s):
    page.wait_for_function(
        """time => {
            const video = document.querySelector("video");
            return !video.seeking && video.videoWidth == 640 && Math.abs(video.currentTime - time) < 0.01;
        }""",
        arg=time_s,
    )


def long_film():
    analysis = builders.analysis(builders.shots(*[1.5, 4, 0.5] * 20), audio=builders.SOUND)
    return samples.report(analysis=analysis, brief=builders.brief(plan=[{}] * 63))


def test_clicking_evidence_seeks_the_player_and_brings_it_into_view(open_page, tmp_path):
    page = open_page(save(tmp_path))
    evidence = page.locator("#dimension-D2 .evidence .stamp")
    evidence.click()
    wait_for_frame(page, 6.25)
    for box in (page.locator("video").bounding_box(), evidence.bounding_box()):
        assert 0 <= box["y"] <= page.viewport_size["height"] - box["height"]

    page.keyboard.press("Escape")
    assert page.locator("video").bounding_box()["y"] < 0


def test_tracks_prose_and_links_all_seek(open_page, tmp_path):
    report = samples.report()
    report.dimensions["A1"].reason = "It stalls at 0:03.5 and at t=9.000s, not at 4:30."
    page = open_page(save(tmp_path, report), "#t=1.5")
    wait_for_frame(page, 1.5)
    assert page.locator("#dimension-A1 .reason a").all_inner_texts() == ["0:03.5", "t=9.000s"]
    for selector, time_s in {
        ".detected a >> nth=3": 7.5,
        ".planned a >> nth=2": 5,
        ".transitions .dissolve": 4.75,
        ".defects a": 8,
        "#dimension-A1 .reason a >> nth=1": 9,
    }.items():
        page.click(selector)
        wait_for_frame(page, time_s)


def test_the_keyboard_walks_the_timeline(open_page, tmp_path):
    page = open_page(save(tmp_path))
    page.focus(".ruler input")
    for key in ("Tab", "Tab", "ArrowRight", "ArrowRight"):  # past the planned track, to the third shot
        page.keyboard.press(key)
    wait_for_frame(page, 5)
    assert page.locator(":focus").get_attribute("aria-label").startswith("Shot 3")
    page.focus("#retakes .stamp")
    page.keyboard.press("Enter")
    page.wait_for_function("!document.querySelector('video').paused")


@pytest.mark.parametrize("fault", ["missing", "unplayable", "not named"])
def test_stills_stand_in_for_the_video(open_page, tmp_path, fault):
    video = tmp_path / "clip.mp4"
    if fault == "unplayable":
        video.write_bytes(b"not a video")
    page = open_page(save(tmp_path, video=None if fault == "not named" else video))
    page.wait_for_selector(".notice")
    page.click("#dimension-A1 .evidence .stamp")
    assert page.is_hidden("video")
    assert page.is_visible(".stand-in svg")
    assert page.get_attribute(page.get_attribute(".stand-in use", "href"), "data-at") == "6.25"


def test_a_video_that_the_reader_opens_goes_on_from_the_still(open_page, tmp_path):
    video = Path(shutil.copy(samples.VIDEO, tmp_path))
    path = save(tmp_path, video=video)
    video.unlink()
    page = open_page(path, "#t=6.25")
    page.set_input_files(".notice input", samples.VIDEO)
    wait_for_frame(page, 6.25)
    assert page.is_hidden(".stand-in")


def test_a_page_sent_with_its_video_plays_it_whatever_its_name(open_page, tmp_path):
    name = "灯塔 #1 50%?&'.mp4"
    path = save(tmp_path / "out", video=tmp_path / name)
    shutil.copy(samples.VIDEO, path.with_name(name))
    page = open_page(path, "#t=3")
    wait_for_frame(page, 3)
    assert page.is_hidden(".notice")


def test_times_count_from_the_first_frame_not_from_the_browsers_zero(open_page, tmp_path):
    page = open_page(save(tmp_path, origin_s=1.4), "#t=3")
    wait_for_frame(page, 4.4)
    assert page.inner_text("output") == "0:03.0"


def test_seeking_works_from_a_server_that_cannot_send_part_of_a_file(chromium, tmp_path):
    # Padded with an empty box, since Chromium seeks in a file small enough to arrive at once.
    size = 16 * 2**20
    video = tmp_path / "clip.mp4"
    video.write_bytes(samples.VIDEO.read_bytes() + (size.to_bytes(4) + b"free").ljust(size, b"\0"))
    save(tmp_path, video=video)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, chromium.new_page() as page:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            page.goto(f"http://127.0.0.1:{server.server_port}/report.html#t=8")
            wait_for_frame(page, 8)
        finally:
            server.shutdown()


def test_markup_in_a_brief_file_name_or_reply_shows_as_text(open_page, tmp_path):
    report = samples.report(text=samples.MARKUP)
    report.outline.names = dict.fromkeys(report.outline.names, samples.MARKUP)
    page = open_page(save(tmp_path, report, tmp_path / '"><img src=x onerror=alert(1)>.mp4'))
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 1
    for place in (
        "h1",
        ".warning",
        ".gate small",
        ".asked",
        ".unchecked",
        "#remarks",
        ".planned",
        ".reason",
        ".evidence",
        ".brief",
    ):
        assert samples.MARKUP in page.locator(place).first.text_content(), place


@pytest.mark.parametrize("make", [lambda: samples.report(lang="zh", text="灯" * 30 + "w" * 90), long_film])
def test_nothing_spills_over_at_phone_width(open_page, tmp_path, make):
    page = open_page(save(tmp_path, make()), **PHONE)
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def test_paper_gets_the_whole_timeline_and_every_folded_list(open_page, tmp_path):
    page = open_page(save(tmp_path, long_film()))
    overflow = "scroller => scroller.scrollWidth - scroller.clientWidth"
    assert page.eval_on_selector(".scroller", overflow) > 0
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.eval_on_selector(".scroller", overflow) == 0
    assert page.is_hidden("#player")
    assert page.is_visible(".shots tr >> nth=60")


def test_an_unsupported_score_says_so(open_page, tmp_path):
    report = samples.report()
    report.dimensions["A1"] = DimensionResult(status="scored", score=5, llm_score=5, unsupported=True)
    assert "Unsupported" in open_page(save(tmp_path, report)).inner_text("#dimension-A1")
