"""Whole audits of scripted judges, good and bad."""

import json
import random
import re
from typing import get_args

import pytest
from click.testing import CliRunner

import cineeval
from bench.scripted_judge import ScriptedJudge, error
from cineeval.cli import main
from cineeval.rubric.schema import TwinName
from tests.auditing.seeing import BRIEF, Sight, seeing_judge, subject

TWINS = list(get_args(TwinName))
PRODUCT = ("--rubric", "product", "--category", "home", "--repeats", 1)  # the quickest audit


@pytest.fixture
def server():
    with ScriptedJudge() as running:
        yield running


@pytest.fixture
def audit(server, story):
    def run(script, brief=BRIEF, **options):
        server.script = script
        judge = {"model": "seer", "audio_model": "seer", "base_url": server.url, "repeats": 1}
        return cineeval.audit(story, brief, **{**judge, "workers": 1, **options})

    return run


@pytest.fixture
def command(server, story):
    def run(*words, video=story, model=("--model", "seer")):
        words = ["audit", video, "--prompt", BRIEF, *model, "--base-url", server.url, "--workers", 1, *words]
        return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)

    return run


def statuses(result):
    return {name: twin.status for name, twin in result.twins.items()}


def test_a_judge_that_sees_the_faults_passes_and_a_rerun_is_free(audit, server, tmp_path):
    result = audit(seeing_judge(), repeats=2, out=tmp_path)
    assert statuses(result) == dict.fromkeys(TWINS, "passed")
    assert (result.passed, result.constant, result.spread.max) == (True, False, 0)
    outcomes = {check.outcome for twin in result.twins.values() for check in twin.dimensions.values()}
    assert outcomes == {"dropped", "held"}
    assert result.twins["blur"].dimensions["B2"].reason == "Not sharp."

    assert cineeval.Audit.model_validate_json((tmp_path / "audit.json").read_bytes()) == result
    assert all((tmp_path / twin.video).stat().st_size for twin in result.twins.values())
    gives_it_away = re.compile("secret-model|shuffled|reversed|twin|audit|spoilt|\\.mp4", re.IGNORECASE)
    assert not [request for request in server.requests if gives_it_away.search(request.text)]

    assert result.usage.calls == server.calls
    again = audit(seeing_judge(), repeats=2)
    assert (again.passed, again.usage.calls, server.calls) == (True, 0, result.usage.calls)


def test_a_judge_that_always_answers_4_is_exposed(command, server):
    done = command("--check", "--json", "--audio-model", "seer")
    result = json.loads(done.stdout)
    assert (done.exit_code, result["passed"], result["constant"]) == (1, False, True)
    assert "answered 4 to everything" in result["reason"]
    assert {twin["status"] for twin in result["twins"].values()} == {"failed"}
    assert result["method"]["repeats"] == 3


def test_a_judge_fails_just_the_twins_that_it_cannot_see(audit):
    result = audit(seeing_judge(blind_to=["sharp", "in_sync"]))
    assert statuses(result) == dict.fromkeys(TWINS, "passed") | {"blur": "failed", "audio_shift": "failed"}
    assert (result.passed, result.constant, result.spread) == (False, False, None)


def test_a_judge_that_lowers_everything_for_any_fault_fails(audit):
    def script(request):
        sight = Sight(request)
        return request.answer(4 if sight.warm and sight.sharp else 2)

    result = audit(script, audio_model=None)
    for name in ("temperature", "blur"):
        assert result.twins[name].status == "failed"
        assert "unrelated scores moved" in result.twins[name].reason
    assert "--audio-model" in result.twins["audio_shift"].reason


def test_a_judge_that_guesses_fails_and_its_spread_shows(audit):
    dice = random.Random(0)
    result = audit(lambda request: request.answer(dice.randint(1, 5)), repeats=3, concurrency=1)
    assert result.passed is False
    assert list(statuses(result).values()).count("failed") >= 5
    assert result.spread.mean > 2


def test_the_product_rubric_has_its_own_expectations(audit):
    result = audit(seeing_judge(), rubric="product", category="home")
    tested = [name for name, status in statuses(result).items() if status != "not_applicable"]
    assert (result.passed, tested) == (True, ["freeze", "temperature", "blur", "other_story"])


def test_failed_calls_give_no_verdict_and_the_rerun_asks_only_those(command, server):
    sees = seeing_judge()
    server.script = lambda request: "no JSON" if subject(request) == "material" else sees(request)
    done = command(*PRODUCT, "--json")
    result = json.loads(done.stdout)
    assert (done.exit_code, result["status"], result["passed"]) == (3, "incomplete", None)
    assert result["twins"]["blur"]["reason"].startswith("invalid_reply")

    server.script, server.requests = sees, []
    done = command(*PRODUCT, "--check")
    assert done.exit_code == 0
    assert "passed every twin" in done.stdout
    assert set(map(subject, server.requests)) == {"material"}


def test_a_bad_key_stops_it_at_once_with_the_cause(command, server):
    server.script = lambda _: error(401, "Incorrect API key", code="invalid_api_key")
    done = command("--lang", "zh", "--concurrency", 1)
    assert (done.exit_code, server.calls) == (3, 1)
    assert "bad_key" in done.stderr
    assert "暂无结论" in done.stdout


def test_a_dry_run_counts_the_calls_that_an_audit_makes(command, server):
    estimate = json.loads(command(*PRODUCT, "--dry-run", "--json").stdout)
    assert server.calls == 0
    command(*PRODUCT)
    assert estimate["calls"] == server.calls
    assert estimate["images"] == sum(len(request.images) for request in server.requests)


def test_bad_input_is_refused_before_any_call(command, server, tmp_path):
    (tmp_path / "same.txt").write_text(BRIEF)
    (tmp_path / "text.mp4").write_text("Not a video.")
    for done, cause in [
        (command(model=()), "--model"),
        (command("--other-brief", tmp_path / "same.txt"), "same as the video's own"),
        (command("--other-brief", tmp_path / "absent.txt"), "absent.txt"),
        (command(video=tmp_path / "text.mp4"), "text.mp4"),
        (command("--rubric", "product"), "--category"),
        (command("--out", tmp_path / "same.txt"), "cannot be written"),
    ]:
        assert (done.exit_code, done.stdout) == (2, "")
        assert cause in done.stderr
    assert server.calls == 0
