"""The arithmetic of the three paths."""

from fractions import Fraction
from itertools import product

import pytest

from cineeval.score.blend import Opinion, blend
from cineeval.score.result import Evidence
from cineeval.score.segments import Segment

SEEN = [Evidence(time=1, note="Seen.")]
FIRST, SECOND = Segment(0, 20.2), Segment(20.2, 30.3)


def opinion(score, span=FIRST, evidence=SEEN, **fields):
    exact = None if score is None else Fraction(score)
    return Opinion(span, span.duration, exact, f"Gave {score}.", evidence, **fields)


def blended(path, rule, *opinions, segment_rules=None):
    return blend(path, None if rule is None else Fraction(rule), opinions, segment_rules or {}, "en")


def test_hybrid_is_two_fifths_rule_unrounded():
    for rule, judged in product(range(1, 6), repeat=2):
        result, exact = blended("hybrid", rule, opinion(judged))
        assert exact == Fraction(4 * rule + 6 * judged, 10)
        assert (result.score, result.llm_score) == ((4 * rule + 6 * judged) / 10, judged)


def test_rule_led_stays_within_a_point():
    for base, judged in product(range(1, 6), repeat=2):
        result, exact = blended("rule_led", base, opinion(judged))
        assert exact == base + (judged > base) - (judged < base)
        assert result.llm_score == judged
        assert bool(result.notes) == (abs(judged - base) > 1)


def test_rule_led_ignores_a_change_without_a_time():
    result, exact = blended("rule_led", 3, opinion(4, evidence=[]))
    assert exact == 3 and result.unsupported and "not applied" in result.notes[0]


@pytest.mark.parametrize(("judged", "expected"), [(4, "11/3"), (3, "3"), (5, "14/3"), (1, "8/3")])
def test_confirming_a_fractional_base_keeps_it(judged, expected):
    assert blended("rule_led", "11/3", opinion(judged)).exact == Fraction(expected)


@pytest.mark.parametrize("path", ["model", "hybrid", "rule_led"])
def test_without_a_rule_score_the_judge_stands_alone(path):
    result, exact = blended(path, None, opinion(2))
    assert exact == 2
    assert any("stands alone" in note for note in result.notes) == (path != "model")


def test_segments_are_averaged_by_duration_and_the_worst_is_named():
    result, exact = blended("model", None, opinion(5, spread=0), opinion(2, SECOND, spread=1))
    assert exact == 4 and [segment.score for segment in result.segments] == [5, 2]
    assert (result.worst_segment, result.reason, result.spread) == (1, "Gave 2.", 1)
    assert result.notes == ["Worst segment: 0:20.2–0:30.3, with 2."]


def test_a_segment_shows_its_own_rule_score():
    rules = {FIRST: Fraction(5), SECOND: Fraction(2)}
    result, exact = blended("hybrid", 4, opinion(4), opinion(4, SECOND), segment_rules=rules)
    assert exact == 4 and [segment.score for segment in result.segments] == [4.4, 3.2]


def test_declining_is_always_said():
    result, exact = blended("model", None, opinion(None), opinion(3, SECOND))
    assert exact == 3 and "the rest" in result.notes[0]
    result, exact = blended("model", None, opinion(None))
    assert (result.status, result.declined, exact) == ("not_applicable", True, None)
    assert blended("hybrid", 2, opinion(None)).exact == 2
