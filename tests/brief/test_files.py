import json

import pytest
from click.testing import CliRunner

from cineeval.brief.model import Brief
from cineeval.brief.reader import MAX_BRIEF_BYTES, load_brief, parse_brief, read_brief
from cineeval.cli import main
from cineeval.errors import InputError

TEXT = "【场景】清晨的渔港，海面起了薄雾\n【摄影】镜头1：缓慢推近\n镜头2：固定机位\n【剪辑】硬切，共2个镜头"


def saved(tmp_path, content):
    path = tmp_path / "brief.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_encodings_and_crlf_read_alike(tmp_path, encoding):
    assert load_brief(saved(tmp_path, TEXT.replace("\n", "\r\n").encode(encoding))) == parse_brief(TEXT)


def test_a_terminals_colour_codes_are_no_part_of_the_brief():
    coloured = "\x1b[1;36mScene:\x1b[0m a harbour\n\x1b[1mCamera\x1b[0m: slow push-in"
    assert parse_brief(coloured) == parse_brief("Scene: a harbour\nCamera: slow push-in")


def test_full_width_reads_alike():
    text = "Camera: slow pan left\nEditing: 3-4 shots, 12 seconds"
    wide = "".join({" ": "\u3000", "\n": "\n"}.get(char) or chr(ord(char) + 0xFEE0) for char in text)
    assert parse_brief(wide).expect == parse_brief(text).expect


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "empty"), (" \n\u3000", "empty"), ("{}", "empty"), ("a" * (MAX_BRIEF_BYTES + 1), "limit of 1 MB")],
    ids=["no bytes", "spaces", "empty JSON", "too large"],
)
def test_refusal_names_the_file_and_cause(tmp_path, content, cause):
    result = CliRunner().invoke(main, ["brief", str(saved(tmp_path, content))])
    assert result.exit_code == 2
    assert "brief.txt" in result.stderr
    assert cause in result.stderr


def test_command_shows_words_and_keeps_markup_as_text(tmp_path):
    result = CliRunner().invoke(
        main, ["brief", str(saved(tmp_path, "\ufeffScene: [bold]x\x1b[2J\nCamera: Slow dolly in"))]
    )
    assert '"Slow dolly in"' in result.stdout
    assert "[bold]x" in result.stdout
    assert "\x1b" not in result.stdout


def test_corrected_reading_is_taken_as_it_stands(tmp_path):
    printed = json.loads(CliRunner().invoke(main, ["brief", str(saved(tmp_path, TEXT)), "--json"]).stdout)
    assert load_brief(saved(tmp_path, json.dumps(printed))).expect == parse_brief(TEXT).expect
    printed["expect"]["moves"] = ["left"]
    printed["plan"][0]["moves"] = ["left"]
    path = saved(tmp_path, json.dumps(printed))
    assert load_brief(path).expect.moves == load_brief(path).plan[0].moves == ["left"]
    assert "set by hand" in CliRunner().invoke(main, ["brief", str(path)]).stdout


@pytest.mark.parametrize(
    ("change", "key"),
    [
        ({"expect": {"moves": ["zoom"]}}, "expect.moves.0"),
        ({"expect": {"move": ["in"]}}, "expect.move"),
        ({"expect": {"shots": [4, 2]}}, "expect.shots"),
        ({"expect": {"duration": float("nan")}}, "expect.duration"),
        ({"plan": [{"number": 2}]}, "plan.0.number"),
        ({"plan": [{"number": 1, "start_time": 3, "end_time": 1}]}, "plan.0.end_time"),
        ({"format": 99}, "newer version"),
    ],
)
def test_mistake_in_a_reading_names_the_key(tmp_path, change, key):
    with pytest.raises(InputError, match=key):
        load_brief(saved(tmp_path, json.dumps(parse_brief(TEXT).model_dump() | change)))


def test_reading_with_broken_json_is_not_read_as_prose(tmp_path):
    with pytest.raises(InputError, match="line 1"):
        load_brief(saved(tmp_path, '{"text": "a", "expect": {"moves": ["in",]}}'))


def test_brief_written_in_json_is_read_as_a_brief(tmp_path):
    brief = load_brief(saved(tmp_path, '{"format": "16:9", "text": "a cat", "camera": "tilt up"}'))
    assert (brief.modules, brief.expect.moves) == ({"camera": "tilt up"}, ["up"])


@pytest.mark.parametrize("command", ["evaluate", "audit", "batch"])
@pytest.mark.parametrize("name", ["brief.txt", "missing.txt", "./my briefs/one.md", "treatment"])
def test_a_files_name_is_no_prompt(tmp_path, monkeypatch, command, name):
    monkeypatch.chdir(tmp_path)
    for made in ("brief.txt", "treatment", "clip.mp4"):
        (tmp_path / made).write_text("Pan left.")
    source = "." if command == "batch" else "clip.mp4"
    result = CliRunner().invoke(main, [command, source, "--prompt", name, "--out", "run"])
    assert result.exit_code == 2
    assert "names a file; use --brief" in result.stderr


def test_a_sentence_that_ends_in_a_files_name_is_a_prompt():
    assert read_brief("Pan left as she opens notes.txt").expect.moves == ["left"]


def test_a_brief_made_from_its_text_alone_is_read():
    assert read_brief(Brief(text="Five shots.")) == read_brief("Five shots.")
    assert read_brief(Brief(text="Five shots.")).expect.shots == (5, 5)


@pytest.mark.parametrize(
    ("text", "encoding", "forbidden"),
    [
        ("A café. Don’t pan left, and don’t zoom in.", "cp1252", ["left", "in"]),
        ("兩個鏡頭，不要手持。", "big5", ["handheld"]),
    ],
)
def test_a_refusal_survives_a_legacy_encoding(tmp_path, text, encoding, forbidden):
    brief = load_brief(saved(tmp_path, text.encode(encoding)))
    assert (brief.text, brief.expect.moves, brief.expect.forbidden_moves) == (text, [], forbidden)


def test_a_reading_in_the_first_format_opens_as_it_was_corrected(tmp_path):
    old = {
        "format": 1,
        "text": "A lamp's warm glow.",
        "expect": {"moves": ["left"], "temperature": "warm", "effects": []},
        "plan": [],
        "sources": [{"field": "temperature", "value": "warm", "words": "warm glow", "shot": None}],
    }
    brief = load_brief(saved(tmp_path, json.dumps(old)))
    assert (brief.expect.moves, brief.expect.temperature, brief.corrected) == (["left"], "warm", True)
    assert [(source.value, source.origin) for source in brief.sources] == [
        ("warm", "rules"),
        ("left", "user"),
    ]


@pytest.mark.parametrize(
    "table",
    [
        "Shot ,Time ,Picture \n1,0-2,a well\n2,2-5,pan left",
        "Shot,Time,Picture,\n1,0-2,a well,\n2,2-5,pan left,",
        "Picture,Time,Shot\na well,0-2,1\npan left,2-5,2",
        'Shot,Time,Picture\n1,0-2,"a well,\nvery deep"\n2,2-5,pan left',
        "Shot,Time,Picture\n-,s,-\n,0-2,a well\n2,2-5,pan left",
    ],
)
def test_a_storyboard_as_spreadsheets_save_it(table):
    assert [(shot.end_time, shot.moves) for shot in parse_brief(table).plan] == [(2, []), (5, ["left"])]


def test_a_reading_is_never_taken_for_prose_for_what_stands_round_it(tmp_path):
    reading = parse_brief(TEXT).model_dump_json()
    assert load_brief(saved(tmp_path, f"```json\n{reading}\n```")).corrected
    with pytest.raises(InputError, match="not valid JSON"):
        load_brief(saved(tmp_path, f"// mine\n{reading}"))
