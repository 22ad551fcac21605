"""Saving and opening reports, and exporting their shot lists."""

import csv
import json
from dataclasses import replace

import opentimelineio as otio
import pytest
from click.testing import CliRunner

from cineeval.cli import main
from cineeval.errors import InputError
from cineeval.report.thumbnails import MAX_STILLS, Thumbnails, side_px
from cineeval.report.write import write_report
from cineeval.score.result import Report
from tests import builders
from tests.report import samples


def export(*arguments):
    return CliRunner().invoke(main, ["export", *map(str, arguments)])


@pytest.fixture
def saved(tmp_path):
    return write_report(samples.report(), tmp_path)[0]


def test_a_saved_report_opens_the_same_and_other_files_stay(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    report = samples.report(lang="zh", text=samples.MARKUP)
    write_report(report, tmp_path)
    assert Report.load(tmp_path / "report.json") == report
    assert {path.name for path in tmp_path.iterdir()} == {
        "notes.txt",
        "report.json",
        "report.md",
        "report.html",
    }


def test_a_file_name_that_is_not_unicode_loses_no_report(tmp_path):
    name = "clip\udcff.mp4"
    paths = write_report(samples.report(title=name), tmp_path, video=tmp_path / name)
    assert all("clip" in path.read_text(encoding="utf-8") for path in paths)


@pytest.mark.parametrize(
    ("content", "cause"),
    [('{"format": 99, "status": "novel"}', "newer cineeval"), ('{"format": 1}', "rubric"), ("{", "JSON")],
)
def test_a_file_that_is_no_report_is_refused(tmp_path, content, cause):
    (tmp_path / "report.json").write_text(content)
    with pytest.raises(InputError, match=f"report.json.*{cause}"):
        Report.load(tmp_path / "report.json")


def test_the_page_of_a_long_film_stays_small(tmp_path):
    report = samples.report(analysis=builders.analysis(builders.shots(*[2] * 600)), brief=None)
    times = samples.page_times(report)
    assert len(times) == MAX_STILLS
    assert times[-1] > 1190
    jpeg = samples.still(0, (side_px(len(times)), 102)).jpeg
    page = write_report(report, tmp_path, stills=[samples.Still(time_s, jpeg) for time_s in times])[-1]
    assert page.read_text(encoding="utf-8").count("data:image/jpeg") == MAX_STILLS
    assert page.stat().st_size < 3_000_000


@pytest.mark.parametrize(("shots", "as_given"), [(4, True), (40, False)])
def test_the_judges_frames_go_into_a_page_as_they_are_only_while_they_fit(shots, as_given):
    report = samples.report(analysis=builders.analysis(builders.shots(*[2] * shots)), brief=None)
    jpeg = samples.still(0, (768, 432)).jpeg
    shown = Thumbnails(report, [samples.Still(time_s, jpeg) for time_s in samples.page_times(report)]).all
    jpegs = [each.jpeg for each in shown]
    assert {each == jpeg for each in jpegs} == {as_given}
    assert sum(map(len, jpegs)) < 1_500_000


def test_csv_is_the_same_from_a_report_and_from_its_analysis(saved, tmp_path):
    analysis = tmp_path / "analysis.json"
    analysis.write_text(json.dumps(samples.report().analysis.to_dict()), encoding="utf-16")
    result = export(saved, "--out", tmp_path / "a.csv", "--json")
    assert json.loads(result.stdout) == {"format": 1, "file": str(tmp_path / "a.csv"), "shots": 4}
    export(analysis, "--out", tmp_path / "b.CSV")
    text = (tmp_path / "a.csv").read_text(encoding="utf-8-sig")
    assert text == (tmp_path / "b.CSV").read_text(encoding="utf-8-sig")
    columns = ("start_time", "start_frame", "transition", "defects")
    assert [tuple(row[name] for name in columns) for row in csv.DictReader(text.splitlines())] == [
        ("0.0", "0", "", ""),
        ("2.5", "60", "cut", ""),
        ("5.0", "120", "dissolve", ""),
        ("7.5", "180", "cut", "flicker"),
    ]


def test_opentimelineio_reads_the_cut_back(saved, tmp_path):
    assert export(saved, "--out", tmp_path / "cut.otio", "--video", samples.VIDEO).exit_code == 0
    timeline = otio.adapters.read_from_file(str(tmp_path / "cut.otio"))
    clips = list(timeline.tracks[0].find_clips())
    assert [clip.range_in_parent().start_time.value for clip in clips] == [0, 60, 120, 180]
    assert timeline.duration().to_seconds() == 10
    assert clips[0].media_reference.target_url == samples.VIDEO.resolve().as_uri()
    dissolve = timeline.tracks[0][2]
    assert (dissolve.transition_type, dissolve.duration().value) == ("SMPTE_Dissolve", 12)
    assert [marker.marked_range.start_time.value for marker in timeline.tracks.markers] == [192, 60]


@pytest.mark.parametrize(
    ("fps", "timecode", "rate", "first_frame"),
    [
        (24.013, "01:00:00:00", 24, 86400),
        (29.97, "00:10:00;02", 30000 / 1001, 17984),
        (120, "00:00:02:100", 60, 170),
        (25, "junk", 25, 0),
    ],
)
def test_a_timeline_has_a_standard_rate_the_files_timecode_and_its_sound(
    tmp_path, fps, timecode, rate, first_frame
):
    analysis = samples.report().analysis
    analysis = replace(analysis, video=replace(analysis.video, fps=fps, timecode=timecode))
    export(write_report(samples.report(analysis=analysis), tmp_path)[0], "--out", tmp_path / "cut.otio")
    timeline = otio.adapters.read_from_file(str(tmp_path / "cut.otio"))
    assert [track.kind for track in timeline.tracks] == ["Video", "Audio"]
    for track in timeline.tracks:
        first, second, *_ = track.find_clips()
        assert first.source_range.start_time.rate == pytest.approx(rate)
        assert first.source_range.start_time.value == first_frame
        assert first.available_range().start_time.value == first_frame
        assert second.source_range.start_time.value == first_frame + round(2.5 * rate)
        assert track.duration().to_seconds() == pytest.approx(10, abs=0.02)


def test_export_refuses_what_it_cannot_do(saved, tmp_path):
    aggregated = write_report(samples.report(analysis=None), tmp_path / "scores")[0]
    for source, out, cause in [
        (saved, "cut.edl", ".csv or .otio"),
        (aggregated, "shots.csv", "has no shots"),
        (tmp_path / "absent.json", "shots.csv", "cannot be read"),
        (saved.with_suffix(".md"), "shots.csv", "JSON"),
    ]:
        result = export(source, "--out", tmp_path / out)
        assert (result.exit_code, cause in result.stderr) == (2, True)
        assert not (tmp_path / out).exists()


def test_a_page_outside_the_home_folder_plays_a_video_in_it_without_naming_it(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(home := tmp_path / "someone"))
    home.mkdir()
    (home / "clip.mp4").write_text("video")
    page = write_report(samples.report(), tmp_path / "out", video=home / "clip.mp4")[-1]
    assert "someone" not in page.read_text(encoding="utf-8")
    assert '<source src="clip.mp4">' in page.read_text(encoding="utf-8")
    assert page.with_name("clip.mp4").read_text() == "video"
