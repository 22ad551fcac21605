import pickle

import click
import pytest
from click.testing import CliRunner

from bench.scripted_judge import Reply, ScriptedJudge
from cineeval.cli.judge_options import judge_options
from cineeval.errors import InputError
from cineeval.judge.settings import JudgeSettings
from tests.judge.asking import SOUND, ask, ask_script, question


@pytest.fixture
def main_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "main-secret")
    monkeypatch.setenv("OPENAI_ADMIN_KEY", "main-admin")
    monkeypatch.setenv("OPENAI_ORG_ID", "main-org")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway-Key: main-gateway")


def test_a_local_server_needs_no_key():
    assert ask_script(None).result.score == 4


@pytest.mark.parametrize("audio_key", ["audio-secret", None])
def test_each_key_goes_only_to_its_own_server(main_key, monkeypatch, audio_key):
    monkeypatch.setenv("CINEEVAL_AUDIO_API_KEY", audio_key or "")
    with ScriptedJudge() as seer, ScriptedJudge() as hearer:
        monkeypatch.setenv("OPENAI_BASE_URL", seer.url)
        ask(None, question(), question(sound=SOUND), audio_model="hearer", audio_base_url=hearer.url)
    (seen,), (heard,) = seer.requests, hearer.requests
    assert (seen.headers["authorization"], seen.headers["openai-organization"]) == (
        "Bearer main-secret",
        "main-org",
    )
    assert heard.headers["authorization"] == f"Bearer {audio_key or 'none'}"
    assert "main-" not in str(heard.headers) and "audio-" not in str(seen.headers)


def test_an_audio_model_on_the_main_server_uses_the_main_key(main_key, monkeypatch):
    monkeypatch.setenv("CINEEVAL_AUDIO_API_KEY", "left over")
    (request,) = ask_script(None, question(sound=SOUND), audio_model="hearer").requests
    assert request.headers["authorization"] == "Bearer main-secret"


def test_a_redirect_does_not_carry_the_key_to_another_server(main_key):
    with ScriptedJudge() as other:
        ask_script(lambda request: Reply("", 307, {"Location": f"{other.url}/chat/completions"}))
    assert "authorization" not in other.requests[0].headers


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"concurrency": 0}, "concurrency must be from 1"),
        ({"max_calls": -1}, "max calls must be at least 0"),
        ({"deadline_seconds": float("nan")}, "deadline seconds"),
        ({"input_price": 1}, "both an input price and an output price"),
        ({"audio_model": "hearer"}, "without a model"),
        ({"model": "m", "base_url": "localhost:8080"}, "base URL must look like"),
        ({"model": "m", "base_url": "http://host:port/v1"}, "base URL must look like"),
        ({"model": "m", "base_url": "http://127.0.0.1/v1", "api_key": "密钥"}, "no key has"),
    ],
)
def test_bad_settings_are_refused(fields, cause):
    with pytest.raises(InputError, match=cause):
        JudgeSettings(**fields)


def test_the_whole_address_of_the_call_serves_as_a_base_url():
    with ScriptedJudge() as server:
        assert ask(f" {server.url}/chat/completions/").result.score == 4


def test_a_proxy_setting_that_the_client_cannot_use_is_one_message(monkeypatch):
    with ScriptedJudge() as server:
        monkeypatch.setenv("all_proxy", server.url.replace("http", "socks"))
        with pytest.raises(InputError, match=r"cannot be called .* proxy"):
            ask(server.url)


def test_settings_travel_between_processes_and_do_not_print_keys():
    settings = JudgeSettings(model="m", api_key="secret", audio_api_key="secret")
    assert pickle.loads(pickle.dumps(settings)) == settings
    assert "secret" not in repr(settings) + repr(settings.endpoint(audio=False))


def test_the_options_become_settings(monkeypatch):
    received = []
    command = click.command()(judge_options(lambda judge: received.append(judge)))
    CliRunner().invoke(command, [])
    monkeypatch.setenv("CINEEVAL_MODEL", "seer")
    CliRunner().invoke(command, ["--deadline", "9", "--max-calls", "5", "--stream"])
    assert received == [
        JudgeSettings(),
        JudgeSettings(model="seer", deadline_seconds=9, max_calls=5, stream=True),
    ]
