"""What is no video, what points at other files, and what is past a limit."""

import os
import socket
import struct

import pytest

import cineeval
from bench.clips import write_clip
from cineeval.media.sources import packets
from tests.commands import run
from tests.media.stored import store, two_shots

FRAMES = two_shots((64, 36))[:5]
LISTS = {
    "ffconcat": "ffconcat version 1.0\nfile '{0}'\n",
    "m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:1,\n{0}\n#EXT-X-ENDLIST\n",
    "mpd": '<MPD xmlns="urn:mpeg:dash:schema:mpd:2011" profiles="urn:mpeg:dash:profile:isoff-on-demand:2011">'
    '<Period><AdaptationSet mimeType="video/mp4"><Representation id="1"><BaseURL>{0}</BaseURL>'
    "</Representation></AdaptationSet></Period></MPD>",
}


@pytest.fixture
def address():
    """Where a server of this test listens. The test fails if anything connects."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}/part.ts"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def assert_refused(path, cause, out):
    for command in (["analyze"], ["frames", "--out", out], ["audio", "--out", out]):
        result = run(*command, path, "--json")
        assert (result.exit_code, result.stdout) == (2, "") and cause in result.stderr
    result = run("evaluate", path, "--prompt", "A fox.", "--out", out)
    assert result.exit_code == 2 and cause in result.stderr and not out.exists()


@pytest.mark.parametrize("disguised", [False, True])
@pytest.mark.parametrize("kind", LISTS)
def test_a_list_of_other_files_or_addresses_is_never_followed(
    tmp_path, monkeypatch, address, kind, disguised
):
    monkeypatch.chdir(tmp_path)
    part = store(tmp_path / "part.ts", FRAMES)
    path = tmp_path / f"list.{'mp4' if disguised else kind}"
    for target in (part.name, part, address):
        path.write_text(LISTS[kind].format(target))
        assert_refused(path, f"{path}: is not a video", tmp_path / "out")


def test_an_address_is_not_fetched(tmp_path, address):
    assert_refused(address, "is an address; download the video", tmp_path / "out")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "cannot be read (No such file"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: path.mkdir(), "is a folder with no numbered pictures"),
        (lambda path: os.mkfifo(path), "is not a file"),
        (lambda path: path.write_text("A fox in the snow.\n" * 500), "is not a video"),
    ],
)
def test_what_is_no_video(tmp_path, make, cause):
    make(tmp_path / "clip.txt")
    assert_refused(tmp_path / "clip.txt", f"clip.txt: {cause}", tmp_path / "out")


def test_a_header_that_claims_huge_frames(tmp_path):
    path = store(tmp_path / "huge.avi", FRAMES, codec="rawvideo")
    path.write_bytes(path.read_bytes().replace(struct.pack("<2i", 64, 36), struct.pack("<2i", 16000, 16000)))
    assert_refused(path, "8192x8192", tmp_path / "out")


def test_timestamps_that_claim_half_a_day(tmp_path):
    path = write_clip(tmp_path / "long.mkv", FRAMES[:2], times=[0, 12 * 3600])
    assert_refused(path, "limit of 12 hours", tmp_path / "out")


def test_too_many_frames(tmp_path, monkeypatch):
    path = store(tmp_path / "many.mp4", FRAMES)
    monkeypatch.setattr(packets, "MAX_FRAMES", 5)
    assert cineeval.analyze(path).video.frames == 5
    monkeypatch.setattr(packets, "MAX_FRAMES", 4)
    assert_refused(path, "limit of 4 frames", tmp_path / "out")
