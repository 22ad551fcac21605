"""The named rules that a rubric may use. Each compares the measurements with the brief, exactly."""

from collections.abc import Callable, Iterable

from cineeval.rubric.schema import RuleName
from cineeval.score.rules.camera import camera_checks
from cineeval.score.rules.check import Check, RuleScore, mean_of
from cineeval.score.rules.editing import pace_checks, shot_count_checks, transition_checks
from cineeval.score.rules.look import color_checks, focus_checks, light_checks
from cineeval.score.rules.steadiness import continuity_rule, stability_rule
from cineeval.score.screening import Screening
from cineeval.score.spans import Placed, Span

__all__ = ["RULES_VERSION", "RuleScore", "apply_rule"]

# Raised whenever the same measurements, brief and answers would give another score, gate or retake.
RULES_VERSION = 2

_Rule = Callable[[Screening, Span | None], RuleScore]


def _averaged(make_checks: Callable[[Screening], Iterable[Check]]) -> _Rule:
    def rule(screening: Screening, span: Span | None) -> RuleScore:
        # Made once for the video, however many segments ask.
        if make_checks not in screening.checks:
            screening.checks[make_checks] = Placed((check, check.span) for check in make_checks(screening))
        return mean_of(screening.within(screening.checks[make_checks], span or screening.whole), screening)

    return rule


RULES: dict[RuleName, _Rule] = {
    "camera": _averaged(camera_checks),
    "focus": _averaged(focus_checks),
    "light": _averaged(light_checks),
    "color": _averaged(color_checks),
    "transitions": _averaged(transition_checks),
    "pace": _averaged(pace_checks),
    "shot_count": _averaged(shot_count_checks),
    "continuity": continuity_rule,
    "stability": stability_rule,
}


def apply_rule(name: RuleName, screening: Screening, span: Span | None = None) -> RuleScore:
    """The rule's score for the whole video, or for the part in `span` (seconds)."""
    return RULES[name](screening, span)
