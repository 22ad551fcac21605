"""Joins that are heard: a hole too short to be a dropout, or a step in a steady background."""

from collections.abc import Iterator, Sequence

import numpy as np

from cineeval.measure.analysis import Defect, Severity
from cineeval.measure.defects.generation.regular_seam import period_of
from cineeval.measure.defects.series import quantile, runs
from cineeval.measure.sound import SILENCE_RMS, STEP_S, WINDOW_STEPS, Soundtrack, window_means

HOLE_S = (0.01, 0.05)  # the silence that an encoder pads a file with, and that is left when files are joined
HOLE_DEPTH = 10 ** (-26 / 20)  # against the quietest moments round it
SUSTAINED_S = 0.2
STEP_DB = 6  # in loudness or in treble, ...
STEADY_DB = 1.5  # ... between sounds that each typically stay this close to their level ...
STEADY_S = 0.8  # ... for this long, as speech and music do not
MIN_REPEATS = 3
PERIOD_TOLERANCE_S = 0.06
CUT_REACH_S = 0.25  # sound changes at a cut as a matter of course


def find_sound_seams(soundtrack: Soundtrack, cuts_s: Sequence[float]) -> list[Defect]:
    """One alone is minor. Holes at a regular period are major."""
    holes_s, steps_s = (
        [round(time_s, 3) for time_s in found if all(abs(time_s - cut_s) > CUT_REACH_S for cut_s in cuts_s)]
        for found in (_holes(soundtrack), _steps(soundtrack))
    )
    steps_s = [time_s for time_s in steps_s if all(abs(time_s - hole_s) > CUT_REACH_S for hole_s in holes_s)]
    defects = []
    for times_s in holes_s, steps_s:
        gaps_s = np.diff(times_s)
        if len(times_s) >= MIN_REPEATS and np.ptp(gaps_s) <= PERIOD_TOLERANCE_S:
            severity: Severity = "major" if times_s is holes_s else "minor"
            defects.append(
                Defect("seam", times_s[0], times_s[-1], severity, period=period_of(np.array(times_s)))
            )
        else:
            defects += [Defect("seam", time_s, time_s, "minor") for time_s in times_s]
    return defects


def _holes(soundtrack: Soundtrack) -> Iterator[float]:
    level, sustained = np.sqrt(soundtrack.power), round(SUSTAINED_S / STEP_S)
    shortest, longest = (round(length_s / STEP_S) for length_s in HOLE_S)
    for start, end in runs(level < SILENCE_RMS):
        if shortest <= end - start <= longest and sustained < start and end + sustained < len(level):
            sides = level[start - sustained : start - 1], level[end + 1 : end + sustained]
            least = min(quantile(side, 0.1) for side in sides)
            edges = min(level[start - 2], level[end + 1])
            if quantile(level[start:end], 0.5) < HOLE_DEPTH * min(least, edges) and least > 2 * SILENCE_RMS:
                yield start * STEP_S


def _steps(soundtrack: Soundtrack) -> Iterator[float]:
    window_s = WINDOW_STEPS * STEP_S
    side = round(STEADY_S / window_s)
    powers = np.array([window_means(soundtrack.mono_power), window_means(soundtrack.treble_power)])
    level_db = 10 * np.log10(powers + 1e-12)
    # The window that holds the step belongs to neither side.
    change_db = abs(level_db[:, 2:] - level_db[:, :-2]).max(axis=0)
    for start, end in runs(change_db > STEP_DB):
        middle = start + int(change_db[start:end].argmax()) + 1
        if not side <= middle < powers.shape[1] - side:
            continue
        around = np.r_[middle - side : middle, middle + 1 : middle + side + 1]
        sides = np.sort(level_db[:, around].reshape(2, 2, side), axis=2)
        typical = sides[..., side // 2]
        is_steady = (sides[..., -2] - sides[..., 1]).max() <= 2 * STEADY_DB
        if (
            is_steady
            and np.ptp(typical, axis=1).max() > STEP_DB
            and typical[0].min() > 20 * np.log10(SILENCE_RMS)
        ):
            yield (middle + 0.5) * window_s
