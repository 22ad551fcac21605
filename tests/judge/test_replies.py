import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.scripted_judge import GATE_ITEMS, Reply, completion
from cineeval.judge.calling.call_errors import CallError, http_error
from cineeval.judge.calling.completion import Completion, read_completion
from cineeval.judge.replies import read_answer
from cineeval.questions.question import DimensionAnswer
from cineeval.score.result import Evidence
from tests.judge.asking import SOUND, always, ask_script, at_first, question

FOUR_KEYS = {"analysis": "好", "evidence": [{"time": 1.5, "note": "n"}], "score": 3, "na_reason": None}
TEXT = json.dumps(FOUR_KEYS)
DRAFT = json.dumps(FOUR_KEYS | {"score": 5})
DECLINED = {"analysis": "", "evidence": [], "score": None, "na_reason": "No people."}


@pytest.mark.parametrize(
    "reply",
    [
        TEXT,
        f"```json\n{TEXT}\n```",
        f"Here {{it}} is:\n{TEXT}\nAnything else?",
        f"{TEXT}\nOnce more: {TEXT}",
        f"<think>Perhaps {DRAFT}</think>{TEXT}",
        f"Perhaps {DRAFT}, or not.</think>\n```\n{TEXT}\n```",
        FOUR_KEYS | {"score": "3", "evidence": [{"time": "t=1.500s", "note": "n"}], "confidence": 1},
        FOUR_KEYS | {"subject": {"x": 640, "y": 360}, "na_reason": "none"},
        FOUR_KEYS | {"evidence": [{"time": 1.5, "note": "n"}, "later on", {"time": None}]},
        completion([{"type": "thinking", "thinking": DRAFT}, {"type": "text", "text": TEXT}]),
        FOUR_KEYS | {"evidence": {"time": "00:01.5", "note": "n"}},
        FOUR_KEYS | {"evidence": [{"time": "00:00:01.500", "note": "n"}, {"time": "1.5秒", "note": "n"}]},
        completion(TEXT, usage=None),
        completion(TEXT, finish_reason=None),
    ],
)
def test_a_reply_is_read_however_it_is_wrapped(reply):
    run = ask_script(always(reply))
    assert run.result == DimensionAnswer("好", (Evidence(time=1.5, note="n"),), 3)
    assert run.usage.calls == 1


def test_evidence_in_prose_is_asked_for_again_and_then_leaves_the_score_unsupported():
    run = ask_script(always(FOUR_KEYS | {"evidence": "early on, the face blurs"}))
    assert (run.result.score, run.result.unsupported, len(run.requests)) == (3, True, 2)


INVALID = {
    "score 9": (FOUR_KEYS | {"score": 9}, "invalid_reply"),
    "score 0": (FOUR_KEYS | {"score": 0}, "invalid_reply"),
    "score true": (FOUR_KEYS | {"score": True}, "invalid_reply"),
    "score NaN": (FOUR_KEYS | {"score": float("nan")}, "invalid_reply"),
    "null for no reason": (FOUR_KEYS | {"score": None}, "invalid_reply"),
    "half a character": (json.dumps(FOUR_KEYS | {"analysis": "\ud83d"}), "invalid_reply"),
    "prose": ("I would give it a 4.", "invalid_reply"),
    "empty": ("", "invalid_reply"),
    "null content": (completion(None), "invalid_reply"),
    "half an object": (TEXT[:-20], "invalid_reply"),
    "only a draft": (f"<think>{DRAFT}", "invalid_reply"),
    "a draft, then nothing": (f"{DRAFT}</think>", "invalid_reply"),
    "an answer, then an example": (f"{TEXT}\nA flawless clip would get {DRAFT}", "invalid_reply"),
    "two answers in a list": (f"[{TEXT}, {DRAFT}]", "invalid_reply"),
    "two scores in one object": (TEXT[:-1] + ', "score": 5}', "invalid_reply"),
    "whole but cut off": (completion(DRAFT, finish_reason="length"), "cut_off"),
}


@pytest.mark.parametrize(("reply", "cause"), INVALID.values(), ids=INVALID)
def test_an_invalid_reply_is_asked_again_and_is_never_a_score(reply, cause):
    failed = ask_script(always(reply))
    assert (failed.result.cause, len(failed.requests), failed.stopped) == (cause, 4, None)

    mended = ask_script(at_first(reply))
    assert mended.result.score == 4
    assert "could not be used" in mended.requests[1].question


def test_more_tries_are_given_once_asking_again_has_helped():
    replies = iter(["", FOUR_KEYS, *[""] * 7, FOUR_KEYS])
    run = ask_script(lambda _: next(replies), question("First"), question("Second"))
    assert [result.score for result in run.results] == [3, 3]


def test_a_reply_that_was_cut_off_is_given_more_room():
    run = ask_script(at_first(completion("<think>Hmm", finish_reason="length")), max_reply_tokens=100)
    assert [request.body["max_tokens"] for request in run.requests] == [100, 300]


@pytest.mark.parametrize(
    "reply",
    [
        completion(None, refusal="I cannot help with that."),
        completion(TEXT, finish_reason="content_filter"),
        Reply({"choices": [{"index": 0, "finish_reason": "content_filter: PROHIBITED_CONTENT"}]}),
    ],
)
def test_a_refusal_is_named_and_not_paid_for_again(reply):
    run = ask_script(always(reply))
    assert (run.result.cause, len(run.requests)) == ("refused", 1)


def test_a_null_score_with_a_reason_is_passed_up():
    run = ask_script(always(DECLINED))
    assert run.result == DimensionAnswer("", (), None, "No people.")
    assert len(run.requests) == 1


def test_a_judge_that_may_not_decline_is_held_to_a_score():
    run = ask_script(always(DECLINED), question(may_decline=False))
    assert run.result.cause == "invalid_reply"
    assert "No people." in run.result.detail
    first, second, *_ = (r.body["response_format"]["json_schema"]["schema"] for r in run.requests)
    assert "anyOf" in first["properties"]["score"]
    assert second["properties"]["score"]["type"] == "integer"


def test_the_subject_position_is_passed_up():
    assert ask_script(always(FOUR_KEYS | {"subject": {"x": 0.3, "y": 0.6}})).result.subject == (0.3, 0.6)


def test_the_gate_needs_every_item_and_puts_them_in_order():
    items = [{"item": item, "passed": None, "note": ""} for item in reversed(GATE_ITEMS)]
    items[4]["passed"] = False
    run = ask_script(at_first({"items": items[:-1]}, {"analysis": "", "items": items}), question(kind="gate"))
    assert "no entry for recognizable" in run.requests[1].question
    assert [verdict.item for verdict in run.result.items] == list(GATE_ITEMS[:4])
    assert [verdict.passed for verdict in run.result.items] == [None, False, None, None]


PASSED = [{"item": item, "passed": True} for item in GATE_ITEMS]
FAILED = {"item": "physics", "passed": False}


@pytest.mark.parametrize(
    "reply",
    [
        {"items": [FAILED, *PASSED]},
        f'{{"items": {json.dumps([FAILED])}, "items": {json.dumps(PASSED)}}}',
        json.dumps({"items": PASSED}).replace('"passed"', '"passed": false, "passed"', 1),
    ],
    ids=["an item twice", "two lists", "two verdicts in one item"],
)
def test_a_gate_that_both_fails_and_passes_is_no_answer(reply):
    assert ask_script(always(reply), question(kind="gate")).result.cause == "invalid_reply"


def test_a_dimension_that_a_grouped_reply_answers_twice_has_no_answer():
    asked = question(kind="dimensions", parts=(("A1", question()),))
    reply = f'{{"dimensions": {{"A1": {TEXT}, "A1": {DRAFT}}}}}'
    assert ask_script(always(reply), asked).result.parts == {}


def citing(*times, score=2):
    return FOUR_KEYS | {"score": score, "evidence": [{"time": time, "note": "n"} for time in times]}


@pytest.mark.parametrize(
    ("fields", "cited", "shown"),
    [
        ({}, 1.46, 1.5),
        ({"events": ((7.25, 7.25),)}, 7.3, 7.25),
        ({"events": ((7.0, 8.0),)}, 7.6, 7.6),
        ({"sound": SOUND}, 3.2, 3.2),
    ],
)
def test_a_frame_a_measured_event_or_the_sound_may_be_cited(fields, cited, shown):
    run = ask_script(always(citing(cited)), question(**fields), audio_model="hearer")
    assert (run.result.evidence, len(run.requests)) == ((Evidence(time=shown, note="n"),), 1)


@pytest.mark.parametrize("times", [(), (1.0,), (99,), (-1,)])
def test_a_score_that_ends_with_no_evidence_is_unsupported_and_cached(times):
    run = ask_script(always(citing(*times)))
    assert (run.result.score, run.result.evidence, run.result.unsupported) == (2, (), True)
    assert len(run.requests) == 2
    assert "0.500, 1.500, 2.500" in run.requests[1].question

    rerun = ask_script(None)
    assert (rerun.result, rerun.requests) == (run.result, [])


def test_invented_evidence_is_asked_about_once_and_never_shown():
    assert ask_script(at_first(citing(99), citing(2.5, score=5))).result.score == 5
    for n, second in enumerate([citing(99, score=5), DECLINED, completion(None, refusal="No.")]):
        answer = ask_script(at_first(citing(0.5, 99), second), question(str(n))).result
        assert (answer.score, answer.evidence, answer.unsupported) == (
            2,
            (Evidence(time=0.5, note="n"),),
            False,
        )


KEYS = st.sampled_from(
    ["choices", "message", "content", "error", "code", "usage", "score", "evidence", "time", "detail"]
)
DOCUMENTS = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 600) | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(DOCUMENTS, DOCUMENTS)
def test_any_document_is_read_or_is_a_named_fault(first, second):
    assert http_error(400, {"error": first}, {}).cause == "rejected"
    try:
        read_completion([{"choices": [first], "usage": second}], {}, streamed=False)
        text = json.dumps({"score": first, "evidence": second})
        assert 1 <= read_answer(Completion(text, "", "stop", 0, 0, 0), question(frames=0)).score <= 5
    except CallError as fault:
        assert fault.cause in ("invalid_reply", "server_error", "rejected")


@pytest.mark.parametrize("unit", ['{"', '{"a":', '{"a":[', '{"a":"\\"'])
def test_a_reply_that_loops_is_given_up_early(unit):
    with pytest.raises(CallError, match="run of broken JSON"):
        read_answer(Completion(unit * 50_000, "", "stop", 0, 0, 0), question(frames=0))
