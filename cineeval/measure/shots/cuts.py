"""Hard cuts: a step that neither motion nor light explains, that stands out, and that is not undone."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from cineeval.measure.shots.backdrop import swaps_subject
from cineeval.measure.shots.cutting import Join
from cineeval.measure.shots.pictures import SAME_EDGES_CORRELATION, SAME_TONES_GAP, UNRELATED_LIKENESS, Pictures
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


def find_cuts(timeline: Timeline, pictures: Pictures, in_fade: NDArray[np.bool_]) -> list[Join]:
    frames = timeline.frames
    change = frames.residual + _colour_steps(frames)
    change[in_fade] = change[1:][in_fade[:-1]] = 0
    windows = sliding_window_view(np.pad(change, NEIGHBOURS), 2 * NEIGHBOURS + 1)
    around = np.sort(np.delete(windows, NEIGHBOURS, 1))
    contrast = np.maximum(frames.std, np.roll(frames.std, 1))
    is_large = change > np.maximum(CANDIDATE_RATIO * around[:, NEIGHBOURS], CANDIDATE_CONTRAST_SHARE * contrast)
    is_alone = change > STANDS_OUT_RATIO * np.maximum(around[:, -1], NOISE_LEVELS)
    # Against the second largest neighbour, since a flash or another cut may be the largest.
    stands_out = change > STANDS_OUT_RATIO * around[:, -2]
    reach = max(NEIGHBOURS, timeline.frames_in(INTERRUPTION_S))

    def is_cut(frame: int) -> bool:
        if is_alone[frame] and swaps_subject(frames, frame, _straddling(frame, reach, len(change))):
            return True
        if not is_large[frame] or (
            not stands_out[frame] and pictures.edge_correlation(frame - 1, frame) > SAME_EDGES_CORRELATION
        ):
            return False
        likeness = pictures.likeness_at_any_shift(frame - 1, frame)
        if likeness >= PARTLY_ALIKE:
            return False
        if likeness >= UNRELATED_LIKENESS:
            colours_break = frames.correlation[frame] < COLOUR_BREAK_CORRELATION
            if not (
                (stands_out[frame] and colours_break)
                or (is_alone[frame] and _own_likeness(timeline, pictures, frame) - likeness > STANDS_OUT_LIKENESS)
            ):
                return False
        elif not stands_out[frame] and not _is_least_alike(pictures, frame, likeness, len(change)):
            return False
        back = max(UNRELATED_LIKENESS, likeness + STANDS_OUT_LIKENESS)
        return not any(pictures.likeness(*pair) > back for pair in _straddling(frame, reach, len(change)))

    cuts = [frame for frame in np.flatnonzero(is_large | is_alone).tolist() if is_cut(frame)]
    return _merge_bursts(cuts, reach, pictures)


def _colour_steps(frames: Frames) -> Floats:
    before, after = frames.chroma[:-1], frames.chroma[1:]
    steps = (np.maximum(before, after) - np.minimum(before, after)).mean(axis=(1, 2, 3), dtype=np.float32)
    return np.concatenate([np.zeros(1, np.float32), steps])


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


def _straddling(frame: int, reach: int, frame_count: int) -> list[tuple[int, int]]:
    """Pairs of frames that would match if the step into `frame` began, or ended, an interruption."""
    ahead = [(frame - 1, later) for later in range(frame + 1, min(frame + reach + 1, frame_count))]
    return ahead + [(earlier, frame) for earlier in range(max(frame - 1 - reach, 0), frame - 1)]


def _merge_bursts(cuts: list[int], reach: int, pictures: Pictures) -> list[Join]:
    """Breaks too close to hold a shot between them are one transition, or none if the tones come through."""
    bursts: list[list[int]] = []
    for frame in cuts:
        if bursts and frame - bursts[-1][-1] <= reach:
            bursts[-1].append(frame)
        else:
            bursts.append([frame])
    return [
        Join(burst[0], burst[-1], "cut" if len(burst) == 1 else "other")
        for burst in bursts
        if len(burst) == 1 or pictures.tone_gap(burst[0] - 1, burst[-1]) > SAME_TONES_GAP
    ]
