"""evaluate, prompt and frames, as they are typed."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from bench.scripted_judge import error
from cineeval.cli import main


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def evaluate(server, clips):
    return lambda *words: run(
        "evaluate",
        clips("one_shot"),
        "--prompt",
        "A fox.",
        "--model",
        "seer",
        "--base-url",
        server.url,
        *words,
    )


def test_exit_codes_for_pipelines(evaluate, server):
    passed = evaluate("--check", "--fail-under", 4, "--json")
    assert (passed.exit_code, json.loads(passed.stdout)["overall_score"]) == (0, 4)
    short = evaluate("--fail-under", 4.01)
    assert short.exit_code == 1 and "under 4.01" in short.stderr

    server.answer_with(gate={"failed": ["picture"]}, material=1)
    assert evaluate("--model", "strict").exit_code == 0
    assert evaluate("--model", "strict", "--check").exit_code == 1
    assert evaluate("--model", "strict", "--fail-under", 1).exit_code == 1
    assert evaluate("--rubric", "product", "--category", "3C", "--check").exit_code == 1

    server.script = lambda request: error(401)
    failed = evaluate("--model", "locked", "--fail-under", 5, "--json")
    assert (failed.exit_code, json.loads(failed.stdout)["status"]) == (3, "incomplete")
    assert "bad_key" in failed.stderr


@pytest.mark.parametrize(("prompt", "code"), [("One single shot.", 0), ("6 shots.", 1), ("A fox.", 0)])
def test_without_a_judge_the_threshold_is_on_the_measured_score(clips, prompt, code):
    assert run("evaluate", clips("one_shot"), "--prompt", prompt, "--fail-under", 4).exit_code == code


def test_a_dry_run_counts_what_a_real_one_sends(evaluate, server):
    planned = json.loads(evaluate("--dry-run", "--json").stdout)
    assert server.requests == [] and planned["prompt_tokens"] > 0
    evaluate()
    assert (planned["calls"], planned["images"]) == (
        server.calls,
        sum(len(each.images) for each in server.requests),
    )
    assert f"0 to make, {server.calls} already answered" in evaluate("--dry-run").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["absent.mp4", "--prompt", "A fox."], "absent.mp4: "),
        (["empty.txt", "--prompt", "A fox."], "empty.txt: "),
        (["clip", "--brief", "empty.txt"], "empty.txt: "),
        (["clip", "--prompt", " "], "the brief is empty"),
        (["clip"], "either --brief FILE or --prompt TEXT"),
        (["clip", "--prompt", "A fox.", "--brief", "empty.txt"], "either --brief"),
        (["clip", "--prompt", "A fox.", "--weights", "loud"], "--weights loud"),
        (["clip", "--prompt", "A fox.", "--rubric", "product", "--category", "cars"], "--category cars"),
        (
            ["clip", "--prompt", "A fox.", "--rubric", "product", "--category", "home", "--check"],
            "needs a judge",
        ),
        (["clip", "--prompt", "A fox.", "--out", "empty.txt"], "empty.txt: cannot be written"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(clips, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    Path("empty.txt").touch()
    done = run("evaluate", "--out", "out", *(clips("one_shot") if word == "clip" else word for word in words))
    assert (done.exit_code, done.stdout) == (2, "") and message in done.stderr
    assert not Path("out").exists()


def test_a_corrected_shot_list_replaces_the_detected_one(clips, tmp_path):
    shots = tmp_path / "shots.csv"
    shots.write_text("shot,start_time\n1,0\n2,0.75\n")
    done = run("evaluate", clips("one_shot"), "--prompt", "2 shots.", "--shots", shots, "--json")
    report = json.loads(done.stdout)
    assert [shot["start_frame"] for shot in report["analysis"]["shots"]] == [0, 9]
    assert report["dimensions"]["D4"]["score"] == 5


def test_prompt_shows_what_evaluate_sends(evaluate, server, clips, tmp_path):
    evaluate()
    (sent,) = server.asked()["B1"]
    shown = json.loads(
        run("prompt", "b1", clips("one_shot"), "--prompt", "A fox.", "--out", tmp_path, "--json").stdout
    )
    assert shown["prompt"].startswith(sent.system) and shown["prompt"].endswith(sent.question)
    assert [Path(file).read_bytes() for file in shown["material_files"]] == sent.images
    assert shown["requires_audio"] is False


def test_prompt_for_sound_and_for_a_rule_that_makes_no_call(clips, brief, tmp_path):
    def shown(key, clip):
        return json.loads(
            run("prompt", key, clips(clip), "--prompt", brief, "--out", tmp_path, "--json").stdout
        )

    heard, silent, counted = shown("S2", "four_shots"), shown("S1", "one_shot"), shown("D4", "four_shots")
    assert heard["requires_audio"] and [Path(file).suffix for file in heard["material_files"]] == [".wav"]
    assert silent["requires_audio"] and silent["skipped"] == "The video is silent."
    assert (counted["calls"], counted["rule_score"]) == ([], 5)
    assert run("prompt", "Z9", clips("one_shot"), "--prompt", brief).exit_code == 2


def test_frames_saves_one_a_second_and_each_shots_key_frame(clips, tmp_path):
    video, analysis = clips("four_shots"), tmp_path / "analysis.json"
    plain = json.loads(run("frames", video, "--out", tmp_path / "plain", "--json").stdout)
    assert [frame["kinds"] for frame in plain["frames"]] == [["uniform"]] * 6
    analysis.write_text(run("analyze", video, "--json").stdout)
    run("frames", video, "--out", tmp_path / "keyed", "--shots", analysis)
    frames = json.loads((tmp_path / "keyed/manifest.json").read_text())["frames"]
    assert [frame["shot"] for frame in frames if "key_frame" in frame["kinds"]] == [1, 2, 3, 4]
    assert sorted(path.name for path in (tmp_path / "keyed").glob("*.jpg")) == [
        frame["file"] for frame in frames
    ]
