"""A video is the same as a file, as pictures and as frames in memory."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import cineeval
from bench.clips import Subject, camera_path, film, scene
from bench.scripted_judge import ScriptedJudge
from cineeval.media.probing import is_picture_folder, is_video_file
from tests.commands import run
from tests.media.stored import FPS, store, two_shots

SIZE = (160, 90)
BRIEF = "Shot 1: the camera pans right. Cut. Shot 2: a push in."
TRUTH = [(0, 0.0, "right"), (25, 1.0, "in")]


class Tensor:
    """Behaves as a bfloat16 tensor with a gradient on a GPU does: NumPy can have it only step by step."""

    def __init__(self, array, steps=("detach", "cpu", "float")):
        self._array, self._steps, self.shape = array, steps, array.shape
        self.dtype = "torch.bfloat16" if "float" in steps else "torch.float32"

    def __getattr__(self, step):
        if step not in ("detach", "cpu", "float"):
            raise AttributeError(step)
        return lambda: Tensor(self._array, tuple(each for each in self._steps if each != step))

    def __array__(self, dtype=None, copy=None):
        if self._steps:
            raise TypeError(f"call {self._steps[0]}() first")
        return self._array


def read_only(array):
    array.flags.writeable = False
    return array


LAYOUTS = {
    "THWC": read_only,
    "TCHW": lambda thwc: thwc.transpose(0, 3, 1, 2).copy(),
    "THWC float": lambda thwc: thwc / 255,
    "TCHW float": lambda thwc: (thwc.transpose(0, 3, 1, 2) / 255).astype(np.float32, order="C"),
    "half": lambda thwc: (thwc / 255).astype(np.float16),
    "tensor": lambda thwc: Tensor((thwc / 255).astype(np.float32).transpose(0, 3, 1, 2)),
    "batch of one": lambda thwc: thwc[np.newaxis],
    "RGBA": lambda thwc: np.insert(thwc, 3, 255, axis=3),
    "list of arrays": list,
    "PIL": lambda thwc: [Image.fromarray(rgb) for rgb in thwc],
    "PIL in a batch": lambda thwc: [[Image.fromarray(rgb) for rgb in thwc]],
}


def shots_of(analysis):
    return [(shot.start_frame, shot.start_time, shot.camera.move) for shot in analysis.shots]


def save_pictures(folder, frames, name="frame_{}.png"):
    folder.mkdir(exist_ok=True)
    for number, rgb in enumerate(frames):
        Image.fromarray(rgb).save(folder / name.format(number), compress_level=0)
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Numbered without padding, so that the order of the alphabet is wrong."""
    return save_pictures(tmp_path_factory.mktemp("pictures"), two_shots(SIZE))


@pytest.fixture(scope="module")
def from_pictures(folder):
    return cineeval.analyze(folder, fps=FPS, workers=1)


def test_a_file_and_its_pictures_have_the_same_shots_and_moves(tmp_path, from_pictures):
    from_file = cineeval.analyze(store(tmp_path / "a.mp4", two_shots(SIZE)))
    assert shots_of(from_file) == shots_of(from_pictures) == TRUTH
    assert from_file.video == from_pictures.video and from_pictures.warnings == []


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_measures_exactly_as_the_pictures_do(from_pictures, layout):
    assert cineeval.analyze(LAYOUTS[layout](np.stack(two_shots(SIZE))), fps=FPS, workers=2) == from_pictures


def test_a_list_of_one_tensor_is_a_batch_of_one():
    assert shots_of(cineeval.analyze([Tensor(np.stack(two_shots(SIZE)) / 255)], fps=FPS)) == TRUTH


def test_pil_images_of_floats_from_0_to_1_are_not_black():
    frames = [Image.fromarray(frame[..., 1] / np.float32(255)) for frame in two_shots(SIZE)]
    assert shots_of(cineeval.analyze(frames, fps=FPS)) == TRUTH


def test_grey_frames():
    assert shots_of(cineeval.analyze(np.stack(two_shots(SIZE))[..., 1:2], fps=FPS)) == TRUTH


def with_value(value):
    frames = np.full((6, 20, 30, 3), 0.5, np.float32)
    frames[4, 7, 7, 1] = value
    return frames


@pytest.mark.parametrize(
    ("frames", "message"),
    [
        (with_value(np.nan), "frame 4 holds NaN"),
        (with_value(np.inf), "frame 4 holds infinity"),
        (with_value(-1), "range 0 to 1, but frame 4 runs from -1 to 0.5"),
        (with_value(255), "range 0 to 1, but frame 4 runs from 0.5 to 255"),
        (with_value(1).astype(np.uint8), "only 0 and 1"),
        (with_value(9).astype(np.int64), "range of int64 is ambiguous"),
        (np.zeros((8, 3, 20, 3)), "(8, 3, 20, 3) is ambiguous"),
        (np.zeros((3, 8, 20, 30)), "looks like CTHW"),
        (np.zeros((8, 16, 20, 30)), "no axis of 1, 3 or 4 channels"),
        (np.zeros((20, 30, 3)), "(20, 30, 3) is not that of a video"),
        (np.zeros((0, 20, 30, 3)), "is not that of a video"),
        (np.zeros((2, 8, 20, 30, 3)), "a batch of 2 videos"),
        ([np.zeros((20, 30, 3)), np.zeros((20, 31, 3))], "shapes differ"),
        (["0.png", "1.png"], "holds a str"),
        ([], "there are none"),
        (None, "is no video"),
    ],
)
def test_frames_that_could_be_misread_are_refused_with_the_cause(frames, message):
    with pytest.raises(cineeval.InputError) as refusal:
        cineeval.analyze(frames, fps=16)
    assert message in str(refusal.value)


@pytest.mark.parametrize("fps", [0, -1, float("nan"), 1e6, "16"])
def test_an_impossible_rate(folder, fps):
    with pytest.raises(cineeval.InputError, match="fps must be"):
        cineeval.analyze(folder, fps=fps)


def test_a_judge_is_shown_frames_in_memory_and_the_report_is_written(tmp_path):
    with ScriptedJudge() as judge:
        judging = {"model": "seer", "base_url": judge.url, "max_frames": 4}
        report = cineeval.evaluate(two_shots(SIZE), BRIEF, fps=FPS, out=tmp_path, **judging)
    assert report.status == "complete" and shots_of(report.analysis) == TRUTH and judge.requests[-1].images
    assert "data:image/jpeg" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_every_command_takes_a_folder_and_its_rate(folder, tmp_path):
    def result(*command):
        done = run(*command, folder, "--fps", 10, "--json")
        assert (done.exit_code, done.stderr) == (0, "")
        return json.loads(done.stdout)

    assert result("analyze")["video"]["duration"] == 5
    assert result("evaluate", "--prompt", BRIEF, "--out", tmp_path)["analysis"]["video"]["fps"] == 10
    assert result("frames", "--out", tmp_path)["frames"][-1]["time"] > 4
    assert result("audio", "--out", tmp_path)["has_audio"] is False
    assert result("prompt", "C1", "--prompt", BRIEF, "--out", tmp_path)
    assert result("audit", "--prompt", BRIEF, "--dry-run", "--max-frames", 2)["calls"]


def test_an_assumed_or_unused_rate_is_said(tmp_path):
    frames = two_shots(SIZE)[:6]
    for video in (save_pictures(tmp_path / "pictures", frames), frames):
        analysis = cineeval.analyze(video)
        assert analysis.video.fps == 24 and "24 fps is assumed" in analysis.warnings[0]
    analysis = cineeval.analyze(store(tmp_path / "a.mp4", frames), fps=16)
    assert analysis.video.fps == FPS and "25 fps is used and not 16" in analysis.warnings[0]


def test_a_folder_as_people_leave_it(tmp_path):
    folder = save_pictures(tmp_path / "镜头 1", two_shots(SIZE)[:12], "v2 ({}).PNG")
    (folder / "v2 (3).PNG").unlink()
    (folder / "v2 (7).PNG").write_bytes((folder / "v2 (7).PNG").read_bytes()[:999])
    for name in ("._v2 (1).PNG", "Thumbs.db", "prompt.txt", "cover.png"):
        (folder / name).write_text("no frame")
    analysis = cineeval.analyze(folder, fps=10)
    assert (analysis.video.frames, analysis.video.missing) == (10, 0.1)
    assert [notice.kind for notice in analysis.notices] == ["damaged", "numbers_skip", "pictures_left_out"]


@pytest.mark.parametrize("other", ["depth_{}.png", "frame_{}.jpg"])
def test_two_sequences_in_one_folder_are_refused(tmp_path, other):
    for name in ("frame_{}.png", other):
        save_pictures(tmp_path, two_shots(SIZE)[:3], name)
    with pytest.raises(cineeval.InputError, match="more than one sequence"):
        cineeval.analyze(tmp_path)


def test_what_counts_as_a_video_among_other_files(folder, tmp_path):
    first, *rest = map(Image.fromarray, two_shots(SIZE)[:3])
    for suffix in ("webp", "png"):
        first.save(tmp_path / f"still.{suffix}")
        for number in range(5):
            first.save(tmp_path / f"moving_{number}.{suffix}", save_all=True, append_images=rest)
        assert is_video_file(tmp_path / f"moving_0.{suffix}") and not is_video_file(
            tmp_path / f"still.{suffix}"
        )
    assert is_video_file(tmp_path / "a.Y4M") and not is_video_file(tmp_path / "a.jpg")

    beside_videos = save_pictures(tmp_path / "clips", two_shots(SIZE)[:6])
    (beside_videos / "frame_0.mp4").touch()
    photos = save_pictures(tmp_path / "photos", two_shots(SIZE)[:2])
    assert is_picture_folder(folder) and not any(map(is_picture_folder, (tmp_path, beside_videos, photos)))


def test_the_manuals_training_loop():
    manual = (Path(__file__).parents[2] / "docs" / "python-api.md").read_text(encoding="utf-8")
    example = {}
    exec(re.search(r"## In a training loop\n\n```python\n(.*?)```", manual, re.DOTALL)[1], example)

    def validated(frames_for):
        logged = {}

        def pipeline(prompt):
            return SimpleNamespace(frames=np.stack(frames_for(prompt))[np.newaxis] / np.float32(255))

        example["validate"](pipeline, 100, lambda step, name, value: logged.update({name: value}))
        return logged

    def as_asked(prompt):
        path = camera_path(25, right=0.12 if "pans right" in prompt else 0)
        return list(film(scene(3), path, SIZE, subject=Subject()))

    good, blank = validated(as_asked), validated(lambda prompt: [np.zeros((90, 160, 3))] * 25)
    assert (good["to regenerate"], blank["to regenerate"]) == (0, 2)
    assert good["score"] > blank["score"] + 2
