"""Hard cuts: a step that neither motion nor light explains, that stands out, and that is not undone."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from cineeval.measure.shots.backdrop import swaps_subject
from cineeval.measure.shots.cutting import TransitionFrames
from cineeval.measure.shots.pictures import (
    CROSSING_S,
    SAME_EDGES_CORRELATION,
    SAME_LIKENESS,
    SAME_TONES_GAP,
    UNRELATED_LIKENESS,
    Pictures,
)
from cineeval.measure.timeline import Floats, Frames, Timeline

# A step is judged against this many on each side: enough to hold a real one when pictures are held for three.
NEIGHBOURS = 3
# Only a step this much above the usual neighbour, and this large against the contrast, is worth examining.
CANDIDATE_RATIO = 1.2
CANDIDATE_CONTRAST_SHARE = 0.08
# Compression alone moves a thumbnail by this much.
NOISE_LEVELS = 0.1
# A cut's step is this many times its neighbours'.
STANDS_OUT_RATIO = 2
SAME_COLOURS_RATIO = 2.75  # an impact frame or a thrown thing reaches 2, but keeps the colours
# Amid violent motion, it is enough that it is this much less alike than any of them.
STANDS_OUT_LIKENESS = 0.25
# A shared logo, caption or set can keep likeness this high across a cut. Then the colours must break too,
PARTLY_ALIKE = 0.6
COLOUR_BREAK_CORRELATION = 0.5  # the method's
# or both shots must be far more like themselves over this time, which a jump within one shot is not.
OWN_LIKENESS_S = 0.5
OTHER_CUT_SHARE = 0.8  # a step this large against the one in question ends that time
# Another view of one scene can be this alike by chance, but leaves its edges no more in place than this.
REFRAMED_LIKENESS, REFRAMED_EDGES_CORRELATION = 0.55, 0.3
# It changes the picture this many times more than the shot does in the time that a jump may skip.
REFRAMED_RATIO, SKIP_S = 1.3, 0.75
# A picture that is back within this time was only interrupted, by a flash or a glitch.
INTERRUPTION_S = 0.13
UNDOING_SHARE = 0.5  # it cannot be back unless the other steps add up to this share of the first
# Fewer frames between two different shots are a smear or an impact frame.
MIN_SHOT_FRAMES = 3
# A flash that is bright enough to wash the picture out lifts it by at least this.
FLASH_LEVELS = 40
# Frames are compared in blocks, so that a long video needs no copy of its thumbnails.
BLOCK_FRAMES = 1000


def find_cuts(timeline: Timeline, pictures: Pictures, in_fade: NDArray[np.bool_]) -> list[TransitionFrames]:
    frames = timeline.frames
    change = frames.residual + _colour_steps(frames)
    change[in_fade] = change[1:][in_fade[:-1]] = 0
    windows = sliding_window_view(np.pad(change, NEIGHBOURS), 2 * NEIGHBOURS + 1)
    around = np.sort(np.delete(windows, NEIGHBOURS, 1))
    contrast = np.maximum(frames.std, np.roll(frames.std, 1))
    is_large = change > np.maximum(
        CANDIDATE_RATIO * around[:, NEIGHBOURS], CANDIDATE_CONTRAST_SHARE * contrast
    )
    is_alone = change > STANDS_OUT_RATIO * np.maximum(around[:, -1], NOISE_LEVELS)
    # Against the second largest neighbour, since a flash or another cut may be the largest.
    stands_out = change > STANDS_OUT_RATIO * around[:, -2]
    reach = max(NEIGHBOURS, timeline.frames_in(INTERRUPTION_S))

    def is_cut(frame: int) -> bool:
        straddling = _straddling(frame, reach, len(change))
        if is_alone[frame] and swaps_subject(frames, frame, straddling):
            return True
        if not is_large[frame]:
            return False
        if not stands_out[frame] and pictures.edge_correlation(frame - 1, frame) > SAME_EDGES_CORRELATION:
            return False
        likeness = pictures.likeness_at_any_shift(frame - 1, frame)
        is_reframed = is_alone[frame] and _is_reframed(timeline, pictures, frame)
        if is_reframed or (is_alone[frame] and likeness < SAME_LIKENESS):
            # With no whip pan round it, a shift that matches so poorly is chance.
            likeness = pictures.likeness(frame - 1, frame)
        colours_break = frames.correlation[frame] < COLOUR_BREAK_CORRELATION
        if is_reframed:
            is_break = True
        elif likeness < UNRELATED_LIKENESS:
            ratio = STANDS_OUT_RATIO if colours_break else SAME_COLOURS_RATIO
            is_break = change[frame] > ratio * around[frame, -2] or _is_least_alike(
                pictures, frame, likeness, len(change)
            )
        elif likeness >= PARTLY_ALIKE or not stands_out[frame]:
            is_break = False
        elif colours_break:
            is_break = _is_least_alike(pictures, frame, likeness, len(change))
        else:
            sides = _sides(timeline, frame, OWN_LIKENESS_S)
            is_break = all(pictures.likeness(*side) - likeness > STANDS_OUT_LIKENESS for side in sides)
        back = max(UNRELATED_LIKENESS, likeness + STANDS_OUT_LIKENESS)
        undoing = (
            pair
            for pair in straddling
            if change[pair[0] + 1 : pair[1] + 1].sum() > (1 + UNDOING_SHARE) * change[frame]
        )
        if not is_break or any(pictures.likeness(*pair) > back for pair in undoing):
            return False
        return bool(is_alone[frame]) or not _is_crossed(timeline, pictures, frame)

    cuts = [frame for frame in np.flatnonzero(is_large | is_alone).tolist() if is_cut(frame)]
    return _merge_bursts(frames, cuts, reach, pictures)


def _colour_steps(frames: Frames) -> Floats:
    steps = np.zeros(len(frames.chroma), np.float32)
    for first in range(0, len(steps) - 1, BLOCK_FRAMES):
        block = frames.chroma[first : first + BLOCK_FRAMES + 1]
        apart = np.maximum(block[:-1], block[1:]) - np.minimum(block[:-1], block[1:])
        steps[first + 1 : first + len(block)] = apart.mean(axis=(1, 2, 3), dtype=np.float32)
    return steps


def _sides(timeline: Timeline, frame: int, duration_s: float) -> list[tuple[int, int]]:
    """The first and last frame of that long before a step and after it, short of any other cut."""
    span, residual = timeline.frames_in(duration_s), timeline.frames.residual
    before, after = (
        int(np.append(steps[:span] > residual[frame] * OTHER_CUT_SHARE, True).argmax())
        for steps in (residual[frame - 1 : 0 : -1], residual[frame + 1 :])
    )
    return [(frame - 1 - before, frame - 1), (frame, frame + after)]


def _is_reframed(timeline: Timeline, pictures: Pictures, frame: int) -> bool:
    """Whether a step leads to another view of the scene, which skipping ahead in the shot would not."""
    frames = timeline.frames
    return (
        UNRELATED_LIKENESS <= pictures.likeness(frame - 1, frame) < REFRAMED_LIKENESS
        and pictures.edge_correlation(frame - 1, frame) < REFRAMED_EDGES_CORRELATION
        and all(
            frames.difference[frame] > REFRAMED_RATIO * np.ptp(frames.luma[[*side]], axis=0).mean()
            for side in _sides(timeline, frame, SKIP_S)
        )
    )


def _is_least_alike(pictures: Pictures, frame: int, likeness: float, frame_count: int) -> bool:
    others = range(max(frame - NEIGHBOURS, 1), min(frame + NEIGHBOURS + 1, frame_count))
    return all(
        pictures.likeness(step - 1, step) - likeness > STANDS_OUT_LIKENESS for step in others if step != frame
    )


def _is_crossed(timeline: Timeline, pictures: Pictures, frame: int) -> bool:
    span = timeline.frames_in(CROSSING_S / 2)
    return pictures.likeness(max(frame - 1 - span, 0), min(frame + span, len(timeline) - 1)) > SAME_LIKENESS


def _straddling(frame: int, reach: int, frame_count: int) -> list[tuple[int, int]]:
    """Pairs of frames that would match if the step into `frame` began, or ended, an interruption."""
    ahead = [(frame - 1, later) for later in range(frame + 1, min(frame + reach + 1, frame_count))]
    return ahead + [(earlier, frame) for earlier in range(max(frame - 1 - reach, 0), frame - 1)]


def _merge_bursts(frames: Frames, cuts: list[int], reach: int, pictures: Pictures) -> list[TransitionFrames]:
    """Breaks too close to hold a shot between them are one transition, or none if the tones come through."""
    bursts: list[list[int]] = []
    for frame in cuts:
        if bursts and frame - bursts[-1][-1] <= reach:
            bursts[-1].append(frame)
        else:
            bursts.append([frame])
    transitions = []
    for burst in bursts:
        steps = burst if len(burst) > 1 else burst + _far_ends_of_flash(frames, burst[0], reach)
        if len(steps) == 1 or pictures.tone_gap(min(steps) - 1, max(steps)) > SAME_TONES_GAP:
            transitions.extend(_burst_transitions(frames, burst))
    return transitions


def _burst_transitions(frames: Frames, burst: list[int]) -> list[TransitionFrames]:
    first, last = burst[0], burst[-1]
    if first == last:
        return [TransitionFrames(first, last, "cut")]
    levels, ends = frames.mean[first:last], frames.mean[[first - 1, last]]
    if levels.max() > ends.max() + FLASH_LEVELS:
        return [TransitionFrames(first, last, "other")]
    if min(np.diff(burst)) >= MIN_SHOT_FRAMES:
        return [TransitionFrames(frame, frame, "cut") for frame in burst]
    return [TransitionFrames(first, last, "cut")]


def _far_ends_of_flash(frames: Frames, frame: int, reach: int) -> list[int]:
    """Steps that undo this one's brightness: a flash may break the picture only as it comes or goes."""
    rise = frames.mean[frame] - frames.mean[frame - 1]
    if abs(rise) < FLASH_LEVELS:
        return []
    others = (frame + int(np.sign(rise)) * distance for distance in range(1, reach + 1))
    return [
        other
        for other in others
        if 0 < other < len(frames.mean) and (frames.mean[other - 1] - frames.mean[other]) / rise > 2 / 3
    ]
