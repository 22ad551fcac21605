"""The JSON schemas that a server is asked to hold replies to."""

from typing import Any, get_args

from cineeval.brief.judged import JudgedField
from cineeval.questions.question import SEEN_ITEMS, Question
from cineeval.score.scale import HIGHEST_SCORE, LOWEST_SCORE

Json = dict[str, Any]

# A small model repeats itself until it is cut off. Bounded, every reply closes within about 800 tokens.
_ANALYSIS_CHARACTERS = 800
_NOTE_CHARACTERS = 160
_MOST_CITATIONS = 4
_MOST_FAULTS = 3
_MOST_EXPECTATIONS = 60
BOUNDS = ("maxLength", "minItems", "maxItems", "minimum", "maximum")


def reply_schema(question: Question, *, bounded: bool = True, score_required: bool = False) -> Json:
    """Every dimension has the same schema, since providers count it as part of the cached prefix."""

    def value(kind: str, **bounds: int) -> Json:
        return {"type": kind, **(bounds if bounded else {})}

    def array(item: Json, **bounds: int) -> Json:
        return value("array", **bounds) | {"items": item}

    analysis = value("string", maxLength=_ANALYSIS_CHARACTERS)
    note = value("string", maxLength=_NOTE_CHARACTERS)
    time, boolean = value("number"), value("boolean")
    if question.kind == "reading":
        field, shot = _one_of(get_args(JudgedField)), _or_null(value("integer"))
        expectation = _record(words=note, field=field, value=note, shot=shot, required=boolean)
        return _record(expectations=_or_null(array(expectation, maxItems=_MOST_EXPECTATIONS)))
    if question.kind == "gate":
        item = _record(item=_one_of(SEEN_ITEMS), note=note, passed=_or_null(boolean))
        fields = {"items": array(item, minItems=len(SEEN_ITEMS), maxItems=len(SEEN_ITEMS))}
        if suspects := question.suspects:
            kinds = _one_of(tuple(dict.fromkeys(suspect.type for suspect in suspects)))
            dismissal = _record(type=kinds, start_time=time, reason=note)
            fields["dismissed"] = array(dismissal, maxItems=len(suspects))
        return _record(analysis=analysis, **fields)
    score = value("integer", minimum=LOWEST_SCORE, maximum=HIGHEST_SCORE)
    share = value("number", minimum=0, maximum=1)
    fault = _record(start_time=time, end_time=time, asked=note, found=note, major=boolean)
    answer = _record(
        analysis=analysis,
        evidence=array(_record(time=time, note=note), maxItems=_MOST_CITATIONS),
        faults=array(fault, maxItems=_MOST_FAULTS),
        score=score if score_required else _or_null(score),
        na_reason=_or_null(note),
        subject=_or_null(_record(x=share, y=share)),
    )
    if question.kind == "dimensions":
        return _record(dimensions=_record(**{key: answer for key, _ in question.parts}))
    return answer


def _record(**fields: Json) -> Json:
    # Strict mode wants every field required and no others allowed.
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _one_of(names: tuple[str, ...]) -> Json:
    return {"type": "string", "enum": list(names)}


def _or_null(schema: Json) -> Json:
    return {"anyOf": [schema, {"type": "null"}]}
