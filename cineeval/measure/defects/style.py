"""Signs that a picture is drawn or designed, where holds, snaps and shakes are part of the style."""

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.defects.series import greatest_near
from cineeval.measure.timeline import Bytes, Floats, Timeline

# Animation on twos repeats every other frame. Film that is converted to 30 fps repeats only one in five.
STEPPED_SHARE = 0.35
REPEAT_RATIO = 5  # a repeated frame changes this many times less than a new one beside it
STEPPED_S = 0.5  # either side: several cycles of animation on threes
# Of the pixels, equal to their neighbours. A filmed picture has so many only where it is black or burnt out.
GRAPHIC_SHARE = 0.3


def repeats(change: Floats) -> NDArray[np.bool_]:
    """Which steps merely show the last picture again, amid steps that move."""
    return np.asarray(REPEAT_RATIO * change < greatest_near(change, 2))


def is_stepped(timeline: Timeline, start_frame: int, end_frame: int) -> bool:
    """Whether pictures are held for two frames or more, as in anime and stop motion, round those frames."""
    change, reach = timeline.frames.difference, timeline.frames_in(STEPPED_S)
    sides = change[max(1, start_frame - reach) : start_frame], change[end_frame + 1 : end_frame + 1 + reach]
    is_repeat = np.concatenate([repeats(side) for side in sides])
    return bool(is_repeat.sum() > STEPPED_SHARE * len(is_repeat))


def is_graphic(thumbnail: Bytes) -> bool:
    """Whether much of the picture is flat colour, as in titles, interfaces and motion graphics."""
    corner = thumbnail[1:, 1:]
    return bool(((corner == thumbnail[:-1, 1:]) & (corner == thumbnail[1:, :-1])).mean() >= GRAPHIC_SHARE)
