"""Faults of the soundtrack: clipping and dropouts."""

from dataclasses import replace

import numpy as np

from cineeval.measure.analysis import Defect, Severity
from cineeval.measure.defects.series import quantile, runs
from cineeval.measure.sound import (
    AUDIBLE_RMS,
    CEILING,
    SHOULDER,
    STEP_S,
    WINDOW_STEPS,
    Soundtrack,
    window_means,
)

# Unclipped sound grows rarer towards full scale. Clipping piles samples up there, above the shoulder's count.
CLIPPED_SHARE = 0.03  # of a window's samples; fewer are a peak or two
SINE_TOLERANCE = 0.07  # a pure tone also lingers at its peaks, in shares that its power predicts this closely
CLIPPING_BRIDGE_S = 0.3  # loud syllables and beats this close together are one fault
MAJOR_CLIPPING_S = 0.25  # of clipped windows; less is a single crack
MAJOR_CLIPPED_SHARE = 0.12  # of all its samples: loud music is clipped too, but only on the beat

DROP = 10 ** (-30 / 20)  # the sound falls by 30 dB, and comes back, ...
EDGE_S = 0.03  # ... this quickly, which no room allows but a codec's smearing does
DROPOUT_S = (0.03, 2.0)  # shorter is a click; longer is a passage without sound
SUSTAINED_S = 0.25  # the sound must have been continuous: gaps between beeps are no fault
CUT_OFF_SHARE = 0.2  # of its recent peak is left as it goes; a word or a note has died away further
MAJOR_DROPOUT_S = 0.1  # loses a syllable
MAJOR_DROPOUT_LEVEL = 0.4  # of the track's RMS; fainter sound is also cut off by a noise gate, on purpose
# After a fault the sound carries on, within this factor of its level. A hush before a hit leads to more.
RESUMES_RATIO = 2.5
RESTS = 3  # this many gaps of one length are rests in music


def find_sound_defects(soundtrack: Soundtrack) -> list[Defect]:
    return sorted(_clipping(soundtrack) + _dropouts(soundtrack), key=lambda defect: defect.start_time)


def _clipping(soundtrack: Soundtrack) -> list[Defect]:
    window_s, duration_s = WINDOW_STEPS * STEP_S, len(soundtrack.power) * STEP_S
    ceiling, shoulder = window_means(soundtrack.at_ceiling), window_means(soundtrack.at_shoulder)
    amplitude = np.clip(np.sqrt(2 * window_means(soundtrack.power)), CEILING, 1)
    sine_ceiling, sine_above = (np.arccos(level / amplitude) * 2 / np.pi for level in (CEILING, SHOULDER))
    is_sine = abs(ceiling - sine_ceiling) + abs(shoulder + sine_ceiling - sine_above) < SINE_TOLERANCE
    clipped = (ceiling >= CLIPPED_SHARE) & (ceiling > shoulder) & ~is_sine
    return [
        Defect(
            "clipping",
            round(start * window_s, 3),
            round(min(end * window_s, duration_s), 3),
            "major"
            if clipped[start:end].sum() * window_s >= MAJOR_CLIPPING_S
            and ceiling[start:end].mean() >= MAJOR_CLIPPED_SHARE
            else "minor",
        )
        for start, end in runs(clipped, round(CLIPPING_BRIDGE_S / window_s))
    ]


def _dropouts(soundtrack: Soundtrack) -> list[Defect]:
    level, rms = np.sqrt(soundtrack.power), np.sqrt(soundtrack.power.mean())
    edge, sustained = round(EDGE_S / STEP_S), round(SUSTAINED_S / STEP_S)
    # Codecs leave a little noise in a hole, so it need not be digital silence.
    quiet = level < min(DROP * rms, 5 * AUDIBLE_RMS)
    gaps = [(start, end) for start, end in runs(quiet, 1) if end - start >= round(DROPOUT_S[0] / STEP_S)]
    found = []
    for index, (start, end) in enumerate(gaps):
        length_s = (end - start) * STEP_S
        before_s = (start - (gaps[index - 1][1] if index else 0)) * STEP_S
        after_s = ((gaps[index + 1][0] if index + 1 < len(gaps) else len(level)) - end) * STEP_S
        if (
            length_s > min(DROPOUT_S[1], before_s + after_s)
            or max(before_s, after_s) < SUSTAINED_S
            or min(before_s, after_s) < 2 * EDGE_S
        ):
            continue
        before, after = level[max(0, start - sustained) : start][::-1], level[end : end + sustained]
        is_cut_off = all(side[:edge].max() > CUT_OFF_SHARE * side.max() for side in (before, after))
        around = min(before[:edge].max(), after[:edge].max())
        if is_cut_off and around > AUDIBLE_RMS and quantile(level[start:end], 0.5) < DROP * around:
            softer, louder = sorted(np.square(side).mean() for side in (before, after))
            resumes = louder <= RESUMES_RATIO**2 * softer
            is_major = length_s >= MAJOR_DROPOUT_S and around >= MAJOR_DROPOUT_LEVEL * rms and resumes
            severity: Severity = "major" if is_major else "minor"
            found.append(Defect("dropout", round(start * STEP_S, 3), round(end * STEP_S, 3), severity))
    return _without_rests(found)


def _without_rests(dropouts: list[Defect]) -> list[Defect]:
    """The same, with those that recur at one length made minor."""
    lengths_s = np.array([dropout.end_time - dropout.start_time for dropout in dropouts])
    ordered_s = np.sort(lengths_s)
    alike = np.searchsorted(ordered_s, lengths_s + EDGE_S) - np.searchsorted(ordered_s, lengths_s - EDGE_S)
    return [
        replace(dropout, severity="minor") if count >= RESTS else dropout
        for dropout, count in zip(dropouts, alike, strict=True)
    ]
