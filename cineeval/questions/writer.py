"""Joining words, frames and sound into the questions about one video."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from cineeval.measure.analysis import Defect
from cineeval.measure.stills import Measured
from cineeval.media.audio import wav_bytes
from cineeval.media.orientation import Region
from cineeval.media.stills import Still
from cineeval.phrases import phrase
from cineeval.questions.call import GATE, Call
from cineeval.questions.facts import state_facts
from cineeval.questions.finder import shot_at
from cineeval.questions.frames import FramePicker, Selection
from cineeval.questions.prompts import Prompter
from cineeval.questions.question import Picture, Question, Sound, Suspect
from cineeval.rubric.schema import Rubric, StillSet
from cineeval.score.rules import RuleScore
from cineeval.score.screening import Screening
from cineeval.score.segments import split_into_segments, whole

# Frames of these sets mean something only beside their neighbours, so none can be left out.
_SHOT_BY_SHOT: set[StillSet] = {"key_frames", "shot_pairs", "transitions"}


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
        self._suspects = screening.retake_defects
        self._picker = FramePicker(measured, max_frames, photos)
        self._select = cache(self._picker.select)
        self._segments = split_into_segments(self._analysis)
        self._drafts: list[_Draft] = []

    def add_gate(self) -> None:
        for segment in self._segments:
            facts = state_facts(["transitions", "defects"], self._analysis, segment, self._lang)
            own = [
                each for each in self._suspects if segment.start_time <= each.start_time < segment.end_time
            ]
            for selection, suspects in self._picker.for_gate(segment, own):
                question = Question(
                    self._prompter.system,
                    self._prompter.gate(segment, facts, suspects),
                    kind="gate",
                    suspects=tuple(map(self._suspect, suspects)),
                )
                self._drafts.append(_Draft(Call(GATE, segment, segment, question), selection))

    def add_dimension(self, key: str, rule: RuleScore | None) -> None:
        dimension, prompter = self._rubric.dimensions[key], self._prompter
        whole_film = dimension.scope == "whole" and len(self._segments) > 1
        has_unseen = dimension.audio and "no_pictures" in dimension.instead
        for segment in [whole(self._analysis)] if whole_film else self._segments:
            for selection in self._select(tuple(dimension.stills), segment, every_shot=whole_film):
                facts = state_facts(dimension.facts, self._analysis, selection.span, self._lang)
                task = partial(prompter.dimension, key, selection.span, facts, rule)
                paragraphs = task()
                question = Question(
                    prompter.system,
                    prompter.alone(paragraphs),
                    events=facts.events,
                    may_decline=dimension.may_decline,
                    span=selection.span,
                    may_split=_SHOT_BY_SHOT.issuperset(dimension.stills) and not dimension.references,
                    text_unseen=prompter.alone(task(unseen=True)) if has_unseen else None,
                )
                call = Call(key, segment, selection.span, question, paragraphs)
                self._drafts.append(_Draft(call, selection, dimension.references, dimension.audio))

    def _suspect(self, defect: Defect) -> Suspect:
        times = map(self._measured.timeline.time_s, self._picker.both_sides(defect))
        return Suspect(defect.type, defect.start_time, tuple(times))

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
        image = self._measured.first_image_jpeg(self._side_px) if self._drafts else None
        origin = [Picture(image, None, phrase("prompts.caption.first_frame", self._lang))] if image else []
        heard = {draft.call.span for draft in self._drafts if draft.with_sound and self._analysis.audio}
        sounds = {span: Sound(wav_bytes(self._measured.source, *span), *span) for span in sorted(heard)}
        calls = []
        for draft in self._drafts:
            pictures = (
                *(origin if draft.selection.frames and draft.call.subject != GATE else ()),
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
