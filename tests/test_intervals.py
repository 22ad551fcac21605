import tracemalloc

import numpy as np
import pytest

from cineeval.intervals import mean_interval, student_quantile


@pytest.mark.parametrize(
    ("probability", "degrees", "tabled"),
    [(0.975, 1, 12.706), (0.975, 4, 2.776), (0.975, 30, 2.042), (0.999, 2, 22.327), (0.975, 100_000, 1.960)],
)
def test_student_quantiles_match_the_table(probability, degrees, tabled):
    assert student_quantile(probability, degrees) == pytest.approx(tabled, abs=0.002)


@pytest.mark.parametrize("size", [2, 5, 30])
def test_intervals_cover_the_true_mean(size):
    random = np.random.default_rng(size)
    ends = np.array([mean_interval(random.normal(3, 0.8, size)).ci for _ in range(600)])
    assert 0.93 <= np.mean((ends[:, 0] <= 3) & (ends[:, 1] >= 3)) <= 0.98


def test_copies_within_a_cluster_add_no_certainty():
    values = np.random.default_rng(0).normal(size=20)
    copied = mean_interval(np.repeat(values, 5), [f"prompt {i // 5}" for i in range(100)])
    assert copied.ci == pytest.approx(mean_interval(values).ci)
    assert (copied.n, copied.clusters) == (100, 20)


def test_the_order_of_values_does_not_matter():
    random = np.random.default_rng(1)
    values, labels, order = random.exponential(size=60), random.integers(15, size=60), random.permutation(60)
    assert mean_interval(values, list(labels)) == mean_interval(values[order], list(labels[order]))


def test_a_skewed_sample_reaches_further_on_its_long_side():
    found = mean_interval([4.0] * 198 + [1.0] * 2)
    assert found.mean - found.ci[0] > 1.05 * (found.ci[1] - found.mean)


def test_edge_cases():
    assert mean_interval([4.0]).ci is None
    assert mean_interval([4.0, 2.0], ["a", "a"]).ci is None
    assert mean_interval([4.0, 4.0]).ci == (4, 4)
    assert mean_interval([5.0, 2.0], within=(1, 5)).ci == (1, 5)
    for unusable in ([], [1.0, float("nan")]):
        with pytest.raises(ValueError, match="at least one value"):
            mean_interval(unusable)


def test_a_large_sample_needs_little_memory():
    values = np.random.default_rng(2).normal(size=100_000)
    tracemalloc.start()
    low, high = mean_interval(values).ci
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert high - low == pytest.approx(2 * 1.96 / np.sqrt(len(values)), rel=0.06)
    assert peak_bytes < 20e6
