"""One question, with the part of the video and of the rubric that it is about."""

from dataclasses import dataclass

from cineeval.questions.question import Question
from cineeval.score.segments import Segment

# No dimension can have this id.
GATE = "(gate)"


@dataclass(frozen=True)
class Call:
    subject: str  # a dimension's id, or GATE
    segment: Segment
    span: Segment  # what it covers: less than the segment if that needs several calls
    question: Question
    paragraphs: tuple[str, ...] = ()  # its text without the form of the reply, to be asked with others
