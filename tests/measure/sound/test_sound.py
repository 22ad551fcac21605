import io
import json
import wave

import av
import numpy as np
import pytest
from click.testing import CliRunner

from cineeval.cli import main
from cineeval.measure.defects.audible import find_sound_defects
from cineeval.measure.sound import listen, loudness_curve, measure_audio
from cineeval.media.audio import wav_bytes
from cineeval.media.probing import probe
from tests.measure.sound.tracks import RATE, hush, tone, write_track


def hear(path):
    return listen(probe(path))


def samples_of(data):
    with wave.open(io.BytesIO(data)) as wav:
        assert (wav.getnchannels(), wav.getframerate(), wav.getsampwidth()) == (1, 16_000, 2)
        return np.frombuffer(wav.readframes(wav.getnframes()), np.int16) / 2**15


def faults(path):
    return [(d.type, d.severity, d.start_time, d.end_time) for d in find_sound_defects(hear(path))]


def near(time_s):
    return pytest.approx(time_s, abs=0.06)


@pytest.mark.parametrize(
    ("name", "codec", "layout", "channels", "rate"),
    [
        ("a.mp4", "aac", "stereo", 2, 44_100),
        ("a.mov", "pcm_s16le", "mono", 1, 8_000),
        ("a.mov", "pcm_u8", "stereo", 2, 22_050),
        ("a.mkv", "pcm_s24le", "5.1", 6, 96_000),
        ("a.mp4", "aac", "7.1", 8, 48_000),
        ("a.mkv", "libopus", "stereo", 2, 48_000),
    ],
)
def test_rms_and_silence_in_any_format(tmp_path, name, codec, layout, channels, rate):
    samples = np.tile(np.r_[tone(1, 0.4, rate=rate), np.zeros(rate)], (channels, 1))
    audio = measure_audio(hear(write_track(tmp_path / name, samples, codec=codec, layout=layout, rate=rate)))
    assert audio.rms == pytest.approx(0.2, rel=0.04)
    assert audio.silence_ratio == pytest.approx(0.5, abs=0.03)
    assert not audio.silent


def test_a_track_of_silence_is_silent(tmp_path):
    soundtrack = hear(write_track(tmp_path / "a.mp4", hush(1)))
    audio = measure_audio(soundtrack)
    assert (audio.rms, audio.silence_ratio, audio.silent) == (0, 1, True)
    assert find_sound_defects(soundtrack) == []


def test_channels_that_cancel_are_not_silent(tmp_path):
    path = write_track(tmp_path / "a.mp4", [tone(1), -tone(1)], layout="stereo")
    assert measure_audio(hear(path)).silence_ratio == 0


def test_a_late_short_track_keeps_its_place(tmp_path):
    path = write_track(tmp_path / "a.mkv", tone(1), seconds=4, start_s=2, codec="flac")
    assert loudness_curve(hear(path), 4) == pytest.approx([0, 0, 0.212, 0], abs=0.005)
    assert faults(path) == []
    heard = samples_of(wav_bytes(probe(path)))
    assert len(heard) == 64_000
    assert np.flatnonzero(np.abs(heard) > 0.01)[[0, -1]] == pytest.approx([32_000, 48_000], abs=20)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_late_piece_is_that_part_of_the_whole(tmp_path, name):
    path = write_track(tmp_path / name, tone(6, hz=3) * tone(6, 1))
    whole, piece = samples_of(wav_bytes(probe(path))), samples_of(wav_bytes(probe(path), 4, 5))
    assert len(piece) == 16_000
    assert piece.reshape(20, -1).std(1) == pytest.approx(
        whole[64_000:80_000].reshape(20, -1).std(1), abs=0.01
    )


def test_bad_packets_are_a_dropout_and_the_rest_is_heard(tmp_path):
    path = write_track(tmp_path / "a.mp4", tone(3))
    data = bytearray(path.read_bytes())
    with av.open(str(path)) as container:
        for packet in container.demux(audio=0):
            if packet.size and 1 <= packet.pts * packet.time_base < 1.3:
                data[packet.pos : packet.pos + packet.size] = b"\x41" * packet.size
    path.write_bytes(data)
    assert faults(path) == [("dropout", "major", near(1), near(1.3))]
    assert loudness_curve(hear(path), 3)[2] == pytest.approx(0.212, abs=0.01)


def test_clipping_in_one_channel(tmp_path):
    left = np.r_[tone(1), np.clip(tone(1, 2.5), -1, 1), tone(1)]
    path = write_track(tmp_path / "a.mp4", [left, tone(3)], layout="stereo")
    assert faults(path) == [("clipping", "major", near(1), near(2))]


def test_a_tone_that_only_reaches_full_scale_is_not_clipped(tmp_path):
    assert faults(write_track(tmp_path / "a.mkv", tone(2, 1.0), codec="flac")) == []


@pytest.mark.parametrize(("gap_s", "severity"), [(0.07, "minor"), (0.4, "major")])
def test_dropout(tmp_path, gap_s, severity):
    path = write_track(tmp_path / "a.mp4", np.r_[tone(1), hush(gap_s), tone(1)])
    assert faults(path) == [("dropout", severity, near(1), near(1 + gap_s))]


@pytest.mark.parametrize(
    "samples",
    [
        tone(2, 0.9),
        np.tile(np.r_[tone(0.1), hush(0.4)], 5),
        np.tile(np.r_[tone(0.5) * np.exp(-12 * np.arange(RATE // 2) / RATE), hush(0.1)], 4),
        np.r_[hush(0.5), tone(1), hush(0.5)],
    ],
    ids=["loud but whole", "beeps", "notes that die away", "silence at the ends"],
)
def test_sound_as_it_was_meant_has_no_fault(tmp_path, samples):
    assert faults(write_track(tmp_path / "a.mp4", samples)) == []


def test_command_saves_the_wav_that_it_measured(tmp_path):
    path = write_track(tmp_path / "a.mp4", tone(1))
    result = CliRunner().invoke(main, ["audio", str(path), "--out", str(tmp_path / "out"), "--json"])
    saved = samples_of((tmp_path / "out" / "audio.wav").read_bytes())
    assert json.loads(result.stdout)["rms"] == pytest.approx(saved.std(), rel=0.01)


def test_command_says_when_there_is_no_track(tmp_path):
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        video = container.add_stream("libx264", rate=10, width=32, height=32)
        container.mux([*video.encode(av.VideoFrame(32, 32, "yuv420p")), *video.encode()])
    result = CliRunner().invoke(main, ["audio", str(tmp_path / "a.mp4"), "--out", str(tmp_path / "out")])
    assert (result.exit_code, "no audio track" in result.stdout) == (0, True)


def test_command_refuses_what_is_not_a_video(tmp_path):
    (tmp_path / "a.mp4").write_text("hello")
    result = CliRunner().invoke(main, ["audio", str(tmp_path / "a.mp4"), "--out", str(tmp_path)])
    assert (result.exit_code, "a.mp4" in result.stderr) == (2, True)
