"""A batch entered as a rater."""

import json

import pytest
from scipy.stats import spearmanr

import cineeval
from tests.browser import chromium, open_page  # noqa: F401
from tests.raters.agreement.sheets import run, save, save_batch

JUDGED = {
    "001": (5, 5, 4.6, 5),
    "002": (4, 4, 3.4, 4),
    "003": (3, 3, 2, 4),
    "004": (2, 1, 1.4, 2),
    "005": None,
}
# A spreadsheet has turned 001 into 1, and someone typed a file's name.
PEOPLE = """\
item,rater,appearance,material,stability,conversion
1,Ann,5,5,5,5
1,Bo,5,4,5,5
002.mp4,Ann,3,3,3,3
002,Bo,3,2,3,3
3,Ann,3,5,4,2
3,Bo,3,5,4,2
4,Ann,1,1,1,2
4,Bo,2,1,1,2
5,Ann,3,3,3,3
"""


@pytest.fixture
def files(tmp_path):
    return save(tmp_path / "people.csv", PEOPLE), save_batch(tmp_path / "run", JUDGED)


def test_the_judge_against_people(files):
    found = cineeval.agree(files[0], runs=files[1])
    judge = found.judges["judge"]
    assert (judge.n, judge.model, found.people_calibrated, found.calibrated) == (4, "seer", True, False)
    # People give 003 exactly 3.50, which floats would put under the line.
    assert (judge.verdicts.false_passes, judge.verdicts.false_fails) == (["002"], ["003"])
    assert judge.verdicts.false_pass_rate == 0.5
    assert judge.spearman == pytest.approx(spearmanr([4, 3, 2, 1], [4, 2, 3, 1]).statistic)
    stability = found.dimensions["stability"]
    assert [pair.raters for pair in stability.pairs] == [("Ann", "Bo"), ("Ann", "judge"), ("Bo", "judge")]
    assert stability.pairs[1].agreement == 0.75  # 4.6 is a 5, 3.4 a 3 and 1.4 a 1
    assert "judge has no scores for 1 of the rated items" in found.warnings


def test_the_film_rubric_has_no_verdicts(tmp_path):
    batch = save_batch(tmp_path / "run", {"a": [5], "b": [3], "c": [1]}, rubric="film", category=None)
    people = save(tmp_path / "Ann.csv", "item,A1 Narrative completeness\na,4\nb,3\nc,1")
    found = json.loads(run("agree", people, "--run", batch, "--json").stdout)
    assert (found["calibrated"], found["judges"]["judge"]["verdicts"]) == (True, None)
    assert found["judges"]["judge"]["dimensions"]["A1"]["spearman"] == pytest.approx(1)


def test_a_run_of_other_items_or_another_rubric_is_refused(files, tmp_path):
    other = save_batch(tmp_path / "other", {"x": (3, 3, 3, 3)})
    assert "has none of the items" in run("agree", files[0], "--run", other, exit_code=2).stderr
    assert "not film" in run("agree", files[0], "--run", files[1], "--rubric", "film", exit_code=2).stderr


def test_the_page_keeps_names_as_text(files, tmp_path, open_page):  # noqa: F811
    name = "<img src=x onerror=alert(1)>[/red]"
    save(files[0], PEOPLE.replace("Bo", name))
    result = run("agree", files[0], "--run", files[1], "--out", tmp_path, "--lang", "zh", "--confusion")
    assert "误通过：人工判为未通过的 2 条中有 1 条" in result.stdout
    assert name in open_page(tmp_path / "agreement.html").inner_text("main")
