"""A day's product review: a batch, rating on the page, a ruling, and the final table."""

import json
import shutil
from pathlib import Path

import pytest
from openpyxl import load_workbook
from PIL import Image

from bench.clips import camera_path, film, scene, write_clip
from bench.scripted_judge import ScriptedJudge
from cineeval.score.result import Retake
from tests.browser import PHONE, chromium, open_page, spills_over, stranded_headings  # noqa: F401
from tests.comparison import runs
from tests.raters.agreement.sheets import rows_of, run, save, save_batch

# ruff: noqa: F811

DIMENSIONS = ["appearance", "material", "stability", "conversion"]
JUDGED = {"007": (3, 4, 4, 3), "=skirt": (4, 4, 3, 3), "ring": (5, 5, 5, 5), "phone": (2, 2, 3, 2)}
REASON = "The folds stay put while she turns."


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    (tmp_path / "team").mkdir()
    monkeypatch.chdir(tmp_path / "team")


def calibrate(*arguments):
    return json.loads(run("calibrate", *arguments, "--json").stdout)


def judge_the_day():
    def script(request):
        if request.kind == "reading":
            return None
        item = next(item for item in JUDGED if f"advert {item}." in request.text)
        at = next(at for at, key in enumerate(DIMENSIONS) if f"Dimension {key}" in request.question)
        return request.answer(JUDGED[item][at])

    Image.new("RGB", (40, 60), "red").save("photo.png")
    rows = ["id,video,prompt,category,references", "broken,broken.mp4,An advert.,apparel,"]
    save(Path("broken.mp4"), "Out of memory")
    for seed, item in enumerate(JUDGED):
        write_clip(f"{seed}.mp4", film(scene(seed), camera_path(12, right=0.1, fps=12), (160, 90)), 12)
        rows.append(f"{item},{seed}.mp4,The advert {item}.,apparel,photo.png")
    with ScriptedJudge(script) as judge:
        options = ["--rubric", "product", "--model", "seer", "--base-url", judge.url, "--workers", 1]
        run("batch", save(Path("ads.csv"), "\n".join(rows)), "--out", "monday", *options, exit_code=3)


def saved_sheet(page, folder):
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_from_a_batch_through_the_page_and_a_ruling_to_the_final_table(open_page, tmp_path):
    judge_the_day()
    assert calibrate("queue", "monday", "--hand-over", "to-rate")["to_rate"] == 2
    sent = Path(shutil.move("to-rate", tmp_path / "inbox"))
    assert {path.suffix for path in sent.rglob("*.*")} == {".html", ".mp4", ".png"}

    # Ann rates by keyboard, and reloads half-way.
    page = open_page(sent / "blind.html")
    page.wait_for_function("document.querySelector('video').videoWidth == 160")
    page.wait_for_function("document.images[0].naturalWidth == 40")
    first, second = page.locator("article").evaluate_all("all => all.map(each => each.dataset.item)")
    given = {"007": "3243", "=skirt": "4444"}
    page.fill("#rater", "Ann")
    page.keyboard.press("Enter")
    page.keyboard.type(given[first])
    # Chromium stores in the background, and a script can reload sooner than any person.
    witness = page.context.new_page()
    witness.goto(page.url)
    witness.wait_for_function("Object.values(localStorage).some((kept) => kept.includes('conversion'))")
    page.bring_to_front()
    page.reload()
    assert (page.input_value("#rater"), page.inner_text("#progress")) == ("Ann", "Rated 1 / 2")
    page.click("#progress")
    for key in ["1", "ArrowUp", "Delete", *given[second]]:  # a slip, taken back
        page.keyboard.press(key)
    ann = saved_sheet(page, tmp_path)

    # 李波 takes over the same computer, sees none of that, and uses the mouse.
    page.fill("#rater", "李波")
    page.keyboard.press("Tab")
    assert page.locator(":checked").count() == 0
    for item, scores in {"007": "3443", "=skirt": "4444"}.items():
        for key, score in zip(DIMENSIONS, scores, strict=True):
            page.check(f'article[data-item="{item}"] [data-dimension={key}] [value="{score}"]')
    cases = calibrate("queue", "--ratings", ann, "--ratings", saved_sheet(page, tmp_path))["cases"]
    assert (cases[0]["item"], cases[0]["disputed"]) == ("007", ["material"])
    assert {name: scores["material"] for name, scores in cases[0]["people"].items()} == {"Ann": 2, "李波": 4}

    calibrate("rule", "007", "material", 2, "--reason", REASON, "--by", "Ann")
    calibrate("status", "--final", "monday.xlsx")
    header, *rows = load_workbook("monday.xlsx").active.iter_rows()
    assert [cell.value for cell in header[:5]] == ["Item", "Result", "Decided by", "Who", "Why"]
    assert {row[0].data_type for row in rows} == {"s"}
    table = {row[0].value: [cell.value for cell in row[1:]] for row in rows}
    assert {item: row[:3] for item, row in table.items()} == {
        "broken": ["undecided", None, None],
        "007": ["reject", "ruling", "Ann"],
        "=skirt": ["pass", "people", "Ann, 李波"],
        "ring": ["pass", "judge", "seer"],
        "phone": ["reject", "judge", "seer"],
    }
    assert REASON in table["007"][3] and "the total of 2.95 is under 3.5" in table["007"][3]
    assert "broken.mp4" in table["broken"][3]
    assert table["007"][5:10] == [2.95, 3, 2, 4, 3]


def test_a_longer_sheet_from_the_same_rater_takes_the_place_of_the_first(tmp_path):
    calibrate("queue", save_batch(tmp_path / "mon", JUDGED), "--rater", "Ann")
    header = "item,rater,appearance,material,stability,conversion\n"
    queue = calibrate("queue", "--ratings", save(Path("sheet.csv"), header + "007,Ann,3,2,,"))
    assert queue["sheets"] == []
    longer = header + "007,Ann,3,2,4,3\nring,Ann,5,5,5,5"
    calibrate("queue", "--ratings", save(Path("sheet (1).csv"), longer))
    assert calibrate("status")["rounds"][0]["rated"] == 2
    assert Path("calibration/rounds/mon/ratings/earlier/sheet.csv").read_text().endswith("3,2,,")
    changed = save(Path("sheet (1).csv"), longer.replace("5,5,5,5", "1,1,1,1"))
    assert "would replace other" in run("calibrate", "queue", "--ratings", changed, exit_code=2).stderr


def test_a_folder_that_could_hold_scores_is_not_handed_over(tmp_path):
    batch = save_batch(tmp_path / "mon", JUDGED)
    assert "no longer there" in run("calibrate", "queue", batch, "--hand-over", "out", exit_code=2).stderr
    for item in JUDGED:
        save(batch / f"{item}.mp4", item)
    for options, clips in [(["--sample", 2], 4), (["--sample", 0], 2)]:
        calibrate("queue", *options, "--hand-over", "out")
        assert len(list(Path("out/clips").iterdir())) == clips
    save(Path("out/Ann.csv"), "scores")
    assert "already has Ann.csv" in run("calibrate", "queue", "--hand-over", "out", exit_code=2).stderr


def hand_over_one(video, photo=""):
    manifest = save(
        Path("ads.csv"), f"id,video,prompt,category,references\nad,{video},An advert.,apparel,{photo}"
    )
    with ScriptedJudge(lambda request: request.answer(4)) as judge:
        options = ["--rubric", "product", "--model", "seer", "--base-url", judge.url, "--workers", 1]
        run("batch", manifest, "--out", "monday", *options)
    calibrate("queue", "monday", "--sample", 1, "--hand-over", "out")


def pictures():
    return list(map(Image.fromarray, film(scene(1), camera_path(12, right=0.1, fps=12), (160, 90))))


def test_of_a_folder_of_pictures_only_the_frames_are_handed_over():
    (folder := Path("dress.rejected")).mkdir()
    for number, picture in enumerate(pictures()):
        picture.save(folder / f"{number}.png")
    save(folder / "our scores.csv", "ad,1")
    hand_over_one(folder)
    assert {str(path.relative_to("out/clips")) for path in Path("out/clips").rglob("*.*")} == {
        f"1/{number}.png" for number in range(12)
    }


@pytest.mark.parametrize("video", ["ad.gif", "ad.webp"])
def test_raters_see_an_animated_picture_and_a_tiff_photo(open_page, video):
    first, *rest = pictures()
    first.save(video, save_all=True, append_images=rest, duration=80)
    Image.new("RGB", (40, 60), "red").save("photo.tif")
    hand_over_one(video, "photo.tif")
    page = open_page(Path("out/blind.html").resolve())
    page.fill("#rater", "Ann")
    page.keyboard.press("Enter")
    page.keyboard.type("44 44")
    page.wait_for_function("[...document.images].every(each => each.complete)")
    assert page.evaluate("[...document.images].map(each => each.naturalWidth)") == [160, 40]
    assert page.inner_text("#progress") == "Rated 1 / 1"
    assert not page.is_visible(".watch .warning")


def test_the_final_table_replaces_only_an_earlier_one(tmp_path):
    calibrate("queue", save_batch(tmp_path / "mon", JUDGED))
    for name in ("day.csv", "day.xlsx"):
        for lang in ("zh", "en", "zh"):
            calibrate("status", "--final", name, "--lang", lang)
    manifest = save(Path("monday.csv"), "id,video,prompt\n007,0.mp4,An advert.")
    assert "holds another table" in run("calibrate", "status", "--final", manifest, exit_code=2).stderr
    assert manifest.read_text().endswith("An advert.")


def test_the_final_table_says_what_still_awaits_a_ruling_and_never_misses_one(tmp_path):
    calibrate("queue", save_batch(tmp_path / "mon", JUDGED), "--lang", "zh")
    calibrate("status", "--final", "day.csv")
    assert [(row["最终结论"], row["待裁定"]) for row in rows_of(Path("day.csv"))] == [
        ("不通过", "接近通过线"),
        ("通过", "接近通过线"),
        ("通过", ""),
        ("不通过", ""),
    ]
    save(Path("calibration/rounds/mon/queue.csv"), f"item,dimension,ruling,reason\n007,material,2,{REASON}")
    for name, cause in [
        ("day.csv", "would miss"),
        ("day.pdf", ".xlsx"),
        ("calibration/rulings.csv", "reads"),
    ]:
        assert cause in run("calibrate", "status", "--final", name, exit_code=2).stderr


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_page_fits_a_phone_and_paper_and_says_when_a_clip_cannot_play(open_page, tmp_path, lang):
    queue = calibrate("queue", save_batch(tmp_path / "mon", JUDGED), "--lang", lang)
    page = open_page(Path(queue["page"]).resolve(), **PHONE)
    page.locator(".watch").first.scroll_into_view_if_needed()
    page.wait_for_selector(".watch .warning")
    assert not spills_over(page)
    assert stranded_headings(open_page(Path(queue["page"]).resolve())) == []


def test_without_a_pass_rule_the_final_table_follows_each_decision(tmp_path):
    top = Retake(shot=1, start_time=0, end_time=2, asked="a pan", found="none", kind="camera")
    rows = [
        runs.item("kept", decision="usable"),
        runs.item("retaken", decision="regenerate", top_retake=top),
        runs.item("blank", "gate_failed", gate_failed_items=["picture"]),
    ]
    calibrate("queue", runs.write_run(tmp_path / "films", rows))
    calibrate("status", "--final", "day.csv")
    kept, retaken, blank = rows_of(Path("day.csv"))
    assert [row["Result"] for row in (kept, retaken, blank)] == ["pass", "reject", "reject"]
    assert "Asked: a pan" in retaken["Why"] and "Failed at the gate" in blank["Why"]
