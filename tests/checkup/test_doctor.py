import io
import json
import socket

import pytest
from click.testing import CliRunner
from PIL import Image

from bench.scripted_judge import ScriptedJudge, error
from cineeval.checkup import machine
from cineeval.cli import main

KEY = "sk-test-0123456789abcdef"


def doctor(*arguments):
    result = CliRunner().invoke(main, ["doctor", "--json", *arguments], env={"OPENAI_API_KEY": KEY})
    assert KEY not in result.output
    checks = json.loads(result.stdout)["checks"]
    return result.exit_code, {name: check["status"] for name, check in checks.items()}


def look(request):
    red, _, blue = Image.open(io.BytesIO(request.images[0])).getpixel((0, 0)) if request.images else (0, 0, 0)
    return request.answer(analysis="It is red." if red > blue else "Blue")


def test_with_no_model_it_tests_itself_offline(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("the network was touched"))
    assert doctor() == (0, {"kernel_cache": "ok", "self_test": "ok"})
    assert "numba 0." in CliRunner().invoke(main, ["doctor"]).stdout


def test_a_wrong_measurement_fails_the_self_test(monkeypatch):
    monkeypatch.setitem(machine._TRUTH, "moves", ["left", "static"])
    assert doctor() == (1, {"kernel_cache": "ok", "self_test": "failed"})


@pytest.mark.parametrize(
    ("script", "exit_code", "judge", "sight"),
    [
        (look, 0, "ok", "ok"),
        (lambda request: request.answer(analysis="Red"), 0, "ok", "warning"),
        (lambda request: request.answer(analysis="Red, or blue"), 0, "ok", "warning"),
        (lambda request: f"I am not JSON, {KEY}", 0, "warning", "warning"),
        (lambda request: error(400, "This model does not support image input."), 3, "failed", None),
        (lambda request: error(401, f"Incorrect API key provided: {KEY}"), 3, "failed", None),
    ],
    ids=["sees", "blind", "hedges", "prose", "text only", "bad key"],
)
def test_the_judge_is_asked_and_the_key_never_shown(script, exit_code, judge, sight):
    with ScriptedJudge(script) as server:
        code, statuses = doctor("--model", "any", "--base-url", server.url)
    assert (code, statuses["judge"], statuses.get("judge_sees_images")) == (exit_code, judge, sight)


def test_an_audio_judge_is_sent_sound_and_nothing_comes_from_the_cache():
    with ScriptedJudge(look) as server:
        for _ in range(2):
            assert (
                doctor("--model", "a", "--audio-model", "b", "--base-url", server.url)[1]["audio_judge"]
                == "ok"
            )
    assert [request.audio is not None for request in server.requests] == [False, False, True] * 2
