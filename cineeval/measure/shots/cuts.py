"""Hard cuts: a step that neither motion nor light explains, that stands out, and that is not undone."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from cineeval.measure.shots.cutting import Join
from cineeval.measure.shots.pictures import SAME_LIKENESS, SAME_TONES_GAP, UNRELATED_LIKENESS, Pictures
from cineeval.measure.timeline import Floats, Frames, Timeline

# A step is judged against this many on each side: enough to hold a real one when pictures are held for three.
NEIGHBOURS = 3
# Only a step this much above the usual neighbour, and this large against the contrast, is worth examining.
CANDIDATE_RATIO = 1.2
CANDIDATE_CONTRAST_SHARE = 0.08
# A cut's step is this many times any neighbour's...
STANDS_OUT_RATIO = 1.5
# ...or, amid violent motion, this much less alike than any of them.
STANDS_OUT_LIKENESS = 0.25
# A shared logo, caption or set can keep likeness this high across a cut; then the colours must break too.
PARTLY_ALIKE = 0.6
COLOUR_BREAK_CORRELATION = 0.5  # the method's
# A picture that is back within this time was only interrupted, by a flash or a glitch.
INTERRUPTION_S = 0.13
# On a plain backdrop (this share of the frame, within these levels) only the subject can show a cut...
BACKDROP_SHARE, BACKDROP_LEVELS = 0.6, 4
# ...by this much of it changing at once.
SWAPPED_SUBJECT_SHARE = 0.2


def find_cuts(timeline: Timeline, pictures: Pictures, in_fade: NDArray[np.bool_]) -> list[Join]:
    frames = timeline.frames
    change = frames.residual + _colour_steps(frames)
    change[in_fade] = change[1:][in_fade[:-1]] = 0
    around = np.sort(
        np.delete(sliding_window_view(np.pad(change, NEIGHBOURS), 2 * NEIGHBOURS + 1), NEIGHBOURS, 1)
    )
    contrast = np.maximum(frames.std, np.roll(frames.std, 1))
    is_candidate = change > np.maximum(
        CANDIDATE_RATIO * around[:, NEIGHBOURS], CANDIDATE_CONTRAST_SHARE * contrast
    )
    reach = max(NEIGHBOURS, timeline.frames_in(INTERRUPTION_S))

    def is_cut(frame: int) -> bool:
        # The second largest neighbour, since a flash or another cut may be the largest.
        stands_out = change[frame] > STANDS_OUT_RATIO * around[frame, -2]
        if pictures.likeness(frame - 1, frame) >= UNRELATED_LIKENESS:
            is_alone = change[frame] > STANDS_OUT_RATIO * around[frame, -1]
            if is_alone and _swaps_subject(frames, frame):
                return not _is_undone(frames, frame, reach)
        likeness = pictures.likeness_at_any_shift(frame - 1, frame)
        colours_break = frames.correlation[frame] < COLOUR_BREAK_CORRELATION
        if likeness >= (PARTLY_ALIKE if colours_break else UNRELATED_LIKENESS):
            return False
        if not stands_out and not colours_break:
            others = (step for step in range(frame - NEIGHBOURS, frame + NEIGHBOURS + 1) if step != frame)
            least = min(
                (pictures.likeness(step - 1, step) for step in others if 0 < step < len(change)), default=1
            )
            if least - likeness < STANDS_OUT_LIKENESS:
                return False
        return not any(
            _is_back(pictures, before, after, likeness)
            for before, after in _straddling(frame, reach, len(change))
        )

    cuts = [frame for frame in np.flatnonzero(is_candidate).tolist() if is_cut(frame)]
    return _merge_bursts(cuts, reach, pictures)


def _colour_steps(frames: Frames) -> Floats:
    before, after = frames.chroma[:-1], frames.chroma[1:]
    steps = (np.maximum(before, after) - np.minimum(before, after)).mean(axis=(1, 2, 3), dtype=np.float32)
    return np.concatenate([np.zeros(1, np.float32), steps])


def _straddling(frame: int, reach: int, frame_count: int) -> list[tuple[int, int]]:
    """Pairs of frames that would match if the step into `frame` began, or ended, an interruption."""
    ahead = [(frame - 1, later) for later in range(frame + 1, min(frame + reach + 1, frame_count))]
    return ahead + [(earlier, frame) for earlier in range(max(frame - 1 - reach, 0), frame - 1)]


def _is_back(pictures: Pictures, before: int, after: int, across_step: float) -> bool:
    return pictures.likeness(before, after) > max(UNRELATED_LIKENESS, across_step + STANDS_OUT_LIKENESS)


def _planes(frames: Frames, frame: int) -> Floats:
    """Y, U and V at the size of the chroma thumbnail."""
    _, rows, columns = frames.chroma.shape[1:]
    luma = frames.luma[frame, : 4 * rows, : 4 * columns].reshape(rows, 4, columns, 4).mean(axis=(1, 3))
    return np.concatenate([luma[None], frames.chroma[frame]]).astype(np.float32).reshape(3, -1)


def _swaps_subject(frames: Frames, frame: int) -> bool:
    """Whether the subject on a plain backdrop changes in tone or colour, even if it keeps its outline."""
    pair = np.stack([_planes(frames, frame - 1), _planes(frames, frame)])
    backdrops = np.sort(pair)[..., pair.shape[-1] // 2, None]
    subjects = np.abs(pair - backdrops).sum(axis=1)
    if ((subjects <= BACKDROP_LEVELS).mean(axis=1) < BACKDROP_SHARE).any():
        return False
    step = np.abs(pair[1] - pair[0]).sum(axis=0)
    backdrop_luma_step, *backdrop_colour_steps = np.abs(backdrops[1] - backdrops[0]).ravel().tolist()
    if sum(backdrop_colour_steps) > 5 * BACKDROP_LEVELS:
        return True
    # A change of light moves the backdrop too, unless that is black and cannot show it.
    light_is_steady = backdrop_luma_step <= BACKDROP_LEVELS and backdrops[0, 0, 0] > 10 * BACKDROP_LEVELS
    least_step = max(SWAPPED_SUBJECT_SHARE * subjects.max(axis=0).sum(), 10 * BACKDROP_LEVELS)
    return bool(light_is_steady and step.sum() > least_step)


def _is_undone(frames: Frames, frame: int, reach: int) -> bool:
    def distance(first: int, second: int) -> float:
        return float(np.abs(_planes(frames, first) - _planes(frames, second)).sum())

    step = distance(frame - 1, frame)
    return any(
        STANDS_OUT_RATIO * distance(*pair) < step for pair in _straddling(frame, reach, len(frames.std))
    )


def _merge_bursts(cuts: list[int], reach: int, pictures: Pictures) -> list[Join]:
    """Breaks too close to hold a shot between them are one transition, or none if the picture comes through."""
    bursts: list[list[int]] = []
    for frame in cuts:
        if bursts and frame - bursts[-1][-1] < reach:
            bursts[-1].append(frame)
        else:
            bursts.append([frame])
    return [
        Join(burst[0], burst[-1], "cut" if len(burst) == 1 else "other")
        for burst in bursts
        if len(burst) == 1 or pictures.tone_gap(burst[0] - 1, burst[-1]) > SAME_TONES_GAP
    ]
