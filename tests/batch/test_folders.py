"""Folders as generators leave them."""

import io
import json
import sys

import pytest
from PIL import Image

from bench.clips import camera_path, film, scene
from cineeval.errors import InputError
from cineeval.evaluation.settings import Settings

needs_links = pytest.mark.skipif(sys.platform == "win32", reason="needs symbolic links")


def picture(form, frames=1):
    first, *rest = (Image.new("RGB", (64, 64), (40 * number, 0, 0)) for number in range(frames))
    first.save(saved := io.BytesIO(), form, **({"save_all": True, "append_images": rest} if rest else {}))
    return saved.getvalue()


def videos(plan):
    return {item.id: item.video.removeprefix(f"{plan.source}/") for item in plan.items}


def test_what_can_be_read_is_listed_and_the_rest_is_counted(lay, checked):
    moving = {"c.webp": picture("WEBP", 3), "d.png": picture("PNG", 3), "e.avif": picture("AVIF", 3)}
    still = {"photo.webp": picture("WEBP"), "logo.png": picture("PNG")}
    plan = checked(
        lay("a.y4m", "b.apng", "edit.prproj", ".DS_Store", contents=moving | still), prompt="A fox."
    )
    assert list(videos(plan)) == ["a", "b", "c", "d", "e"]
    assert plan.left_out == {"not_video": 3}
    assert plan.warnings == ["Files left out as not videos: 3 (edit.prproj; logo.png; photo.webp)"]


@needs_links
def test_a_linked_folder_is_searched_once(lay, checked, tmp_path):
    folder = lay("v3/a.mp4", "../elsewhere/b.mp4", "../outside.mp4")
    for name, target in {"more": "../elsewhere", "latest": "v3", "v3/back": "..", "up": ".."}.items():
        (folder / name).symlink_to(target)
    plan = checked(folder, prompt="A fox.")
    assert (list(videos(plan)), plan.left_out) == (["v3/a", "more/b"], {"linked_twice": 3})


def test_one_clip_saved_several_ways_is_one_item_with_sound(lay, checked):
    names = ["x.mp4", "x-audio.mp4", "y-audio.mp4", "z.mp4", "z.gif", "z.json", "song.mp4", "song-audio.mp4"]
    briefs = {"x.txt": "A fox.", "y.txt": "A hen.", "song.txt": "A band.", "song-audio.txt": "A choir."}
    pictures = {"x.png": picture("PNG"), "y.png": picture("PNG"), "z.webp": picture("WEBP", 3)}
    plan = checked(lay(*names, contents=briefs | pictures), prompt="A cat.")
    assert {item.id: (videos(plan)[item.id], item.prompt) for item in plan.items} == {
        "song": ("song.mp4", "A band."),
        "song-audio": ("song-audio.mp4", "A choir."),
        "x": ("x-audio.mp4", "A fox."),
        "y-audio": ("y-audio.mp4", "A hen."),
        "z": ("z.mp4", "A cat."),
    }
    assert (plan.left_out, plan.warnings) == ({"same_clip": 6}, [])


def test_photos_beside_videos_are_no_clip(lay, checked):
    photos = {f"photos/{number}.jpg": picture("JPEG") for number in range(6)}
    folder = lay("a.mp4", contents=photos | {"a.txt": "A sofa."})
    plan = checked(folder)
    assert (list(videos(plan)), plan.left_out) == (["a"], {"lone_pictures": 1})
    named = Settings(references=[folder / "photos/0.jpg"])
    assert list(videos(checked(folder, named, prompt="A sofa."))) == ["a"]
    with pytest.raises(InputError, match=r"has no photos\.txt"):
        checked(folder / "photos")


def test_a_list_of_prompts_among_the_videos_is_not_left_out(lay, checked):
    folder = lay("0.mp4", contents={"prompts.txt": "A fox."})
    assert checked(folder, prompts=folder / "prompts.txt").left_out == {}


def test_a_runs_own_folder_is_not_searched(lay, checked):
    folder = lay("a.mp4", "run/run.json", "run/results.jsonl", "run/reports/a/a.mp4")
    plan = checked(folder, prompt="A fox.")
    assert (list(videos(plan)), plan.left_out) == (["a"], {})


def test_folders_of_pictures_and_first_frames_are_evaluated(fill, lay, tmp_path, batch, read_rows):
    folder = fill(1)
    (folder / "pan").mkdir()
    for number, frame in enumerate(film(scene(0), camera_path(12, right=0.1, fps=12), (160, 90))):
        Image.fromarray(frame).save(folder / f"pan/{number}.png")
    Image.fromarray(next(iter(film(scene(5), camera_path(1), (160, 90))))).save(tmp_path / "other.png")
    arguments = ["--prompt", "The camera pans right.", "--workers", 1, "--out", tmp_path / "out", "--json"]

    def duration_s(row):
        report = json.loads((tmp_path / "out" / row["report"]).with_suffix(".json").read_bytes())
        return report["analysis"]["video"]["duration"]

    assert batch(folder, *arguments, "--fps", 12).exit_code == 0
    rows = read_rows(tmp_path / "out")
    assert [(row["id"], row["warnings"], duration_s(row)) for row in rows] == [("c0", [], 1), ("pan", [], 1)]
    assert json.loads(batch(folder, *arguments, "--fps", 6).stdout)["reused"] == 1
    assert duration_s(read_rows(tmp_path / "out")[1]) == 2

    manifest = "id,video,first_frame\nown,pan,pan/0.png\nother,c0.mp4,../other.png\n"
    assert batch(lay(contents={"m.csv": manifest}) / "m.csv", *arguments, "--fps", 12).exit_code == 0
    own, other = read_rows(tmp_path / "out")
    assert (own["decision"], other["decision"]) == ("no_fault_found", "regenerate")
    assert other["first_frame"] == "../other.png"


@pytest.mark.parametrize("name", ["prompt_in_metadata", "three_files_a_clip", "prompt_in_file_name"])
def test_the_shared_folders(shared, checked, name):
    expected = json.loads((shared / "inputs/expected.json").read_bytes())["videos"][name]
    plan = checked(shared / "inputs" / name, prompt=expected["prompt"])
    assert (len(plan.items), plan.warnings) == (expected["right"]["items"], [])
