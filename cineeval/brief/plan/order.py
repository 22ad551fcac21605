"""Moves that are asked one after another within a shot."""

from bisect import bisect
from collections.abc import Sequence

from cineeval.brief.cues import Cue
from cineeval.brief.model import AskedMove
from cineeval.brief.vocabulary import first_between

_MANNERS = ("follow", "orbit", "handheld")  # beside a direction, they say how it is taken


def sequence(text: str, cues: list[Cue], beat_starts: Sequence[int] = ()) -> list[AskedMove]:
    """One move for each step, as in "holds, then pushes in". Empty unless there are two steps or more."""
    steps: list[list[AskedMove]] = []
    last = None
    for cue in cues:
        if cue.field != "moves" or cue.every_shot:
            continue
        if (
            last is None
            or bisect(beat_starts, last.start) < bisect(beat_starts, cue.start)
            or first_between("afterwards", text, last.end, cue.start) is not None
        ):
            steps.append([])
        steps[-1].append(cue.value)
        last = cue
    if any("static" in step and len(set(step)) > 1 for step in steps):
        return []  # a hold and a move, in an order that the words leave open
    moves = [min(step, key=_MANNERS.__contains__) for step in steps]
    moves = [move for index, move in enumerate(moves) if not index or move != moves[index - 1]]
    return moves if len(moves) > 1 else []
