import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cineeval.measure.defects.series import greatest_near, runs


@given(st.lists(st.integers(0, 9), min_size=1, max_size=12), st.integers(1, 14))
def test_greatest_near_is_the_obvious_loop(values, reach):
    expected = [
        max(values[max(0, at - reach) : at] + values[at + 1 : at + 1 + reach], default=0)
        for at in range(len(values))
    ]
    assert greatest_near(np.array(values), reach).tolist() == expected


def test_runs_bridge_only_short_gaps():
    marked = np.array([mark == "x" for mark in "x.xx..x"])
    assert runs(marked) == [(0, 1), (2, 4), (6, 7)]
    assert runs(marked, 1) == [(0, 4), (6, 7)]
    assert runs(marked & False) == []
