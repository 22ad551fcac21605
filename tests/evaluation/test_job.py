"""The Python API from end to end, against a scripted judge."""

import asyncio
import pickle
import re
import subprocess
import sys
from itertools import count
from statistics import fmean

import pytest

import cineeval
from bench.scripted_judge import error
from cineeval.brief.reader import parse_brief
from cineeval.evaluation.conclude import conclude
from cineeval.evaluation.prepare import prepare
from cineeval.evaluation.settings import Settings
from cineeval.rubric.loader import load_rubric

DECLINE = {"score": None, "na_reason": "Nothing of the kind here."}
SEGMENTED = {"A2", "PD1", "PD2", "PD3", "B1", "B2", "B3", "B4", "C1", "C2", "C3"}
SCRIPT = """\
[00:00-00:12] Shot 1: A heron waits.
[00:12-00:32] Shot 2: An otter dives.
[00:32-00:34] Shot 3: A badger digs.
[00:34-00:36] Shot 4: A marten climbs.
"""


def having(report, status):
    return {key for key, result in report.dimensions.items() if result.status == status}


def test_every_path_adds_up_to_the_overall_score(server, clips, brief):
    server.answer_with(A1=2, B2=3, D1=1, D2=5, B3={"score": 5, "subject": {"x": 0.5, "y": 0.5}})
    report = server.evaluate(clips("four_shots"), brief, weights="narrative")
    results = report.dimensions
    assert (results["A1"].score, results["A1"].rule_score) == (2, None)
    assert results["B4"].score == pytest.approx(0.4 * results["B4"].rule_score + 0.6 * 4)
    assert (results["D1"].rule_score, results["D1"].llm_score, results["D1"].score) == (5, 1, 4)
    assert results["B3"].thirds == pytest.approx(5 / 6)
    assert having(report, "not_applicable") == {"S1", "S2", "S3", "S4"}
    means = [
        fmean(results[key].score for key in results if re.fullmatch(rf"{role}\d", key))
        for role in ("A", "C", "PD", "B", "D")
    ]
    assert report.overall_score == pytest.approx((1.5 * sum(means[:2]) + sum(means[2:])) / 6)
    assert any(
        report.outline.names["A1"] in retake.asked and retake.source == "judge" for retake in report.retakes
    )


def test_without_a_judge_the_rules_score_and_openai_is_not_loaded(clips, brief):
    code = (
        "import sys, cineeval; report = cineeval.evaluate(*sys.argv[1:]);"
        "assert 'openai' not in sys.modules; sys.stdout.buffer.write(report.model_dump_json().encode())"
    )
    done = subprocess.run([sys.executable, "-c", code, clips("four_shots"), brief], capture_output=True)
    assert done.returncode == 0, done.stderr
    report = cineeval.Report.model_validate_json(done.stdout)
    assert (report.status, report.overall_score, report.method.judge_model) == ("measured_only", None, None)
    assert having(report, "scored") == {"PD4", "D1", "D2", "D4"}
    assert report.dimensions["B4"].status == "not_judged" and report.dimensions["B4"].rule_score
    rules = [result.rule_score for result in report.dimensions.values() if result.rule_score]
    assert report.rule_score == pytest.approx(fmean(rules))


def test_what_is_asked_for_and_absent_scores_one_without_a_call(server, clips, brief):
    report = server.evaluate(clips("one_shot"), brief, audio_model="hearer")
    assert [report.dimensions[key].score for key in ("D1", "D2", "S2", "D4")] == [1, 1, 1, 2]
    assert not {"D1", "D2", "S2"} & set(server.asked())


def test_a_failed_gate_ends_the_scoring_unless_it_is_skipped(server, clips, brief):
    server.answer_with(gate={"failed": ["physics"]})
    report = server.evaluate(clips("one_shot"), brief)
    assert (report.status, report.gate.failed_items, report.overall_score) == (
        "gate_failed",
        ["physics"],
        None,
    )
    assert set(server.asked()) == {"gate"} and not having(report, "scored")
    report = server.evaluate(clips("one_shot"), brief, gate=False)
    assert (report.status, report.gate.passed, len(server.asked()["gate"])) == ("complete", None, 1)


@pytest.mark.parametrize("subject", ["gate", "B1"])
def test_a_failed_call_is_never_a_score(server, clips, brief, subject):
    server.script = lambda request: error(400) if server.subject(request) == subject else None
    report = server.evaluate(clips("one_shot"), brief)
    assert (report.status, report.overall_score) == ("incomplete", None)
    assert having(report, "error") == {subject} - {"gate"} and report.dimensions["A1"].score == 4
    assert (
        (report.gate.passed is None) == (subject == "gate") == any("gate" in line for line in report.warnings)
    )


def test_a_judge_cannot_quietly_drop_a_dimension(server, clips, brief):
    server.answer_with(C3=DECLINE)
    report = server.evaluate(clips("one_shot"), brief)
    assert report.status == "complete" and report.dimensions["C3"].declined
    assert any("C3" in warning for warning in report.warnings)
    server.answer_with(A1=DECLINE)
    report = server.evaluate(clips("one_shot"), brief, model="another")
    assert (report.status, having(report, "error")) == ("incomplete", {"A1"})


def test_repeats_give_a_median_and_a_spread(server, clips):
    turns = count()
    server.script = lambda request: (
        request.answer([1, 5, 4][next(turns)]) if server.subject(request) == "A2" else None
    )
    result = server.evaluate(clips("one_shot"), "A fox.", repeats=3).dimensions["A2"]
    assert (result.score, result.spread) == (4, 4)


def test_a_long_film_is_judged_by_segment_against_its_own_part_of_the_plan(server, clips):
    def script(request):
        late = min(request.frame_times or request.audio_span) >= 12
        return request.answer(2 if late and server.subject(request) == "A2" else 5)

    server.script = script
    report = server.evaluate(clips("long"), SCRIPT, audio_model="hearer")
    asked = server.asked()
    assert {key for key in asked if len(asked[key]) == 2} == SEGMENTED | {"gate", "S1", "S2", "S3", "S4"}
    assert sorted(request.audio_span for request in asked["S2"]) == [(0, 12), (12, 36)]
    first, second = sorted(asked["A2"], key=lambda request: request.frame_times)
    assert max(first.frame_times) < 12 <= min(second.frame_times)
    animals = "heron|otter|badger|marten"
    assert re.findall(animals, first.question) == ["heron"]
    assert re.findall(animals, second.question) == ["otter", "badger", "marten"]
    assert len(re.findall(animals, asked["A1"][0].question)) == 4
    assert (report.dimensions["A2"].score, report.dimensions["A2"].worst_segment) == (3, 1)


def test_a_gate_item_that_fails_in_one_segment_fails(server, clips):
    server.script = lambda request: request.answer(failed=["picture"] if request.frame_times[0] < 12 else [])
    report = server.evaluate(clips("long"), SCRIPT)
    assert report.gate.failed_items == ["picture"]
    (retake,) = (each for each in report.retakes if each.source == "judge")
    assert (retake.asked, retake.start_time, retake.end_time) == ("Minimum picture quality", 0, 12)


def test_the_sintel_trailer_by_segment(server, shared):
    video = shared / "footage/shots/sintel_trailer_720p.mp4"
    report = server.evaluate(
        video, "A girl seeks a dragon. Orchestral music.", audio_model="hearer", frame_size=256
    )
    assert report.status == "complete" and max(len(request.images) for request in server.requests) <= 30
    assert all(len(report.dimensions[key].segments) == 2 for key in SEGMENTED)
    for key in ("A1", "A3", "PD4", "C4", "D3"):
        times = [time + 0.001 for request in server.asked()[key] for time in request.frame_times]
        assert all(any(s.start_time <= time < s.end_time for time in times) for s in report.analysis.shots)


def test_the_method_is_recorded_without_key_or_address(server, clips, brief, tmp_path):
    report = server.evaluate(clips("one_shot"), brief, api_key="sk-private", out=tmp_path, max_frames=9)
    method = report.method
    assert (method.judge_model, method.max_frames, method.prompt_lang) == ("seer", 9, "en")
    assert method.rubric_hash == load_rubric("film").content_hash and method.prompt_version
    assert sorted(path.name for path in tmp_path.iterdir()) == ["report.html", "report.json", "report.md"]
    assert not any(re.search(rb"sk-private|127\.0\.0\.1", path.read_bytes()) for path in tmp_path.iterdir())
    assert "data:image/jpeg" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_what_is_prepared_can_pass_between_processes(clips, brief):
    settings = Settings.from_keywords(model="seer", base_url="http://127.0.0.1:9/v1", api_key="sk-private")
    prepared = prepare(clips("four_shots"), parse_brief(brief), load_rubric("film"), settings)
    data = pickle.dumps(prepared)
    assert b"sk-private" not in data
    assert pickle.loads(data).calls == prepared.calls and conclude(pickle.loads(data)) == conclude(prepared)


def test_a_brief_is_text_a_file_or_already_read(clips, brief, tmp_path):
    file = tmp_path / "brief.txt"
    file.write_text(brief, encoding="utf-8")
    forms = [brief, file, str(file), parse_brief(brief)]
    assert all(cineeval.evaluate(clips("one_shot"), form).brief == forms[-1] for form in forms)
    assert cineeval.evaluate(clips("one_shot"), "fox" * 2000).status == "measured_only"
    with pytest.raises(cineeval.InputError, match=r"breif\.txt: cannot be read"):
        cineeval.evaluate(clips("one_shot"), str(tmp_path / "breif.txt"))


def test_both_forms_work_inside_a_running_loop(server, clips):
    async def notebook():
        blocking = server.evaluate(clips("one_shot"), "A fox.")
        return blocking, await cineeval.evaluate_async(
            clips("one_shot"), "A fox.", model="seer", base_url=server.url
        )

    blocking, awaited = asyncio.run(notebook())
    assert blocking.status == "complete" and awaited.dimensions == blocking.dimensions
