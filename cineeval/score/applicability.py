"""Which dimensions apply to a video and its brief. What was asked for and is absent is a fault."""

from fractions import Fraction

from cineeval.brief.model import Brief, Module
from cineeval.phrases import phrase
from cineeval.rubric.schema import Absence, Dimension, Exemption, OtherQuestion
from cineeval.score.blend import Scored
from cineeval.score.result import DimensionResult
from cineeval.score.screening import Screening


def settle(dimension: Dimension, screening: Screening, *, judge_hears: bool) -> Scored | None:
    """The result that the brief and the measurements decide with any judge, if they do."""
    for absence in dimension.fails_without:
        if _lacks(absence, screening):
            reason = phrase(f"evaluation.absent.{absence}", screening.lang)
            result = DimensionResult(
                status="scored", score=1, rule_score=1, reason=reason, rule_reason=reason
            )
            return Scored(result, Fraction(1))
    causes = [_exempted(case, screening) for case in dimension.not_applicable]
    if dimension.audio:
        causes.append("no_sound" if not screening.has_sound else None if judge_hears else "no_audio_judge")
    if cause := next(filter(None, causes), None):
        reason = phrase(f"evaluation.not_applicable.{cause}", screening.lang)
        return Scored(DimensionResult(status="not_applicable", reason=reason))
    return None


def wording_for(dimension: Dimension, screening: Screening) -> Dimension | OtherQuestion:
    """The dimension's question and checkpoints, or those that stand in for them in this case."""
    brief = screening.brief
    is_plain = not brief.modules and len(brief.plan) < 2
    for case, other in dimension.instead.items():
        if is_plain if case == "plain_prompt" else case != "no_pictures" and _exempted(case, screening):
            return other
    return dimension


def missing_modules(dimension: Dimension, brief: Brief) -> list[Module]:
    """The modules that the dimension reads and a marked brief leaves out. A plain prompt lacks none."""
    return [module for module in dimension.modules if brief.modules and not brief.modules.get(module)]


def _lacks(absence: Absence, screening: Screening) -> bool:
    expect = screening.brief.expect
    match absence:
        case "cuts":
            return screening.cuts_asked and len(screening.analysis.shots) == 1
        case "sound":
            return expect.sound and not expect.silent and not screening.has_sound


def _exempted(case: Exemption, screening: Screening) -> str | None:
    """The key of the phrase that says why this case holds, or None if it does not."""
    expect = screening.brief.expect
    match case:
        case "single_shot" if expect.shots == (1, 1):
            return "one_shot_asked"
        case "single_shot" if len(screening.analysis.shots) == 1:
            return "one_shot_found"
        case "no_characters" if expect.no_characters:
            return "no_characters"
        case "silent" if expect.silent:
            return "silence_asked"
        case "silent" if not screening.has_sound:
            return "no_sound"
    return None
