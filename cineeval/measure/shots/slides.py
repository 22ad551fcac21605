"""Slides: one picture pushes another out, moves over it or off it, or grows or shrinks in front of it.

Flow takes these for a pan or a zoom. But each frame of one is the two pictures side by side, so it is
compared with every such layout of the frames before and after a burst of change.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from cineeval.measure.shots.cutting import TransitionFrames
from cineeval.measure.shots.pictures import CROSSING_S, SAME_LIKENESS, Pictures, halved
from cineeval.measure.timeline import Bytes, Floats, Indices, Timeline

# A burst is followed this far to either side of its height, or the second far if it has not fallen by then.
BURST_REACHES_S = (1, 2.2)
# At its height a slide changes this share of the contrast a step, and this many times what either shot does.
MIN_CHANGE_SHARE, BURST_RATIO = 0.1, 1.5
# A burst ends at this share of its height over the shot's own change.
BURST_END_SHARE = 0.12
# With less of the other's contrast than this, one end is a blank that something enters or leaves.
MIN_CONTRAST_SHARE = 0.15
# Layouts are tried at this many stages, each about a pixel of a halved thumbnail from the last.
STAGES = 32
# This many frames must show this share of each picture at least.
MIN_MIDDLE_FRAMES, MIDDLE_SHARE = 2, 0.2
# They never go back, and no step goes more than this share of the way.
MAX_ADVANCE_SHARE = 0.4
# What the layout leaves unexplained in those frames, as a share of what the nearer picture alone leaves.
MAX_ROUGH_MISFIT, MAX_MISFIT = 0.7, 0.4
# Shots in motion fit less well, and then one must move behind a plain seam.
MAX_MOVING_MISFIT = 0.6
# Where two pictures meet, tones step this many times more than within them. A pan of one frame has no seam.
MIN_SEAM_RATIO = 2.8
# A fainter seam will do between pictures whose colours lie this many levels apart.
FAINT_SEAM_RATIO, NEW_COLOURS_LEVELS = 1.7, 12
SEAM_REACH_PX = 2.5  # how far from the layout's seam the frame's may lie
# A whip pan leaves under this share of the sharpness, and an edge in its blur is no seam.
BLURRED_SHARE = 0.5
# An eased slide starts and ends too slowly for the layouts to show, for this share of its length.
EASED_END_SHARE = 0.15

# How many of the ways of `_layouts` move a picture sideways, and how many have a straight seam.
# These take the four directions in turn.
_MOVING, _SIDEWAYS = 12, 16


def find_slides(
    timeline: Timeline, pictures: Pictures, first_frame: int, end_frame: int
) -> list[TransitionFrames]:
    """The slides in a run of frames that holds no fade."""
    slides: list[TransitionFrames] = []
    span = timeline.frames_in(CROSSING_S / 2)
    for first, last in _bursts(timeline, first_frame, end_frame):
        least, most = sorted(timeline.frames.std[[first, last]].tolist())
        if least < MIN_CONTRAST_SHARE * most or pictures.edge_correlation(first, last) > SAME_LIKENESS:
            continue
        slide = _slide_between(timeline, first, last)
        if (
            slide
            and not (slides and slide.overlaps(slides[-1]))
            and pictures.is_replaced(slide.start_frame - 1, slide.end_frame, span)
        ):
            slides.append(slide)
    return slides


def _bursts(timeline: Timeline, first_frame: int, end_frame: int) -> Iterator[tuple[int, int]]:
    """The last frame before, and the first after, each run of steps that change far more than the rest."""
    steps = timeline.frames.difference[first_frame + 1 : end_frame]
    if len(steps) <= MIN_MIDDLE_FRAMES:
        return
    # The second largest of four, so that neither a cut nor a repeated frame makes or breaks a burst.
    change = np.sort(sliding_window_view(np.pad(steps, (2, 1), mode="edge"), 4))[:, 2]
    reaches = [timeline.frames_in(reach_s) for reach_s in BURST_REACHES_S]
    near = max(1, reaches[0] // 4)
    is_peak = sliding_window_view(np.pad(change, near), 2 * near + 1).argmax(axis=1) == near
    is_peak &= change > MIN_CHANGE_SHARE * timeline.frames.std[first_frame + 1 : end_frame]
    for peak in np.flatnonzero(is_peak).tolist():
        sides = [_down_from(side, reaches) for side in (change[peak::-1], change[peak:])]
        if change[peak] > BURST_RATIO * max(side.min() for side in sides):
            before, after = (
                int((side <= side.min() + BURST_END_SHARE * (change[peak] - side.min())).argmax())
                for side in sides
            )
            yield first_frame + peak - before, first_frame + peak + after + 1


def _down_from(side: Floats, reaches: list[int]) -> Floats:
    """The steps that lead away from a peak. An even slide may have its peak at either end."""
    near, far = (side[:reach] for reach in reaches)
    return near if side[0] > BURST_RATIO * near.min() else far


def _slide_between(timeline: Timeline, earliest: int, latest: int) -> TransitionFrames | None:
    first, last = earliest, latest
    # The shots move too, so the fit is made again from frames nearer to the slide.
    for max_misfit in MAX_ROUGH_MISFIT, MAX_MOVING_MISFIT:
        greys = timeline.frames.luma[first : last + 1]
        way, stages, misfit = _fit(halved(greys))
        if misfit > max_misfit:
            return None
        middle = int(np.abs(stages - STAGES / 2).argmin())
        start = first + int(np.flatnonzero(stages[:middle] <= 1)[-1])
        end = first + middle + int((stages[middle:] >= STAGES - 1).argmax())
        margin = round(EASED_END_SHARE * (end - start))
        first, last = max(start - margin, earliest), min(end + margin, latest)
    is_middle = _is_middle(stages)
    if misfit > MAX_MISFIT and way >= _MOVING:
        return None
    if way < _SIDEWAYS:
        sharpness = timeline.frames.sharpness[first : last + 1]
        is_whip_pan = np.median(sharpness) < BLURRED_SHARE * sharpness[[0, -1]].min()
        # Light that spreads over a scene changes its colours too, and moves nothing.
        is_new_scene = way < _MOVING and misfit <= MAX_MISFIT and _colours_change(timeline, first, last)
        seam_ratio = _seam_ratio(np.rot90(greys[is_middle], way, (1, 2)), stages[is_middle])
        if is_whip_pan or seam_ratio < (FAINT_SEAM_RATIO if is_new_scene else MIN_SEAM_RATIO):
            return None
    return TransitionFrames(first + 1, last, "other")


def _fit(greys: Floats) -> tuple[int, Indices, float]:
    """The way that best leads from the first frame to the last, each frame's stage on it, and the misfit."""
    rows = (greys - greys.mean()).reshape(len(greys), -1)
    layouts = rows[[0, -1]].take(_layouts(*greys.shape[1:]))
    errors = np.vecdot(layouts, layouts)[..., None] - 2 * (layouts @ rows.T) + np.vecdot(rows, rows)
    way = int(errors.min(axis=1).sum(axis=1).argmin())
    stages = errors[way].argmin(axis=0)
    stages[0], stages[-1] = 0, STAGES
    is_middle, advances = _is_middle(stages), np.diff(stages)
    inside = advances[is_middle[1:] | is_middle[:-1]]
    if (
        len(set(stages[is_middle])) < MIN_MIDDLE_FRAMES
        or inside.min() < -1
        or inside.max() > MAX_ADVANCE_SHARE * STAGES
    ):
        return way, stages, np.inf
    middles = errors[way][:, is_middle]
    return way, stages, float(middles.min(axis=0).sum() / (middles[[0, -1]].min(axis=0).sum() + 1))


def _is_middle(stages: Indices) -> NDArray[np.bool_]:
    return np.asarray(np.minimum(stages, STAGES - stages) >= MIDDLE_SHARE * STAGES)


def _colours_change(timeline: Timeline, first: int, last: int) -> bool:
    old, new = np.sort(timeline.frames.chroma[[first, last]].reshape(2, 2, -1)).astype(np.float32)
    return bool(np.abs(new - old).mean(axis=1).sum() > NEW_COLOURS_LEVELS)


def _seam_ratio(greys: Bytes, stages: Indices) -> float:
    """In a leftward slide, the step in tone that most rows take at the seam, over that elsewhere."""
    steps = np.median(np.abs(greys[..., 2:].astype(np.float32) - greys[..., :-2]), axis=1) + 1
    seams = (1 - stages[:, None] / STAGES) * greys.shape[2] - 1.5
    is_near = np.abs(np.arange(steps.shape[1]) - seams) <= SEAM_REACH_PX
    return float(np.median((steps * is_near).max(axis=1) / np.median(steps, axis=1)))


@cache
def _layouts(height: int, width: int) -> Indices:
    """(ways, stages, pixels): where each pixel comes from, in the old picture followed by the new."""
    pair = np.arange(2 * height * width).reshape(2, height, width)
    shares = np.arange(STAGES + 1) / STAGES
    ways = []
    # A push, a cover, an uncover and a straight wipe.
    for old_moves, new_moves in (1, 1), (0, 1), (1, 0), (0, 0):
        for quarter_turns in range(4):
            turned = np.rot90(pair, quarter_turns, (1, 2))
            side = turned.shape[2]
            gone, columns = np.rint(shares * side).astype(int)[:, None], np.arange(side)
            is_new = columns >= side - gone
            sources = columns + np.where(is_new, new_moves * (gone - side), old_moves * gone)
            ways.append(np.rot90(turned[is_new.astype(int), :, sources].mT, -quarter_turns, (1, 2)))
    # The new picture grows from the centre, or the old one shrinks into it.
    scales = np.maximum(shares, 1e-3)[:, None]
    down, across = (
        np.floor((np.arange(side) + 0.5 - side / 2) / scales + side / 2).astype(int)
        for side in (height, width)
    )
    is_inside = ((down >= 0) & (down < height))[:, :, None] & ((across >= 0) & (across < width))[:, None]
    scaled = pair[:, down.clip(0, height - 1)[:, :, None], across.clip(0, width - 1)[:, None]]
    ways += [np.where(is_inside, scaled[1], pair[0]), np.where(is_inside, scaled[0], pair[1])[::-1]]
    return np.stack(ways).reshape(len(ways), len(shares), -1)
