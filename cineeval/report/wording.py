"""A report in words, shared by the page, the Markdown and the terminal so that they say the same."""

import re
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from statistics import fmean
from typing import Literal

from cineeval.brief.model import PlannedShot
from cineeval.defect_types import DEFECT_TYPES
from cineeval.measure.analysis import Camera, CameraSpan, Defect, Shot
from cineeval.phrases import Lang, clock, phrase
from cineeval.score.result import DimensionResult, Fault, GateItem, Outline, Report, Retake
from cineeval.score.scale import ACCEPTABLE_SCORE, GATE_ITEMS, GOOD_SCORE
from cineeval.score.verdict import show

Tone = Literal["good", "fair", "bad", "none"]

NO_SCORE = "–"
# Control characters drive a terminal, and the bidirectional overrides reorder the text round them.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def one_line(text: str) -> str:
    """Text from a user or a model, without line breaks or control characters."""
    return " ".join(_CONTROLS.sub(" ", text).split())


@lru_cache(maxsize=1024)
def score_text(score: float | None) -> str:
    # Through its decimal digits, so that 2.675 rounds up although the nearest float is a little less.
    return NO_SCORE if score is None else show(Fraction(str(score)))


def percent_text(share: float | None) -> str:
    """One failure in a thousand is not 0%."""
    if share is None:
        return NO_SCORE
    return f"{share:.0%}" if share in (0, 1) or 0.1 <= share <= 0.99 else f"{share:.1%}"


def score_tone(score: float | None) -> Tone:
    if score is None:
        return "none"
    return "good" if score >= GOOD_SCORE else "fair" if score >= ACCEPTABLE_SCORE else "bad"


def check_tone(passed: bool | None) -> Tone:
    return "none" if passed is None else "good" if passed else "bad"


def dimension_label(key: str, name: str) -> str:
    """People refer to a dimension by a code such as B1; an id that is a word only repeats the name."""
    return f"{key} {name}" if name != key and any(char.isdigit() for char in key) else name


def fault_name(key: str, lang: Lang) -> str:
    """Of a kind of retake, or a type of defect."""
    traits = next((each for name, each in DEFECT_TYPES.items() if name == key), None)
    return traits.name[lang] if traits else phrase(f"report.kind.{key}", lang)


def span_text(start_s: float, end_s: float) -> str:
    start, end = clock(start_s), clock(end_s)
    return start if start == end else f"{start}–{end}"


@dataclass(frozen=True)
class DimensionGroup:
    """A role or a layer. One without an id holds the dimensions that belong to no role."""

    id: str
    name: str
    score: float | None
    dimensions: dict[str, DimensionResult]
    caveat: str = ""


class Phrasebook:
    """Calling it gives a phrase of `phrases/<file>.toml`. It also knows a rubric's names."""

    def __init__(self, file: str, lang: Lang, outline: Outline) -> None:
        self._file, self._lang, self._outline = file, lang, outline

    def __call__(self, key: str, /, **values: object) -> str:
        return phrase(f"{self._file}.{key}", self._lang, **values)

    def name(self, key: str) -> str:
        return self._outline.names.get(key, key)

    def dimension(self, key: str) -> str:
        return dimension_label(key, self.name(key))


class ReportWording(Phrasebook):
    """Says the parts of one report in its language."""

    def __init__(self, report: Report) -> None:
        super().__init__("report", report.lang, report.outline)
        self.report = report

    def term(self, table: str, value: str) -> str:
        return phrase(f"terms.{table}.{value}", self.report.lang)

    def labelled(self, label: str, text: str) -> str:
        return self("join.label", label=label, text=text)

    def title(self) -> str:
        return self.report.title or self("heading.report")

    def kind(self, retake: Retake) -> str:
        """What a retake or a remark is about, in a word or two."""
        return fault_name(retake.defect or retake.kind or "unknown", self.report.lang)

    def opening(self) -> str:
        """Whether the video opens on the picture that it was given; empty if it was given none."""
        found = self.report.analysis and self.report.analysis.first_frame
        if not found:
            return ""
        key = "reference.opens_on_it" if found.matches else "reference.opens_on_another"
        return self(key, similarity=found.similarity, shift=found.color_shift or 0)

    def good_until_s(self) -> float | None:
        """Where the first major defect starts; None if there is none."""
        analysis = self.report.analysis
        if not (analysis and analysis.quality):
            return None
        until_s = analysis.quality.good_until
        return until_s if until_s < analysis.video.duration - 0.5 / analysis.video.fps else None

    def check(self, passed: bool | None) -> str:
        return self("gate.not_assessed" if passed is None else "gate.passed" if passed else "gate.failed")

    def has_gate(self) -> bool:
        """The outline names the gate's items only if the rubric has one."""
        report = self.report
        return report.gate.passed is not None or all(item in report.outline.names for item in GATE_ITEMS)

    def no_retakes(self) -> str:
        return self("retake.none" if self.report.status == "complete" else "retake.none_measured")

    def gate_items(self) -> list[GateItem]:
        """A scores file names only the items that failed."""
        gate = self.report.gate
        return gate.items or [GateItem(item=item, passed=False) for item in gate.failed_items]

    def roles(self) -> list[DimensionGroup]:
        return self._groups(self.report.outline.roles, self.report.roles)

    def layers(self) -> list[DimensionGroup]:
        return self._groups(self.report.outline.layers, self.report.layers)

    def dimensions(self) -> list[DimensionGroup]:
        """Each dimension as a group of its own, to chart a rubric that has no roles."""
        results = self.report.dimensions
        return self._groups({key: [key] for key in results}, {key: results[key].score for key in results})

    def sections(self) -> list[DimensionGroup]:
        """Every dimension once: under its role, or else in a last group."""
        roles = [role for role in self.roles() if role.dimensions]
        placed = {key for role in roles for key in role.dimensions}
        rest = {key: result for key, result in self.report.dimensions.items() if key not in placed}
        heading = self("heading.other_dimensions" if roles else "heading.dimensions")
        return [*roles, DimensionGroup("", heading, None, rest)] if rest else roles

    def unscored(self) -> dict[str, DimensionResult]:
        """The dimensions with nothing to show but why."""
        return {
            key: each
            for key, each in self.report.dimensions.items()
            if each.status in ("not_applicable", "not_judged")
            and each.rule_score is None
            and not each.evidence
        }

    def _groups(self, members: dict[str, list[str]], means: dict[str, float | None]) -> list[DimensionGroup]:
        report = self.report
        # Without a judge few dimensions have a score, but the rule scores still say where the trouble is.
        by_rule = report.status == "measured_only"
        partial = "dimension.partial_rules" if by_rule else "dimension.partial"
        groups = []
        for key in {**members, **means}:
            results = {
                name: report.dimensions[name] for name in members.get(key, []) if name in report.dimensions
            }
            score = means.get(key)
            counted = [result.score for result in results.values() if result.score is not None]
            if by_rule:
                counted = [result.rule_score for result in results.values() if result.rule_score is not None]
                score = fmean(counted) if counted else None
            due = sum(result.status != "not_applicable" for result in results.values())
            caveat = self(partial, scored=len(counted), total=due) if 0 < len(counted) < due else ""
            groups.append(DimensionGroup(key, self.name(key), score, results, caveat))
        return groups

    def result(self, result: DimensionResult) -> str:
        return score_text(result.score) if result.status == "scored" else self(f"status.{result.status}")

    def caveats(self, result: DimensionResult) -> list[str]:
        unsupported = [self("dimension.unsupported")] if result.unsupported else []
        spread = [self("dimension.spread", spread=f"{result.spread:g}")] if result.spread else []
        return [*unsupported, *spread, *result.notes]

    def reasons(self, result: DimensionResult) -> list[str]:
        """The rule's reason, then the judge's. Where the rule stands alone the two are the same."""
        return [reason for reason in dict.fromkeys([result.rule_reason, result.reason]) if reason]

    def fault(self, fault: Fault) -> str:
        sides = {"asked": fault.asked, "found": fault.found}
        return self("join.items").join(self.labelled(self(f"column.{key}"), sides[key]) for key in sides)

    def place(self, retake: Retake) -> str:
        """Which shot a retake is about; empty for a stretch that is no one shot."""
        if retake.shot is not None:
            return self("retake.shot", number=retake.shot)
        analysis = self.report.analysis
        whole = span_text(0, analysis.video.duration) if analysis else None
        return self("retake.whole") if span_text(retake.start_time, retake.end_time) == whole else ""

    def camera(self, camera: Camera) -> str:
        """A shot's moves, in their order where it has more than one stretch."""
        stretches: list[Camera | CameraSpan] = [*camera.spans] if len(camera.spans) > 1 else [camera]
        return self("join.then").join(map(self.move, stretches))

    def move(self, camera: Camera | CameraSpan) -> str:
        moves = self("join.list").join(self.term("move", move) for move in camera.moves or [camera.move])
        if camera.move in ("static", "unknown", "handheld") or camera.speed_class in (None, "static"):
            return moves
        return self("shot.moving", move=moves, speed=self.term("speed", str(camera.speed_class)))

    def planned(self, shot: PlannedShot) -> str:
        """The moves that a planned shot asks for or, if none, its own words."""
        moves = [
            self("shot.moving", move=self.term("move", move), speed=self.term("speed", shot.speeds[move]))
            if move in shot.speeds
            else self.term("move", move)
            for move in shot.moves
        ]
        return self("join.list").join(moves) or shot.text

    def look(self, shot: Shot) -> str:
        words = [self.term("temperature", shot.light.temperature), self.term("key", shot.light.key)]
        if shot.focus.depth:
            words.append(self.term("depth", shot.focus.depth))
        if shot.focus.rack:
            words.append(self("shot.rack"))
        return self("join.clauses").join(words)

    def defect_name(self, defect: Defect) -> str:
        return DEFECT_TYPES[defect.type].name[self.report.lang]

    def defect(self, defect: Defect) -> str:
        words = [self.defect_name(defect), self.term("severity", defect.severity)]
        return self("join.clauses").join(words)

    def video_facts(self) -> list[str]:
        analysis = self.report.analysis
        if analysis is None:
            return []
        video, count = analysis.video, len(analysis.shots)
        facts = [
            self("facts.seconds", seconds=f"{video.duration:.1f}"),
            f"{video.width}×{video.height}",
            f"{video.fps:.4g} fps",
            self("facts.one_shot" if count == 1 else "facts.shots", count=count),
            self.term("pace", analysis.rhythm.pace),
        ]
        return facts if analysis.audio and not analysis.audio.silent else [*facts, self("facts.silent")]

    def run_facts(self) -> list[str]:
        report, usage = self.report, self.report.usage
        rubric = report.outline.title or report.rubric
        if report.category:
            rubric = f"{rubric} ({self.name(report.category)})"
        facts = [self("facts.rubric", name=rubric, version=report.rubric_version)]
        if len(set(report.weights.values())) > 1:
            weights = (f"{self.name(key)} {weight:g}" for key, weight in report.weights.items())
            facts.append(self("facts.weights", weights=self("join.list").join(weights)))
        if report.method and report.method.judge_model:
            facts.append(self("facts.judge", name=report.method.judge_model))
        if report.method and report.method.audio_model:
            facts.append(self("facts.audio_judge", name=report.method.audio_model))
        if usage.calls or usage.cache_hits:
            facts.append(self("facts.calls", calls=usage.calls, hits=usage.cache_hits))
        if usage.prompt_tokens:
            tokens = {"prompt": usage.prompt_tokens, "completion": usage.completion_tokens}
            facts.append(self("facts.tokens", cached=usage.cached_tokens, **tokens))
        if usage.cost is not None:
            facts.append(self("facts.cost", cost=usage.cost))
        return facts
