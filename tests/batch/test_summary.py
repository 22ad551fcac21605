"""The summary, from rows made by hand."""

import numpy as np
import pytest
from scipy.stats import binomtest

from tests.batch.made_rows import ROWS, row, summed


def test_means_count_a_failed_gate_as_one_and_say_what_they_leave_out():
    _, summary = summed(ROWS, items=6)
    assert (summary.score.mean, summary.score.n) == (pytest.approx(8 / 3), 3)
    assert (summary.failed, summary.unfinished, summary.complete) == (1, 2, False)
    assert summary.roles["cinematographer"].mean == pytest.approx((4.75 + 3.75 + 1) / 3)
    night = summary.tags["night"]
    assert (night.items, night.failed, night.score.mean, night.gate_failure_rate.rate) == (2, 1, 1, 1)
    assert (summary.tags["day"].score.mean, summary.categories["animals"].score.mean) == (3.5, 4.5)


@pytest.mark.parametrize("failures", [0, 3, 20])
def test_a_rate_has_wilsons_interval(failures):
    rows = [row(str(n), 4, status="gate_failed" if n < failures else "complete") for n in range(20)]
    expected = binomtest(failures, 20).proportion_ci(method="wilson")
    assert summed(rows)[1].gate_failure_rate.ci == pytest.approx(tuple(expected))


def test_more_seeds_of_the_same_prompts_do_not_narrow_an_interval():
    scores = np.random.default_rng(0).uniform(2, 5, 12)

    def intervals(seeds, **options):
        rows = [
            row(f"{n}-{seed}", score, f"p{n}", status="gate_failed" if n < 3 else "complete")
            for n, score in enumerate(scores)
            for seed in range(seeds)
        ]
        summary = summed(rows, **options)[1]
        return np.array([summary.score.ci, summary.gate_failure_rate.ci])

    assert intervals(8) == pytest.approx(intervals(1))
    assert (np.diff(intervals(8, resampled="videos")) < np.diff(intervals(1)) / 2).all()
