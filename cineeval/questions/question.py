"""What is put to a judge, and what comes back. Plain values, so that they pass between processes."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from cineeval.brief.judged import JudgedExpectation
from cineeval.defect_types import DefectType
from cineeval.score.result import Dismissal, Evidence, Fault
from cineeval.score.scale import GATE_ITEMS

# The gate's judge hears nothing, so sound and sync are left to measurement.
SEEN_ITEMS = tuple(item for item in GATE_ITEMS if item not in ("sound", "sync"))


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

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.jpeg).hexdigest()


@dataclass(frozen=True)
class Sound:
    wav: bytes = field(repr=False)
    start_time: float
    end_time: float

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.wav).hexdigest()


@dataclass(frozen=True)
class Suspect:
    """A measured defect at which the gate's judge takes a second look."""

    type: DefectType
    start_time: float
    frame_times: tuple[float, ...]  # of the frames that show it, and those on both sides


@dataclass(frozen=True)
class Question:
    """Sent in this order: system, pictures, sound, text. Questions alike up to `text` share a prefix."""

    system: str
    text: str
    pictures: tuple[Picture, ...] = ()
    sound: Sound | None = None  # a question with sound goes to the audio model
    events: tuple[tuple[float, float], ...] = ()  # start and end of each measured event that may be cited
    kind: Literal["dimension", "dimensions", "gate", "reading"] = "dimension"  # the name of its schema
    may_decline: bool = True  # whether a null score with a reason is an answer
    span: tuple[float, float] | None = None  # the part of the video that it is about
    suspects: tuple[Suspect, ...] = ()
    parts: tuple[tuple[str, "Question"], ...] = ()  # of several dimensions in one call, by id
    # For a server that takes fewer pictures: whether they go shot by shot, and so into several calls,
    may_split: bool = False
    text_unseen: str | None = None  # and what can be asked of the sound alone
    shares_pictures: bool = False  # another call will begin with the same ones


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
    frames_taken: int | None = None  # pictures in a call, where the server took fewer than were meant
    faults: tuple[Fault, ...] = ()  # only those whose times checked out


@dataclass(frozen=True)
class GateView:
    item: str
    passed: bool | None  # None: the judge cannot tell
    note: str


@dataclass(frozen=True)
class GateAnswer:
    analysis: str
    items: tuple[GateView, ...]  # one for each of SEEN_ITEMS, in their order
    warnings: tuple[str, ...] = ()
    frames_taken: int | None = None
    dismissed: tuple[Dismissal, ...] = ()


@dataclass(frozen=True)
class GroupAnswer:
    parts: dict[str, DimensionAnswer]  # only those that were valid, with evidence that checked out
    warnings: tuple[str, ...] = ()
    frames_taken: int | None = None


@dataclass(frozen=True)
class ReadingAnswer:
    expectations: tuple[JudgedExpectation, ...]
    warnings: tuple[str, ...] = ()


Answer = DimensionAnswer | GateAnswer | GroupAnswer | ReadingAnswer

Cause = Literal[
    "invalid_reply",
    "cut_off",
    "refused",
    "rejected",
    "too_large",
    "too_few_frames",
    "short_context",
    "no_audio",
    "server_error",
    "timeout",
    "throttled",
    "unreachable",
    "bad_key",
    "unknown_model",
    "no_credit",
    "not_allowed",
    "budget",
]


@dataclass(frozen=True)
class Failure:
    """A question that got no answer. It is never a score, and never cached."""

    cause: Cause
    detail: str  # for the user; holds no key

    def __str__(self) -> str:
        return f"{self.cause}: {self.detail}"
