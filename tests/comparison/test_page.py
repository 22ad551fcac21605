"""Real batches, compared, and the page in Chromium."""

import os
import shutil

import pytest

import cineeval
from bench.clips import camera_path, film, scene, write_clip
from bench.scripted_judge import ScriptedJudge
from tests.browser import PHONE, chromium, open_page, spills_over, split_words, stranded_headings  # noqa: F401
from tests.comparison.runs import item, items, write_run

HOSTILE = '<img src=x onerror="alert(1)"></script>'


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Seven prompts ask for a pan to the right. The new model pans left, and one clip is not a video."""
    folder = tmp_path_factory.mktemp("runs")
    for name, right, concurrency in (("old", 0.15, 2), ("new", -0.15, 5)):
        clips = folder / f"{name} #1 视频"
        clips.mkdir()
        for number in range(7):
            frames = film(scene(number + 1), camera_path(12, right=right, fps=12), (160, 90))
            write_clip(clips / f"town{number}.mp4", frames, fps=12)
            (clips / f"town{number}.txt").write_text(f"Town {number}. The camera pans right. {HOSTILE}")
        if name == "new":
            (clips / "town6.mp4").write_text("Out of memory")
        with ScriptedJudge(lambda request: request.answer(analysis=HOSTILE), keep_requests=False) as judge:
            options = {"base_url": judge.url, "concurrency": concurrency, "cache_dir": folder / "cache"}
            cineeval.evaluate_batch(clips, folder / name, model="seer", workers=1, **options)
    return folder


def test_real_batches_from_two_servers_are_compared(runs):
    found = cineeval.compare(runs / "old", runs / "new")
    assert (found.pairs, found.verdict, found.losses) == (6, "worse", 6)
    assert [key for key, each in found.dimensions.items() if each.difference] == ["B1"]
    assert [(each.id, each.candidate) for each in found.unpaired] == [("town6", "error")]


@pytest.mark.parametrize(("lang", "headline"), [("en", "The candidate is worse"), ("zh", "候选不如基线")])
def test_the_page_shows_the_verdict_and_plays_the_regressions(runs, open_page, lang, headline):  # noqa: F811
    cineeval.compare(runs / "old", runs / "new", out=runs / lang, lang=lang)
    page = open_page(runs / lang / "comparison.html")
    assert page.inner_text("#verdict h2") == headline
    colours = page.eval_on_selector_all(".radar .shape", "all => all.map(e => getComputedStyle(e).fill)")
    assert colours == ["rgb(115, 123, 136)", "rgb(31, 95, 214)"]  # grey under blue
    assert "town6" in page.inner_text("#unpaired")

    first = page.locator("#regressions article").first
    assert first.inner_text().count(HOSTILE) == 3  # the brief, and the judge on each side
    left, right = (video.bounding_box() for video in first.locator("video").all())
    assert left["y"] == right["y"]
    assert left["x"] + left["width"] < right["x"]
    assert first.locator(".strip img").evaluate_all("all => all.map(e => e.naturalWidth)") == [160] * 6
    first.locator(".candidate a").click()
    page.wait_for_url("**/new/**/report.html")

    phone = open_page(runs / lang / "comparison.html", **PHONE)
    assert phone.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]


def test_both_sides_of_a_regression_play_and_seek_together(runs, open_page):  # noqa: F811
    cineeval.compare(runs / "old", runs / "new", out=runs / "together")
    page = open_page(runs / "together/comparison.html")
    page.evaluate("() => { window.sides = [...document.querySelector('.takes').querySelectorAll('video')] }")
    page.wait_for_function("sides.every(side => side.readyState > 0)")
    assert page.evaluate("sides.every(side => side.poster.startsWith('data:image'))")
    for leader, time_s in [(0, 0.5), (1, 0.25)]:
        page.evaluate(f"sides[{leader}].currentTime = {time_s}")
        page.wait_for_function(f"sides.every(side => !side.seeking && side.currentTime == {time_s})")
    page.evaluate("sides[0].playbackRate = 0.1; sides[1].muted = true; sides[0].play()")
    page.wait_for_function("sides.every(side => !side.paused && side.currentTime > 0.26)")
    page.evaluate("sides[1].pause()")
    page.wait_for_function("sides[0].paused && Math.abs(sides[0].currentTime - sides[1].currentTime) < 0.01")
    assert stranded_headings(page) == []


@pytest.mark.parametrize("gone", ["before the comparison", "after it"])
def test_a_missing_video_leaves_a_still_and_a_message(runs, open_page, tmp_path, request, gone):  # noqa: F811
    if gone == "after it":
        cineeval.compare(runs / "old", runs / "new", out=tmp_path)
    moved = (runs / "new #1 视频").rename(runs / "elsewhere")
    request.addfinalizer(lambda: moved.rename(runs / "new #1 视频"))
    if gone == "before the comparison":
        cineeval.compare(runs / "old", runs / "new", out=tmp_path)
    first = open_page(tmp_path / "comparison.html").locator("#regressions article").first
    first.locator(".candidate .stand-in").wait_for()
    assert first.locator(".candidate .stand-in img").evaluate("image => image.naturalWidth") == 160
    assert "The video is" in first.locator(".candidate figcaption").inner_text()
    assert first.locator("video:visible").count() == 1


@pytest.mark.parametrize(("lang", "drift"), [("en", "drift"), ("zh", "漂移")])
def test_a_sweep_is_a_curve_in_the_order_given_over_each_runs_faults(tmp_path, open_page, lang, drift):  # noqa: F811
    means, folders = {"step-9": 2, "step-10": 4, HOSTILE.replace("/", ""): 3}, []
    for name, mean in means.items():
        rows = items([mean - 0.25, mean + 0.25] * 4, warnings=[HOSTILE] * (mean == 3))
        for drifting in rows[: 2 * (4 - mean)]:
            drifting.defect_types, drifting.retake_kinds = ["drift"], ["defect"]
        folders.append(write_run(tmp_path / name, rows))
    (folders[0] / "index.html").write_text("<title>the first</title>")
    cineeval.compare(*folders, out=tmp_path / "out", lang=lang)
    page = open_page(tmp_path / "out/comparison.html")
    assert "step-10" in page.inner_text("#verdict h2")
    assert page.locator(".by-run thead th").all_inner_texts() == list(means)
    dots = [each.bounding_box() for each in page.locator(".curve circle").all()]
    for dot, heading in zip(dots, page.locator(".by-run thead th").all(), strict=True):
        column = heading.bounding_box()
        assert dot["x"] + dot["width"] / 2 == pytest.approx(column["x"] + column["width"] / 2, abs=3)
    low, high, middle = (dot["y"] + dot["height"] / 2 for dot in dots)
    assert high < low and middle == pytest.approx((low + high) / 2, abs=1)
    name, *rates = page.locator("#defect_rates tr").last.inner_text().split("\t")
    assert drift in name and rates == ["50%", "0%", "25%"]
    assert page.locator("#retake_rates td").all_inner_texts() == rates
    assert page.locator(".item-warnings li").count() == 8
    page.click(".by-run a")
    assert page.title() == "the first"
    phone = open_page(tmp_path / "out/comparison.html", **PHONE)
    assert not spills_over(phone) and split_words(phone, "#ranking tbody th") == []


def test_an_interval_is_drawn_where_its_numbers_say(tmp_path, open_page):  # noqa: F811
    old = write_run(tmp_path / HOSTILE.replace("/", ""), items([3] * 8, tags=[HOSTILE]))
    new = write_run(tmp_path / "new", [*items([3.5, 4] * 4), item(HOSTILE, "error", error=HOSTILE)])
    low, high = cineeval.compare(old, new, out=tmp_path).tags[HOSTILE].ci
    page = open_page(tmp_path / "comparison.html")
    assert page.inner_text("#by-tags th") == HOSTILE
    assert page.inner_text("#tags .axis").split() == ["-1", "0", "+1"]
    drawn = page.eval_on_selector(
        "#by-tags .whisker",
        """e => { const bar = getComputedStyle(e, "::before"), left = parseFloat(bar.left);
                  return [left, left + parseFloat(bar.width)].map(x => 2 * x / e.clientWidth - 1) }""",
    )
    assert drawn == pytest.approx([low, high], abs=0.01)


def test_the_page_does_without_videos_and_reports_that_have_gone(runs, tmp_path):
    (tmp_path / "junk.mp4").write_text("No longer a video")
    for name, video in (("old", "gone.mp4"), ("new", "junk.mp4")):
        results = cineeval.load_batch(runs / name).results
        write_run(
            tmp_path / name, [each.model_copy(update={"video": str(tmp_path / video)}) for each in results]
        )
        shutil.copy(runs / name / "run.json", tmp_path / name)
    cineeval.compare(tmp_path / "old", tmp_path / "new", out=tmp_path)
    page = (tmp_path / "comparison.html").read_text(encoding="utf-8")
    assert page.count("no longer where it was evaluated") == 6
    assert "report.html" not in page


def test_a_video_written_over_the_baseline_is_not_shown_as_the_baseline(runs, tmp_path):
    video = shutil.copy(cineeval.load_batch(runs / "new").results[0].video, tmp_path / "town0.mp4")
    os.utime(video, (2000, 2000))
    for name, evaluated_s in (("old", 1000), ("new", 3000)):
        first = cineeval.load_batch(shutil.copytree(runs / name, tmp_path / name)).results[0]
        os.utime(tmp_path / name / first.report, (evaluated_s, evaluated_s))
        line = first.model_copy(update={"video": str(video)}).model_dump_json()
        (tmp_path / name / "results.jsonl").write_text(line + "\n", encoding="utf-8")
    cineeval.compare(tmp_path / "old", tmp_path / "new", out=tmp_path)
    page = (tmp_path / "comparison.html").read_text(encoding="utf-8")
    assert page.count("<video") == 1
    assert page.index("no longer where") < page.index("<video")
