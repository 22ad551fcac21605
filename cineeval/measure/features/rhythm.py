"""F3 and F4: the pace of the cutting, and the number of shots against the number asked."""

from collections.abc import Sequence
from statistics import fmean, pstdev

from cineeval.measure.analysis import Pace, Rhythm, ShotCount

# The method's bands.
FAST_UNDER_S = 2.0
REGULAR_UP_TO_S = 6.0
LONG_TAKE_OVER_S = 15.0
# The method says only "a large deviation"; at half the mean, long shots run about three times the short.
VARIABLE_OVER_STD_SHARE = 0.5


def pace_of(durations_s: Sequence[float]) -> Pace:
    if len(durations_s) == 1 or (len(durations_s) == 2 and max(durations_s) > LONG_TAKE_OVER_S):
        return "long_take"
    # Rounded, so that shots of exactly 2 s are not called fast through float error.
    mean_s = round(fmean(durations_s), 6)
    if len(durations_s) >= 3 and round(pstdev(durations_s) / mean_s, 6) > VARIABLE_OVER_STD_SHARE:
        return "variable"
    if mean_s < FAST_UNDER_S:
        return "fast"
    return "regular" if mean_s <= REGULAR_UP_TO_S else "slow"


def rhythm_of(durations_s: Sequence[float]) -> Rhythm:
    figures = (fmean(durations_s), pstdev(durations_s), min(durations_s), max(durations_s))
    mean_s, std_s, min_s, max_s = (round(figure, 4) for figure in figures)
    return Rhythm(mean=mean_s, std=std_s, min=min_s, max=max_s, pace=pace_of(durations_s))


def shot_count_score(diff: int) -> int:
    """F4: 5 for the number asked, down to 1 for five or more shots off."""
    return (5, 4, 3, 2, 2, 1)[min(abs(diff), 5)]


def count_shots(expected: int, detected: int) -> ShotCount:
    diff = abs(detected - expected)
    return ShotCount(expected=expected, detected=detected, diff=diff, score=shot_count_score(diff))
