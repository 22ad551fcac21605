"""What a file says about itself, and what is said about it in Chinese."""

import json
import pickle

import av
import pytest
from PIL import Image, PngImagePlugin

import cineeval
from bench.clips import write_clip
from cineeval.measure.pipeline import measure
from cineeval.media.probing import has_sound
from cineeval.media.tags import read_tags
from tests.commands import run
from tests.media.stored import FPS, store, two_shots

FRAMES = two_shots((64, 36))
GRAPH = json.dumps({"6": {"inputs": {"text": "雪地里的狐狸"}}})


def tagged(path, name, text, on_stream=False):
    with av.open(path, "w") as container:
        stream = container.add_stream("mpeg4", FPS, width=64, height=36)
        (stream if on_stream else container).metadata[name] = text
        container.mux(stream.encode(av.VideoFrame.from_ndarray(FRAMES[0], "rgb24")) + stream.encode())
    return path


def animation(path, **options):
    first, *rest = map(Image.fromarray, FRAMES[:3])
    first.save(path, save_all=True, append_images=rest, **options)
    return path


@pytest.mark.parametrize("on_stream", [False, True])
def test_tags_of_a_container(tmp_path, on_stream):
    assert read_tags(tagged(tmp_path / "a.mkv", "PROMPT", "狐狸", on_stream))["prompt"] == "狐狸"


def test_tags_of_pictures_as_comfyui_writes_them(tmp_path):
    exif, chunks, text = Image.Exif(), PngImagePlugin.PngInfo(), PngImagePlugin.PngInfo()
    exif[0x0110] = f"prompt:{GRAPH}"
    chunks.add(b"comf", b"prompt\0" + GRAPH.encode(), after_idat=True)
    text.add_text("prompt", GRAPH)
    (tmp_path / "frames").mkdir()
    for number in range(2):
        Image.fromarray(FRAMES[0]).save(tmp_path / "frames" / f"{number}.png", pnginfo=text)
    webp, apng = animation(tmp_path / "a.webp", exif=exif), animation(tmp_path / "a.png", pnginfo=chunks)
    assert [read_tags(path)["prompt"] for path in (webp, apng, tmp_path / "frames")] == [GRAPH] * 3
    assert read_tags(animation(tmp_path / "a.gif", comment="狐狸"))["comment"] == "狐狸"


def test_a_file_that_cannot_be_read_has_no_tags_and_no_sound(tmp_path):
    (tmp_path / "text.mp4").write_text("A fox.")
    for path in (tmp_path / "text.mp4", tmp_path / "absent.mp4", tmp_path):
        assert read_tags(path) == {} and not has_sound(path)
    assert has_sound(write_clip(tmp_path / "a.mp4", FRAMES[:3], audio=[0.1] * 4800))
    assert not has_sound(store(tmp_path / "b.mp4", FRAMES[:3]))


def test_the_timecode_is_the_files(tmp_path):
    assert (
        cineeval.analyze(tagged(tmp_path / "a.mov", "timecode", "01:02:03:04")).video.timecode
        == "01:02:03:04"
    )
    assert cineeval.analyze(tagged(tmp_path / "a.mkv", "timecode", "soon")).video.timecode is None


def test_keyframes_are_the_encoders_unless_every_frame_is_one(tmp_path):
    for options, keyframes in (({"g": "20", "sc_threshold": "0"}, (0, 20, 40)), ({"g": "1"}, ())):
        with measure(store(tmp_path / "a.mp4", FRAMES, options=options)) as measured:
            assert measured.timeline.keyframes == keyframes


def test_warnings_and_refusals_follow_the_language(tmp_path):
    path = store(tmp_path / "a.mkv", FRAMES)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    (tmp_path / "a.json").write_text(run("analyze", path, "--json").stdout)
    for video in (path, tmp_path / "a.json"):
        result = run("evaluate", video, "--prompt", "狐狸", "--lang", "zh", "--out", tmp_path)
        for text in (result.stderr, (tmp_path / "report.html").read_text(encoding="utf-8")):
            assert "文件似乎不完整" in text and "truncated" not in text

    path.write_text("狐狸")
    with pytest.raises(cineeval.InputError, match=r"a\.mkv: 不是可读取的视频") as refusal:
        cineeval.evaluate(path, "狐狸", lang="zh")
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)
