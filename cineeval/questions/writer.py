"""Joining words, frames and sound into the questions about one video."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from cineeval.measure.stills import Measured
from cineeval.media.audio import wav_bytes
from cineeval.media.orientation import Region
from cineeval.media.stills import Still
from cineeval.phrases import phrase
from cineeval.questions.call import GATE, Call
from cineeval.questions.facts import state_facts
from cineeval.questions.frames import FramePicker, Selection, shot_at
from cineeval.questions.prompts import Prompter
from cineeval.questions.question import Picture, Question, Sound
from cineeval.rubric.schema import Rubric
from cineeval.score.rules import RuleScore
from cineeval.score.screening import Screening
from cineeval.score.segments import split_into_segments, whole


@dataclass(frozen=True)
class _Draft:
    """A call without its pictures and sound, which are read once for all calls."""

    call: Call
    selection: Selection
    with_photos: bool = False
    with_sound: bool = False


class QuestionWriter:
    """Collects the gate's and the dimensions' calls; `finish` then fills in what they show and play."""

    def __init__(
        self,
        measured: Measured,
        screening: Screening,
        rubric: Rubric,
        category: str | None,
        photos: Sequence[bytes],
        *,
        max_frames: int,
        side_px: int,
    ) -> None:
        self._measured = measured
        self._analysis = measured.analysis
        self._lang = screening.lang
        self._rubric = rubric
        self._photos = photos
        self._side_px = side_px
        self._prompter = Prompter(rubric, screening, category, has_photos=bool(photos))
        self._select = cache(FramePicker(measured, max_frames).select)
        self._segments = split_into_segments(self._analysis)
        self._drafts: list[_Draft] = []

    def add_gate(self) -> None:
        for segment in self._segments:
            facts = state_facts(["transitions", "defects", "audio"], self._analysis, segment, self._lang)
            text = self._prompter.gate(segment, facts)
            question = Question(self._prompter.system, text, events=facts.events, kind="gate")
            (selection,) = self._select(("uniform", "defects"), segment)
            self._drafts.append(_Draft(Call(GATE, segment, segment, question), selection))

    def add_dimension(self, key: str, rule: RuleScore | None) -> None:
        dimension = self._rubric.dimensions[key]
        whole_film = dimension.scope == "whole" and len(self._segments) > 1
        for segment in [whole(self._analysis)] if whole_film else self._segments:
            for selection in self._select(tuple(dimension.stills), segment, every_shot=whole_film):
                facts = state_facts(dimension.facts, self._analysis, selection.span, self._lang)
                text = self._prompter.dimension(key, selection.span, facts, rule)
                question = Question(
                    self._prompter.system, text, events=facts.events, may_decline=dimension.may_decline
                )
                call = Call(key, segment, selection.span, question)
                self._drafts.append(_Draft(call, selection, dimension.references, dimension.audio))

    @property
    def frames(self) -> set[int]:
        """The whole frames that `finish` needs."""
        return {frame for draft in self._drafts for frame in draft.selection.frames}

    def finish(self, stills: Sequence[Still]) -> list[Call]:
        frames = {still.frame: self._picture(still, "shot") for still in stills}
        crops = self._crops()
        photos = [
            Picture(jpeg, None, phrase("prompts.caption.photo", self._lang, number=number))
            for number, jpeg in enumerate(self._photos, 1)
        ]
        heard = {draft.call.span for draft in self._drafts if draft.with_sound and self._analysis.audio}
        sounds = {span: Sound(wav_bytes(self._measured.source, *span), *span) for span in sorted(heard)}
        calls = []
        for draft in self._drafts:
            pictures = (
                *(photos if draft.with_photos else ()),
                # A frame that damage has taken has no still.
                *(frames[frame] for frame in draft.selection.frames if frame in frames),
                *(crops[crop] for crop in draft.selection.crops if crop in crops),
            )
            sound = sounds.get(draft.call.span) if draft.with_sound else None
            question = replace(draft.call.question, pictures=pictures, sound=sound)
            calls.append(replace(draft.call, question=question))
        return calls

    def _crops(self) -> Mapping[tuple[int, Region], Picture]:
        wanted = (crop for draft in self._drafts for crop in draft.selection.crops)
        stills = self._measured.crops(wanted, self._side_px)
        return {crop: self._picture(still, "crop") for crop, still in stills.items()}

    def _picture(self, still: Still, caption: str) -> Picture:
        number = shot_at(self._analysis, still.frame) + 1
        return Picture(
            still.jpeg, still.time_s, phrase(f"prompts.caption.{caption}", self._lang, number=number)
        )
