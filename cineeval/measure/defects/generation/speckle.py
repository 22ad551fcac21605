"""Telling formless speckle from a picture, and from a textured surface."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.defects.frames import quartered
from cineeval.measure.defects.series import apart, quantile
from cineeval.measure.timeline import Floats, Frames, Timeline

FORMLESS = 0.6  # the typical step between far pixels, over what it would be with the pixels shuffled
EVEN = 0.4  # how much sixteenths of the picture differ, over the spread in one. Chance alone gives 0.2
STANDS_OUT = 4  # deviations from the mean, of a patch that is a subject
PASSING_SHIFT = 0.0003  # diagonals from one sample of the flow to the next
PASSING_AGREEMENT = 0.4  # the correlation of the flow with that a third of the picture away, ...
PASSING_SAMPLES = 4  # ... over this many samples


@dataclass(frozen=True)
class Speckle:
    """Of one look, from real pixels, since a thumbnail averages fine noise away."""

    look: int
    frame: int
    step: float  # in light, between far pixels
    colour: float  # steps in colour over those in light
    spread: float  # of the light
    is_even: bool  # no part is lighter than another, has another colour, or stands out


def find_speckle(timeline: Timeline) -> list[Speckle]:
    """The looks that have no form, but for those of a surface going by."""
    looks, found = timeline.looks, []
    green = looks.pixels[:, 1]
    near, far = (
        apart(*pair).mean(axis=(1, 2), dtype=np.float32)
        for pair in ((green[:, 1:], green[:, :-1]), (green, green[:, ::-1, ::-1]))
    )
    for look in np.flatnonzero(near > FORMLESS * far).tolist():
        reds, greens, blues = looks.pixels[look].astype(np.float32)
        light, colours = (reds + 2 * greens + blues) / 4, (reds - blues, greens - (reds + blues) / 2)
        step, frame = _typical_step(light), int(looks.frame[look])
        if step >= FORMLESS * quantile(abs(light - light[::-1, ::-1]), 0.5) and not _passes(timeline, frame):
            colour = min(map(_typical_step, colours)) / (step + 0.1)
            is_even = all(map(_is_even, (light, *colours))) and not _has_subject(timeline.frames, frame)
            found.append(Speckle(look, frame, step, colour, float(light.std()), is_even))
    return found


def frames_of(timeline: Timeline, speckles: list[Speckle]) -> NDArray[np.bool_]:
    """Marks the frames from each of these looks until the next look."""
    is_marked = np.zeros(len(timeline.looks.frame), np.bool_)
    is_marked[[each.look for each in speckles]] = True
    return np.repeat(is_marked, np.diff(timeline.looks.frame, append=len(timeline)))


def _typical_step(plane: Floats) -> float:
    return min(quantile(abs(np.diff(plane, axis=axis)), 0.5) for axis in (0, 1))


def _is_even(plane: Floats) -> bool:
    rows, columns = (side // 4 for side in plane.shape)
    parts = plane[: 4 * rows, : 4 * columns].reshape(4, rows, 4, columns)
    return bool(parts.mean(axis=(1, 3)).std() < EVEN * (parts.std(axis=(1, 3)).mean() + 0.5))


def _has_subject(frames: Frames, frame: int) -> bool:
    patches = quartered(frames.luma[frame : frame + 1])
    return bool(abs(patches - patches.mean()).max() > STANDS_OUT * patches.std() + 1)


def _passes(timeline: Timeline, frame: int) -> bool:
    """Whether the parts of the picture keep moving together, as those of noise do not."""
    flows = timeline.flows
    first = max(int(np.searchsorted(flows.frame, frame)) - 1, 1)
    shifts = flows.field[first : first + PASSING_SAMPLES, :2].astype(np.float32)
    if not len(shifts):
        return False
    shifts = shifts if shifts.shape[3] >= shifts.shape[2] else shifts.swapaxes(2, 3)
    directions = (shifts / (np.linalg.norm(shifts, axis=1, keepdims=True) + PASSING_SHIFT)).mean(axis=0)
    reach = shifts.shape[3] // 3
    return bool((directions[..., reach:] * directions[..., :-reach]).sum(axis=0).mean() > PASSING_AGREEMENT)
