"""The geometry of the timeline and the radar."""

from cineeval.report.radar import RADIUS, Series, lay_out_radar
from cineeval.report.timeline import lay_out_timeline
from cineeval.score.result import PlanMatch
from tests import builders
from tests.report import samples


def timeline(plan, matches):
    alignment = [PlanMatch(planned=planned, detected=detected) for planned, detected in matches]
    report = samples.report(brief=builders.brief(plan=plan), alignment=alignment)
    return lay_out_timeline(report, report.analysis)


def test_an_untimed_plan_lies_over_the_shots_that_deliver_it():
    matches = [([1], []), ([2], [1]), ([3], [2]), ([], [3]), ([4], [4]), ([5], [])]
    assert [(block.span, block.state, block.seek_s) for block in timeline([{}] * 5, matches).planned] == [
        ((0, 1.25), "missing", None),
        ((1.25, 2.5), "matched", 0),
        ((2.5, 5), "differs", 2.5),
        ((7.5, 8.75), "matched", 7.5),
        ((8.75, 10), "missing", None),
    ]


def test_a_timed_plan_is_drawn_to_scale_unless_it_dwarfs_the_video():
    def planned_until(end_s):
        plan = [{"start_time": 0, "end_time": 4}, {"start_time": 4, "end_time": end_s}]
        return timeline(plan, [([1], [1]), ([2], [2, 3, 4])])

    longer = planned_until(12)
    assert longer.length_s == 12
    assert (longer.links[1].planned, longer.links[1].detected) == ((4, 12), (2.5, 10))
    assert planned_until(600).length_s == 10


def test_the_radar_never_draws_a_missing_score_as_zero():
    (shape,) = lay_out_radar(list("abcd"), [Series("clip", [5, 2.5, None, 5])]).shapes
    top, right, left = (0, -RADIUS), (RADIUS / 2, 0), (-RADIUS, 0)
    assert shape.dots == [top, right, left]
    assert shape.edges == [(top, right), (left, top)]
