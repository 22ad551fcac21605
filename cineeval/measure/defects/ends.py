"""First or last frames that are burnt or flash, as a generator's decoder can leave them."""

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.defects.frames import SAME_PICTURE, VISIBLE_LEVELS, DefectFrames, likeness
from cineeval.measure.defects.series import apart
from cineeval.measure.shots.cutting import Cutting
from cineeval.measure.timeline import Bytes, Floats, Timeline

END_S = 0.3  # one block of a generator's decoder, which is four frames at 16 fps, and a little more
# How far level, contrast and colourfulness together lie above the picture that follows, and in a major case.
BURN_LEVELS = (20, 30)
SETTLED_RATIO = 4  # that is this many times what they change in the next `END_S`
UNCOVERED_SHARE = 0.3  # of the picture: a flash that hides the rest leaves this much as it was


def find_burnt_ends(timeline: Timeline, cutting: Cutting) -> list[DefectFrames]:
    count, reach = len(timeline), timeline.frames_in(END_S)
    if count < 4 * reach:
        return []
    fades = {edge.type for edge in cutting.edges}
    inwards = np.arange(2 * reach + 1)
    defects = []
    # The very first frame may be sound: it is the image that the clip was made from.
    for frames, fade, spared in ((inwards, "fade_in", 1), (count - 1 - inwards, "fade_out", 0)):
        tones = _tones(timeline, frames)
        excess = tones - tones[reach]
        burn = excess[:reach].sum(axis=1)
        worst = int(burn.argmax())
        if fade in fades or burn[worst] < max(
            BURN_LEVELS[0], SETTLED_RATIO * abs(excess[reach:]).sum(1).max()
        ):
            continue
        depths = np.flatnonzero(burn > burn[worst] / 4)
        burnt, clear = frames[depths], int(frames[depths[-1] + 1])
        if depths[0] <= spared and _is_same_view(*timeline.frames.luma[frames[[worst, reach]]]):
            # Light that swells or dies away, and takes the colour with it, is how an editor opens or closes.
            is_abrupt = -np.diff(burn, append=0).min() >= burn[worst] / 2
            is_harsh = excess[worst, 1:].min() >= BURN_LEVELS[0] / 4
            is_major = bool(burn[worst] >= BURN_LEVELS[1] and (is_abrupt or is_harsh))
            shown_by = (int(frames[worst]), clear)
            defects.append(DefectFrames("flash", int(burnt.min()), int(burnt.max()) + 1, is_major, shown_by))
    return defects


def _tones(timeline: Timeline, frames: NDArray[np.intp]) -> Floats:
    """Level, contrast and colourfulness, a row for each frame."""
    rows = timeline.frames
    colour = apart(rows.chroma[frames], np.full(1, 128, np.uint8)).mean(axis=(1, 2, 3), dtype=np.float32)
    return np.stack([rows.mean[frames], rows.std[frames], colour], axis=1)


def _is_same_view(burnt: Bytes, clear: Bytes) -> bool:
    """Not a stray frame of another shot: the picture shows under the burn or beside it, or is all white."""
    is_lifted = burnt.astype(np.int16) - clear > VISIBLE_LEVELS
    is_kept = apart(burnt, clear) <= VISIBLE_LEVELS
    is_covered = is_kept.mean() >= UNCOVERED_SHARE and (is_lifted | is_kept).mean() > 0.9
    return bool(
        likeness(burnt, clear) > SAME_PICTURE or is_covered or burnt.min() >= 255 - 2 * VISIBLE_LEVELS
    )
