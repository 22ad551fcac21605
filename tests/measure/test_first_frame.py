"""Image to video: the opening against the image that it was made from."""

import io
import json
from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageOps

import cineeval
from bench.clips import camera_path, film, scene
from bench.scripted_judge import ScriptedJudge
from cineeval.measure.first_frame import MIN_SIMILARITY, compare_pictures
from tests.commands import run
from tests.media.stored import FPS, store, two_shots

PROMPT = "A landscape."


@cache
def photo(seed=3):
    return Image.fromarray(next(iter(film(scene(seed), camera_path(2), (480, 360)))))


def compressed(picture):
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=25)
    return np.asarray(Image.open(jpeg))


def on_white(seed):
    backdrop = Image.new("RGB", (480, 360), "white")
    backdrop.paste(photo(seed).resize((240, 240)), (120, 60))
    return backdrop


FITTINGS = {
    "stretched": lambda image: image.resize((160, 284)),
    "cropped to landscape": lambda image: ImageOps.fit(image, (320, 136)),
    "cropped to portrait, off centre": lambda image: ImageOps.fit(image, (180, 320), centering=(0.2, 0.5)),
    "cropped on every side": lambda image: image.crop((100, 30, 420, 270)),
    "padded": lambda image: ImageOps.pad(image, (320, 180), color="white"),
}


@pytest.mark.parametrize("fitting", FITTINGS)
def test_the_same_picture_however_it_was_fitted(fitting):
    frame = compressed(FITTINGS[fitting](photo()))
    similarity, color_shift = compare_pictures(np.asarray(photo()), frame)
    assert similarity > 0.9 and color_shift < 4
    assert compare_pictures(np.asarray(photo(8)), frame)[0] < 0.5


@pytest.mark.parametrize(
    "other", [ImageOps.mirror(photo()), Image.new("RGB", (1, 1), "grey")], ids=["mirrored", "plain"]
)
def test_another_picture_of_the_same_colours(other):
    assert compare_pictures(np.asarray(other), np.asarray(photo()))[0] < MIN_SIMILARITY
    assert compare_pictures(np.asarray(photo()), np.asarray(other))[0] < MIN_SIMILARITY


def test_another_product_of_the_same_shape_on_the_same_backdrop():
    assert compare_pictures(np.asarray(on_white(3)), compressed(on_white(3)))[0] > 0.9
    assert compare_pictures(np.asarray(on_white(3)), compressed(on_white(8)))[0] < MIN_SIMILARITY


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return store(tmp_path_factory.mktemp("opening") / "clip.mp4", two_shots()[:25])


def test_another_picture_is_a_retake_and_a_colour_shift_a_remark(clip, tmp_path):
    def evaluate(rgb):
        Image.fromarray(rgb).resize((640, 360)).save(tmp_path / "image.jpg")
        given = ["--prompt", PROMPT, "--first-frame", tmp_path / "image.jpg", "--out", tmp_path]
        report = json.loads(run("evaluate", clip, *given, "--json").stdout)
        kinds = [[each["kind"] for each in report[listed]] for listed in ("retakes", "remarks")]
        return report["analysis"]["first_frame"], kinds

    same, kinds = evaluate(two_shots()[0])
    assert same["matches"] and same["color_shift"] < 2 and kinds == [[], []]
    warmer, kinds = evaluate((two_shots()[0] * (1, 0.9, 0.7)).astype(np.uint8))
    assert warmer["matches"] and warmer["color_shift"] > 8 and kinds == [[], ["light"]]
    other, kinds = evaluate(two_shots()[30])
    assert not other["matches"] and other["color_shift"] is None and kinds == [["content"], []]


def test_a_fade_from_black_and_black_bars_are_looked_past():
    shot = np.pad(np.stack(two_shots()[:1] * 30), ((0, 0), (30, 30), (0, 0), (0, 0)))
    faded = (shot * np.minimum(1, np.arange(30) / 12)[:, None, None, None]).astype(np.uint8)
    report = cineeval.evaluate(faded, PROMPT, fps=FPS, first_frame=Image.fromarray(two_shots()[0]))
    assert report.analysis.first_frame.matches and report.analysis.first_frame.color_shift < 5


def test_the_judge_is_shown_the_image(clip):
    image = Image.fromarray(two_shots()[0]).resize((200, 200))
    with ScriptedJudge() as judge:
        cineeval.evaluate(clip, PROMPT, first_frame=image, model="seer", base_url=judge.url, max_frames=4)
    assert Image.open(io.BytesIO(judge.requests[-1].images[0])).size == (200, 200)


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "cannot be read"), (b"text", "is not a readable image")]
)
def test_an_image_that_cannot_be_read_is_refused(clip, tmp_path, content, cause):
    if content:
        (tmp_path / "image.png").write_bytes(content)
    with pytest.raises(cineeval.InputError, match=f"image.png: {cause}"):
        cineeval.evaluate(clip, PROMPT, first_frame=tmp_path / "image.png")
