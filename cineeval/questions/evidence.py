"""Holding a judge's citations to what it was shown."""

from dataclasses import replace

from cineeval.questions.question import DimensionAnswer, Question
from cineeval.score.result import Evidence

_TOLERANCE_SECONDS = 0.051  # a time rounded to one decimal still names its frame


def check_evidence(answer: DimensionAnswer, sent: Question) -> tuple[DimensionAnswer, str]:
    """The answer with only the evidence that checks out, and what to tell a judge that must try again."""
    frames = [(picture.time, picture.time) for picture in sent.pictures if picture.time is not None]
    sound = [(sent.sound.start_time, sent.sound.end_time)] if sent.sound else []
    spans = [*frames, *sound, *sent.events]
    kept: list[Evidence] = []
    invented: list[float] = []
    for cited in answer.evidence:
        moments = (min(max(cited.time, start), end) for start, end in spans)
        nearest = min(moments, key=lambda moment: abs(moment - cited.time), default=None)
        if nearest is not None and abs(nearest - cited.time) <= _TOLERANCE_SECONDS:
            kept.append(Evidence(time=round(nearest, 3), note=cited.note))
        else:
            invented.append(cited.time)
    scored = answer.score is not None
    checked = replace(answer, evidence=tuple(dict.fromkeys(kept)), unsupported=scored and not kept)
    if not scored or not spans or (kept and not invented):
        return checked, ""
    wrong = ", ".join(f"{time:g}" for time in invented[:5])
    complaint = f"cited times that you were not shown ({wrong})" if invented else "cited no time"
    allowed = ", ".join(dict.fromkeys(_span_text(*span) for span in spans))
    return (
        checked,
        f"Your last reply {complaint}. Answer again, with evidence at these times only: {allowed}.",
    )


def _span_text(start: float, end: float) -> str:
    return f"{start:.3f}" if start == end else f"{start:.3f} to {end:.3f}"
