"""No video passes, and no score counts, that has not earned it."""

from dataclasses import replace
from fractions import Fraction

import pytest

import cineeval
from cineeval.measure.analysis import Quality
from cineeval.rubric.loader import load_rubric
from cineeval.score.gate import failed_file_gate, measure_gate
from cineeval.score.rules import apply_rule
from cineeval.score.screening import Screening
from tests import builders
from tests.commands import run

PRODUCT = {"rubric": "product", "category": "apparel"}
UNSEEN = {"score": 5, "time": 999.0}


def test_measurement_never_lifts_a_judges_stability(server, clips):
    server.answer_with(appearance=5, material=5, stability=1, conversion=5)
    report = server.evaluate(clips("one_shot"), "A dress.", **PRODUCT)
    assert report.dimensions["stability"].rule_score > 4
    assert (report.dimensions["stability"].score, report.passed, report.decision) == (1, False, "regenerate")


@pytest.mark.parametrize(("quality", "stability"), [(4.6, 5), (4.0, 5), (2.5, 3), (1.0, 1)])
def test_a_poor_picture_lowers_stability_though_no_defect_is_named(quality, stability):
    video = builders.analysis(quality=Quality(quality, 0.5, 0.01, 0, 2))
    assert apply_rule("stability", Screening(video, builders.brief())).score == Fraction(stability)


def test_the_costliest_dimension_goes_by_points_and_the_weakest_by_score(server, clips):
    server.answer_with(appearance=3, material=5, stability=5, conversion=2)
    verdict = server.evaluate(clips("one_shot"), "A dress.", **PRODUCT).verdict
    assert (verdict.costliest, verdict.weakest) == ("appearance", "conversion")


@pytest.mark.parametrize(("missing_s", "passed"), [(0, True), (0.08, True), (0.6, False), (20, False)])
def test_a_real_part_missing_fails_the_gate_under_any_rubric(missing_s, passed):
    whole = builders.analysis(builders.shots(5))
    screening = Screening(replace(whole, video=replace(whole.video, missing=missing_s)), builders.brief())
    assert measure_gate(screening).passed is passed
    assert failed_file_gate(screening).passed is (None if passed else False)


def test_a_truncated_file_passes_no_check(shared):
    result = run("evaluate", shared / "inputs/trunc.mp4", "--prompt", "Pan right, one take", "--check")
    assert result.exit_code == 1 and "cut short" in result.stdout


def test_continuity_alone_makes_no_rule_score(clips):
    report = cineeval.evaluate(clips("four_shots"), "A woman.")
    assert (report.dimensions["PD4"].rule_score, report.rule_score) == (5, None)
    assert (report.measured_score, report.decision) == (report.analysis.quality.score, "no_fault_found")


def test_the_measured_score_is_the_mean_of_quality_and_rules(clips):
    report = cineeval.evaluate(clips("one_shot"), "6 shots.")
    assert report.measured_score == pytest.approx((report.analysis.quality.score + 1) / 2)
    assert report.decision == "regenerate"


def test_a_judge_that_cites_only_what_it_never_saw_gives_no_complete_report(server, clips):
    server.answer_with(**dict.fromkeys(load_rubric("film").dimensions, UNSEEN))
    report = server.evaluate(clips("one_shot"), "A fox.")
    assert (report.status, report.overall_score, report.decision) == ("incomplete", None, None)
    assert set(report.roles.values()) == {None}


def test_one_score_without_evidence_is_left_out_of_the_totals(server, clips):
    server.answer_with(A1=UNSEEN)
    report = server.evaluate(clips("one_shot"), "A fox.")
    assert (report.status, report.overall_score, report.decision) == ("complete", 4, "usable")
    assert report.dimensions["A1"].unsupported and any("A1" in each for each in report.warnings)
