"""A video's measurements beside its brief: what the rules, the gate and the retake list all start from."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from cineeval.brief.model import Brief, PlannedShot, ShotRequest
from cineeval.defect_types import DEFECT_TYPES
from cineeval.measure.analysis import Analysis, Defect, Shot
from cineeval.phrases import Lang
from cineeval.score.plan.alignment import align
from cineeval.score.plan.places import Delivery, deliveries_of, planned_places
from cineeval.score.result import PlanMatch
from cineeval.score.spans import TIME_SLACK_S, Placed, Span, Thing, overlap_s
from cineeval.score.words import Words

FAILED_GENERATION = ("blank", "noise")
# Of the video. An effect that was asked of a moment, such as an end card, excuses no longer defect.
_MAX_PASSING_SHARE = 2 / 3


@dataclass(frozen=True)
class Screening:
    analysis: Analysis
    brief: Brief
    lang: Lang = "en"
    # The rules keep their checks here, since each segment of a long video asks for them again.
    checks: dict[object, Placed[Any]] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def alignment(self) -> list[PlanMatch]:
        return align(self.brief.plan, self.analysis.shots)

    @cached_property
    def deliveries(self) -> list[Delivery]:
        return deliveries_of(self.alignment, self.brief.plan, self.analysis.shots)

    def planned_in(self, span: Span) -> list[PlannedShot]:
        """The part of the plan that this stretch of the video should deliver."""
        return self.within(self._planned_places, span)

    @cached_property
    def _planned_places(self) -> Placed[PlannedShot]:
        return Placed(planned_places(self.deliveries, self.brief.plan))

    def within(self, placed: Placed[Thing], span: Span) -> list[Thing]:
        return [item for item, place in placed.near(span) if self.touches(place, span)]

    def touches(self, place: Span, span: Span) -> bool:
        """Whether a stretch or an instant falls in `span`. The video's last instant is in its last span."""
        if place[0] < place[1]:
            return overlap_s(place, span) > TIME_SLACK_S
        return span[0] <= place[0] < span[1] or place[0] >= span[1] >= self.whole[1] - TIME_SLACK_S

    @property
    def whole(self) -> Span:
        return 0.0, self.analysis.shots[-1].end_time

    @property
    def numbers(self) -> range:
        return range(1, len(self.analysis.shots) + 1)

    def shot(self, number: int) -> Shot:
        return self.analysis.shots[number - 1]

    def number_at(self, time_s: float) -> int:
        return max(bisect_right(self.analysis.shots, time_s, key=lambda shot: shot.start_time), 1)

    def span_of(self, numbers: Sequence[int]) -> Span:
        return self.shot(numbers[0]).start_time, self.shot(numbers[-1]).end_time

    def unplanned(self, field: str) -> list[Any]:
        """The values of a field that the brief asks for, and that no planned shot answers for."""
        planned = {value for shot in self.brief.plan for value in values_of(shot, field)}
        return [value for value in values_of(self.brief.expect, field) if value not in planned]

    def is_required(self, field: str) -> bool:
        """Whether the brief demands what this field of its expectations holds, or only suggests it."""
        return field not in self.brief.expect.suggested

    @property
    def transitions_asked(self) -> list[str]:
        """The transitions asked for between shots. An opening or closing fade says nothing about those."""
        expect = self.brief.expect
        edges_only = expect.edge_fades and not expect.fades_between
        return [kind for kind in expect.transitions if not (kind == "fade" and edges_only)]

    @property
    def cuts_asked(self) -> bool:
        expect = self.brief.expect
        if expect.shots and (expect.shots[0] > 1 or expect.shots[1] == 1):
            return expect.shots[0] > 1
        return bool(self.fields_implying_cuts)

    @property
    def fields_implying_cuts(self) -> list[str]:
        """Other than the number of shots. A fade or a slow pace can be had in a single shot."""
        implies = {
            "transitions": any(kind != "fade" for kind in self.transitions_asked),
            "pace": self.brief.expect.pace in ("fast", "regular", "variable"),
        }
        return [name for name, does in implies.items() if does]

    @property
    def has_sound(self) -> bool:
        return self.analysis.audio is not None and not self.analysis.audio.silent

    @cached_property
    def defects(self) -> list[Defect]:
        """The defects that the brief did not ask for."""
        expect = self.brief.expect
        asked = {*expect.effects, *expect.moves, *(["rack_focus"] if expect.rack_focus else [])}
        lasting = asked - set(expect.effects).intersection(expect.partial)

        def is_excused(defect: Defect) -> bool:
            is_long = defect.end_time - defect.start_time > _MAX_PASSING_SHARE * self.whole[1]
            return not (lasting if is_long else asked).isdisjoint(DEFECT_TYPES[defect.type].excused_by)

        return [each for each in self.analysis.defects if not is_excused(each)]

    def is_plain(self, defect: Defect) -> bool:
        """Whether the author would regenerate for this defect."""
        expect = self.brief.expect
        if defect.type == "still":
            return defect.severity == "major" and expect.motion
        return defect.severity == "major" and not (defect.type == "jump" and self.jumps_may_be_cuts)

    @cached_property
    def jumps_may_be_cuts(self) -> bool:
        """A cut between like pictures measures as a jump. These would make up the shots that are lacking."""
        asked = self.brief.expect.shots
        lacking = asked[0] - len(self.analysis.shots) if asked else 0
        jumps = [each for each in self.analysis.defects if each.type == "jump"]
        return lacking > 0 and sum(each.severity == "major" for each in jumps) <= lacking <= len(jumps)

    @cached_property
    def retake_defects(self) -> list[Defect]:
        """The defects that would be retakes, and that a judge may dismiss as style."""
        return [each for each in self.defects if self.is_plain(each) and is_arguable(each)]

    @cached_property
    def words(self) -> Words:
        return Words(self.lang, len(self.analysis.shots))


def is_arguable(defect: Defect) -> bool:
    """No style explains a generation that failed, and frames say nothing of sound."""
    return defect.type not in FAILED_GENERATION and not defect.is_audible


def values_of(look: ShotRequest, field: str) -> list[Any]:
    """A field of a request as a list, whether it holds many values, one or none."""
    value = getattr(look, field)
    return value if isinstance(value, list) else [value] if value else []
