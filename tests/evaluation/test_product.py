"""The product rubric from end to end."""

import io

import numpy as np
import pytest
from PIL import Image

import cineeval
from bench.clips import read_frames, write_clip
from cineeval.questions.photos import load_photos


def opened(jpeg):
    return Image.open(io.BytesIO(jpeg))


def test_what_each_of_the_four_requests_holds(server, clips, tmp_path):
    Image.new("RGB", (50, 40), "red").save(tmp_path / "front.webp")
    server.answer_with(appearance=3, material=5, stability=5, conversion=2)
    options = {"rubric": "product", "category": "珠宝", "references": tmp_path / "front.webp"}
    report = server.evaluate(clips("one_shot"), "Camera: static.\nSelling point: sapphire.", **options)
    asked = {key: request for key, (request,) in server.asked().items()}
    sizes = {key: [opened(image).size for image in request.images] for key, request in asked.items()}
    assert sorted(asked) == ["appearance", "conversion", "material", "stability"]
    assert sizes["appearance"][:3] == [(50, 40), (160, 90), (160, 90)] and sizes["appearance"][-1][0] == 80
    assert [key for key in sizes if (50, 40) in sizes[key]] == ["appearance"]
    assert "Do gems show fire" in asked["material"].question and sizes["material"].count((160, 90)) >= 6
    assert "Defects" in asked["stability"].question and "sapphire" in asked["conversion"].question
    assert (report.category, report.overall_score, report.passed) == ("jewelry", 3.8, True)
    assert report.dimensions["appearance"].notes == []


def test_without_a_photo_appearance_is_judged_on_the_text_and_flagged(server, clips):
    report = server.evaluate(clips("one_shot"), "A chair.", rubric="product", category="home")
    assert "no photo of the real product" in server.asked()["appearance"][0].question
    assert "No reference photo" in report.dimensions["appearance"].notes[0]


def test_a_mismatch_that_the_rubric_does_not_score_is_still_a_retake(clips):
    report = cineeval.evaluate(clips("one_shot"), "A chair. Pan left.", rubric="product", category="home")
    assert [(each.asked, each.found) for each in report.retakes] == [("a pan left", "a pan right")]
    assert report.rule_score == 5


def test_a_photo_is_sent_upright_on_white(tmp_path):
    phone, exif = Image.new("RGB", (400, 200), "blue"), Image.Exif()
    exif[0x0112] = 6
    phone.save(tmp_path / "phone.jpg", exif=exif)
    Image.new("RGBA", (20, 20), (0, 0, 0, 0)).save(tmp_path / "cutout.png")
    Image.fromarray(np.full((20, 20), 128 * 256, np.uint16)).save(tmp_path / "deep.png")
    paths = [tmp_path / name for name in ("phone.jpg", "cutout.png", "deep.png")]
    turned, cutout, deep = map(opened, load_photos(paths, 100))
    assert turned.size == (50, 100) and not turned.getexif()
    assert (cutout.getpixel((5, 5)), deep.getpixel((5, 5))) == ((255, 255, 255), (128, 128, 128))


@pytest.mark.parametrize("content", [b"", b"not a picture", b"\xff\xd8\xff\xe0\x00\x10JFIF"])
def test_a_bad_photo_is_refused_before_the_video_is_opened(tmp_path, content):
    (tmp_path / "photo.jpg").write_bytes(content)
    with pytest.raises(cineeval.InputError, match=r"photo\.jpg: is not a readable image"):
        cineeval.evaluate(
            "absent.mp4", "A chair.", rubric="product", category="home", references=[tmp_path / "photo.jpg"]
        )


def test_a_two_frame_glitch_lowers_stability_and_is_shown_to_the_judge(server, shared, tmp_path):
    frames = [rgb for _, rgb in read_frames(shared / "footage/generated/product_chair_sd_inpaint.mp4")]
    spoilt = [frame.copy() for frame in frames]
    height, width, _ = frames[0].shape
    patch = np.s_[height // 3 : 2 * height // 3, width // 3 : 2 * width // 3]
    for frame in spoilt[9:11]:
        frame[patch] = 255 - frame[patch][::-1]
    clean, twin = write_clip(tmp_path / "clean.mp4", frames), write_clip(tmp_path / "twin.mp4", spoilt)
    options = {"rubric": "product", "category": "home"}
    scores = [cineeval.evaluate(video, "A chair.", **options).rule_score for video in (clean, twin)]
    assert scores[1] < scores[0]
    server.evaluate(twin, "A chair.", **options)
    assert {9, 10} & {round(time * 24) for time in server.asked()["stability"][0].frame_times}


@pytest.mark.parametrize(("product", "category"), [("chair", "家居"), ("cooker", "3C")])
def test_real_clips_and_photos_run_end_to_end(server, shared, product, category):
    folder = shared / "footage/generated"
    report = server.evaluate(
        folder / f"product_{product}_sd_inpaint.mp4",
        f"A {product} in a room.",
        rubric="product",
        category=category,
        references=[folder / f"product_{product}_photo.jpg"],
    )
    assert (report.status, report.passed, server.calls) == ("complete", True, 5)
    (appearance,) = server.asked()["appearance"]
    assert len(appearance.images) == len(appearance.frame_times) + 1
