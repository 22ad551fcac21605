import asyncio
import gc
import sqlite3
import subprocess
import sys
import weakref
from contextlib import closing
from dataclasses import replace

import pytest

from bench.scripted_judge import ScriptedJudge, completion
from cineeval.errors import InputError
from cineeval.judge.client import Judge
from cineeval.judge.estimate import Estimate, estimate
from cineeval.judge.settings import JudgeSettings
from cineeval.judge.turns import Turns
from cineeval.questions.question import Failure, Picture
from cineeval.score.result import Usage
from tests.judge.asking import SOUND, ask, ask_script, jpeg, question, questions, settings


def test_a_rerun_makes_no_call_to_the_same_judge_whatever_the_key_and_limits():
    asked = [*questions(3), question(kind="gate"), question(sound=SOUND)]
    first = ask_script(None, *asked, audio_model="hearer")
    rerun = ask_script(None, *asked, audio_model="hearer", concurrency=1, api_key="other", max_calls=0)
    assert (rerun.results, rerun.usage, rerun.requests) == (first.results, Usage(cache_hits=5), [])


@pytest.mark.parametrize(
    "change",
    [
        {"text": "Other JSON"},
        {"system": "Other"},
        {"pictures": (Picture(jpeg(200), 0.5),)},
        {"pictures": (Picture(jpeg(), 0.6),)},
        {"pictures": (Picture(jpeg(), 0.5, "shot 1"),)},
        {"events": ((1, 2),)},
        {"sound": replace(SOUND, wav=b"other")},
    ],
)
def test_whatever_changes_the_answer_is_asked_again(change):
    asked = question(frames=1, sound=SOUND)
    ask_script(None, asked, audio_model="hearer")
    assert ask_script(None, replace(asked, **change), audio_model="hearer").usage.calls == 1


def test_another_model_is_asked_again():
    ask_script(None)
    assert ask_script(None, model="other").usage.calls == 1


def test_the_same_question_asked_twice_at_once_is_paid_for_once():
    run = ask_script(None, question(), question(), latency=0.05)
    assert (run.usage.calls, run.usage.cache_hits) == (1, 1)


RERUN = """
import sys
from cineeval.judge.estimate import estimate
from tests.judge.asking import ask, question, questions, settings
url, name = sys.argv[1:]
asked = [question(f"{name} {n}") for n in range(25)]
print(estimate(asked, settings(url)).calls, ask(url, *asked).usage.calls, "openai" in sys.modules)
"""


def test_processes_share_a_cache_and_a_rerun_does_not_load_openai(pytestconfig):
    def start(name):
        command = [sys.executable, "-c", RERUN, server.url, name]
        return subprocess.Popen(command, cwd=pytestconfig.rootpath, stdout=subprocess.PIPE, text=True)

    with ScriptedJudge() as server:
        assert [process.communicate()[0] for process in [start("a"), start("b")]] == ["25 25 True\n"] * 2
        assert start("a").communicate()[0] == "0 0 False\n"


def test_a_cache_that_is_newer_or_no_database_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "replies.sqlite"
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match=r"replies\.sqlite: has format 2"):
        ask_script(None, cache_dir=tmp_path)
    path.write_text("notes " * 100)
    with pytest.raises(InputError, match="not a database"):
        ask_script(None, cache_dir=tmp_path)
    with pytest.raises(InputError, match="cannot be used"):
        ask_script(None, cache_dir=path)
    assert path.read_text() == "notes " * 100


def test_the_first_call_of_a_prefix_finishes_before_the_rest_which_then_run_together():
    with ScriptedJudge(latency=0.3) as server:
        ask(server.url, *questions(12, prefixes=2), concurrency=6)
    for shade in (0, 1):
        first, *rest = [r for r in server.requests if int(r.question.split()[1]) % 2 == shade]
        assert first.finished <= min(request.started for request in rest)
    assert server.most_in_flight == 6


def test_calls_that_share_frames_stay_together():
    run = ask_script(None, *questions(9, prefixes=3), concurrency=1)
    assert [int(request.question.split()[1]) for request in run.requests] == [0, 3, 6, 1, 4, 7, 2, 5, 8]


def test_cancelled_calls_give_their_turns_back():
    async def hold(turns, prefix, seconds):
        async with turns.take(prefix):
            await asyncio.sleep(seconds)
            return prefix

    async def run():
        turns = Turns(2)
        tasks = [asyncio.create_task(hold(turns, prefix, 60)) for prefix in "aabbcc"]
        await asyncio.sleep(0)
        for task in tasks:
            task.cancel()
        return await asyncio.wait_for(asyncio.gather(*(hold(turns, prefix, 0) for prefix in "abc")), 10)

    assert asyncio.run(run()) == ["a", "b", "c"]


@pytest.mark.parametrize("limit", [{"max_calls": 4}, {"max_tokens": 4 * 330 + 100}])
def test_a_budget_stops_cleanly_and_a_rerun_goes_on(limit):
    def script(request):
        return completion(request.answer(), usage={"prompt_tokens": 300, "completion_tokens": 30})

    asked = questions(10, prefixes=10)
    run = ask_script(script, *asked, **limit)
    assert [result.cause for result in run.results if isinstance(result, Failure)] == ["budget"] * 6
    assert (len(run.requests), run.stopped.cause) == (4, "budget")
    assert ask_script(script, *asked, **limit).usage.cache_hits == 4
    last = ask_script(script, *asked, **limit)
    assert (last.usage.calls, last.usage.cache_hits, last.stopped) == (2, 8, None)


def test_a_run_stopped_before_its_second_asking_does_not_repeat_the_first():
    assert ask_script(lambda request: request.answer(time=99), max_calls=1).result.cause == "budget"
    run = ask_script(None)
    assert ["not shown (99)" in request.question for request in run.requests] == [True]
    assert not run.result.unsupported


def test_usage_is_priced_with_cached_tokens_at_their_own_price():
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 800}}
    prices = {"input_price": 2, "cached_price": 0.5, "output_price": 10}
    run = ask_script(lambda request: completion(request.answer(), usage=usage), *questions(2), **prices)
    assert (run.usage.prompt_tokens, run.usage.cached_tokens, run.usage.completion_tokens) == (
        2000,
        1600,
        200,
    )
    assert run.usage.cost == pytest.approx(2 * (200 * 2 + 800 * 0.5 + 100 * 10) / 1e6)
    assert ask_script(None, *questions(2), **prices).usage.cost == 0


def test_reasoning_that_shows_only_in_the_total_is_counted():
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1700}
    assert (
        ask_script(lambda request: completion(request.answer(), usage=usage)).usage.completion_tokens == 700
    )


def test_repeats_give_a_median_and_a_spread_and_build_on_the_cache():
    assert ask_script(lambda request: request.answer(score=5)).result.spread is None
    run = ask_script(lambda r: r.answer(score=[2, 3][r.number], analysis=str(r.number)), repeats=3)
    assert (run.result.score, run.result.spread, run.result.analysis, run.usage.calls) == (3, 3, "1", 2)
    assert ask_script(None, question(kind="gate"), repeats=3).usage.calls == 1


@pytest.mark.parametrize(("seen", "score"), [([1, None], 1), ([None, 2, None], 2), ([None, None], 5)])
def test_a_repeat_without_evidence_does_not_move_the_median(seen, score):
    def script(request):
        given = None if "Your last reply" in request.question else scores.pop(0)
        return request.answer(given) if given else request.answer(5, time=77)

    scores = list(seen)
    answer = ask_script(script, repeats=len(seen), concurrency=1).result
    assert (answer.score, answer.unsupported) == (score, not any(seen))


@pytest.mark.parametrize(("declining", "score"), [(1, 4), (2, None)])
def test_repeats_are_not_applicable_only_if_most_say_so(declining, score):
    run = ask_script(lambda r: r.answer(None, na_reason="None.") if r.number < declining else None, repeats=3)
    assert run.result.score == score


def test_an_estimate_counts_what_a_run_would_send_and_leaves_no_trace(tmp_path):
    asked = [*questions(2), question(frames=0, sound=SOUND)]
    fields = {"cache_dir": tmp_path / "new", "audio_model": "hearer", "input_price": 1e6, "output_price": 0}
    before = estimate(asked, JudgeSettings(model="seer", **fields))
    assert (before.calls, before.cached, before.images, before.audio_seconds) == (3, 0, 6, 4)
    text_tokens, picture_tokens, sound_tokens = 12 + 12 + 6, 6 * 2, 4 * 32
    assert before.prompt_tokens == before.cost == text_tokens + picture_tokens + sound_tokens
    assert not (tmp_path / "new").exists()

    ask_script(None, asked[0], **fields)
    after = estimate(asked, JudgeSettings(model="seer", judge_id="scripted", repeats=2, **fields))
    assert (after.calls, after.cached, after.images) == (5, 1, 9)
    assert Estimate() + after == after
    assert estimate(asked[:1], JudgeSettings(model="gemini-3-pro")).prompt_tokens > 3 * 1120


def test_the_judge_keeps_only_the_largest_of_the_questions_that_it_has_answered():
    async def run(url):
        async with Judge(settings(url)) as judge:
            asked = questions(20, prefixes=10)
            await asyncio.gather(*(judge.ask(each, Usage()) for each in asked))
            pictures = [weakref.ref(each.pictures[0]) for each in asked]
            del asked
            gc.collect()
            return sum(bool(picture()) for picture in pictures), judge._turns._groups, len(judge._being_asked)

    with ScriptedJudge() as server:
        assert asyncio.run(run(server.url)) == (1, {}, 0)
