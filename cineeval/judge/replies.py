"""From a model's text to a valid answer, or to the reason that it is none."""

import json
import re
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, OnErrorOmit, ValidationError, field_validator

from cineeval.brief.judged import JudgedExpectation
from cineeval.defect_types import DefectType
from cineeval.judge.calling.call_errors import CallError
from cineeval.judge.calling.completion import Completion
from cineeval.questions.question import (
    SEEN_ITEMS,
    Answer,
    DimensionAnswer,
    GateAnswer,
    GateView,
    GroupAnswer,
    Question,
    ReadingAnswer,
)
from cineeval.score.result import Dismissal, Evidence, Fault
from cineeval.score.scale import HIGHEST_SCORE, LOWEST_SCORE

_LONGEST_REPLY_CHARACTERS = 100_000
# Each can cost a reading of the whole reply, and a model that is stuck in a loop writes thousands.
_MOST_BROKEN_OBJECTS = 200
_QUOTED_CHARACTERS = 160
_REFUSING = ("content_filter", "safety", "prohibited", "sensitive")
_CUTTING = ("length", "max_tokens")
# The prompt asks for the first words; the rest are what models say of their own accord.
_UNHEARD = re.compile(
    r"no audio (received|(was|is|has been) (provided|attached|included|received))"
    r"|(not|n't) (receive|been given|given) (any |the |an )?audio"
    r"|(cannot|can't|unable to) (listen|process audio)"
    r"|(没有|未)(收到|提供)(任何)?音频|无法(收听|处理)音频",
    re.IGNORECASE,
)


class NoScore(CallError):
    """The judge gave no score where it had to."""


def _unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of a key that comes twice, JSON keeps the last. That will do for prose, but not for a verdict."""
    document = dict(pairs)
    for key, value in pairs if len(document) < len(pairs) else ():
        if value != document[key] and (key == "score" or not isinstance(value, str)):
            raise CallError("invalid_reply", "the reply holds two different answers")
    return document


# Not strict, since models put bare newlines in strings.
_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_unambiguous)


def _number(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def _seconds(value: object) -> object:
    """A time may be written as its frame was labelled, or as on a clock."""
    if not isinstance(value, str):
        return _number(value)
    minutes, _, seconds = value.strip().removeprefix("t=").rstrip("s秒").removeprefix("00:").rpartition(":")
    return 60 * float(minutes or 0) + float(seconds)


def _as_list(value: object) -> object:
    """Evidence in prose cites nothing that can be checked, but leaves the reply valid."""
    return value if isinstance(value, list) else [value]


_Text = Annotated[str, BeforeValidator(lambda value: "" if value is None else value)]
_Time = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_seconds)]


class _EvidenceReply(BaseModel, str_strip_whitespace=True):
    time: _Time
    note: _Text = ""


class _FaultReply(BaseModel, str_strip_whitespace=True):
    start_time: _Time
    end_time: _Time | None = None
    asked: _Text = ""
    found: str = Field(min_length=1)
    major: bool | None = None


class _Subject(BaseModel):
    x: float = Field(ge=0, le=1)
    y: float = Field(ge=0, le=1)


class _DimensionReply(BaseModel, str_strip_whitespace=True):
    analysis: _Text = ""
    evidence: Annotated[list[OnErrorOmit[_EvidenceReply]], BeforeValidator(_as_list)] = []
    faults: Annotated[list[OnErrorOmit[_FaultReply]], BeforeValidator(_as_list)] = []
    score: Annotated[float, Field(ge=LOWEST_SCORE, le=HIGHEST_SCORE), BeforeValidator(_number)] | None
    na_reason: _Text = ""
    subject: _Subject | None = None

    @field_validator("subject", mode="wrap")
    @classmethod
    def _optional(cls, value: object, validate: Any) -> Any:
        with suppress(ValidationError):
            return validate(value)
        return None


class _GateViewReply(BaseModel, str_strip_whitespace=True):
    item: str
    passed: bool | None
    note: _Text = ""


class _DismissalReply(BaseModel, str_strip_whitespace=True):
    type: DefectType
    start_time: _Time
    reason: str = Field(min_length=1)


class _GateReply(BaseModel, str_strip_whitespace=True):
    analysis: _Text = ""
    items: list[_GateViewReply]
    dismissed: Annotated[list[OnErrorOmit[_DismissalReply]], BeforeValidator(_as_list)] = []


class _ExpectationReply(JudgedExpectation):
    @field_validator("value", mode="before")
    @classmethod
    def _as_text(cls, value: object) -> object:
        return json.dumps(value) if isinstance(value, bool | int | float) else value


class _ReadingReply(BaseModel):
    expectations: list[OnErrorOmit[_ExpectationReply]] | None = None


def read_answer(completion: Completion, question: Question) -> Answer:
    """The answer, with its evidence not yet checked, or else a `CallError`."""
    if completion.refusal or completion.finish_reason.startswith(_REFUSING):
        raise CallError(
            "refused", completion.refusal or f"the reply was withheld ({completion.finish_reason})"
        )
    if completion.finish_reason in _CUTTING:
        raise CallError("cut_off", "the reply was cut off at the token limit")
    try:
        if question.kind == "gate":
            return _gate_answer(_GateReply.model_validate(_find_object(completion.text, "items")))
        if question.kind == "reading":
            return _reading_answer(completion.text)
        if question.kind == "dimensions":
            return _group_answer(completion.text, question)
        return _dimension_answer(_find_object(completion.text, "score"), question)
    except ValidationError as error:
        first = error.errors()[0]
        raise CallError("invalid_reply", f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def _find_object(text: str, *keys: str) -> dict[str, Any]:
    """The one JSON object with any of these keys, past any reasoning, fence or prose."""
    text = text.strip()[-_LONGEST_REPLY_CHARACTERS:]
    if not text:
        raise CallError("invalid_reply", "the reply is empty")
    with suppress(ValueError, RecursionError):
        if isinstance(whole := _DECODER.decode(text), dict) and whole.keys() & keys:
            return whole
    # A draft inside the reasoning is no answer, and nor is reasoning that never closes.
    text = text.rpartition("</think>")[2].partition("<think>")[0]
    found: dict[str, Any] | None = None
    end = broken = 0
    for opening in re.finditer(r'\{\s*"', text):
        if opening.start() < end:
            continue
        try:
            candidate, end = _DECODER.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            if (broken := broken + 1) > _MOST_BROKEN_OBJECTS:
                raise CallError("invalid_reply", "the reply is a run of broken JSON") from None
            continue
        if candidate.keys() & keys:
            if found not in (None, candidate):
                raise CallError("invalid_reply", "the reply holds two different answers")
            found = candidate
    if found is None:
        raise CallError("invalid_reply", f'the reply holds no JSON object with "{keys[0]}"')
    return found


def _dimension_answer(document: object, question: Question) -> DimensionAnswer:
    reply = _DimensionReply.model_validate(document)
    if question.sound:
        # Some servers drop audio without a word. Pressed for a score, their model would make one up.
        unheard = _UNHEARD.search(f"{reply.na_reason} {reply.analysis}")
        if unheard or (reply.score is None and not question.may_decline):
            reason = (reply.na_reason or reply.analysis)[:_QUOTED_CHARACTERS] or "no reason given"
            raise CallError("no_audio", f"seems not to have received the sound ({reason})")
    if reply.score is None and not (reply.na_reason and question.may_decline):
        reason = reply.na_reason[:_QUOTED_CHARACTERS] or "no reason given"
        raise NoScore("invalid_reply", f"a score from 1 to 5 is required, and it was null ({reason})")
    return DimensionAnswer(
        analysis=reply.analysis,
        evidence=tuple(Evidence(time=cited.time, note=cited.note) for cited in reply.evidence),
        score=reply.score,
        na_reason=reply.na_reason if reply.score is None else None,
        subject=(reply.subject.x, reply.subject.y) if reply.subject else None,
        faults=tuple(map(_fault, reply.faults)),
    )


def _fault(reply: _FaultReply) -> Fault:
    end_time = reply.start_time if reply.end_time is None else reply.end_time
    times = {"start_time": reply.start_time, "end_time": end_time}
    return Fault(**times, asked=reply.asked, found=reply.found, major=bool(reply.major))


def _group_answer(text: str, question: Question) -> GroupAnswer:
    """Its valid parts. A reply with none is an answer too: asking each alone is the surer second try."""
    parts = {}
    with suppress(CallError):
        given = _find_object(text, "dimensions")["dimensions"]
        for key, part in question.parts if isinstance(given, dict) else ():
            with suppress(CallError, ValidationError):
                parts[key] = _dimension_answer(given.get(key), part)
    return GroupAnswer(parts)


def _reading_answer(text: str) -> ReadingAnswer:
    """A server that is held to a dimension's reply, whatever it is asked, has read nothing."""
    reply = _ReadingReply.model_validate(_find_object(text, "expectations", "score"))
    return ReadingAnswer(tuple(JudgedExpectation(**dict(each)) for each in reply.expectations or ()))


def _gate_answer(reply: _GateReply) -> GateAnswer:
    given = {verdict.item.lower(): verdict for verdict in reply.items}
    if missing := [item for item in SEEN_ITEMS if item not in given]:
        raise CallError("invalid_reply", f"items has no entry for {', '.join(missing)}")
    if any(verdict.passed != given[verdict.item.lower()].passed for verdict in reply.items):
        raise CallError("invalid_reply", "items has two different verdicts on one item")
    verdicts = (GateView(item, given[item].passed, given[item].note) for item in SEEN_ITEMS)
    dismissed = (Dismissal(**dict(each)) for each in reply.dismissed)
    return GateAnswer(reply.analysis, tuple(verdicts), dismissed=tuple(dismissed))
