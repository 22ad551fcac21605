import cv2
import numpy as np
import pytest

from bench.accuracy.one_shot import scan_whole
from bench.clips import Subject, camera_path, film, scene, write_clip
from cineeval.measure.analysis import Focus
from cineeval.measure.features.focus import focus_of, overall_focus
from cineeval.measure.features.focus_cells import relief_of

SHARP = scene(5, (640, 360), sky=0)
SOFT = cv2.GaussianBlur(SHARP, (0, 0), 4)
NEAR, FAR = np.hstack([SHARP[:, :320], SOFT[:, 320:]]), np.hstack([SOFT[:, :320], SHARP[:, 320:]])


@pytest.fixture
def focus(tmp_path):
    def measure(frames, size=(320, 180)):
        resized = (cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in frames)
        return focus_of(*scan_whole(write_clip(tmp_path / "a.mp4", resized, 8)))

    return measure


@pytest.mark.parametrize("size", [(256, 144), (640, 360), (1280, 720)])
def test_depth_is_the_same_at_any_resolution(focus, size):
    assert focus([SHARP] * 2, size).depth == "deep"
    found = focus([FAR] * 2, size)
    assert (found.depth, found.rack) == ("shallow", False)
    assert found.cell[1] >= 4
    assert np.shape(found.grid) == (8, 8)


@pytest.mark.parametrize("region", [np.s_[90:300, 220:420], np.s_[130:230]], ids=["subject", "band"])
@pytest.mark.parametrize("gain", [1, 0.35])
def test_any_sharp_region_in_a_blurred_picture_is_shallow(focus, region, gain):
    picture = SOFT.copy()
    picture[region] = SHARP[region]
    assert focus([cv2.convertScaleAbs(picture, alpha=gain)] * 2).depth == "shallow"


def test_a_plain_sky_is_not_blur(focus):
    assert focus([scene(5, (640, 360), sky=0.6)] * 2).depth == "deep"


def test_depth_is_not_guessed_without_anything_sharp(focus):
    assert focus([np.full_like(SHARP, 120)] * 2).depth is None
    assert focus([SOFT] * 2).depth is None


def test_a_pull_from_one_side_to_the_other_is_a_rack(focus):
    pull = [cv2.addWeighted(NEAR, 1 - share, FAR, share, 0) for share in np.linspace(0, 1, 6)]
    found = focus([NEAR] * 6 + pull + [FAR] * 6)
    assert (found.rack, found.depth) == (True, "shallow")


def test_a_rack_is_followed_through_a_camera_move(focus):
    path = camera_path(20, right=0.1, zoom=1.15)
    assert focus([*film(NEAR, path[:10], view=1), *film(FAR, path[10:], view=1)]).rack


@pytest.mark.parametrize(
    "frames",
    [
        lambda: [NEAR] * 11 + [FAR] * 2 + [NEAR] * 11,
        lambda: [SOFT] * 10 + [SHARP] * 10,
        lambda: film(NEAR, camera_path(20, right=0.4), view=1),
        lambda: film(SOFT, camera_path(20), subject=Subject(0.2, right=0.4)),
    ],
    ids=["a blip", "all comes into focus", "a pan", "a sharp subject crosses"],
)
def test_what_is_no_rack(focus, frames):
    assert not focus(frames()).rack


def test_relief_is_the_variance_about_each_cells_best_plane():
    picture = np.random.default_rng(0).integers(256, size=(32, 64), dtype=np.uint8)
    plane = np.column_stack([np.ones(32), *np.indices((4, 8)).reshape(2, -1)])
    cells = picture.reshape(8, 4, 8, 8).transpose(1, 3, 0, 2).reshape(32, 64)
    twin = np.linalg.lstsq(plane, cells)[1].reshape(8, 8) / 32
    np.testing.assert_allclose(relief_of(picture[None])[0], twin, rtol=1e-3)


def test_the_whole_video_is_weighted_by_time():
    def shot(cell, depth, rack=False):
        grid = np.zeros((8, 8))
        grid[cell] = 100
        return Focus(grid.tolist(), cell, depth, rack)

    whole = overall_focus(
        [shot((0, 0), "deep"), shot((2, 5), None), shot((0, 0), "shallow", True)], [3, 5, 2]
    )
    assert (whole.depth, whole.rack, whole.grid[2][5]) == ("deep", True, 50)


def test_real_close_ups_are_shallow(shared):
    timeline, _, _ = scan_whole(shared / "footage/generated/cinetrans_man_4shots.mp4")
    found = [focus_of(timeline, *shot) for shot in [(0, 17), (17, 41), (41, 61), (61, 81)]]
    assert [(shot.depth, shot.rack) for shot in found] == [("shallow", False)] * 4
