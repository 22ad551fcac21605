import csv
import json
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from cineeval.raters.agreement import kappa
from tests.raters.agreement.sheets import run, two_raters

PENALTIES = {"unweighted": lambda gap: gap != 0, "linear": abs, "quadratic": lambda gap: gap**2}
SCORES = st.sampled_from([1, 1.5, 2, 3, 4, 4.5, 5])


def slow_cohen(pairs, penalty):
    """One less the disagreement seen, over that of each first score with each second one."""
    seen = np.mean([penalty(a - b) for a, b in pairs])
    by_chance = np.mean([penalty(a - b) for a, _ in pairs for _, b in pairs])
    return 1 - seen / by_chance if by_chance else None


def table_of(pairs):
    table = np.zeros((kappa.LEVELS, kappa.LEVELS), np.int64)
    for (a, b), count in Counter(pairs).items():
        table[int(2 * a - 2), int(2 * b - 2)] = count
    return table


@given(st.lists(st.tuples(SCORES, SCORES), min_size=1, max_size=20))
def test_cohen_equals_its_definition(pairs):
    for name, penalty in PENALTIES.items():
        fast, slow = kappa.cohen(table_of(pairs), getattr(kappa, name.upper())), slow_cohen(pairs, penalty)
        assert fast is None if slow is None else float(fast) == pytest.approx(slow)


@given(st.lists(st.tuples(SCORES, SCORES), min_size=2, max_size=20))
def test_spearman_equals_scipys(pairs):
    first, second = np.array(pairs, float).T
    expected = spearmanr(first, second).statistic if np.ptp(first) and np.ptp(second) else None
    assert kappa.spearman(first, second) == pytest.approx(expected)


def test_fleiss_by_hand():
    # Two of three items are unanimous: 7/9 of pairs agree, and 41/81 would by chance.
    assert kappa.fleiss(np.array([[3, 0], [0, 3], [2, 1]])) == float(Fraction(63 - 41, 81 - 41))


def test_the_interval_equals_one_from_drawing_items():
    random = np.random.default_rng(1)
    first = random.integers(1, 6, 80)
    pairs = np.column_stack([first, np.clip(first + random.integers(-2, 2, 80), 1, 5)])
    draws = (pairs[random.integers(80, size=80)].tolist() for _ in range(2000))
    kappas = [float(kappa.cohen(table_of(map(tuple, drawn)), kappa.QUADRATIC)) for drawn in draws]
    interval = kappa.quadratic_interval(table_of(map(tuple, pairs.tolist())))
    assert interval == pytest.approx(np.quantile(kappas, [0.025, 0.975]), abs=0.015)


def test_exactly_the_threshold_is_calibrated(tmp_path):
    on_the_line = [(2, 2)] * 7 + [(4, 4)] * 7 + [(2, 4), (4, 2)]
    result = run("agree", two_raters(tmp_path, on_the_line), "--json", "--check")
    assert json.loads(result.stdout)["dimensions"]["overall"]["pairs"][0]["quadratic"] == 0.75
    assert run("agree", two_raters(tmp_path, on_the_line[1:]), "--check", exit_code=1)


def test_without_variance_kappa_is_undefined_and_not_calibrated(tmp_path):
    result = run("agree", two_raters(tmp_path, [(4, 4)] * 40), "--json")
    found = json.loads(result.stdout)
    (pair,) = found["dimensions"]["overall"]["pairs"]
    assert (pair["quadratic"], pair["ci"], pair["agreement"], found["calibrated"]) == (None, None, 1, False)
    assert "undefined" in result.stderr


def test_bias_and_confusion(tmp_path):
    found = json.loads(run("agree", two_raters(tmp_path, [(2, 1), (5, 3), (3, 3)]), "--json").stdout)
    dimension = found["dimensions"]["overall"]
    assert [rater["bias"] for rater in dimension["raters"].values()] == [1, -1]
    assert np.argwhere(dimension["pairs"][0]["confusion"]).tolist() == [[1, 0], [2, 2], [4, 2]]


@pytest.mark.parametrize("shape", ["wide", "long"])
def test_fetv_matches_its_reference(shared, tmp_path, shape):
    path = shared / "ratings/fetv_3raters.csv"
    if shape == "long":
        rows = [
            f"{row['model']}-{row['item']},{row['dimension']},rater{n},{row[f'rater{n}']}"
            for row in csv.DictReader(path.read_text().splitlines())
            for n in range(3)
        ]
        path = tmp_path / "long.csv"
        path.write_text("\n".join(["item,dimension,rater,score", *rows]))
    reference = json.loads((shared / "ratings/fetv_reference_kappa.json").read_text())
    found = json.loads(run("agree", path, "--json").stdout)
    assert (found["calibrated"], len(found["dimensions"])) == (False, 3)
    for name, dimension in found["dimensions"].items():
        assert dimension["n"] == reference[name]["n"]
        assert dimension["fleiss"] == pytest.approx(reference[name]["fleiss"], abs=1e-9)
        for pair, expected in zip(dimension["pairs"], reference[name]["cohen"].values(), strict=True):
            assert {kind: pair[kind] for kind in PENALTIES} == pytest.approx(expected, abs=1e-9)
            assert pair["ci"][0] < pair["quadratic"] < pair["ci"][1]
