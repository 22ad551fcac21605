"""The offset between sound and picture, from attacks in the sound against sudden events in the picture."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.defects.series import apart, greatest_before, greatest_near, quantile, runs
from cineeval.measure.sound import SILENCE_RMS, STEP_S, Soundtrack
from cineeval.measure.timeline import Timeline

Times = NDArray[np.float64]

MAX_OFFSET_S = 1.0
MATCH_S = 0.03  # events this close coincide; at a low frame rate, half a frame serves
CALM_S = 0.15  # an event stands out from this much of what came before it
ATTACK_RATIO = 5  # of power: 7 dB
ATTACK_S = 0.02  # how long the sound may take to rise
SUDDEN_RATIO = 2  # of the picture's change
SUDDEN_LEVELS = 0.15  # and the least change that is not noise
GLINT_PARTS, GLINT_LEVELS = 4, 10  # a part of a 4x4 grid that brightens this much has lit up, not moved

MIN_MATCHES = 3
MIN_MATCHED_SHARE = 0.6  # of the sounds or of the sights, whichever are fewer
# That unrelated events would line up as well at some offset: for sound that is on time, and for sound that is
# not, which can fail a video.
MAX_CHANCE = (0.01, 0.003)
ON_TIME_S = 0.1
_CHUNK_FRAMES = 1024


@dataclass(frozen=True)
class _Reading:
    log_chance: float
    offset_s: float | None  # None: a steady beat fits two offsets alike


def find_sync_offset(soundtrack: Soundtrack, timeline: Timeline) -> float | None:
    """Seconds by which the sound is late, or None unless the events leave little doubt."""
    heard = _attacks(soundtrack)
    if len(heard) < MIN_MATCHES:
        return None
    tolerance_s, duration_s = max(MATCH_S, 0.5 / timeline.fps), float(timeline.times_s[-1])
    sights = (_starts(timeline), _glints(timeline), _impacts(timeline))
    readings = [_line_up(heard, seen, tolerance_s, duration_s) for seen in sights]
    best = min(readings, key=lambda reading: reading.log_chance)
    is_off = best.offset_s is not None and abs(best.offset_s) > ON_TIME_S
    return best.offset_s if best.log_chance < math.log(MAX_CHANCE[is_off]) else None


def _attacks(soundtrack: Soundtrack) -> Times:
    rise, calm = round(ATTACK_S / STEP_S), round(CALM_S / STEP_S)
    is_attack = np.zeros(len(soundtrack.power), np.bool_)
    for power in (soundtrack.power, soundtrack.treble_power):
        before = np.maximum(greatest_before(power, calm)[:-rise], power.mean() / ATTACK_RATIO)
        is_attack[rise:] |= power[rise:] > ATTACK_RATIO * before
    is_attack &= soundtrack.power > SILENCE_RMS**2
    return np.array([start * STEP_S for start, _ in runs(is_attack, calm)])


def _starts(timeline: Timeline) -> Times:
    """When something appears, lights up, cuts or sets off."""
    frames, calm = timeline.frames, max(2, timeline.frames_in(CALM_S))
    is_sudden = np.zeros(len(timeline), np.bool_)
    for change in (frames.difference, frames.residual):
        is_sudden |= change > SUDDEN_RATIO * greatest_before(change, calm) + SUDDEN_LEVELS
    is_sudden[:2] = False
    starts: list[int] = []
    for frame, _ in runs(is_sudden, calm - 1):
        # The end of a flash puts back what was there, and makes no sound of its own.
        is_return = (
            starts
            and timeline.times_s[frame] - timeline.times_s[starts[-1]] < MAX_OFFSET_S
            and frames.mean[frame] < frames.mean[frame - 1]
            and apart(frames.luma[frame], frames.luma[starts[-1] - 1]).mean() < frames.difference[frame] / 2
        )
        if not is_return:
            starts.append(frame)
    return timeline.times_s[starts]


def _glints(timeline: Timeline) -> Times:
    """When some part lights up, which motion in the rest of the picture can hide from `_starts`."""
    luma, calm = timeline.frames.luma, max(2, timeline.frames_in(CALM_S))
    parts = luma
    for axis in (1, 2):
        edges = np.arange(GLINT_PARTS) * luma.shape[axis] // GLINT_PARTS
        parts = np.add.reduceat(parts, edges, axis, np.int32)
    rises = np.diff(parts.reshape(len(luma), -1), axis=0) * np.float32(GLINT_PARTS**2 / luma[0].size)
    rise = np.r_[np.float32(0), rises.max(axis=1)]
    is_sudden = rise > SUDDEN_RATIO * greatest_before(rise, calm) + GLINT_LEVELS
    return timeline.times_s[[frame for frame, _ in runs(is_sudden, calm - 1)]]


def _impacts(timeline: Timeline) -> Times:
    """When steady motion stops dead or rebounds."""
    luma, change = timeline.frames.luma, timeline.frames.difference
    calm = max(2, timeline.frames_in(CALM_S))
    across = np.zeros(len(luma), np.float32)  # the change from the frame before each to the frame after it
    for first in range(0, len(luma) - 2, _CHUNK_FRAMES):
        chunk = luma[first : first + _CHUNK_FRAMES + 2]
        across[first + 1 : first + len(chunk) - 1] = apart(chunk[2:], chunk[:-2]).sum(
            axis=(1, 2), dtype=np.uint32
        )
    across /= luma[0].size
    approach = np.minimum(change, np.roll(change, 1))
    departure = greatest_before(change[::-1], calm)[::-1]
    is_moving = approach > np.maximum(SUDDEN_LEVELS, 0.5 * greatest_near(change, calm))
    is_impact = is_moving & ((SUDDEN_RATIO * departure < approach) | (across < 0.8 * approach))
    is_impact[-2:] = False
    return timeline.times_s[[frame for frame, _ in runs(is_impact, calm - 1)]]


def _line_up(heard: Times, seen: Times, tolerance_s: float, duration_s: float) -> _Reading:
    """The offset at which most events coincide."""
    near = zip(*np.searchsorted(heard, (seen - MAX_OFFSET_S, seen + MAX_OFFSET_S)), seen, strict=True)
    lags = np.sort(np.concatenate([np.empty(0), *(heard[first:end] - time_s for first, end, time_s in near)]))
    if len(lags) < MIN_MATCHES:
        return _Reading(0, None)
    votes = np.searchsorted(lags, lags + 2 * tolerance_s, side="right") - np.arange(len(lags))
    # A steady beat fits again one beat later, give or take an event at either end. The nearest is likeliest.
    is_tied = votes >= max(MIN_MATCHES, min(votes.max() - 1, 0.9 * votes.max()))
    best = int(votes.argmax())
    nearest = int(np.where(is_tied, abs(lags + tolerance_s), np.inf).argmin())
    if is_tied.any() and abs(lags[nearest]) < abs(lags[best]) / 2:
        best = nearest
    matches = int(votes[best])
    offset_s = quantile(lags[best : best + matches], 0.5)
    fewer, more = sorted((len(heard), len(seen)))
    if matches < max(MIN_MATCHES, MIN_MATCHED_SHARE * fewer):
        return _Reading(0, None)
    rivals = lags[(votes >= matches) & (abs(lags - lags[best]) > 3 * tolerance_s)]
    is_ambiguous = (abs(rivals) < 2 * abs(offset_s)).any()
    # The ways to choose the matches, times the chance of each, times the offsets that were tried.
    log_chance = (
        math.log(math.comb(fewer, min(matches, fewer)))
        + matches * math.log(min(1, 2 * tolerance_s * more / duration_s))
        + math.log(MAX_OFFSET_S / tolerance_s)
    )
    return _Reading(log_chance, None if is_ambiguous else round(offset_s, 3))
