"""What is put to a judge, and what comes back. Plain values, so that they pass between processes."""

from dataclasses import dataclass, field
from typing import Literal

from cineeval.score.result import Dismissal, Evidence, Fault


@dataclass(frozen=True)
class Picture:
    jpeg: bytes = field(repr=False)
    time: float | None  # None: a reference photo, which is no part of the video
    caption: str = ""

    @property
    def label(self) -> str:
        """The text that goes before the picture."""
        if self.time is None:
            return self.caption or "Reference photo"
        return f"t={self.time:.3f}s {self.caption}".rstrip()


@dataclass(frozen=True)
class Sound:
    wav: bytes = field(repr=False)
    start_time: float
    end_time: float


@dataclass(frozen=True)
class Question:
    """Sent in this order: system, pictures, sound, text. Questions alike up to `text` share a prefix."""

    system: str
    text: str
    pictures: tuple[Picture, ...] = ()
    sound: Sound | None = None  # a question with sound goes to the audio model
    events: tuple[tuple[float, float], ...] = ()  # start and end of each measured event that may be cited
    kind: Literal["dimension", "gate"] = "dimension"
    may_decline: bool = True  # whether a null score with a reason is an answer


@dataclass(frozen=True)
class DimensionAnswer:
    analysis: str
    evidence: tuple[Evidence, ...]  # only what checked out
    score: float | None  # 1-5; None when the judge says that the dimension does not apply
    na_reason: str | None = None
    subject: tuple[float, float] | None = None  # x and y, 0-1 from the top left
    unsupported: bool = False  # scored, but no evidence checked out
    spread: float | None = None  # highest less lowest score, over repeats
    warnings: tuple[str, ...] = ()  # how the request had to be changed to suit the server
    faults: tuple[Fault, ...] = ()  # only those whose times checked out


@dataclass(frozen=True)
class GateView:
    item: str
    passed: bool | None  # None: the judge cannot tell
    note: str


@dataclass(frozen=True)
class GateAnswer:
    analysis: str
    items: tuple[GateView, ...]  # one for each of the gate's items, in their order
    warnings: tuple[str, ...] = ()
    dismissed: tuple[Dismissal, ...] = ()


Answer = DimensionAnswer | GateAnswer

Cause = Literal[
    "invalid_reply",
    "cut_off",
    "refused",
    "rejected",
    "too_large",
    "no_audio",
    "server_error",
    "timeout",
    "throttled",
    "unreachable",
    "bad_key",
    "unknown_model",
    "no_credit",
    "budget",
]


@dataclass(frozen=True)
class Failure:
    """A question that got no answer. It is never a score, and never cached."""

    cause: Cause
    detail: str  # for the user; holds no key

    def __str__(self) -> str:
        return f"{self.cause}: {self.detail}"
