"""A saved analysis is scored again without its video, and a judged report outlasts a poorer rerun."""

import json
from dataclasses import replace

import pytest

import cineeval
from bench.scripted_judge import ScriptedJudge, error
from tests.commands import run
from tests.media.stored import store, two_shots

OTHER_BRIEF = "One continuous shot. The camera pans left."


@pytest.fixture
def clip(tmp_path):
    return store(tmp_path / "clip.mp4", two_shots((160, 90)))


def test_a_saved_analysis_scores_as_its_video_does(clip, tmp_path):
    direct, analysis = cineeval.evaluate(clip, OTHER_BRIEF), cineeval.analyze(clip)
    (tmp_path / "analysis.json").write_text(run("analyze", clip, "--json").stdout)
    cineeval.evaluate(clip, "A fox.", out=tmp_path / "first")
    clip.unlink()
    assert direct.retakes and cineeval.evaluate(analysis, OTHER_BRIEF) == direct.model_copy(
        update={"title": "analysis"}
    )
    for saved in (tmp_path / "analysis.json", tmp_path / "first" / "report.json"):
        result = run("evaluate", saved, "--prompt", OTHER_BRIEF, "--out", tmp_path / "again", "--json")
        assert json.loads(result.stdout) == direct.model_dump(mode="json") | {"title": saved.name}


def test_an_analysis_cannot_serve_what_needs_frames(clip):
    analysis = cineeval.analyze(clip)
    with ScriptedJudge() as judge:
        for need in ({"model": "seer", "base_url": judge.url}, {"first_frame": "a.png"}, {"shots": "a.csv"}):
            with pytest.raises(cineeval.InputError, match="holds no frames"):
                cineeval.evaluate(analysis, OTHER_BRIEF, **need)
    assert not judge.requests


def test_an_analysis_of_an_earlier_engine_is_scored_and_marked(clip):
    report = cineeval.evaluate(replace(cineeval.analyze(clip), engine_version=1, quality=None), OTHER_BRIEF)
    assert report.retakes and report.method.engine_version == 1 and "engine 1" in report.warnings[0]


def test_a_judged_report_is_kept_when_a_poorer_one_takes_its_place(clip, tmp_path):
    def evaluate(**judging):
        return cineeval.evaluate(clip, OTHER_BRIEF, out=tmp_path / "out", max_frames=4, **judging)

    def files(stem):
        return [(tmp_path / "out" / f"{stem}.{suffix}").read_bytes() for suffix in ("json", "md", "html")]

    evaluate()
    with ScriptedJudge() as judge:
        for _ in range(2):
            assert evaluate(model="seer", base_url=judge.url).status == "complete"
    assert not list((tmp_path / "out").glob("report.judged.*"))
    paid = files("report")

    with ScriptedJudge(lambda request: error(401)) as judge:
        refused = evaluate(model="another", base_url=judge.url)
    assert refused.status == "incomplete" and "report.judged.html" in refused.warnings[-1]
    assert files("report.judged") == paid
    assert (
        evaluate().status == cineeval.Report.load(tmp_path / "out" / "report.json").status == "measured_only"
    )
    assert files("report.judged") == paid
