import asyncio
import re
import socket
import threading
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from typing import get_args

import pytest

from bench.scripted_judge import Reply, ScriptedJudge, completion, error, stream
from cineeval.judge.calling.call_errors import CallError, failure, http_error
from cineeval.judge.client import Judge
from cineeval.judge.endpoint import Endpoint
from cineeval.questions.question import Cause
from cineeval.score.result import Usage
from tests.judge.asking import SOUND, always, ask, ask_script, at_first, question, questions, settings

HTML = {"Content-Type": "text/html"}
EVENTS = {"Content-Type": "text/event-stream"}
QUOTA = error(429, "You exceeded your current quota, please check your billing", code="insufficient_quota")

PASSING = {
    "500": (error(500), "server_error"),
    "502 as a page": (Reply("<html><title>Bad Gateway</title></html>", 502, HTML), "server_error"),
    "hung up": (Reply(None), "server_error"),
    "200 with an error": (Reply({"error": {"message": "Provider failed", "code": 502}}), "server_error"),
    "200 with a page": (Reply("<html>Sign in</html>", headers=HTML), "invalid_reply"),
    "200 with cut JSON": (Reply('{"choices": [{"message": {"cont'), "invalid_reply"),
    "200 with no body": (Reply(""), "invalid_reply"),
    "200 with bytes": (Reply(b"\x80\xff\x81"), "invalid_reply"),
    "no choices": (Reply({"choices": []}), "invalid_reply"),
    "429": (error(429), "throttled"),
    "429 in a list": (Reply([{"error": {"code": 429, "message": "Quota exceeded"}}], 429), "throttled"),
    "429 about quota": (QUOTA, "throttled"),
}


@pytest.mark.parametrize(("reply", "cause"), PASSING.values(), ids=PASSING)
def test_a_passing_fault_is_retried_and_a_lasting_one_named(reply, cause):
    assert ask_script(always(reply), retry_seconds=0.05).result.cause == cause
    run = ask_script(at_first(reply, reply), retry_seconds=3)
    assert (run.result.score, run.usage.calls, len(run.requests)) == (4, 1, 3)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (stream({"score": 5}, finish_reason=None), "invalid_reply"),
        (Reply('data: {"error": {"message": "Overloaded"}}\n\n', headers=EVENTS), "server_error"),
        (Reply('data: {"choices": [{"del\n\n', headers=EVENTS), "invalid_reply"),
    ],
)
def test_a_broken_stream_is_no_answer(reply, cause):
    assert ask_script(always(reply), stream=True, retry_seconds=0.05).result.cause == cause
    run = ask_script(at_first(reply), stream=True)
    assert (run.result.score, run.usage.prompt_tokens) == (4, 1000)


FATAL = {
    "401": (error(401, "Incorrect API key provided"), "bad_key"),
    "Gemini's 400": (Reply([{"error": {"code": 400, "message": "API key not valid."}}], 400), "bad_key"),
    "402": (error(402, "Insufficient credits"), "no_credit"),
    "402 in a 200": (Reply({"error": {"message": "Insufficient credits", "code": 402}}), "no_credit"),
    "arrears": (error(400, "Access denied", code="Arrearage"), "no_credit"),
    "404": (error(404, "The model `seer` does not exist", code="model_not_found"), "unknown_model"),
    "400 about the model": (error(400, "seer is not a valid model ID"), "unknown_model"),
    "a wait of an hour": (error(429, headers={"Retry-After": "3600"}), "throttled"),
}


@pytest.mark.parametrize(("reply", "cause"), FATAL.values(), ids=FATAL)
def test_a_fatal_fault_stops_the_run_but_the_cache_is_still_served(reply, cause):
    *others, last = questions(20, prefixes=20)
    ask_script(None, last)
    run = ask_script(always(reply), *others, last, concurrency=2, retry_seconds=75)
    assert [result.cause for result in run.results[:-1]] == [cause] * 19
    assert run.results[-1].score == 4
    assert (run.stopped.cause, len(run.requests)) == (cause, 2)


def test_at_openai_insufficient_quota_is_an_empty_account(monkeypatch):
    monkeypatch.setattr(Endpoint, "is_at", lambda self, domain: domain == "openai.com")
    run = ask_script(always(QUOTA), retry_seconds=75)
    assert (run.stopped.cause, len(run.requests)) == ("no_credit", 1)


@pytest.mark.parametrize(
    "reply",
    [
        error(400, "Input data may contain inappropriate content.", code="data_inspection_failed"),
        error(400, "Your input image is not allowed by our safety system.", code="content_policy_violation"),
        error(403, "Your input was flagged"),
        error(403, "No"),
    ],
)
def test_a_refused_call_fails_alone(reply):
    run = ask_script(at_first(reply), *questions(2))
    assert (run.results[0].cause, run.results[1].score, run.stopped) == ("refused", 4, None)


def test_a_model_that_cannot_hear_is_not_retried_and_the_pictures_are_still_judged():
    deaf = error(500, "audio input is not supported - hint: you may need to provide the mmproj")
    run = ask_script(
        lambda request: deaf if request.audio else None,
        *questions(3, sound=SOUND),
        question(),
        audio_model="deaf",
        concurrency=1,
    )
    assert [result.cause for result in run.results[:3]] == ["no_audio"] * 3
    assert (run.results[3].score, len(run.requests)) == (4, 2)


def test_retry_after_pauses_every_call():
    slow_down = error(429, headers={"Retry-After": "0.5"})

    def script(request):
        return slow_down if request.number == 0 else time.sleep(0.2 if request.number == 1 else 0)

    run = ask_script(script, *questions(4, prefixes=4), concurrency=2, retry_seconds=5)
    assert [result.score for result in run.results] == [4] * 4
    assert min(request.started for request in run.requests[2:]) >= run.requests[0].started + 0.5


def test_retry_after_is_read_in_each_form():
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=60), usegmt=True)
    assert http_error(429, "", {"retry-after": date}).retry_after == pytest.approx(60, abs=10)
    assert http_error(429, "", {"retry-after-ms": "250", "retry-after": "1"}).retry_after == 0.25
    assert http_error(429, "", {"retry-after": "soon"}).retry_after is None


def test_lasting_throttling_stops_the_run_once_its_time_is_up():
    run = ask_script(always(QUOTA), *questions(40, prefixes=40), concurrency=2)
    assert {result.cause for result in run.results} == {run.stopped.cause} == {"throttled"}
    assert len({request.question for request in run.requests}) == 2


def test_a_server_that_always_fails_is_soon_tried_just_once_and_then_given_up():
    run = ask_script(always(error(500)), *questions(100), concurrency=1, retry_seconds=0.05)
    assert {result.cause for result in run.results} == {run.stopped.cause} == {"server_error"}
    assert len(run.requests) == 3 * 9 + 57


def test_one_video_that_the_server_cannot_take_does_not_end_a_batch():
    script = lambda request: error(500) if len(request.images) == 1 else None  # noqa: E731
    run = ask_script(script, *questions(23, frames=1), *questions(3), concurrency=1, retry_seconds=0.05)
    assert ([result.score for result in run.results[23:]], run.stopped) == ([4, 4, 4], None)


def test_a_dead_server_stops_the_run():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, but not listening
        run = ask(f"http://127.0.0.1:{closed.getsockname()[1]}/v1", *questions(23, prefixes=8))
    assert {result.cause for result in run.results} == {run.stopped.cause} == {"unreachable"}


def test_a_call_that_hangs_is_retried_and_a_server_that_hangs_is_given_up():
    over = threading.Event()

    def hang(request):
        over.wait(30)

    try:
        run = ask_script(hang, *questions(20, prefixes=20), deadline_seconds=0.2, concurrency=4)
        assert {result.cause for result in run.results} == {run.stopped.cause} == {"timeout"}
        assert len(run.requests) <= 8
        assert ask_script(lambda r: None if r.number else hang(r), deadline_seconds=1).result.score == 4
    finally:
        over.set()


def test_the_deadline_holds_against_a_server_that_trickles():
    async def trickle(reader, writer):
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n")
        while not writer.is_closing():
            writer.write(b" ")
            await asyncio.sleep(0.02)

    async def run():
        async with await asyncio.start_server(trickle, "127.0.0.1", 0) as server:
            url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
            async with Judge(settings(url, deadline_seconds=0.15)) as judge:
                return await judge.ask(question(), Usage())

    assert asyncio.run(run()).cause == "timeout"


def test_a_wrong_path_is_explained():
    with ScriptedJudge() as server:
        assert "/v1" in ask(server.url.removesuffix("/v1")).result.detail


def test_a_key_that_the_server_echoes_reaches_no_message_or_cache(tmp_path):
    key = "hunter2-0123456789abcdef"
    echo = error(401, f"\x1b[31mBad key {key} (sk-proj-ab****yz) " + "and so on " * 500)
    detail = ask_script(always(echo), api_key=key).result.detail
    assert "Bad key [key] ([key])" in detail
    assert detail.isprintable() and len(detail) < 500

    run = ask_script(lambda r: completion(r.answer(analysis=key)), api_key=key, cache_dir=tmp_path)
    assert run.result.analysis == "[key]"
    assert key.encode() not in (tmp_path / "replies.sqlite").read_bytes()


@pytest.mark.parametrize("cause", sorted(set(get_args(Cause)) - {"budget"}))
def test_a_failure_is_worded_in_either_language_without_the_address(cause):
    endpoint = Endpoint("模型", "http://127.0.0.1:9/v1", None)
    english, chinese = (
        failure(CallError(cause, "it went wrong"), endpoint, lang).detail for lang in ("en", "zh")
    )
    assert "it went wrong" in english and "127.0.0.1" not in english + chinese
    assert not re.search(r"[a-z]+ [a-z]+ [a-z]+", chinese)
    assert "its own words" in failure(CallError(cause, "its own words", status=400), endpoint, "zh").detail
