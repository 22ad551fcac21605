"""What particular providers send and need, and telling one judge from another."""

import base64
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qs, quote, urlsplit

import pytest

from bench.scripted_judge import Reply, ScriptedJudge, completion, error
from cineeval.errors import InputError
from cineeval.judge.settings import JudgeSettings
from cineeval.questions.question import Picture
from tests.judge.asking import SOUND, always, ask, ask_script, at_first, question, questions

ACCOUNT = {
    "OpenAI, no credit": (
        error(
            429, "You have no credits remaining.", type="insufficient_quota", code="credit_balance_exhausted"
        ),
        "no_credit",
    ),
    **{
        f"OpenAI, {whose}'s limit": (
            error(429, "Limit reached.", type="insufficient_quota", code=f"{whose}_spend_limit_exceeded"),
            "no_credit",
        )
        for whose in ("organization", "project")
    },
    "OpenAI, the tier's limit": (
        error(429, "Limit reached.", type="insufficient_quota", code="organization_usage_limit_exceeded"),
        "no_credit",
    ),
    "Gemini": (
        Reply([{"error": {"code": 429, "message": "Your prepayment credits are depleted."}}], 429),
        "no_credit",
    ),
    "Zhipu": (error(429, "余额不足或无可用资源包,请充值。", code="1113"), "no_credit"),
    "Ark": (error(403, "The request failed.", code="AccountOverdueError"), "no_credit"),
    "OpenAI, region": (error(403, "Forbidden", code="unsupported_country_region_territory"), "not_allowed"),
}


@pytest.mark.parametrize(("reply", "cause"), ACCOUNT.values(), ids=ACCOUNT)
def test_a_fault_of_the_account_stops_the_run_at_once(reply, cause):
    run = ask_script(always(reply), *questions(5), retry_seconds=75)
    assert ({result.cause for result in run.results}, run.stopped.cause, len(run.requests)) == (
        {cause},
        cause,
        1,
    )


def test_arks_filter_refuses_one_call():
    reply = error(400, "The request failed.", code="InputImageSensitiveContentDetected")
    run = ask_script(at_first(reply), *questions(2))
    assert (run.results[0].cause, run.results[1].score, len(run.requests)) == ("refused", 4, 2)


@pytest.mark.parametrize(
    ("reply", "may_decline"),
    [
        ({"score": None, "na_reason": "I heard nothing."}, False),
        ({"score": None, "na_reason": "no audio received"}, True),
        ({"score": None, "na_reason": "没有收到音频。"}, True),
        ({"score": 1, "analysis": "No audio was provided.", "evidence": [{"time": 1}]}, False),
    ],
)
def test_a_model_whose_audio_was_stripped_is_never_pressed_for_a_score(reply, may_decline):
    run = ask_script(always(reply), question(sound=SOUND, may_decline=may_decline), audio_model="deaf")
    assert (run.result.cause, len(run.requests)) == ("no_audio", 1)


def test_a_model_that_hears_no_dialogue_may_still_say_so():
    reply = {"score": None, "na_reason": "I cannot hear any speech, only rain."}
    assert ask_script(always(reply), question(sound=SOUND), audio_model="hearer").result.score is None


def test_anthropics_server_is_refused_for_sound_before_any_call():
    with pytest.raises(InputError, match="drops audio"):
        JudgeSettings(model="m", audio_model="m", base_url="https://api.anthropic.com/v1/")


@pytest.mark.parametrize("tail", ["?api-version=2025-04-01", "/chat/completions?api-version=2025-04-01"])
def test_a_query_in_the_base_url_goes_with_each_call(tail):
    with ScriptedJudge() as server:
        assert ask(server.url + tail).result.score == 4
    assert server.requests[0].path == "/v1/chat/completions?api-version=2025-04-01"


@pytest.mark.parametrize("status", [401, 404, 200])
def test_a_password_or_query_key_that_the_server_echoes_is_never_shown(status, tmp_path):
    password, key = "p@ss word-0123456", "AIza+query/key=0123"

    def echo(request):
        basic = request.headers["authorization"]
        plain = base64.b64decode(basic.removeprefix("Basic ")).decode()
        (sent_key,) = parse_qs(urlsplit(request.path).query)["key"]
        assert (plain, sent_key) == (f"ann:{password}", key)
        said = f"{basic} is {plain}, for {request.path}, with {sent_key}"
        return request.answer(analysis=said) if status == 200 else error(status, said)

    with ScriptedJudge(echo) as server:
        url = server.url.replace("//", f"//ann:{quote(password)}@") + f"?key={key}"
        shown = str(ask(url, cache_dir=tmp_path).result) + repr(JudgeSettings(model="m", base_url=url))
    shown += (tmp_path / "replies.sqlite").read_text("latin-1")
    assert "[key]" in shown
    assert not any(part in shown for part in ("0123", "AIza", "YW5uOn"))


def test_frames_that_are_shown_once_get_no_cache_breakpoint_and_none_from_the_provider():
    (request,) = ask_script(None, model="gpt-5.6").requests
    assert not any("prompt_cache_breakpoint" in part for part in request.parts)
    assert request.body["prompt_cache_options"] == {"mode": "explicit"}


def test_writing_to_the_providers_cache_costs_a_quarter_more():
    usage = {"prompt_tokens": 1000, "prompt_tokens_details": {"cache_write_tokens": 800}}
    run = ask_script(lambda r: completion(r.answer(), usage=usage), input_price=1e6, output_price=0)
    assert (run.usage.cache_write_tokens, run.usage.cost) == (800, 200 + 800 * 1.25)


@pytest.mark.parametrize(("model", "sent"), [("gemini-3-pro", False), ("google/gemini-2.5-flash", True)])
def test_gemini_3_keeps_its_own_temperature(model, sent):
    assert ("temperature" in ask_script(None, model=model).requests[0].body) == sent


def test_extra_fields_are_sent_and_are_part_of_the_cache_key():
    extra = {"service_tier": "flex", "enable_thinking": True, "thinking_budget": 64, "temperature": 1}
    ask_script(None)
    (request,) = ask_script(None, extra_body=extra).requests
    assert request.body.items() >= extra.items()
    assert ask_script(None, extra_body=dict(reversed(extra.items()))).requests == []
    assert len(ask_script(None, extra_body='{"reasoning_effort": "low"}').requests) == 1


@pytest.mark.parametrize("is_elsewhere", [False, True])
def test_extra_fields_go_to_an_audio_model_only_on_the_same_server(is_elsewhere):
    """They are one provider's, and a gateway's may hold its key."""
    with ScriptedJudge() as main, ScriptedJudge() as other:
        hearer = other if is_elsewhere else main
        fields = {"audio_model": "hearer", "audio_base_url": hearer.url}
        for extra in ({"enable_thinking": False}, None):
            assert ask(main.url, question(sound=SOUND), extra_body=extra, **fields).result.score == 4
    sent = ["enable_thinking" in request.body for request in hearer.requests]
    assert sent == ([False] if is_elsewhere else [True, False])


def test_a_limit_on_the_reply_in_the_extra_fields_replaces_the_usual_one():
    (request,) = ask_script(None, extra_body={"max_completion_tokens": 99}).requests
    assert [name for name in request.body if name.startswith("max_")] == ["max_completion_tokens"]


def test_an_extra_field_that_the_server_refuses_stops_the_run_and_is_named():
    refusal = error(400, "Unrecognized request argument supplied: enable_thinking")
    run = ask_script(always(refusal), *questions(5), extra_body={"enable_thinking": False})
    assert "enable_thinking, of --extra-body" in run.stopped.detail and len(run.requests) == 1


@pytest.mark.parametrize(
    "extra", ["{'secret': 1}", '["secret"]', '{"secret": NaN}', '{"messages": "secret"}']
)
def test_a_bad_extra_body_is_refused_without_being_quoted(extra):
    with pytest.raises(InputError, match="--extra-body") as refusal:
        JudgeSettings(model="m", extra_body=extra)
    assert "secret" not in str(refusal.value)


def test_another_server_is_another_judge_unless_they_share_an_id():
    with ScriptedJudge() as first, ScriptedJudge(lambda request: request.answer(2)) as second:
        assert [ask(server.url).result.score for server in (first, second)] == [4, 2]
        assert ask(first.url.replace("//", "//ann:new@") + "/?key=new").usage.calls == 0
        assert [ask(server.url, judge_id="farm").result.score for server in (first, second)] == [4, 4]


def test_workers_know_the_judges_digests_and_none_of_its_secrets():
    settings = JudgeSettings(model="m", base_url="http://a:secret@127.0.0.1:9/v1", extra_body={"a": "secret"})
    assert settings.without_secrets().digests == settings.digests != JudgeSettings(model="m").digests
    assert "secret" not in str(vars(settings.without_secrets()))


def test_the_first_releases_cache_keeps_its_entries_and_serves_none(tmp_path):
    """It names no server. The file holds that release's answer, a 1, to this very question."""

    def rows():
        with closing(sqlite3.connect(tmp_path / "replies.sqlite")) as cache:
            return set(cache.execute("SELECT * FROM answers"))

    shutil.copy(Path(__file__).parent / "first_release.sqlite", tmp_path / "replies.sqlite")
    before = rows()
    asked = question(pictures=(Picture(b"a frame", 0.5),))
    assert ask_script(None, asked, cache_dir=tmp_path, judge_id=None).result.score == 4
    assert len(before) == 1 and before < rows()
