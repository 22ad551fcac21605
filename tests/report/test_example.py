"""The example film, from `evaluate` to its page."""

import pytest

import cineeval
from bench.scripted_judge import ScriptedJudge
from tests.report import samples


@pytest.mark.parametrize("brief", ["lighthouse.txt", "lighthouse.zh.txt"])
def test_the_retakes_are_the_two_things_that_the_film_misses(brief):
    report = cineeval.evaluate(samples.VIDEO, samples.EXAMPLES / brief, workers=1)
    assert {(retake.shot, retake.dimension) for retake in report.retakes} == {(2, "B1"), (4, "D1")}


def test_every_piece_of_a_judges_evidence_has_its_still(tmp_path):
    with ScriptedJudge() as judge:
        options = {"model": "scripted", "base_url": judge.url, "workers": 1, "out": tmp_path}
        report = cineeval.evaluate(samples.VIDEO, samples.EXAMPLES / "lighthouse.txt", **options)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    judged = [key for key, result in report.dimensions.items() if result.evidence]
    assert len(judged) > 10
    for key in judged:
        article = page.split(f'id="dimension-{key}"')[1].split("</article>")[0]
        assert article.count("<use ") == article.count("</li>"), key
