"""The JSON schemas that a server is asked to hold replies to."""

from typing import Any

from cineeval.questions.question import Question
from cineeval.score.scale import GATE_ITEMS, HIGHEST_SCORE, LOWEST_SCORE

Json = dict[str, Any]

# A small model repeats itself until it is cut off. Bounded, every reply closes within about 500 tokens.
_ANALYSIS_CHARACTERS = 800
_NOTE_CHARACTERS = 160
_MOST_CITATIONS = 4
BOUNDS = ("maxLength", "minItems", "maxItems", "minimum", "maximum")


def reply_schema(question: Question, *, bounded: bool = True, score_required: bool = False) -> Json:
    """Every dimension has the same schema, since providers count it as part of the cached prefix."""

    def value(kind: str, **bounds: int) -> Json:
        return {"type": kind, **(bounds if bounded else {})}

    analysis = value("string", maxLength=_ANALYSIS_CHARACTERS)
    note = value("string", maxLength=_NOTE_CHARACTERS)
    if question.kind == "gate":
        names = list(GATE_ITEMS)
        item = _record(item={"type": "string", "enum": names}, passed=_or_null(value("boolean")), note=note)
        items = value("array", minItems=len(names), maxItems=len(names)) | {"items": item}
        return _record(analysis=analysis, items=items)
    citation = _record(time=value("number"), note=note)
    score = value("integer", minimum=LOWEST_SCORE, maximum=HIGHEST_SCORE)
    share = value("number", minimum=0, maximum=1)
    return _record(
        analysis=analysis,
        evidence=value("array", maxItems=_MOST_CITATIONS) | {"items": citation},
        score=score if score_required else _or_null(score),
        na_reason=_or_null(note),
        subject=_or_null(_record(x=share, y=share)),
    )


def _record(**fields: Json) -> Json:
    # Strict mode wants every field required and no others allowed.
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def _or_null(schema: Json) -> Json:
    return {"anyOf": [schema, {"type": "null"}]}
