import json

import numpy as np
import pytest

import cineeval
from cineeval.comparison.difference import Sample, is_higher
from tests.commands import run
from tests.comparison.runs import item, items, write_run

USUAL = np.random.default_rng(0).uniform(2.5, 3.5, 24)
WOBBLE = np.tile([0.05, -0.05], 12)


@pytest.fixture
def runs(tmp_path):
    def write(**results):
        return [write_run(tmp_path / name, rows) for name, rows in results.items()]

    return write


def test_runs_are_ranked_and_those_that_cannot_be_told_apart_are_named(runs, tmp_path):
    folders = runs(
        step1=items(USUAL),
        step2=items(USUAL + 1 + WOBBLE),
        step3=items(USUAL + 1.01),
        step4=items(USUAL + 0.5),
    )
    done = run("compare", *folders, "--json", "--check", "--out", tmp_path / "out")
    found = json.loads(done.stdout)
    assert (done.exit_code, found["verdict"], found["level"]) == (0, "better", 1 - 0.05 / 4)
    assert [(each["rank"], each["name"], each["tied_with"]) for each in found["ranking"]] == [
        (1, "step3", ["step2"]),
        (2, "step2", ["step3"]),
        (3, "step4", []),
        (4, "step1", []),
    ]
    assert set(found["ranking"][0]) == {"name", "rank", "mean", "ci", "tied_with"}
    last = found["ranking"][-1]
    assert last["ci"][0] < last["mean"] == pytest.approx(USUAL.mean()) and last["mean"] < last["ci"][1]
    assert [each["folder"] for each in found["runs"]] == ["../step1", "../step2", "../step3", "../step4"]
    assert json.loads((tmp_path / "out/comparison.json").read_bytes()) == found

    backwards = run("compare", *reversed(folders), "--check")
    assert backwards.exit_code == 1
    assert "step3 has the highest mean, but cannot be told from step2." in backwards.stdout
    assert (
        "step4 最好"
        in run("compare", folders[0], folders[3], *runs(low=items(USUAL - 1)), "--lang", "zh").stdout
    )


def test_equal_runs_share_a_rank(runs):
    found = cineeval.compare(*runs(a=items(USUAL), b=items(USUAL - 1), c=items(USUAL)))
    assert [(each.name, each.rank) for each in found.ranking] == [("a", 1), ("c", 1), ("b", 3)]


def test_only_shared_items_are_ranked_and_losing_videos_earns_nothing(runs):
    uneven = np.concatenate([USUAL[:12] + 0.5, USUAL[12:] - 1.5])
    broken = cineeval.compare(*runs(a=items(USUAL), b=items(USUAL), c=items([*uneven[:12], *["error"] * 12])))
    assert (broken.ranking[-1].name, broken.runs[2].failed, broken.verdict) == ("c", 12, "worse")

    missing = cineeval.compare(*runs(a=items(USUAL), b=items(USUAL - 1), c=items(uneven[:12])))
    assert (missing.items, missing.runs[0].mean) == (12, pytest.approx(USUAL[:12].mean()))
    assert (missing.runs[2].missing, missing.verdict) == (12, "worse")
    assert "a" in missing.runs[2].tied_with and "c lacks 12" in missing.warnings[0]


def test_each_run_has_its_rate_of_every_defect_and_retake_kind(runs):
    flicker = {"defect_types": ["flicker"], "retake_kinds": ["defect", "camera"], "decision": "regenerate"}
    rows = [item(0, **flicker), item(1), item(2), item(3), item(4, "error")]
    clean = [item(number) for number in range(5)]
    sweep = cineeval.compare(*runs(a=clean, b=rows, c=clean))
    assert [each.defect_rates for each in sweep.runs] == [{"flicker": 0}, {"flicker": 0.25}, {"flicker": 0}]
    assert (sweep.runs[1].retake_rates, sweep.runs[1].regenerate_rate) == (
        {"defect": 0.25, "camera": 0.25},
        0.25,
    )


def test_equal_runs_are_seldom_told_apart_however_many_pairs_they_make():
    random, clusters, level = np.random.default_rng(0), list(map(str, range(30))), 1 - 0.05 / 10

    def any_apart(scores):
        return any(is_higher(Sample(one, other, clusters), level) for one in scores for other in scores)

    assert 0 < np.mean([any_apart(random.normal(3, 0.6, (5, 30))) for _ in range(300)]) < 0.07


def test_what_cannot_be_ranked_is_refused(runs, tmp_path):
    a, b, other = runs(a=items(USUAL), b=items(USUAL), other=[item("x")])
    unlike = write_run(tmp_path / "unlike", items(USUAL), model="other")
    for folders, cause in [
        ([a], "two runs or more"),
        ([a, b, a], "given twice"),
        ([a, b, other], "no id has a score in all"),
        ([a, b, unlike], "seer against other"),
    ]:
        done = run("compare", *folders)
        assert done.exit_code == 2 and cause in done.stderr


def test_folders_of_one_name_are_told_apart(runs):
    found = cineeval.compare(*runs(**{"v1/out": items(USUAL), "v2/out": items(USUAL), "v3": items(USUAL)}))
    assert [each.name for each in found.runs] == ["v1/out", "v2/out", "v3"]


def test_a_sweep_too_small_to_tell_any_runs_apart_says_how_many_videos_would(runs):
    def sweep(count):
        return cineeval.compare(*runs(**{f"{count}-{at}": items(USUAL[:count] + at) for at in (-1, 0, 1)}))

    small, enough = sweep(6), sweep(7)
    assert len(small.ranking[0].tied_with) == 2 and "takes at least 7" in small.warnings[0]
    assert (enough.ranking[0].tied_with, enough.warnings) == ([], [])
