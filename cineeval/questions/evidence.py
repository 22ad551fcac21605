"""Holding what a judge cites, faults and dismisses to what it was shown."""

from dataclasses import replace

from cineeval.questions.question import DimensionAnswer, GateAnswer, Question
from cineeval.score.result import Dismissal, Evidence, Fault
from cineeval.score.spans import Span

_TOLERANCE_S = 0.051  # a time rounded to one decimal still names its frame


def check_evidence(answer: DimensionAnswer, sent: Question) -> tuple[DimensionAnswer, str]:
    """The answer with only the evidence and faults that check out, and what to tell a judge that erred."""
    frames = [(picture.time, picture.time) for picture in sent.pictures if picture.time is not None]
    sound = [(sent.sound.start_time, sent.sound.end_time)] if sent.sound else []
    shown = [*frames, *sound, *sent.events]
    kept: list[Evidence] = []
    faults: list[Fault] = []
    invented: list[float] = []
    for cited in answer.evidence:
        moments = (_within(cited.time, stretch) for stretch in shown)
        nearest = min(moments, key=lambda moment: abs(moment - cited.time), default=None)
        if nearest is not None and abs(nearest - cited.time) <= _TOLERANCE_S:
            kept.append(Evidence(time=round(nearest, 3), note=cited.note))
        else:
            invented.append(cited.time)
    for fault in answer.faults:
        if placed := _placed(fault, shown, sent.span):
            faults.append(placed)
        else:
            invented.append(fault.start_time)
    scored = answer.score is not None
    checked = replace(
        answer,
        evidence=tuple(dict.fromkeys(kept)),
        faults=tuple(dict.fromkeys(faults)),
        unsupported=scored and not kept,
    )
    if not scored or not shown or (kept and not invented):
        return checked, ""
    wrong = ", ".join(f"{time:g}" for time in invented[:5])
    complaint = f"cited times that you were not shown ({wrong})" if invented else "cited no time"
    allowed = ", ".join(dict.fromkeys(_stretch_text(*stretch) for stretch in shown))
    return (
        checked,
        f"Your last reply {complaint}. Answer again, with evidence at these times only: {allowed}.",
    )


def check_dismissals(answer: GateAnswer, sent: Question) -> GateAnswer:
    """Only a defect that was put to the judge, and whose frames all reached it, can be dismissed."""
    times = {picture.time for picture in sent.pictures}
    seen = [suspect for suspect in sent.suspects if times.issuperset(suspect.frame_times)]
    kept: dict[object, Dismissal] = {}
    for given in answer.dismissed:
        gaps = {each: abs(each.start_time - given.start_time) for each in seen if each.type == given.type}
        nearest = min(gaps, key=gaps.__getitem__, default=None)
        if nearest and gaps[nearest] <= _TOLERANCE_S:
            kept[nearest] = given.model_copy(update={"start_time": nearest.start_time})
    return replace(answer, dismissed=tuple(kept.values()))


def _placed(fault: Fault, shown: list[Span], span: Span | None) -> Fault | None:
    """A fault may begin and end between frames, but must hold a moment that was shown."""
    start, end = sorted((fault.start_time, fault.end_time))
    if not any(first - _TOLERANCE_S <= end and start <= last + _TOLERANCE_S for first, last in shown):
        return None
    start, end = (round(_within(time, span) if span else time, 3) for time in (start, end))
    return fault.model_copy(update={"start_time": start, "end_time": end})


def _within(time: float, stretch: Span) -> float:
    return min(max(time, stretch[0]), stretch[1])


def _stretch_text(start: float, end: float) -> str:
    return f"{start:.3f}" if start == end else f"{start:.3f} to {end:.3f}"
