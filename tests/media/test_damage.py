"""A damaged file gives what can be read, and says so."""

import json
import random
import struct
from contextlib import suppress
from fractions import Fraction

import av
import numpy as np
import pytest

import cineeval
from bench.clips import write_clip
from cineeval.measure.pipeline import measure
from cineeval.media.audio import wav_bytes
from tests.commands import run
from tests.media.stored import FPS, store, two_shots

SIZE = (160, 90)
SHORT_GOPS = {"options": {"g": "10"}}
FORMS = {
    "a.mp4": {"container_options": {"movflags": "frag_keyframe+empty_moov"}, **SHORT_GOPS},
    **{f"a.{suffix}": SHORT_GOPS for suffix in ("mkv", "ts", "avi", "flv")},
    "a.webm": {"codec": "libvpx-vp9"},
    "a.wmv": {"codec": "wmv2"},
    "a.apng": {"codec": "apng", "pix_fmt": "rgb24"},
    "a.gif": {"codec": "gif", "pix_fmt": "rgb8"},
}


def cut(path, share):
    content = path.read_bytes()
    path.write_bytes(content[: int(len(content) * share)])
    return path


@pytest.mark.parametrize("share", [0.6, 0.93])
@pytest.mark.parametrize("name", FORMS)
def test_a_truncated_file_gives_its_start_and_a_warning(tmp_path, name, share):
    analysis = cineeval.analyze(cut(store(tmp_path / name, two_shots(SIZE), **FORMS[name]), share))
    assert 20 <= analysis.video.frames < 50 and analysis.shots[0].camera.move == "right"
    assert any("truncated" in warning for warning in analysis.warnings)
    assert 0 < analysis.video.missing < 1.5
    if name in ("a.mkv", "a.webm", "a.avi", "a.flv", "a.apng"):  # these say how long they were
        assert analysis.video.duration + analysis.video.missing == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("name", ["a.gif", "a.ts"])
def test_a_file_that_states_no_length_fails_the_gate_only_if_it_is_cut_short(tmp_path, name):
    path = store(tmp_path / name, two_shots(SIZE), **FORMS[name])
    path.write_bytes(path.read_bytes() + b"\0\n" * name.endswith("gif"))  # as some servers pad it
    whole = cineeval.evaluate(path, "A fox.")
    assert whole.gate.passed and not whole.warnings
    (retake,) = cineeval.evaluate(cut(path, 0.93), "A fox.").retakes
    assert retake.found == "the file breaks off before its end"
    assert cineeval.evaluate(path, "A fox.").gate.passed is False


@pytest.mark.parametrize("within_a_packet", [True, False])
def test_an_mp4_with_its_index_first_says_how_much_is_missing(tmp_path, within_a_packet):
    path = store(tmp_path / "a.mp4", two_shots(SIZE))
    with av.open(path) as whole, av.open(tmp_path / "b.mp4", "w", options={"movflags": "faststart"}) as copy:
        stream = copy.add_stream_from_template(whole.streams.video[0])
        for packet in filter(lambda packet: packet.size, whole.demux()):
            packet.stream = stream
            copy.mux(packet)
    with av.open(tmp_path / "b.mp4") as copy:
        end = list(copy.demux())[20].pos + 9 * within_a_packet
    path.write_bytes((tmp_path / "b.mp4").read_bytes()[:end])
    assert cineeval.analyze(path).video.missing == pytest.approx(30 / FPS, abs=0.05)


@pytest.mark.parametrize("suffix", ["mkv", "flv"])
def test_a_header_that_is_merely_off_loses_nothing(tmp_path, suffix):
    path = store(tmp_path / f"a.{suffix}", two_shots(SIZE))
    content = path.read_bytes().replace(b"00:00:02.0", b"00:00:05.0")
    for unit in (1, 1000):
        content = content.replace(struct.pack(">d", 2 * unit), struct.pack(">d", 5 * unit))
    path.write_bytes(content)
    analysis = cineeval.analyze(path)
    assert analysis.video.missing == 0 and "says 5.00 s, but the file is whole" in analysis.warnings[0]


def test_a_recording_that_pauses_loses_nothing(tmp_path):
    times = np.arange(50) / FPS + 1.5 * (np.arange(50) > 10)
    assert cineeval.analyze(write_clip(tmp_path / "a.mkv", two_shots(SIZE), times=times)).video.missing == 0


@pytest.mark.parametrize("lost_share", [0.002, 0.2])
@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts", "avi"])
def test_the_film_goes_on_after_a_hole_for_any_number_of_workers(tmp_path, suffix, lost_share):
    path = store(tmp_path / f"a.{suffix}", two_shots(SIZE), **SHORT_GOPS)
    content = np.fromfile(path, np.uint8)
    content[len(content) // 4 :][: int(len(content) * lost_share)] = 0
    content.tofile(path)
    analysis = cineeval.analyze(path, workers=1)
    assert analysis.video.frames >= 30 and analysis.shots[-1].start_time > 0.5  # the cut is after the hole
    assert any("damaged" in warning for warning in analysis.warnings)
    assert analysis.video.missing >= 2 - analysis.video.frames / FPS - 0.1 or suffix == "avi"
    assert cineeval.analyze(path, workers=2) == analysis


def test_the_warning_reaches_every_report(tmp_path):
    path = cut(store(tmp_path / "a.mkv", two_shots(SIZE)), 0.6)
    for command in (["analyze"], ["frames", "--out", tmp_path], ["audio", "--out", tmp_path]):
        assert "truncated" in run(*command, path).stderr
    result = run("evaluate", path, "--prompt", "A fox.", "--out", tmp_path)
    assert result.exit_code == 0 and "truncated" in result.stderr
    for suffix in ("json", "md", "html"):
        assert "truncated" in (tmp_path / f"report.{suffix}").read_text(encoding="utf-8")


def test_an_absurd_pixel_aspect_is_ignored(tmp_path):
    path = store(tmp_path / "a.mp4", two_shots(SIZE)[:2], pixel_aspect=Fraction(60000))
    assert cineeval.analyze(path).video.width == SIZE[0]


def test_an_mp4_cut_off_before_its_index_is_refused(tmp_path):
    with pytest.raises(cineeval.InputError, match="cut off before its index"):
        cineeval.analyze(cut(store(tmp_path / "a.mp4", two_shots(SIZE)), 0.9))


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts", "flv", "avi", "wmv"])
def test_scrambled_bytes_are_measured_or_refused(tmp_path, capfd, suffix):
    codec = {"codec": "wmv2", "bit_rate": 10**5} if suffix == "wmv" else {}
    tone = 0.2 * np.sin(np.arange(48000) * 0.05)
    path = write_clip(tmp_path / f"a.{suffix}", two_shots((96, 54))[13:37], FPS, audio=tone, gop=8, **codec)
    sound, measured_count = path.read_bytes(), 0
    for seed in range(16):
        rng, content = random.Random(seed), bytearray(sound)
        # Anywhere, or in the headers and indexes at either end.
        places = rng.choice([range(len(content)), range(700), range(-1500, 0)])
        for place in rng.sample(places, rng.choice([1, 5, 30])):
            content[place] = rng.choice([0, 255, rng.randrange(256)])
        path.write_bytes(content)
        with suppress(cineeval.InputError), measure(path, workers=1) as measured:
            json.dumps(measured.analysis.to_dict(), allow_nan=False)
            assert measured.stills([0, measured.analysis.video.frames - 1], 32)
            wav_bytes(measured.source, 0, 1)
            measured_count += 1
    assert measured_count >= 4 and "Traceback" not in capfd.readouterr().err
