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
# A cut's step is this many times its neighbours'...
STANDS_OUT_RATIO = 2
# ...or, amid violent motion, this much less alike than any of them.
STANDS_OUT_LIKENESS = 0.25
# A shared logo, caption or set can keep likeness this high across a cut. Then the colours must break too,
PARTLY_ALIKE = 0.6
COLOUR_BREAK_CORRELATION = 0.5  # the method's
# or both shots must be far more like themselves over this time, which a jump within one shot is not.
OWN_LIKENESS_S = 0.5
# A picture that is back within this time was only interrupted, by a flash or a glitch.
INTERRUPTION_S = 0.13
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
        if is_alone[frame] and likeness < SAME_LIKENESS:
            # With no whip pan round it, a shift that matches so poorly is chance.
            likeness = pictures.likeness(frame - 1, frame)
        if likeness < UNRELATED_LIKENESS:
            is_break = stands_out[frame] or _is_least_alike(pictures, frame, likeness, len(change))
        elif likeness >= PARTLY_ALIKE or not stands_out[frame]:
            is_break = False
        elif frames.correlation[frame] < COLOUR_BREAK_CORRELATION:
            is_break = _is_least_alike(pictures, frame, likeness, len(change))
        else:
            is_break = _own_likeness(timeline, pictures, frame) - likeness > STANDS_OUT_LIKENESS
        back = max(UNRELATED_LIKENESS, likeness + STANDS_OUT_LIKENESS)
        if not is_break or any(pictures.likeness(*pair) > back for pair in straddling):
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


def _own_likeness(timeline: Timeline, pictures: Pictures, frame: int) -> float:
    """How like itself the less steady side of a step stays."""
    span = timeline.frames_in(OWN_LIKENESS_S)
    return min(
        pictures.likeness(max(frame - 1 - span, 0), frame - 1),
        pictures.likeness(frame, min(frame + span, len(timeline) - 1)),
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
            transitions.append(TransitionFrames(burst[0], burst[-1], "cut" if len(burst) == 1 else "other"))
    return transitions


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
