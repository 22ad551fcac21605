"""What passes between the steps. It can be pickled, and holds no key, address or open file."""

from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from cineeval.media.stills import Still
from cineeval.questions.call import Call
from cineeval.questions.question import Answer, Failure
from cineeval.report.thumbnails import ReferenceImages
from cineeval.rubric.schema import Rubric
from cineeval.score.blend import Scored
from cineeval.score.result import Gate, Method, Usage
from cineeval.score.rules import RuleScore
from cineeval.score.screening import Screening
from cineeval.score.segments import Segment
from cineeval.score.weights import Weighting


@dataclass
class Task:
    """What is known of a dimension before a judge is asked."""

    rule: RuleScore | None
    settled: Scored | None  # decided by the brief and the measurements, with any judge
    segment_rules: dict[Segment, Fraction | None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Prepared:
    title: str
    video: Path | None = None  # None for frames in memory, and for a saved analysis
    origin_s: float = 0.0  # the first frame's timestamp, which a player counts from
    rubric: Rubric
    weighting: Weighting
    method: Method
    screening: Screening
    gate: Gate  # by measurement alone
    tasks: dict[str, Task]
    warnings: list[str]
    calls: list[Call] = field(default_factory=list)
    stills: list[Still] = field(default_factory=list)  # for report.html
    references: ReferenceImages = field(default_factory=ReferenceImages)  # likewise


@dataclass
class Answers:
    """What the judge said. A failed gate leaves the dimensions unasked."""

    replies: dict[str, list[tuple[Call, Answer | Failure]]] = field(default_factory=dict)  # by subject
    usage: Usage = field(default_factory=Usage)
    stopped: Failure | None = None  # why the judge gave up on the whole run
    reading_failure: Failure | None = None  # why it did not read the brief
