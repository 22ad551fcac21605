"""A video that returns to its opening, or plays a passage again."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cineeval.measure.defects.frames import DefectFrames
from cineeval.measure.defects.series import apart, quantile
from cineeval.measure.shots.cutting import Cutting
from cineeval.measure.timeline import Bytes, Floats, Timeline

MATCH_S = 0.75  # a repeat lasts at least this long
# Every frame is compared with a few landmarks, so the work grows only as the length does.
LANDMARK_S, MAX_LANDMARKS = 1.0, 48
MIN_CONTRAST = 10  # of a picture that can be recognised
AWAY_LEVELS = 4  # the picture first changed by this much on average, as a talking head does, ...
RETURN_RATIO = 5  # ... and this many times more than it differs on its return
REPLAY = 0.92  # the correlation of what happens the first time with what happens the second
MOVING_LEVELS = 0.7  # less change than this within a match is coding noise
WHOLE_PICTURE_LEVELS = 8  # half the picture changed this much: more than a turntable or a swing changes
_TRIES = 3
_CHUNK_FRAMES = 4096


@dataclass(frozen=True)
class _Return:
    landmark: int
    frame: int  # where the landmark's picture is seen again
    away: float  # the farthest that the picture went in between
    farthest: int


def find_loops(timeline: Timeline, cutting: Cutting) -> list[DefectFrames]:
    length = max(3, timeline.frames_in(MATCH_S))
    # The margin leaves out borders and most of a watermark.
    pictures = timeline.frames.luma[:, 3:-2:4, 3:-2:4].reshape(len(timeline), -1)
    opening = cutting.shots[0].clear_start_frame + 1  # first frames are often burnt
    spacing = max(timeline.frames_in(LANDMARK_S), len(timeline) // MAX_LANDMARKS + 1)
    is_repeat = np.zeros(len(timeline), np.bool_)
    defects = []
    for landmark in range(opening, len(timeline) - 2 * length, spacing):
        if is_repeat[landmark] or timeline.frames.std[landmark] < MIN_CONTRAST:
            continue
        for found in _returns(pictures, landmark, length):
            if is_repeat[found.frame]:
                break
            is_replay = _is_replay(pictures, found, length)
            if not is_replay and landmark != opening:
                continue
            start, end = _extent(pictures, found, is_replay)
            stays = end >= cutting.shots[-1].clear_end_frame - length
            if is_replay or _is_rewound(pictures, found, cutting, stays):
                is_major = is_replay and _is_whole_picture(pictures, found)
                shown_by = (landmark, landmark + length, found.frame, found.frame + length)
                if not is_repeat[start:end].any():
                    defects.append(DefectFrames("loop", start, end, is_major, shown_by))
                is_repeat[start:end] = True
                break
    return defects


def _returns(pictures: Bytes, landmark: int, length: int) -> list[_Return]:
    """The closest returns to a landmark that keep close for `length` frames, earliest first."""
    distance = _distances(pictures[landmark : len(pictures) - length + 1], pictures[landmark])
    # A flash is no journey: the picture has to stay away, and is never farther than an unrelated one.
    stayed = np.minimum(distance, np.concatenate([np.zeros(length, np.float32), distance[:-length]]))
    away = np.minimum(np.maximum.accumulate(stayed), 1.5 * pictures[landmark].std())
    ratio = np.where(away >= AWAY_LEVELS, away / (distance + 0.5), 0)
    ratio[:length] = 0
    found = []
    for _ in range(_TRIES):
        if ratio.max() < RETURN_RATIO:
            break
        # The first of several cycles, unless a later one is much closer.
        first = int((ratio >= max(RETURN_RATIO, ratio.max() / 3)).argmax())
        lag = first + int(ratio[first : first + length].argmax())
        ratio[max(lag - length, 0) : lag + length] = 0
        again = landmark + lag
        apart_by = apart(pictures[landmark : landmark + length], pictures[again : again + length]).mean()
        if away[lag] >= RETURN_RATIO * apart_by:
            found.append(_Return(landmark, again, float(away[lag]), landmark + int(stayed[:lag].argmax())))
    return found


def _distances(pictures: Bytes, others: Bytes) -> Floats:
    """Mean differences from one picture, or from as many."""
    others = np.broadcast_to(others, pictures.shape)
    chunks = (slice(first, first + _CHUNK_FRAMES) for first in range(0, len(pictures), _CHUNK_FRAMES))
    sums = [apart(pictures[chunk], others[chunk]).sum(axis=1, dtype=np.uint32) for chunk in chunks]
    return np.asarray(np.concatenate(sums) / pictures.shape[1], np.float32)


def _is_replay(pictures: Bytes, found: _Return, length: int) -> bool:
    """Whether the same things move in the same way. A reverse shot returns to the framing, but goes on."""
    first, second = (
        (window := pictures[start : start + length].astype(np.float32)) - window.mean(axis=0)
        for start in (found.landmark, found.frame)
    )
    # An exposure that settles does so in the same way each time.
    first, second = (each - each.mean(axis=1, keepdims=True) for each in (first, second))
    energy = np.sqrt(np.square(first).mean() * np.square(second).mean())
    return bool(energy > MOVING_LEVELS**2 and (first * second).mean() > REPLAY * energy)


def _is_whole_picture(pictures: Bytes, found: _Return) -> bool:
    """Whether it was another picture for a third of the time between, whatever its exposure."""
    first, *between = pictures[np.linspace(found.landmark, found.frame, 10, dtype=int)[:-1]] + np.float32(1)
    changes = [quantile(abs(each / quantile(each / first, 0.5) - first), 0.5) for each in between]
    return quantile(np.array(changes), 2 / 3) >= WHOLE_PICTURE_LEVELS


def _is_rewound(pictures: Bytes, found: _Return, cutting: Cutting, stays: bool) -> bool:
    """Whether the picture is back where the first shot began. A reverse shot resumes where it left off.

    When the two are alike, it tells only if the video `stays` there to its end.
    """
    if pictures[found.farthest].std() < MIN_CONTRAST:
        return False  # it only went blank
    left_off = min(cutting.shots[0].clear_end_frame - 1, found.farthest)
    to_start, to_end = _distances(pictures[[found.landmark, left_off]], pictures[found.frame])
    is_back = to_end > (0.9 * to_start if stays else 2 * to_start + MOVING_LEVELS)
    return bool(is_back) and _is_whole_picture(pictures, found)


def _extent(pictures: Bytes, found: _Return, is_replay: bool) -> tuple[int, int]:
    lag = found.frame - found.landmark
    is_close: NDArray[np.bool_] = np.zeros(len(pictures) + 1, np.bool_)
    limit = 1.5 * found.away / RETURN_RATIO
    is_close[lag:-1] = _distances(pictures[lag:], pictures[:-lag]) < limit
    if not is_replay:
        is_close[found.farthest : -1] |= (
            _distances(pictures[found.farthest :], pictures[found.landmark]) < limit
        )
    start = found.frame + 1 - int(is_close[found.frame :: -1].argmin())
    return start, found.frame + int(is_close[found.frame :].argmin())
