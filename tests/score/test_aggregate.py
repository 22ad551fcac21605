import json
from fractions import Fraction
from itertools import product

import pytest
from click.testing import CliRunner

from cineeval.cli import main
from cineeval.errors import InputError
from cineeval.rubric.loader import load_rubric
from cineeval.score.aggregate import aggregate, never_exempt
from cineeval.score.result import DimensionResult, Gate
from cineeval.score.weights import choose_weights

PRODUCT = ("appearance", "material", "stability", "conversion")
PERCENTS = {
    "apparel": (35, 25, 20, 20),
    "electronics": (30, 30, 25, 15),
    "beauty": (30, 25, 20, 25),
    "food": (25, 30, 25, 20),
    "home": (30, 25, 25, 20),
    "jewelry": (30, 30, 20, 20),
}
FILM = {"A1": 4, "A2": 5, "PD1": 2, "B1": 3, "C1": 1, "D1": 5, "D4": 3, "S1": 2}


def total(rubric, scores, *, gate=None, extra=None, judged=True, **weights):
    rubric = load_rubric(rubric)
    results = {key: DimensionResult(status="scored", score=float(score)) for key, score in scores.items()}
    exact = {key: Fraction(score) for key, score in scores.items()}
    weighting = choose_weights(rubric, **weights)
    return aggregate(rubric, results | (extra or {}), exact, weighting=weighting, gate=gate, judged=judged)


def clip(category, *scores, **options):
    return total("product", dict(zip(PRODUCT, scores, strict=False)), category=category, **options)


@pytest.mark.parametrize(
    ("category", "scores", "written", "passed", "excellent", "weakest"),
    [
        ("服装", (3, 3, 2, 4), "3×0.35 + 3×0.25 + 2×0.20 + 4×0.20 = 3.00", False, False, "stability"),
        ("3C", (4, 2, 5, 3), "4×0.30 + 2×0.30 + 5×0.25 + 3×0.15 = 3.50", True, False, "material"),
        ("美妆", (5, 4, 4, 5), "5×0.30 + 4×0.25 + 4×0.20 + 5×0.25 = 4.55", True, True, "material"),
        ("饮品", (4, 3, 2, 4), "4×0.25 + 3×0.30 + 2×0.25 + 4×0.20 = 3.20", False, False, "stability"),
        ("家居", (4, 4, 3, 3), "4×0.30 + 4×0.25 + 3×0.25 + 3×0.20 = 3.55", True, False, "stability"),
        ("珠宝", (5, 4, 4, 5), "5×0.30 + 4×0.30 + 4×0.20 + 5×0.20 = 4.50", True, True, "material"),
    ],
)
def test_the_six_worked_cases(category, scores, written, passed, excellent, weakest):
    report = clip(category, *scores)
    assert (report.overall_score, report.passed) == (float(written[-4:]), passed)
    verdict = report.verdict
    assert (verdict.weighted_sum, verdict.excellent, verdict.weakest) == (written, excellent, weakest)


@pytest.mark.parametrize("category", PERCENTS)
def test_all_625_combinations_agree_with_integer_arithmetic(category):
    for scores in product(range(1, 6), repeat=4):
        hundredths = sum(score * percent for score, percent in zip(scores, PERCENTS[category], strict=True))
        passed = hundredths >= 350 and min(scores) >= 2
        report = clip(category, *scores)
        assert (report.overall_score, report.passed) == (hundredths / 100, passed)
        assert report.verdict.excellent == (passed and hundredths >= 450)
        assert report.verdict.borderline == (325 <= hundredths <= 375)


def test_a_failure_says_why():
    assert "scores 1, under the floor of 2" in clip("home", 5, 5, 1, 5).verdict.reason
    assert "3.499 is under 3.5" in clip("home", *[Fraction("3.499")] * 4).verdict.reason


def test_a_missing_score_is_never_a_pass():
    report = clip("home", 5, 5, 5, extra={"conversion": DimensionResult(status="not_applicable")})
    assert (report.status, report.passed, report.overall_score) == ("incomplete", None, None)


def test_roles_average_dimensions_and_the_overall_score_averages_roles():
    report = total("film", FILM)
    assert list(report.roles.values()) == [4.5, 2, 3, 1, 4, 2]
    assert report.layers == {"intra_shot": 2.75, "inter_shot": 5, "composition": 3}
    assert (report.overall_score, report.passed, report.verdict) == (2.75, None, None)


@pytest.mark.parametrize(
    ("weights", "overall"),
    [
        ({"preset": "narrative"}, 19.25 / 7),
        ({"preset": "Visual"}, 19 / 7),
        ({"preset": "editing"}, 18.5 / 6.5),
        ({"preset": "sound"}, 18.5 / 7),
        ({"custom": '{"director": 2}'}, 3),
        ({"custom": "｛“导演”：２｝"}, 3),
        ({"custom": {"director": 0}}, 2.4),
        ({"preset": "sound", "custom": {"director": 2}}, 23 / 8),
    ],
)
def test_weights(weights, overall):
    assert total("film", FILM, **weights).overall_score == overall


def test_the_weight_of_an_unscored_role_is_left_out():
    assert total("film", {"A1": 4, "B1": 2}, preset="sound").overall_score == 3


def test_own_weights_admit_an_unknown_category():
    report = clip("toys", 5, 3, 3, 3, custom=dict(zip(PRODUCT, (0.7, 0.1, 0.1, 0.1), strict=True)))
    assert (report.overall_score, report.category) == (4.4, "toys")


@pytest.mark.parametrize(
    ("rubric", "weights", "cause"),
    [
        ("product", {}, "needs --category"),
        ("product", {"category": "toys"}, "toys: is not in"),
        ("product", {"category": "toys", "custom": {"material": 1}}, "for all of"),
        ("product", {"category": "home", "custom": {"material": 0.5}}, "another scale"),
        ("product", {"custom": dict.fromkeys(PRODUCT, 0)}, "all be zero"),
        ("film", {"preset": "drama"}, "narrative"),
        ("film", {"custom": "{director: 2}"}, "not JSON"),
        ("film", {"custom": "[2]"}, "must be an object"),
        ("film", {"custom": '{"producer": 2}'}, "producer"),
        *[("film", {"custom": f'{{"editor": {bad}}}'}, "editor") for bad in ("-1", "NaN", "true", "null")],
    ],
)
def test_bad_weights_are_refused(rubric, weights, cause):
    with pytest.raises(InputError, match=cause):
        choose_weights(load_rubric(rubric), **weights)


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ({"extra": {"A3": DimensionResult(status="error")}}, "incomplete"),
        ({"gate": Gate(passed=False)}, "gate_failed"),
        ({"judged": False}, "measured_only"),
    ],
)
def test_only_a_complete_report_has_an_overall_score(options, status):
    report = total("film", FILM, **options)
    assert (report.status, report.overall_score, report.diagnosis) == (status, None, "")


@pytest.mark.parametrize(
    ("within", "between", "whole", "words"),
    [
        (5, 3, 2, "single shots"),
        (4, 5, 4, "Good or better"),
        (2, 2, 1, "Under the acceptable"),
        (3, 3, 3, "about level"),
        (4, 2, 4, "joins"),
    ],
)
def test_diagnosis(within, between, whole, words):
    assert words in total("film", {"B1": within, "D1": between, "A1": whole}).diagnosis


@pytest.fixture
def run(tmp_path):
    def run(scores, *options, encoding="utf-8"):
        path = tmp_path / "scores.json"
        path.write_text(
            scores if isinstance(scores, str) else json.dumps(scores, ensure_ascii=False), encoding
        )
        return CliRunner().invoke(main, ["aggregate", str(path), *options])

    return run


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_the_command_takes_the_methods_scores_file(run, tmp_path, encoding):
    scores = {
        "A1": {"score": 4, "reason": "故事交代得很清楚"},
        "a2": 4.5,
        "B1": "３",
        "S1": {"score": None, "na_reason": "没有对白"},
        "_gate": {"passed": True, "failed_items": []},
        "_title": "第一版",
    }
    result = run(scores, "--json", "--md", str(tmp_path / "out.md"), encoding=encoding)
    report = json.loads(result.stdout)
    assert (result.exit_code, report["overall_score"], report["title"]) == (0, 3.625, "第一版")
    assert [report["dimensions"][key]["status"] for key in ("S1", "C1")] == ["not_applicable"] * 2
    assert "analysis" not in report
    assert "故事交代得很清楚" in (tmp_path / "out.md").read_text("utf-8")


def test_exit_codes(run):
    failing = dict(zip(PRODUCT, (3, 3, 2, 4), strict=True))
    options = ("--rubric", "product", "--category", "apparel")
    assert run(failing, *options).exit_code == 0
    assert run(failing, *options, "--check").exit_code == 1
    assert run(dict(zip(PRODUCT, (3, 5, 4, 2), strict=True)), *options, "--check").exit_code == 0
    assert run({"appearance": 5}, *options).exit_code == 3
    failed = run({"A1": 5, "_gate": {"passed": False, "failed_items": ["人物悬浮"]}}, "--check")
    assert failed.exit_code == 1 and "人物悬浮" in failed.stdout


@pytest.mark.parametrize(
    ("scores", "threshold", "code"),
    [
        (dict.fromkeys(load_rubric("film").dimensions, 3.5), "3.5", 0),
        (dict.fromkeys(load_rubric("film").dimensions, 3.5), "3.6", 1),
        (dict.fromkeys(never_exempt(load_rubric("film")), 5), "4", 0),
        ({"A1": 5}, "4", 1),
        ({"A1": 3, "B1": 4}, "3.51", 1),
        ({"A1": 5, "_gate": False}, "1", 1),
        ({"A1": 5}, "nan", 2),
    ],
)
def test_fail_under(run, scores, threshold, code):
    assert run(scores, "--fail-under", threshold).exit_code == code


@pytest.mark.parametrize(
    ("scores", "cause"),
    [
        ("", "not valid JSON"),
        ("[4]", "must be an object"),
        ("{}", "holds no score"),
        ('{"A1": 7}', "A1: score"),
        ('{"A1": true}', "A1: score"),
        ('{"A1": NaN}', "A1: score"),
        ('{"A1": {"scor": 4}}', "score: is missing"),
        ('{"A1": 4, "a1": 2}', "given twice"),
        ('{"A9": 4}', "not a dimension"),
        ('{"A1": 4, "_gate": {"passed": true, "failed_items": ["sync"]}}', "_gate"),
        ('{"A1": 4, "_format": 2}', "newer"),
    ],
)
def test_a_bad_scores_file_is_refused(run, scores, cause):
    result = run(scores)
    assert result.exit_code == 2
    assert "scores.json" in result.stderr and cause in result.stderr


def test_a_gate_written_as_false_has_failed(tmp_path):
    (tmp_path / "scores.json").write_text('{"A1": 4, "_gate": false}')
    result = CliRunner().invoke(main, ["aggregate", str(tmp_path / "scores.json"), "--json"])
    assert json.loads(result.stdout)["status"] == "gate_failed"
