import json

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import cineeval
from cineeval.cli import main
from cineeval.rubric.loader import load_rubric
from cineeval.score.result import Method
from tests.comparison.runs import item, items, write_run

STEADY = [3.0, 3.5, 2.5, 4.0, 3.25, 3.75, 2.75, 3.0]
HIGHER = [score + gain for score, gain in zip(STEADY, [0.5, 0.25, 0.75, 0.5] * 2, strict=True)]


@pytest.fixture
def compare(tmp_path):
    def run(baseline, candidate, **settings):
        old, new = write_run(tmp_path / "old", baseline, **settings), tmp_path / "new"
        return cineeval.compare(old, write_run(new, candidate, **settings))

    return run


def command(*words):
    return CliRunner().invoke(main, ["compare", *map(str, words)], catch_exceptions=False)


def test_the_json_and_the_exit_codes(tmp_path):
    old, new = write_run(tmp_path / "old", items(STEADY)), write_run(tmp_path / "new", items(HIGHER)[::-1])
    done = command(old, new, "--json", "--check", "--out", tmp_path / "out")
    found = json.loads(done.stdout)
    assert (done.exit_code, done.stderr) == (0, "")
    assert (found["pairs"], found["verdict"], found["metric"]) == (8, "better", "overall_score")
    assert (found["difference"], found["more_prompts"], found["format"]) == (0.5, None, 1)
    assert found["ci"] == pytest.approx([0.342, 0.658], abs=0.001)  # 0.5 ± 2.365 × 0.189 / √8
    assert json.loads((tmp_path / "out/comparison.json").read_bytes()) == found

    assert command(new, old).exit_code == 0
    worse = command(new, old / "results.jsonl", "--check")
    assert worse.exit_code == 1
    assert "The candidate is worse" in worse.stdout
    assert "-0.50 [-0.66, -0.34]" in worse.stdout
    assert command(old, old, "--check").exit_code == 0


def test_without_a_judge_the_measured_scores_are_compared(compare):
    def measured(scores):
        given = {"rule_score": 5, "rule_scores": {"B1": 5}}
        return [item(n, "measured_only", measured_score=s, **given) for n, s in enumerate(scores)]

    found = compare(measured(HIGHER), measured(STEADY), model=None)
    assert (found.metric, found.verdict, list(found.dimensions)) == ("measured_score", "worse", ["B1"])


def test_an_inconclusive_result_says_what_would_settle_it(compare):
    noisy = [score + gain for score, gain in zip(STEADY, [0.75, -0.5, 1, -0.25] * 2, strict=True)]
    found = compare(items(STEADY), items(noisy))
    # (2.80 × 0.681 / 0.25)² + 2 = 61 prompts in all.
    assert (found.verdict, found.more_prompts) == ("inconclusive", 53)
    assert "53 more prompts" in found.reason
    close = compare(items(STEADY), items([s + 0.01 * (-1) ** n for n, s in enumerate(STEADY)]))
    assert (close.more_prompts, close.reason[:18]) == (0, "The runs are level")
    assert "same score" in compare(items(STEADY), items(STEADY)).reason


@pytest.mark.parametrize(("pairs", "ci", "more"), [(1, None, 5), (5, (0, 1), 1), (6, (1, 1), None)])
def test_a_verdict_needs_six_pairs_that_differ(compare, pairs, ci, more):
    found = compare(items([3] * pairs), items([4] * pairs))
    assert (found.ci, found.more_prompts, found.verdict == "better") == (ci, more, more is None)


def test_a_sure_but_tiny_difference_is_called_small(compare):
    found = compare(items([3] * 8), items([3.01, 3.02] * 4))
    assert (found.verdict, "is small" in found.reason) == ("better", True)


def test_rounding_error_is_no_win(compare):
    assert compare(items([3.3] * 10), items([1.1 + 2.2] * 10)).wins == 0


def test_more_seeds_of_the_same_prompts_add_no_certainty(compare):
    def seeds(scores, own_wording=False):
        return [
            item(f"{n}-{seed}", score, prompt_key=f"{n} {seed * own_wording}")
            for n, score in enumerate(scores)
            for seed in range(5)
        ]

    once = compare(items(STEADY), items(HIGHER))
    found = compare(seeds(STEADY), seeds(HIGHER))
    assert (found.pairs, found.prompts, found.ci, found.warnings) == (40, 8, once.ci, [])
    reworded = compare(seeds(STEADY, own_wording=True), seeds(HIGHER))
    assert (reworded.prompts, reworded.ci) == (8, once.ci)
    assert "different briefs for 32 of the pairs" in reworded.warnings[0]


def test_the_seeds_of_a_single_prompt_speak_for_it_alone(compare):
    found = compare(items(STEADY, prompt_key="one"), items(HIGHER, prompt_key="one"))
    assert (found.verdict, found.resampled) == ("better", "videos")
    assert "that prompt alone" in found.warnings[0]


def test_dimensions_are_corrected_for_their_number(compare):
    keys = list(load_rubric("film").dimensions)
    noise = np.tile([0.5, -0.5], 15)

    def scored(gains):
        return [
            item(n, 3 + 0.25 + wobble, dimensions={key: 3 + gains[key] + wobble for key in gains})
            for n, wobble in enumerate(noise)
        ]

    def against(gains):
        return compare([item(n, dimensions=dict.fromkeys(gains, 3)) for n in range(30)], scored(gains))

    assert against({"A1": 0.25}).dimensions["A1"].verdict == "better"
    found = against(dict.fromkeys(keys, 0.25) | {"B1": -1})
    assert found.dimension_level == pytest.approx(1 - 0.05 / 23)
    assert found.verdict == "better"
    assert (found.dimensions["A1"].verdict, found.dimensions["B1"].verdict) == ("inconclusive", "worse")


def test_a_role_is_compared_on_the_dimensions_that_both_sides_have(compare):
    found = compare([item(1, dimensions={"D1": 4, "D3": 1})], [item(1, dimensions={"D1": 4, "S1": 5})])
    assert list(found.dimensions) == ["D1"]
    assert {name: role.difference for name, role in found.roles.items()} == {"editor": 0}


def test_a_gate_failure_is_the_lowest_score_and_has_its_own_rate(compare):
    failed = item("clip000", "gate_failed", gate_failed_items=["picture"], not_applicable=["S1"])
    fine = {"dimensions": {"A1": 4, "S1": 4}}
    found = compare(items([4] * 4, **fine), [failed, *items([4] * 4, **fine)[1:]])
    assert (found.pairs, found.candidate, found.dimensions["A1"].candidate) == (4, 3.25, 3.25)
    assert (found.dimensions["S1"].pairs, found.roles["director"].candidate) == (3, 3.25)
    assert (found.gate_failure_rate.baseline, found.gate_failure_rate.candidate) == (0, 0.25)
    assert [(each.id, each.gate_failed_items) for each in found.regressions] == [("clip000", ["picture"])]


@given(st.lists(st.tuples(st.floats(1, 5), st.floats(1, 5), st.booleans()), min_size=1, max_size=6))
def test_failing_the_gate_more_often_never_raises_a_mean(tmp_path_factory, rows):
    folder = tmp_path_factory.mktemp("runs")

    def run(name, scores):
        results = [
            item(n, s, dimensions={} if s == "gate_failed" else {"A1": s}) for n, s in enumerate(scores)
        ]
        return write_run(folder / name, results)

    old = run("old", [before for before, _, _ in rows])
    sound = cineeval.compare(old, run("sound", [after for _, after, _ in rows]))
    failing = cineeval.compare(old, run("failing", ["gate_failed" if f else after for _, after, f in rows]))
    assert failing.difference <= sound.difference + 1e-9
    assert failing.dimensions["A1"].candidate <= sound.dimensions["A1"].candidate + 1e-9


def test_unpaired_items_are_listed_and_their_weight_is_told(tmp_path):
    hard = [item(f"hard{n}", 4.5) for n in range(3)]
    broken = [item(f"hard{n}", "error", error="no video stream") for n in range(3)]
    old = write_run(tmp_path / "old", [*items(STEADY), *hard, item("gone"), item("slow", "incomplete")])
    new = write_run(tmp_path / "new", [*items(HIGHER), *broken, item("added"), item("slow")], unreached=1)
    found = cineeval.compare(old, new)
    assert (found.pairs, found.verdict, found.baseline) == (8, "worse", np.mean(STEADY))
    assert {each.id: (each.baseline, each.candidate, each.error) for each in found.unpaired} == {
        "added": ("missing", "scored", None),
        "gone": ("scored", "missing", None),
        "slow": ("incomplete", "scored", None),
        **{each.id: ("scored", "error", "no video stream") for each in hard},
    }
    done = command(old, new)
    assert "gone · scored → missing" in done.stdout
    assert "candidate has no result for 4 of its 14 items" in done.stderr
    assert "lacks a score for 4 of the baseline's 12 videos" in done.stdout
    assert 'the verdict would be "inconclusive"' in command(new, old).stderr


@pytest.mark.parametrize("count", [3, 8, 40])
@pytest.mark.parametrize("how", ["error", "incomplete", "missing"])
def test_a_candidate_that_has_lost_most_of_its_videos_fails_the_check(tmp_path, count, how):
    kept = count // 3
    rows = items([4.5] * kept) if how == "missing" else items([4.5] * kept + [how] * (count - kept))
    old, new = write_run(tmp_path / "old", items([4] * count)), write_run(tmp_path / "new", rows)
    done = command(old, new, "--check", "--json")
    found = json.loads(done.stdout)
    assert (done.exit_code, found["verdict"], found["lost"]) == (1, "worse", count - kept)


@pytest.mark.parametrize(
    "changes",
    [[-0.1] * 6, [0.5] * 8 + [-2], [-0.2, -0.3, -0.1, -0.2, -0.4, 0.1, -0.3], [0.3, 0.2] * 6 + [-1.5, -2]],
    ids=str,
)
def test_losing_a_video_never_improves_the_verdict(compare, changes):
    order, before = ["worse", "inconclusive", "better"], items([3] * len(changes))
    after = items([3 + change for change in changes])
    whole = order.index(compare(before, after).verdict)
    for gone in range(len(after)):
        assert order.index(compare(before, after[:gone] + after[gone + 1 :]).verdict) <= whole


def test_one_lost_video_of_many_leaves_the_verdict(compare):
    for scores, verdict in [(HIGHER * 10, "better"), (STEADY * 10, "inconclusive")]:
        assert compare(items(STEADY * 10), items([*scores[:-1], "error"])).verdict == verdict


def test_the_items_own_warnings_are_counted_and_listed(tmp_path):
    rows = [*items(STEADY)[:-2], *items(STEADY, warnings=["The file seems to be truncated."])[-2:]]
    old, new = write_run(tmp_path / "old", items(STEADY)), write_run(tmp_path / "new", rows)
    done = command(old, new)
    assert "new: videos with warnings: 2, such as 'clip006'" in done.stderr
    assert "clip007 · The file seems to be truncated." in done.stdout


def test_a_run_judged_against_photos_is_unlike_one_without(tmp_path):
    def runs(fields, **settings):
        bare = write_run(tmp_path / "bare", items(STEADY, category="home"), **settings)
        return bare, write_run(tmp_path / "shown", items(STEADY, category="home", **fields), **settings)

    photos = {"references": ["sofa.jpg"]}
    assert "(--reference) of 'clip000': none against given" in command(*runs(photos, rubric="product")).stderr
    assert "(--first-frame) of 'clip000'" in command(*runs({"first_frame": "a.png"}, rubric="product")).stderr
    offline = write_run(tmp_path / "a", items(STEADY, measured_score=3), model=None)
    unseen = write_run(tmp_path / "b", items(STEADY, measured_score=3, **photos), model=None)
    assert command(offline, unseen).exit_code == 0


def test_a_product_run_that_scored_its_failed_files_is_unlike_one_that_stopped_them(tmp_path):
    rows = items(STEADY, category="home")
    runs = [write_run(tmp_path / str(gate), rows, rubric="product", gate=gate) for gate in (True, False)]
    assert "(--no-gate): off against on" in command(*runs).stderr


def test_a_run_whose_server_took_fewer_frames_is_unlike_one_that_saw_them_all(tmp_path):
    def run_of(name, *taken):
        return write_run(tmp_path / name, [item(at, frames_taken=count) for at, count in enumerate(taken)])

    whole, thinned = run_of("whole", None, None, None, None), run_of("thinned", 6, 6, 6, None)
    refused = command(whole, thinned)
    assert refused.exit_code == 2 and "3 of 4 videos: all against 6" in refused.stderr
    assert command(thinned, run_of("alike", 6, 6, 6, None)).exit_code == 0
    assert command(whole, run_of("one long", 6, None, None, None)).exit_code == 0


def test_the_same_model_on_another_server_is_a_warning(tmp_path):
    def warnings(**settings):
        runs = [
            write_run(tmp_path / str(port), items(STEADY), base_url=f"http://127.0.0.1:{port}/v1", **settings)
            for port in (8001, 8002)
        ]
        return cineeval.compare(*runs).warnings

    assert "--judge-id" in warnings()[0]
    assert warnings(judge_id="ours") == []


def test_slices_pass_rates_and_regressions(compare):
    def ads(sofa, coat):
        return [
            item(f"{category}{n}", score, category=category, tags=[f"take {n}"], passed=score >= 3.5)
            for category, scores in (("home", sofa), ("apparel", coat))
            for n, score in enumerate(scores)
        ]

    found = compare(ads([4, 4], [3, 3]), ads([3, 2], [4, 3]), rubric="product")
    assert {name: each.difference for name, each in found.categories.items()} == {
        "apparel": 0.5,
        "home": -1.5,
    }
    assert {name: each.difference for name, each in found.tags.items()} == {"take 0": 0, "take 1": -1}
    assert (found.pass_rate.baseline, found.pass_rate.candidate) == (0.5, 0.25)
    assert [each.id for each in found.regressions] == ["home1", "home0"]


DIFFERENCES = [
    ({"model": "other"}, "judge model (--model): seer against other"),
    ({"model": None}, "judge model (--model): seer against none."),
    ({"audio_model": "ear"}, "audio model (--audio-model): none against ear"),
    ({"lang": "zh"}, "--lang): en against zh"),
    ({"max_frames": 8}, "--max-frames): 30 against 8"),
    ({"frame_size": 256, "repeats": 3}, "768 against 256; the repeats (--repeats): 1 against 3"),
    ({"gate": False}, "--no-gate): on against off"),
    ({"method": {"prompt_version": "0-old"}}, "the judge's prompt version"),
    ({"method": {"engine_version": 0}}, "the measuring engine's version"),
    ({"method": {"rules_version": 0}}, "the scoring rules' version"),
    ({"method": {"reader_version": 0}}, "the brief reader's version"),
    ({"method": {"rubric_hash": "edited"}}, "the text of the film rubric"),
    ({"weights": "sound"}, "sound_designer 1 against sound_designer 2"),
]


@pytest.mark.parametrize(("settings", "named"), DIFFERENCES)
def test_runs_scored_in_another_way_are_refused_with_the_difference(tmp_path, settings, named):
    old = write_run(tmp_path / "old", items(STEADY))
    done = command(old, write_run(tmp_path / "new", items(HIGHER), **settings), "--out", tmp_path / "out")
    assert (done.exit_code, done.stdout) == (2, "")
    assert named in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("field", [name for name in Method.model_fields if name != "judge_digest"])
def test_every_part_of_the_method_counts(tmp_path, field):
    old = write_run(tmp_path / "old", items(STEADY))
    usual = getattr(cineeval.load_batch(old).run.method, field)
    other = not usual if isinstance(usual, bool) else "zh" if field == "prompt_lang" else "77"
    other = 77 if "int" in str(Method.model_fields[field].annotation) else other
    with pytest.raises(cineeval.InputError, match="cannot be compared"):
        cineeval.compare(old, write_run(tmp_path / "new", items(STEADY), method={field: other}))


def test_another_rubric_or_category_is_refused_but_weights_in_proportion_are_not(tmp_path):
    film = write_run(tmp_path / "film", items(STEADY))
    home = write_run(tmp_path / "home", items(STEADY, category="home"), rubric="product")
    food = write_run(tmp_path / "food", items(STEADY, category="food"), rubric="product")
    assert "film against product" in command(film, home).stderr
    assert "'clip000' has the category home against food" in command(home, food).stderr
    doubled = dict.fromkeys(load_rubric("film").roles, 2)
    assert command(film, write_run(tmp_path / "two", items(STEADY), custom_weights=doubled)).exit_code == 0


def test_what_cannot_be_compared_is_refused_with_the_cause(tmp_path):
    good = write_run(tmp_path / "good", items(STEADY))
    newer, damaged = write_run(tmp_path / "newer", items(STEADY)), write_run(tmp_path / "cut", items(STEADY))
    (newer / "run.json").write_text('{"format": 99}')
    (damaged / "results.jsonl").write_text('{"id": "a", "status": "complete", "overall_score": "high"}\n')
    for folder, cause in [
        (tmp_path / "absent", "is not a folder"),
        (tmp_path, "has no run.json"),
        (newer, "needs a newer cineeval"),
        (damaged, "line 1: overall_score"),
        (write_run(tmp_path / "empty", []), "no results"),
        (write_run(tmp_path / "renamed", [item("v2_clip000")]), "… against 'v2_clip000'"),
        (write_run(tmp_path / "down", items(["incomplete"], error="bad_key")), "'clip000': bad_key"),
    ]:
        done = command(good, folder)
        assert (done.exit_code, done.stdout) == (2, "")
        assert cause in done.stderr
    assert "cannot be written" in command(good, good, "--out", good / "run.json").stderr


def test_names_follow_the_language_and_folders_are_told_apart(tmp_path):
    old = write_run(tmp_path / "v1/out", items(STEADY, dimensions={"A1": 3}))
    new = write_run(tmp_path / "v2/out", items(HIGHER, dimensions={"A1": 4}))
    shown = command(old, new, "--lang", "ZH").stdout
    assert all(text in shown for text in ("v1/out → v2/out", "A1 叙事完整性", "候选优于基线"))
