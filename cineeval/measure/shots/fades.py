"""Fades: the picture sinks into black or white, and another, or the same, rises out of it."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from cineeval.measure.shots.cutting import EdgeFadeFrames, TransitionFrames
from cineeval.measure.shots.failures import MAX_BURN_S
from cineeval.measure.shots.pictures import CROSSING_S, SAME_TONES_GAP, UNRELATED_LIKENESS, Pictures
from cineeval.measure.timeline import Frames, Indices, Timeline

# A flat frame this far from grey is a colour card, and counts as a shot.
MAX_BLANK_CHROMA = 16
# A quick dip can miss its blank frame, yet leaves no more than this share of the contrast on either side.
DIP_CONTRAST_SHARE = 0.2
DIP_REACH_S = 0.75
# A ramp ends where it climbs at less than this share of its pace so far...
RAMP_END_SLOPE_SHARE = 0.4
# ...looking this far ahead, past held pictures and a moving shot's own ups and downs.
RAMP_LOOK_AHEAD_S = 0.17
MAX_RAMP_S = 6
# After this many steps a ramp's pace is known, even if pictures are held. A step this far above it is a cut.
MIN_RAMP_STEPS, CUT_IN_RAMP_RATIO = 4, 4
# Ramps shorter than this together are a flash or a dropped frame, unless the picture has changed.
MIN_FADE_S = 0.2
# Half way through a fade, every part is half way. Behind something crossing the lens the highlights lag by
# this much, or this much more of the frame is already hidden: within these levels of the blank.
UNEVEN_SHARE, HIDDEN_LEVELS = 0.3, 2


@dataclass(frozen=True)
class Fades:
    transitions: list[TransitionFrames]
    edges: list[EdgeFadeFrames]
    covered: NDArray[np.bool_]  # frames that are blank or on a ramp, whether or not they are a boundary


@dataclass(frozen=True)
class _Ramp:
    frames: int  # between the bottom and the whole picture
    is_fade: bool


def find_fades(timeline: Timeline, pictures: Pictures) -> Fades:
    count = len(timeline)
    transitions: list[TransitionFrames] = []
    edges: list[EdgeFadeFrames] = []
    covered = np.zeros(count, np.bool_)
    bottoms = _bottoms(timeline)
    for index, (first, end) in enumerate(bottoms):
        floor = bottoms[index - 1][1] if index else 0
        ceiling = bottoms[index + 1][0] if index + 1 < len(bottoms) else count
        down = _ramp(timeline, np.arange(first, floor - 1, -1))
        up = _ramp(timeline, np.arange(end - 1, ceiling))
        start, stop = first - down.frames, end + up.frames
        is_blank = timeline.is_blank[first]
        if not is_blank and not ((down.is_fade or first == 0) and (up.is_fade or end == count)):
            continue
        covered[start:stop] = True
        if first == 0 or end == count:
            # A video that leaves or reaches white so quickly is burnt, and not faded.
            is_white = timeline.frames.mean[first] > 128
            min_frames = timeline.frames_in(MAX_BURN_S) if is_white else 0
            if up.is_fade and stop >= min_frames:
                edges.append(EdgeFadeFrames(end - 1, stop, "fade_in"))
            if down.is_fade and count - start >= min_frames:
                edges.append(EdgeFadeFrames(start, first + 1, "fade_out"))
        elif _is_boundary(timeline, pictures, start - 1, stop, down, up):
            start = max(start, transitions[-1].end_frame + 1) if transitions else start
            transitions.append(
                TransitionFrames(start, stop, "fade" if down.is_fade or up.is_fade else "other")
            )
    return Fades(transitions, edges, covered)


def _is_boundary(
    timeline: Timeline, pictures: Pictures, before: int, after: int, down: _Ramp, up: _Ramp
) -> bool:
    # A flash dies away slowly, but never arrives slowly.
    if down.is_fade and up.is_fade and (down.frames + up.frames) / timeline.fps >= MIN_FADE_S:
        return True
    is_brief = (after - before) / timeline.fps <= DIP_REACH_S
    # Something that has covered the lens takes a moment more to clear it.
    span = timeline.frames_in(CROSSING_S / 2) if down.frames or up.frames else 0
    return all(
        pictures.likeness_at_any_shift(*pair) < UNRELATED_LIKENESS
        and (not is_brief or pictures.tone_gap(*pair) > SAME_TONES_GAP)
        for pair in {(before, after), (max(before - span, 0), min(after + span, len(timeline) - 1))}
    )


def _bottoms(timeline: Timeline) -> list[tuple[int, int]]:
    """Runs of blank frames, and single frames at the bottom of a deep dip in contrast."""
    std = timeline.frames.std
    is_blank = timeline.is_blank.copy()
    tints = np.abs(timeline.frames.chroma[is_blank].mean(axis=(2, 3)) - 128).max(axis=1, initial=0)
    is_blank[is_blank] = tints <= MAX_BLANK_CHROMA
    reach = timeline.frames_in(DIP_REACH_S)
    # Past either end of the video there is nothing that a dip could fall short of.
    highest = sliding_window_view(np.pad(std, reach, mode="edge"), reach + 1).max(axis=1)
    before, after = highest[:-reach].copy(), highest[reach:].copy()
    before[0], after[-1] = after[0], before[-1]
    lowest = sliding_window_view(np.pad(std, reach // 2, mode="edge"), reach // 2 * 2 + 1).argmin(axis=1)
    is_lowest = lowest == reach // 2
    is_lowest[0] = std[0] == std[: reach // 2 + 1].min()
    is_dip = is_lowest & (std < DIP_CONTRAST_SHARE * np.minimum(before, after)) & ~timeline.is_blank
    changes = np.flatnonzero(np.diff(is_blank | is_dip, prepend=False, append=False)).tolist()
    runs: list[tuple[int, int]] = []
    for first, end in zip(changes[::2], changes[1::2], strict=True):
        # Noise, or the faint start of a ramp, can lift a few frames just over the line for blank.
        if (
            runs
            and std[runs[-1][1] : first].max() < 2 * std[timeline.is_blank].max(initial=0)
            and first - runs[-1][1] < reach
        ):
            first = runs.pop()[0]
        runs.append((first, end))
    return runs


def _short_of_a_cut(frames: Frames, path: Indices) -> Indices:
    """A short shot may fade from its very first frame, and the cut into it is no part of the ramp."""
    steps = frames.residual[np.maximum(path[:-1], path[1:])]
    largest_so_far = np.maximum.accumulate(steps)[:-1]
    is_cut = steps[1:] > CUT_IN_RAMP_RATIO * np.maximum(largest_so_far, 1)
    is_cut[: MIN_RAMP_STEPS - 1] = False
    return path[: is_cut.argmax() + 2] if is_cut.any() else path


def _ramp(timeline: Timeline, path: Indices) -> _Ramp:
    """The climb from the bottom frame at the start of `path`."""
    frames = timeline.frames
    path = _short_of_a_cut(frames, path[: timeline.frames_in(MAX_RAMP_S)])
    level = float(frames.mean[path[0]])
    height = np.hypot(frames.std[path], frames.mean[path] - level) - frames.std[path[0]]
    ahead = max(2, timeline.frames_in(RAMP_LOOK_AHEAD_S))
    steps = np.arange(len(path))
    pace = height / np.maximum(steps, 1)
    next_pace = (height[np.minimum(steps + ahead, len(path) - 1)] - height) / ahead
    has_ended = (next_pace < RAMP_END_SLOPE_SHARE * pace) & (height > frames.std[path[0]] + 1)
    near_top = int(has_ended.argmax()) if has_ended.any() else len(path) - 1
    # The knee is where the climb has gained most on half its pace.
    top = int((height - pace[near_top] / 2 * steps)[: near_top + ahead + 1].argmax())
    # A step that makes half the climb at once is a cut out of the blank, whatever follows it.
    rises = np.diff(height[: top + 1])
    if top < 2 or rises.max() > 0.6 * height[top]:
        return _Ramp(int(rises.argmax()) if top else 0, is_fade=False)
    half = int(np.abs(height[: top + 1] - height[top] / 2).argmin())
    distances = np.sort(np.abs(frames.luma[path[[half, top]]].reshape(2, -1) - np.float32(level)))
    share = height[half] / height[top]
    highlight, top_highlight = distances[:, -distances.shape[1] // 50]
    is_hidden = distances <= np.array([[HIDDEN_LEVELS], [(HIDDEN_LEVELS + 1) / max(share, 0.1)]])
    hidden, top_hidden = is_hidden.mean(axis=1)
    is_fade = highlight <= (share + UNEVEN_SHARE) * top_highlight and hidden <= top_hidden + UNEVEN_SHARE
    return _Ramp(top - 1, bool(is_fade))
