"""What a file stores, and a viewer never sees, is not measured."""

import io
import json
import wave

import av
import numpy as np
import pytest
from PIL import Image, ImageFilter, ImageOps

import cineeval
from bench.clips import camera_path, film, scene, write_clip
from tests.commands import run
from tests.media.stored import FPS, seen, store, two_shots

SIZE = (160, 90)


def shots_of(analysis):
    return [(shot.start_frame, shot.camera.move) for shot in analysis.shots]


def save_animation(path, frames, **options):
    first, *rest = map(Image.fromarray, frames)
    first.save(path, save_all=True, append_images=rest, **{"duration": 1000 // FPS} | options)
    return path


def test_an_animated_webp_keeps_its_frames_own_times(tmp_path):
    path = save_animation(tmp_path / "no suffix", two_shots(SIZE), format="WEBP", duration=[40] * 49 + [540])
    analysis, still = seen(path, 31)
    assert shots_of(analysis) == [(0, "right"), (25, "in")] and analysis.warnings == []
    assert (analysis.shots[1].start_time, analysis.video.duration) == (1, 2.5)
    assert np.abs(still.astype(int) - two_shots(SIZE)[31]).mean() < 6

    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(cineeval.InputError, match="damaged"):
        cineeval.analyze(path)
    Image.fromarray(still).save(tmp_path / "still.webp")
    with pytest.raises(cineeval.InputError, match="is a still picture"):
        cineeval.analyze(tmp_path / "still.webp")


def cut_out():
    """A subject that stays put. Under the clear pixels round it lie a pan, a cut and a push in."""
    frames = np.insert(np.stack(two_shots(SIZE)[13:37]), 3, 0, axis=3)
    frames[:, 20:70, 50:110, :3], frames[:, 20:70, 50:110, 3] = two_shots(SIZE)[0][20:70, 50:110], 255
    frames[:, 0, 0] = np.arange(24)[:, None] * (10, 10, 10, 0) + (
        0,
        0,
        0,
        255,
    )  # or encoders merge the frames
    return frames


def with_alpha(path, codec, pix_fmt):
    with av.open(path, "w") as container:
        options = {"deadline": "realtime", "cpu-used": "8", "auto-alt-ref": "0"} if "vpx" in codec else {}
        stream = container.add_stream(codec, FPS, options, width=SIZE[0], height=SIZE[1], pix_fmt=pix_fmt)
        for rgba in cut_out():
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgba, "rgba")))
        container.mux(stream.encode())
    return path


TRANSPARENT = {
    "png.mov": lambda path: with_alpha(path, "png", "rgba"),
    "prores.mov": lambda path: with_alpha(path, "prores_ks", "yuva444p10le"),
    "vp9.webm": lambda path: with_alpha(path, "libvpx-vp9", "yuva420p"),
    "vp8.webm": lambda path: with_alpha(path, "libvpx", "yuva420p"),
    "a.apng": lambda path: save_animation(path, cut_out()),
    "a.webp": lambda path: save_animation(path, cut_out(), exact=True),
    "a.avif": lambda path: save_animation(path, cut_out(), speed=10, max_threads=1),
    "array": lambda path: cut_out(),
}


@pytest.mark.parametrize("name", TRANSPARENT)
def test_what_lies_under_a_clear_pixel_is_not_seen(tmp_path, name):
    analysis, still = seen(TRANSPARENT[name](tmp_path / name), 20)
    assert shots_of(analysis) == [(0, "static")]
    assert np.abs(still[8:, :40].astype(int) - 128).max() <= 4


@pytest.mark.parametrize("flagged", [True, False])
def test_a_cut_between_two_fields_is_a_cut(tmp_path, flagged):
    fields = two_shots((320, 180))  # the cut comes after an odd number of them
    frames = [
        np.where(np.arange(180)[:, None, None] % 2, odd, even)
        for even, odd in zip(fields[::2], fields[1::2], strict=True)
    ]
    options = {"options": {"flags": "+ildct+ilme"}} if flagged else {}
    path = store(tmp_path / "a.ts", frames, codec="mpeg2video", **options)
    with av.open(path) as container:
        assert next(container.decode()).interlaced_frame == flagged
    analysis, still = seen(path, 12)
    assert [each.type for each in analysis.transitions] == ["cut"]
    assert shots_of(analysis) == [(0, "right"), (13, "in")] and still.shape == (180, 320, 3)
    before, after = (np.abs(still.astype(int) - field).mean() for field in fields[24:26])
    assert (before < after / 2) == flagged  # a player shows the lines of an unflagged file as they are


def padded(rgb, size, fill=ImageOps.fit):
    picture = Image.fromarray(rgb)
    frame = fill(picture, size).filter(ImageFilter.GaussianBlur(10)).point(lambda level: 0.8 * level)
    frame.paste(picture, ((size[0] - picture.width) // 2, (size[1] - picture.height) // 2))
    return np.asarray(frame)


@pytest.mark.parametrize("fill", [ImageOps.fit, Image.Image.resize], ids=["enlarged", "stretched"])
@pytest.mark.parametrize(
    ("size", "area"), [((160, 284), (0, 0.34, 1, 0.66)), ((240, 90), (0.17, 0, 0.83, 1))]
)
def test_a_blurred_copy_round_the_picture_is_left_out(tmp_path, size, area, fill):
    analysis = cineeval.analyze(
        store(tmp_path / "a.mp4", [padded(rgb, size, fill) for rgb in two_shots(SIZE)])
    )
    assert analysis.video.picture_area == pytest.approx(area, abs=0.015)
    assert shots_of(analysis) == [(0, "right"), (25, "in")]
    assert [shot.focus.depth for shot in analysis.shots] == ["deep", "deep"]


def test_a_box_before_a_smooth_wall_is_not_padded():
    wall = np.broadcast_to(
        np.linspace(170, 230, 320, dtype=np.uint8)[None, :, None], (12, 180, 320, 3)
    ).copy()
    wall[:, 10:170, 80:240] = next(iter(film(scene(5), camera_path(2), (160, 160))))
    assert cineeval.analyze(wall, fps=FPS).video.picture_area == (0, 0, 1, 1)


def test_stereo_in_opposite_phase_is_as_loud_as_in_phase(tmp_path):
    tone = 0.3 * np.sin(np.arange(48000) * 0.05)
    for sign in (1, -1):
        path = write_clip(tmp_path / "a.mp4", two_shots(SIZE)[:25], FPS, audio=np.stack([tone, sign * tone]))
        measured = json.loads(run("audio", path, "--out", tmp_path, "--json").stdout)
        with wave.open(io.BytesIO((tmp_path / "audio.wav").read_bytes())) as wav:
            saved = np.frombuffer(wav.readframes(16000), np.int16) / 2**15
        assert (measured["rms"], saved.std()) == pytest.approx((tone.std(), tone.std()), rel=0.05)
