"""Servers that take fewer pictures than a question holds, whether they say so or not."""

import sqlite3
from contextlib import closing
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.scripted_judge import completion, error
from cineeval.questions.fitting import LEAST_FRAMES, fitted
from cineeval.questions.question import Failure, Picture
from tests.judge.asking import SOUND, ask_script, question, questions

AT_MOST = "At most {} image(s) may be provided in one request."
NO_IMAGES = "This model does not support image_url content."
TOO_LARGE = [
    (400, "Too many images"),
    (400, "the request exceeds the available context size, try increasing it"),
    (413, "Request Entity Too Large"),
    (429, "Request too large for this model on tokens per min"),
]


def capped(limit, message=AT_MOST, status=400):
    return lambda request: error(status, message.format(limit)) if len(request.images) > limit else None


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, AT_MOST),
        (400, "You set image=4 (or defaulted to 1) in `--limit-mm-per-prompt`, but passed 10 image items"),
        (400, "Too many images in request: 10, maximum allowed: 4. Request id: 7-9ab3-8"),
        (400, "图片数量最多4张"),
        (500, "too many images in the message, max allowed is 4"),
    ],
)
def test_frames_are_thinned_evenly_to_the_servers_limit(status, message):
    run = ask_script(capped(4, message, status), *questions(3, frames=10))
    assert [request.frame_times for request in run.requests[1:]] == [[0.5, 3.5, 6.5, 9.5]] * 3
    assert "only 4 pictures" in run.results[2].warnings[0] and run.results[2].frames_taken == 4


def test_a_thinned_answer_is_cached_as_what_was_sent():
    first, again = (ask_script(capped(4), question(frames=10)) for _ in range(2))
    assert (again.result, again.usage.calls) == (first.result, 0)
    lifted = ask_script(lambda request: request.answer(2), question(frames=10))
    assert (lifted.result.score, lifted.result.frames_taken, len(lifted.requests[0].images)) == (2, None, 10)


@pytest.mark.parametrize(("status", "message"), [(400, AT_MOST), *TOO_LARGE])
def test_a_server_with_room_for_one_picture_gives_no_score(status, message):
    run = ask_script(capped(1, message, status), question(frames=10))
    assert "needs 4 pictures" in run.result.detail
    assert run.usage.calls == 0 and min(len(request.images) for request in run.requests) >= LEAST_FRAMES


@pytest.mark.parametrize(("status", "message"), TOO_LARGE)
def test_a_request_that_is_too_large_loses_frames_down_to_the_least(status, message):
    run = ask_script(capped(4, message, status), question(frames=10))
    assert (run.result.score, len(run.result.warnings), len(run.requests[-1].images)) == (4, 1, 4)


@pytest.mark.parametrize(
    "reply",
    [
        error(400, "Total tokens of image and text exceed max message tokens", code="InvalidParameter"),
        error(400, "Prompt exceeds max length", code="1261"),
        error(400, "The image exceeds the maximum of 2000 pixels on 1 side"),
    ],
    ids=["Ark", "Zhipu", "pixels"],
)
def test_one_call_that_is_too_large_does_not_cost_the_others_their_frames(reply):
    def script(request):
        return reply if "Question 0" in request.question and len(request.images) > 6 else None

    run = ask_script(script, *questions(2, frames=10), concurrency=1)
    assert [result.frames_taken for result in run.results] == [6, None]


def test_frames_that_go_shot_by_shot_are_split_and_never_thinned():
    limit = capped(3)
    run = ask_script(
        lambda request: limit(request) or request.answer(1 if 6.5 in request.frame_times else 4),
        question(frames=7, may_split=True),
    )
    assert sorted(each.frame_times for each in run.requests[1:]) == [
        [0.5, 1.5, 2.5],
        [2.5, 3.5, 4.5],
        [4.5, 5.5, 6.5],
    ]
    assert (run.result.score, len(run.result.evidence), run.result.frames_taken) == (3, 3, 3)


def test_a_reference_photo_needs_a_place_besides_the_least_frames():
    asked = question(pictures=(Picture(b"photo", None), *question(frames=5).pictures))
    assert ask_script(capped(5, *TOO_LARGE[2][::-1]), asked).result.frames_taken == 5
    assert "needs 5" in ask_script(capped(4), asked, judge_id="smaller").result.detail


def test_a_frame_that_was_thinned_out_cannot_be_cited():
    limit = capped(4)
    assert ask_script(lambda r: limit(r) or r.answer(time=1.5), question(frames=10)).result.unsupported


@given(st.integers(0, 6), st.integers(1, 40), st.integers(0, 40), st.booleans())
def test_fitting_keeps_the_order_the_ends_and_both_kinds(photos, frames, limit, may_split):
    pictures = [Picture(b"", None, str(n)) for n in range(photos)] + [Picture(b"", n) for n in range(frames)]
    calls = fitted(question(frames=0, pictures=tuple(pictures), may_split=may_split), limit)
    assert calls or limit <= LEAST_FRAMES
    assert all(len(call.pictures) <= limit for call in calls)
    if calls and may_split:
        assert {pair for call in calls for pair in pairwise(call.pictures)} == set(pairwise(pictures))
    elif calls:
        kept = calls[0].pictures
        assert list(kept) == [each for each in pictures if each in kept]
        assert len(kept) == min(limit, len(pictures))
        assert {pictures[0], pictures[photos], pictures[-1]} <= set(kept)


def test_a_model_that_cannot_see_is_never_asked_blind():
    assert ask_script(capped(0, NO_IMAGES)).result.cause == "rejected"


def test_an_audio_model_that_takes_no_pictures_is_asked_only_what_sound_can_tell():
    blind = capped(0, NO_IMAGES)
    run = ask_script(
        lambda request: blind(request) if request.model == "hearer" else None,
        question("Lips", sound=SOUND, text_unseen="Speech in JSON"),
        question("Sync", sound=SOUND, may_decline=False),
        question(),
        audio_model="hearer",
    )
    speech, sync, seen = run.results
    (heard,) = (request for request in run.requests if not request.images)
    assert (heard.question, heard.audio, heard.audio_span) == ("Speech in JSON", SOUND.wav, (0, 4))
    assert speech.score == 4 and "judged the sound alone" in speech.warnings[-1]
    assert sync.score is None and "both sound and picture" in sync.na_reason
    assert (seen.score, seen.warnings) == (4, ())


def dropping(context, picture_tokens=256, **fields):
    """As Ollama does: the oldest parts go until the rest fit at 768 tokens a picture."""

    def script(request):
        used = counted = len(request.system + request.question) // 4
        for part in reversed(request.parts[1:-1]):
            is_picture = part["type"] == "image_url"
            used += 768 if is_picture else 8
            if used > context:
                break
            counted += picture_tokens if is_picture else 8
        reply = completion(request.answer(), usage={"prompt_tokens": counted})
        reply.body.update(fields)
        return reply

    return script


def of_sizes(*sizes):
    return [question("Words " * (600 + 9 * n), frames=size, shade=n) for n, size in enumerate(sizes)]


@pytest.mark.parametrize(
    ("script", "sizes"),
    [
        (dropping(4096, system_fingerprint="fp_ollama"), [8]),
        (dropping(4096), [8, 14]),
        (dropping(4096), [28, 4]),
        (dropping(8192), [15, 30]),
        (dropping(8192, 768), [15, 15]),
        (lambda request: completion(request.answer(), usage={"prompt_tokens": 8192}), [20]),
    ],
)
def test_a_server_that_drops_frames_in_silence_is_stopped_and_its_answers_forgotten(script, sizes, tmp_path):
    run = ask_script(script, *of_sizes(*sizes), concurrency=1, cache_dir=tmp_path)
    assert run.results[-1].cause == run.stopped.cause == "short_context"
    assert "OLLAMA_CONTEXT_LENGTH" in run.stopped.detail
    with closing(sqlite3.connect(tmp_path / "replies.sqlite")) as cache:
        assert cache.execute("SELECT * FROM answers").fetchall() == []


@pytest.mark.parametrize(
    ("script", "checks"),
    [
        (dropping(32768, system_fingerprint="fp_ollama"), 1),
        (dropping(10**6, 85), 0),
        (None, 0),
        (lambda request: completion(request.answer(), usage={"prompt_tokens": len(request.text) // 2}), 1),
    ],
    ids=["a long context", "cheap pictures", "always the same count", "counts only text"],
)
def test_a_server_that_reads_everything_is_checked_once_at_most(script, checks):
    run = ask_script(script, *of_sizes(28, 8, 4, 14), concurrency=1)
    assert not any(isinstance(result, Failure) or result.warnings for result in run.results)
    assert run.usage.calls == len(run.requests) == 4 + checks
