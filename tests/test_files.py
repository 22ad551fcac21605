import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cineeval.errors import InputError
from cineeval.files import read_text, write_atomically

TEXTS = [
    "Roë",
    "Zoé",
    "½ s, 20 °C",
    "naïve “quotes”",
    "a\x1b[2Jb\x1b",
    "镜头",
    "雨夜",
    "推近",
    "id,prompt\n1,小狗跑",
]
DAMAGED_UTF8 = "镜头缓慢推近，".encode() + b"\xff" + "暖色调，浅景深，共三个镜头".encode()


def read(tmp_path, content, max_bytes=2**20):
    path = tmp_path / "notes.txt"
    path.write_bytes(content)
    return read_text(path, max_bytes=max_bytes)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", [*TEXTS, "", "# coding: gb18030 Roë"])
def test_short_unicode_is_never_mistaken(tmp_path, text, encoding):
    assert read(tmp_path, text.encode(encoding)) == text


@pytest.mark.parametrize(
    "text", [*TEXTS[5:], "联通", "一只橘猫", "【摄影】缓慢推近", "a dog " * 50_000 + "特写"], ids=len
)
def test_short_or_late_chinese_in_gbk(tmp_path, text):
    assert read(tmp_path, text.encode("gbk")) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, "cp1252") for text in [*TEXTS[:4], "Don’t pan left", "A café – it’s dawn…", "• 360° orbit"]),
        ("兩個鏡頭，疊化。鏡頭緩慢拉遠", "cp950"),
        ("一隻小狗在草地上奔跑", "cp950"),
        ("小狗跑", "gbk"),
        ("".join(f"裙{number},张三,3\n" for number in range(200)), "gbk"),
        ("小狗😀在草地上奔跑", "gb18030"),
    ],
    ids=lambda value: value[:12],
)
@pytest.mark.parametrize("english_rows", [0, 500])
def test_what_windows_saves_in_the_west_taiwan_and_the_mainland(tmp_path, text, encoding, english_rows):
    text = "7,clip.mp4,A dog runs across a field at dawn\n" * english_rows + text
    assert read(tmp_path, text.encode(encoding)) == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_any_utf8_is_read_as_utf8(tmp_path_factory, text):
    assert read(tmp_path_factory.getbasetemp(), text.encode()) == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_any_utf16_is_read_as_utf16(tmp_path_factory, text):
    assert read(tmp_path_factory.getbasetemp(), text.encode("utf-16")) == text


def test_big_endian_and_every_line_end(tmp_path):
    assert read(tmp_path, "\ufeff一\r\n二\r三\n".encode("utf-16-be")) == "一\n二\n三\n"


@pytest.mark.parametrize("content", [b"\0\0\0 ftypisom", "pan left".encode("utf-16-le"), DAMAGED_UTF8])
def test_what_is_not_such_text_is_refused(tmp_path, content):
    with pytest.raises(InputError, match=r"notes\.txt: is not text in UTF-8"):
        read(tmp_path, content)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    path = tmp_path / "huge.txt"
    path.touch()
    os.truncate(path, 2**40)  # sparse: reading it would exhaust any memory
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_text(path, max_bytes=2**20)


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    path = tmp_path / "report.json"
    write_atomically(path, "old")

    def write_half(self, content):
        self.write_text("ne")
        raise KeyboardInterrupt

    monkeypatch.setattr(type(path), "write_bytes", write_half)
    with pytest.raises(KeyboardInterrupt):
        write_atomically(path, "new")
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(path, "old")]


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(pipe, "报告")
        assert reader.read().decode() == "报告" and pipe.is_fifo()


def test_a_folder_is_no_place_for_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="Is a directory"):
        write_atomically(Path(), "text")
