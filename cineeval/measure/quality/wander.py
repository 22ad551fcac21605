"""How far the tone of a shot wanders from its opening, leaving out what travel or one event explains."""

from dataclasses import dataclass
from math import hypot

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.defects.series import quantile
from cineeval.measure.quality.tone import DETAIL, LIGHT, cells_of, relit, size_of, tones
from cineeval.measure.shots.cutting import ShotFrames
from cineeval.measure.timeline import SHIFT_X, SHIFT_Y, ZOOM, Floats, Indices, Timeline

UNIT_LEVELS = 30  # a drift of 1: plain when the two ends are put side by side
MIN_SHOT_S = 2.5
SAMPLE_S = 0.5
MAX_SAMPLES = 512  # a longer shot is sampled more thinly
# A door opens, or a lamp is turned up, in a fifth of a shot, within these limits. Drift goes on all through.
EVENT_SHARE, EVENT_S = 0.2, (1.0, 3.0)
# Where the layout does not hold from one sample to the next, what is shown changes, and the tone with it.
# Drift counts for nothing at the first figure, and in full at the second. It seldom comes in a short shot.
HOLD, SHORT_SHOT_HOLD, SHORT_SHOT_S = (0.2, 0.5), (0.8, 0.9), 8.0
SCENE_CHANGE_HOLD = (0.4, 0.8)  # likewise for one step, as a share of the usual hold
TRAVEL_WEIGHT = 2 / 3  # once nothing of the opening view is left
DIMMING_WEIGHT = 0.5  # dusk and slow fades darken a picture too


@dataclass(frozen=True)
class Wander:
    """Of one shot."""

    frame: Indices  # evenly spaced
    drift: Floats  # at each of those
    amount: float  # where it settles


def measure_wander(timeline: Timeline, shot: ShotFrames) -> Wander | None:
    """None if the shot is too short to tell."""
    frames, first, last = timeline.frames, shot.clear_start_frame, shot.clear_end_frame - 1
    duration_s = float(timeline.times_s[last + 1] - timeline.times_s[first])
    count = min(round(duration_s / SAMPLE_S), MAX_SAMPLES, last - first)
    if duration_s < MIN_SHOT_S or count < 4:
        return None
    which = first + np.arange(count + 1) * (last - first) // count
    cells, sharpness = cells_of(frames, which), frames.sharpness[which]
    travel = np.add.reduceat(frames.motion[first + 1 : last + 1], which[:-1] - first)
    stays, was_there = _shared_views(travel, *cells.shape[2:])
    tone = tones(cells, sharpness)
    whole = np.diff(tone, axis=0)
    # What comes into view may look different with good reason, so the same is asked of what stays in view.
    in_view = tones(cells[1:], sharpness[1:], was_there) - tones(cells[:-1], sharpness[:-1], stays)
    holds = _layout_holds(cells[:, LIGHT])
    hold = quantile(holds, 0.5)
    in_view *= np.interp(holds / max(hold, 1e-3), SCENE_CHANGE_HOLD, (0, 1))[:, None]
    event = max(1, round(np.clip(EVENT_SHARE * duration_s, *EVENT_S) * count / duration_s))
    courses = [_course(tone[0], steps) for steps in (whole, in_view)]
    amount = min(
        *(_settled(course) for course in courses),
        *(_settled(_course(tone[0], _without_event(steps, event))) for steps in (whole, in_view)),
    )
    opening_left = _shared_views(travel.sum(axis=0, keepdims=True), *cells.shape[2:])
    amount *= TRAVEL_WEIGHT + (1 - TRAVEL_WEIGHT) * float(min(view.mean() for view in opening_left))
    drift = courses[0] * amount / (_settled(courses[0]) + 1e-6)
    trust = float(np.interp(hold, SHORT_SHOT_HOLD if duration_s < SHORT_SHOT_S else HOLD, (0, 1)))
    return Wander(which, np.asarray(drift * trust, np.float32), amount * trust)


def _shared_views(travel: Floats, rows: int, columns: int) -> tuple[Floats, Floats]:
    """For each step, how much of each cell is still in view after it, and how much was in view before."""
    growth, diagonal = np.exp(travel[:, ZOOM, None]), hypot(rows, columns)

    def inside(side: int, shift: Floats, scale: Floats) -> NDArray[np.floating]:
        place = (np.arange(side, dtype=np.float32) + (1 - side) / 2) * scale + shift * diagonal
        return np.asarray(np.clip((side / 2 - abs(place)) / scale + 0.5, 0, 1))

    def view(shift: Floats, scale: Floats) -> Floats:
        down, across = (
            inside(rows, shift[:, SHIFT_Y, None], scale),
            inside(columns, shift[:, SHIFT_X, None], scale),
        )
        return np.asarray(down[:, :, None] * across[:, None], np.float32)

    return view(travel, growth), view(-travel * np.reciprocal(growth), np.reciprocal(growth))


def _without_event(steps: Floats, length: int) -> Floats:
    """The steps, with the stretch that changes most replaced by the mean of the others."""
    totals = np.cumsum(np.pad(steps, ((1, 0), (0, 0))), axis=0)
    stretches = totals[length:] - totals[:-length]
    start = int(size_of(stretches).argmax())
    evened = steps.copy()
    evened[start : start + length] = (totals[-1] - stretches[start]) / (len(steps) - length)
    return evened


def _course(opening: Floats, steps: Floats) -> Floats:
    """The drift at each sample."""
    path = np.cumsum(np.pad(steps, ((1, 0), (0, 0))), axis=0)
    change = path - path[: max(1, len(path) // 10)].mean(axis=0)
    gain = np.clip(1 + change[:, LIGHT] / (opening[LIGHT] + 1), 0.1, 1)
    change -= (1 - DIMMING_WEIGHT) * (relit(opening, gain) - opening)
    change[:, DETAIL] = np.minimum(change[:, DETAIL], 0)  # more detail is no fault
    return size_of(change / UNIT_LEVELS)


def _settled(course: Floats) -> float:
    return quantile(course[-max(1, len(course) // 6) :], 0.5)


def _layout_holds(light: Floats) -> Floats:
    """The correlation of the edges in one sample with those in the next."""
    edges = np.hstack([np.diff(light, axis=axis).reshape(len(light), -1) for axis in (1, 2)])
    edges /= np.sqrt(np.square(edges).sum(axis=1, keepdims=True) + 1)
    return np.asarray((edges[1:] * edges[:-1]).sum(axis=1))
