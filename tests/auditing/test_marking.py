import pytest

from cineeval.auditing.marking import mark_judge, mark_twin
from cineeval.rubric.schema import Expected
from cineeval.score.result import DimensionResult


def scores(spread=None, **given):
    return {
        key: DimensionResult(status=score)
        if isinstance(score, str)
        else DimensionResult(status="scored", score=3, llm_score=score, spread=spread)
        for key, score in given.items()
    }


def mark(original, twin, drops="a", holds="", lenient=False):
    return mark_twin(Expected(drops=[*drops], holds=[*holds]), original, twin, lenient=lenient, lang="en")


@pytest.mark.parametrize(
    ("original", "twin", "spread", "outcome"),
    [
        (4, 3, None, "dropped"),
        (4, 3.5, 0, "dropped"),
        (4, 3.75, 0, "missed"),
        (4, 5, 0, "missed"),
        (4, 3, 2, "missed"),
        (4, 2, 2, "dropped"),
        (1, 1, 0, "no_room"),
        (4, "not_applicable", 0, "unscored"),
        (4, "error", 0, "error"),
    ],
)
def test_a_drop_must_be_half_a_point_and_no_less_than_the_noise(original, twin, spread, outcome):
    assert mark(scores(spread, a=original), scores(a=twin)).dimensions["a"].outcome == outcome


@pytest.mark.parametrize(
    ("twin", "spread", "outcome"), [(3.5, 0, "held"), (5, 0, "moved"), (3, 1, "held"), (2, 4, "moved")]
)
def test_noise_excuses_a_move_of_one_point_at_most(twin, spread, outcome):
    assert mark(scores(a=4, b=4), scores(spread, a=1, b=twin), holds="b").dimensions["b"].outcome == outcome


def test_half_must_drop_and_half_must_hold():
    original = scores(a=4, b=4, c=4, d=4)
    assert mark(original, scores(a=2, b=4, c=2, d=4), "ab", "cd").status == "passed"
    assert mark(original, scores(a=2, b=4, c=2, d=2), "ab", "cd").status == "failed"
    assert mark(original, scores(a=2, b=4, c=4), "abc").status == "failed"
    assert mark(original, scores(a=2, b=4, c=4), "abc", lenient=True).status == "passed"


def test_a_judge_that_no_twin_could_test_does_not_pass():
    floor = mark(scores(a=1, b=3), scores(a=1, b=3), holds="b")
    assert (floor.status, mark_judge({"blur": floor}, "en").passed) == ("not_applicable", None)
    always_1 = mark_judge({"blur": mark(scores(a=1), scores(a=1))}, "en")
    assert (always_1.passed, always_1.constant) == (False, True)
