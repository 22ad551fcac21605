"""From a model's text to a valid answer, or to the reason that it is none."""

import json
import re
from contextlib import suppress
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, OnErrorOmit, ValidationError, field_validator

from cineeval.judge.call_errors import CallError
from cineeval.judge.completion import Completion
from cineeval.questions.question import Answer, DimensionAnswer, GateAnswer, GateView, Question
from cineeval.score.result import Evidence
from cineeval.score.scale import GATE_ITEMS, HIGHEST_SCORE, LOWEST_SCORE

_LONGEST_REPLY_CHARACTERS = 100_000
# Each can cost a reading of the whole reply, and a model that is stuck in a loop writes thousands.
_MOST_BROKEN_OBJECTS = 200
_QUOTED_CHARACTERS = 160
_REFUSING = ("content_filter", "safety", "prohibited", "sensitive")
_CUTTING = ("length", "max_tokens")
_DECODER = json.JSONDecoder(strict=False)  # models put bare newlines in strings


class NoScore(CallError):
    """The judge gave no score where it had to."""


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


class _EvidenceReply(BaseModel, str_strip_whitespace=True):
    time: Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_seconds)]
    note: _Text = ""


class _Subject(BaseModel):
    x: float = Field(ge=0, le=1)
    y: float = Field(ge=0, le=1)


class _DimensionReply(BaseModel, str_strip_whitespace=True):
    analysis: _Text = ""
    evidence: Annotated[list[OnErrorOmit[_EvidenceReply]], BeforeValidator(_as_list)] = []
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


class _GateReply(BaseModel, str_strip_whitespace=True):
    analysis: _Text = ""
    items: list[_GateViewReply]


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
        return _dimension_answer(
            _DimensionReply.model_validate(_find_object(completion.text, "score")), question
        )
    except ValidationError as error:
        first = error.errors()[0]
        raise CallError("invalid_reply", f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None


def _find_object(text: str, key: str) -> object:
    """The last JSON object with this key, past any reasoning, fence or prose."""
    text = text.strip()[-_LONGEST_REPLY_CHARACTERS:]
    if not text:
        raise CallError("invalid_reply", "the reply is empty")
    with suppress(ValueError, RecursionError):
        if isinstance(whole := _DECODER.decode(text), dict) and key in whole:
            return whole
    # A draft inside the reasoning is no answer, and nor is reasoning that never closes.
    text = text.rpartition("</think>")[2].partition("<think>")[0]
    found, end, broken = None, 0, 0
    for opening in re.finditer(r'\{\s*"', text):
        if opening.start() < end:
            continue
        try:
            candidate, end = _DECODER.raw_decode(text, opening.start())
            found = candidate if key in candidate else found
        except (ValueError, RecursionError):
            if (broken := broken + 1) > _MOST_BROKEN_OBJECTS:
                raise CallError("invalid_reply", "the reply is a run of broken JSON") from None
    if found is None:
        raise CallError("invalid_reply", f'the reply holds no JSON object with "{key}"')
    return found


def _dimension_answer(reply: _DimensionReply, question: Question) -> DimensionAnswer:
    if reply.score is None and not (reply.na_reason and question.may_decline):
        reason = reply.na_reason[:_QUOTED_CHARACTERS] or "no reason given"
        raise NoScore("invalid_reply", f"a score from 1 to 5 is required, and it was null ({reason})")
    return DimensionAnswer(
        analysis=reply.analysis,
        evidence=tuple(Evidence(time=cited.time, note=cited.note) for cited in reply.evidence),
        score=reply.score,
        na_reason=reply.na_reason if reply.score is None else None,
        subject=(reply.subject.x, reply.subject.y) if reply.subject else None,
    )


def _gate_answer(reply: _GateReply) -> GateAnswer:
    given = {verdict.item.lower(): verdict for verdict in reply.items}
    if missing := [item for item in GATE_ITEMS if item not in given]:
        raise CallError("invalid_reply", f"items has no entry for {', '.join(missing)}")
    verdicts = (GateView(item, given[item].passed, given[item].note) for item in GATE_ITEMS)
    return GateAnswer(reply.analysis, tuple(verdicts))
