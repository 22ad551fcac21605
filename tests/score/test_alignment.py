from itertools import accumulate, combinations, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cineeval.score.plan import alignment
from cineeval.score.plan.alignment import align
from cineeval.score.screening import Screening
from tests.builders import analysis, brief, shot, shots


def timed(*durations, moves=None):
    spans = pairwise([0, *accumulate(durations)])
    return [
        {"start_time": start, "end_time": end, "moves": [moves[index]] if moves else []}
        for index, (start, end) in enumerate(spans)
    ]


def moving(*moves, length=4):
    return [shot(index * length, (index + 1) * length, move=move) for index, move in enumerate(moves)]


def aligned(plan, detected):
    return [(match.planned, match.detected) for match in align(brief(plan=plan).plan, detected)]


ONE_TO_ONE = [([1], [1]), ([2], [2]), ([3], [3])]


@pytest.mark.parametrize(
    ("plan", "detected", "expected"),
    [
        pytest.param([], shots(2, 2), [], id="no plan"),
        pytest.param(timed(4, 3, 3), shots(2.7, 2.8, 4.5), ONE_TO_ONE, id="loose timing"),
        pytest.param(timed(5, 5, 5), shots(1.5, 1.5, 2), ONE_TO_ONE, id="played faster"),
        pytest.param(timed(4, 4, 4), shots(4, 8), [([1], [1]), ([2, 3], [2])], id="merged"),
        pytest.param(timed(4, 4, 4), shots(4, 4), [([1], [1]), ([2], [2]), ([3], [])], id="cut short"),
        pytest.param(timed(4, 4, 4), shots(4, 2, 2, 4), [([1], [1]), ([2], [2, 3]), ([3], [4])], id="split"),
        pytest.param(timed(4, 4), shots(4, 4, 3), [([1], [1]), ([2], [2]), ([], [3])], id="runs on"),
        pytest.param([{}, {}, {}], shots(9), [([1, 2, 3], [1])], id="never cut"),
        pytest.param([{}], shots(2, 2), [([1], [1, 2])], id="one take cut in two"),
        pytest.param(
            timed(4, 4, 4, moves=["left", "in", "up"]),
            moving("left", "up"),
            [([1], [1]), ([2], []), ([3], [2])],
            id="middle dropped",
        ),
        pytest.param(
            [{"moves": ["left"]}, {"moves": ["up"]}],
            moving("left", "static", "up"),
            [([1], [1]), ([], [2]), ([2], [3])],
            id="extra, without times",
        ),
        pytest.param(
            [{"moves": [move]} for move in ("left", "in", "up")],
            moving("in", "static", "down"),
            ONE_TO_ONE,
            id="wrong shots are not missing shots",
        ),
        pytest.param(
            [{"start_time": 0}, {"start_time": 4}, {"start_time": 8}],
            shots(8, 4),
            [([1, 2], [1]), ([3], [2])],
            id="start times only",
        ),
    ],
)
def test_alignment(plan, detected, expected):
    assert aligned(plan, detected) == expected


lengths = st.lists(st.integers(1, 6), min_size=1, max_size=6)
times = st.none() | st.floats(0, 30)
any_plan = st.lists(st.fixed_dictionaries({"start_time": times, "end_time": times}), min_size=1, max_size=8)


@given(any_plan, lengths)
def test_every_shot_is_placed_once_and_in_order_whatever_the_times(plan, durations):
    matches = aligned(plan, shots(*durations))
    assert [number for planned, _ in matches for number in planned] == list(range(1, len(plan) + 1))
    assert [number for _, found in matches for number in found] == list(range(1, len(durations) + 1))


@given(lengths, lengths)
def test_pairing_is_the_best_of_all_orderly_pairings(planned, found):
    plan = brief(plan=timed(*planned)).plan
    spans, detected = alignment.planned_spans(plan), alignment._Detected(shots(*found))
    points = [detected.points(each, span, slice(None)) for each, span in zip(plan, spans, strict=True)]
    best = max(
        sum(points[row][column] for row, column in zip(rows, columns, strict=True))
        for size in range(1, 7)
        for rows in combinations(range(len(planned)), size)
        for columns in combinations(range(len(found)), size)
    )
    total, pairs = alignment._best_pairs(plan, spans, detected)
    assert total == best == sum(points[row][column] for row, column in pairs)


def test_one_missed_cut_among_thousands_disturbs_no_other_shot():
    durations = [1 + index % 5 for index in range(2000)]
    found = [*durations[:1200], durations[1200] + durations[1201], *durations[1202:]]
    matches = aligned(timed(*durations), shots(*found))
    assert [match for match in matches if len(match[0]) != len(match[1])] == [([1201, 1202], [1201])]


def test_a_segment_gets_its_own_part_of_the_plan():
    screening = Screening(analysis(shots(20, 40)), brief(plan=timed(20, 20, 20, 20)))
    parts = [[each.number for each in screening.planned_in(span)] for span in pairwise([0, 20, 40, 60])]
    assert parts == [[1], [2], [3, 4]]
