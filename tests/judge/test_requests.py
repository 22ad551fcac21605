import json

import pytest

from bench.scripted_judge import Reply, error
from cineeval.judge.calling.dialect import Dialect
from cineeval.judge.endpoint import Endpoint
from cineeval.questions.question import Picture
from tests.judge.asking import SOUND, ask_script, jpeg, question, questions


def test_frames_go_first_each_after_its_time_and_the_question_last():
    pictures = (Picture(jpeg(9), None, "Product photo"), Picture(jpeg(), 12.5, "shot 2"))
    (request,) = ask_script(None, question(pictures=pictures)).requests
    assert [part.get("text", part["type"]) for part in request.parts] == [
        "Judge.",
        "Product photo",
        "image_url",
        "t=12.500s shot 2",
        "image_url",
        "Score it in JSON",
    ]
    assert request.images == [jpeg(9), jpeg()]
    assert set(request.body) == {"model", "messages", "temperature", "max_tokens", "response_format"}
    assert request.body["temperature"] == 0
    assert "clip.mp4" not in json.dumps(request.body)


def test_requests_with_the_same_frames_differ_only_in_the_question():
    first, second = (json.dumps(request.body) for request in ask_script(None, *questions(2)).requests)
    assert first.replace("Question 0", "Question 1") == second


@pytest.mark.parametrize("kind", ["dimension", "gate", "reading"])
def test_the_schema_is_strict(kind):
    (request,) = ask_script(None, question(kind=kind)).requests
    records = []
    json.loads(json.dumps(request.body), object_hook=lambda node: records.append(node) or node)
    records = [node for node in records if node.get("type") == "object"]
    assert len(records) > 1
    assert all(r["required"] == list(r["properties"]) and r["additionalProperties"] is False for r in records)
    assert request.body["response_format"]["json_schema"]["name"] == kind


def test_a_prompt_that_does_not_ask_for_json_is_given_the_schema():
    asked = question()
    (request,) = ask_script(None, type(asked)("Judge.", "Score \udce9t", asked.pictures)).requests
    assert "JSON" in request.question and "na_reason" in request.question


def refusing(words, message):
    """A server that refuses each request with `words` in it."""
    return lambda request: error(400, message) if words in json.dumps(request.body) else None


REFUSALS = {
    "temperature": "Unsupported value: 'temperature' does not support 0 with this model.",
    "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
    "max_": "max_tokens is too large: 2048. This model supports at most 1024 completion tokens.",
    "json_schema": "'response_format' of type 'json_schema' is not supported with this model.",
    "maxLength": "Invalid schema for response_format: 'maxLength' is not permitted.",
    "response_format": "Invalid parameter: response_format is not supported",
    '"system"': "System role not supported",
    "prompt_cache": "Unknown parameter: 'prompt_cache_options'.",
    "stream_options": "Extra inputs are not permitted: stream_options",
    '"strict"': "API 调用参数有误",
}


@pytest.mark.parametrize("words", REFUSALS)
def test_what_a_server_refuses_is_dropped_once_for_the_run_and_recorded(words):
    script = refusing(words, REFUSALS[words])
    run = ask_script(script, *questions(6), model="gpt-5.6", stream=words == "stream_options")
    assert [result.score for result in run.results] == [4] * 6
    assert all(result.warnings for result in run.results)
    assert len(run.requests) == 6 + (2 if words in ("max_", "response_format") else 1)
    assert "Judge." in run.requests[-1].text


def test_calls_that_are_refused_together_step_down_only_one_step():
    run = ask_script(
        refusing("json_schema", REFUSALS["json_schema"]), *questions(6, prefixes=6), latency=0.05
    )
    assert [request.body["response_format"]["type"] for request in run.requests].count("json_object") == 6


def test_a_finding_that_quotes_the_request_drops_only_what_it_names():
    def script(request):
        finding = {"loc": ["body", "response_format"], "msg": "Not permitted", "input": request.body}
        return Reply({"detail": [finding]}, 422) if "response_format" in request.body else None

    assert set(ask_script(script).requests[-1].body) == {"model", "messages", "temperature", "max_tokens"}


def test_one_bad_request_does_not_lower_the_others():
    run = ask_script(refusing("Question 0", "Bad request"), *questions(2))
    assert (run.results[0].cause, run.results[1].warnings) == ("rejected", ())
    assert run.requests[-1].body["response_format"]["type"] == "json_schema"


def test_a_server_that_wants_a_stream_and_audio_as_a_url_gets_both():
    def script(request):
        if not request.body.get("stream"):
            return error(400, "This model only support stream mode, please enable the stream parameter")
        if not request.parts[-2]["input_audio"]["data"].startswith("data:;base64,"):
            return error(400, "The provided URL does not appear to be valid.")
        return None

    run = ask_script(script, question(sound=SOUND), audio_model="omni")
    assert (run.result.score, run.usage.completion_tokens, len(run.requests[-1].images)) == (4, 50, 3)


def test_known_providers_are_spoken_to_in_their_own_way_from_the_start():
    def guess(model, url):
        return Dialect.first_guess(Endpoint(model, url, None), stream=False)

    dashscope = "https://dashscope.aliyuncs.com/compatible-mode/v1"
    assert guess("qwen3-omni-flash", dashscope) == Dialect(stream=True, audio_as_data_url=True)
    assert guess("o4", "https://api.openai.com/v1") == Dialect(token_parameter="max_completion_tokens")
    assert guess("o4", "https://notopenai.com/v1") == Dialect()


@pytest.mark.parametrize(
    ("model", "marked"),
    [
        ("gpt-5.6", True),
        ("openai/gpt-5.10-mini", True),
        ("gpt-6", True),
        ("gpt-5.5", False),
        ("gpt-35", False),
    ],
)
def test_only_models_that_need_a_cache_breakpoint_get_one_on_the_last_frame(model, marked):
    (request,) = ask_script(None, question(shares_pictures=True), model=model).requests
    images = [part for part in request.parts if part["type"] == "image_url"]
    assert ["prompt_cache_breakpoint" in part for part in images] == [False, False, marked]
    assert ("prompt_cache_options" in request.body) == marked
