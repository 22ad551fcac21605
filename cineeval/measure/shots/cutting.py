"""How a video is cut: its transitions, and the shots between them."""

from dataclasses import dataclass
from typing import Literal

from cineeval.measure.analysis import TransitionType


@dataclass(frozen=True, order=True)
class TransitionFrames:
    """A transition, as the frames that belong to neither shot. A cut has none, unless it is smeared."""

    start_frame: int
    end_frame: int
    type: TransitionType

    @property
    def middle_frame(self) -> int:
        """The first frame of the new shot."""
        return (self.start_frame + self.end_frame) // 2

    def overlaps(self, other: "TransitionFrames") -> bool:
        return self.start_frame <= other.end_frame and other.start_frame <= self.end_frame


@dataclass(frozen=True)
class EdgeFadeFrames:
    """An opening or closing fade."""

    start_frame: int
    end_frame: int
    type: Literal["fade_in", "fade_out"]


@dataclass(frozen=True)
class ShotFrames:
    """A shot's frames, and the part of them that is clear of transitions and fades. Neither is empty."""

    start_frame: int
    end_frame: int
    clear_start_frame: int
    clear_end_frame: int


@dataclass(frozen=True)
class Cutting:
    transitions: list[TransitionFrames]
    edges: list[EdgeFadeFrames]
    shots: list[ShotFrames]  # one more than there are transitions


def cutting_of(transitions: list[TransitionFrames], edges: list[EdgeFadeFrames], frame_count: int) -> Cutting:
    """The shots between transitions that are in order."""
    opening = max((edge.end_frame for edge in edges if edge.type == "fade_in"), default=0)
    closing = min((edge.start_frame for edge in edges if edge.type == "fade_out"), default=frame_count)
    starts = [(0, opening), *((transition.middle_frame, transition.end_frame) for transition in transitions)]
    ends = [
        *((transition.middle_frame, transition.start_frame) for transition in transitions),
        (frame_count, closing),
    ]
    shots = []
    for (start, clear_start), (end, clear_end) in zip(starts, ends, strict=True):
        if clear_start >= clear_end:
            # One transition runs into the next, and the shot is at its clearest where they meet.
            clear_start = min(max((clear_start + clear_end) // 2, start), end - 1)
            clear_end = clear_start + 1
        shots.append(ShotFrames(start, end, clear_start, clear_end))
    return Cutting(transitions, edges, shots)
