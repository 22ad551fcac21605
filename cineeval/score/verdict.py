"""A rubric's pass rule, applied exactly and explained."""

import math
from collections.abc import Mapping
from fractions import Fraction

from cineeval.phrases import Lang, phrase
from cineeval.rubric.schema import PassRule, Rubric
from cineeval.score.result import Verdict
from cineeval.score.scale import HIGHEST_SCORE

_MAX_PLACES = 12


def apply_pass_rule(
    rubric: Rubric,
    rule: PassRule,
    scores: Mapping[str, Fraction],
    parts: Mapping[str, Fraction],
    shares: Mapping[str, Fraction],
    lang: Lang,
) -> tuple[bool, Verdict]:
    """The total is the sum of `parts` (roles or dimensions) times `shares`; `scores` are by dimension."""

    def say(key: str, **values: object) -> str:
        return phrase(f"verdict.{key}", lang, **values)

    total = sum((parts[key] * shares[key] for key in parts), Fraction())
    line, floor = Fraction(rule.min_total), Fraction(rule.min_each)
    under = [key for key, score in scores.items() if score < floor]
    passed = total >= line and not under
    excellent = passed and rule.excellent is not None and total >= Fraction(rule.excellent)

    shown = show(total, below=line)
    limits = {"total": shown, "line": rule.min_total, "floor": rule.min_each}
    causes = [say("cause.total", **limits)] if total < line else []
    for key in under:
        name, score = rubric.dimensions[key].name[lang], _short(scores[key], below=floor)
        causes.append(say("cause.floor", name=name, score=score, **limits))
    reason = (
        say("result.passed", **limits)
        if passed
        else say("result.failed", causes=say("cause.join").join(causes))
    )

    weakest = _weakest(rubric, under or list(scores), scores, shares)
    if weakest is None:
        advice = say("advice.none")
    else:
        dimension = rubric.dimensions[weakest]
        advice = (
            dimension.advice[lang] if dimension.advice else say("advice.general", name=dimension.name[lang])
        )
    terms = " + ".join(f"{_short(parts[key])}×{_share(shares[key])}" for key in parts)
    return passed, Verdict(
        weighted_sum=f"{terms} = {shown}",
        reason=reason,
        excellent=excellent,
        borderline=abs(total - line) <= Fraction(rule.borderline),
        weakest=weakest,
        costliest=_costliest(rubric, scores, shares),
        advice=advice,
    )


def _weakest(
    rubric: Rubric, keys: list[str], scores: Mapping[str, Fraction], shares: Mapping[str, Fraction]
) -> str | None:
    """The lowest score, as in the method's worked cases; of equals, the one that weighs most."""

    def rank(key: str) -> tuple[Fraction, Fraction]:
        return scores[key], -shares.get(rubric.dimensions[key].role or key, Fraction())

    return min((key for key in keys if scores[key] < HIGHEST_SCORE), key=rank, default=None)


def _costliest(rubric: Rubric, scores: Mapping[str, Fraction], shares: Mapping[str, Fraction]) -> str | None:
    """The dimension that takes most points off the total; of equals, the one with the lowest score."""

    def rank(key: str) -> tuple[Fraction, Fraction]:
        role = rubric.dimensions[key].role
        peers = sum(rubric.dimensions[other].role == role for other in scores) if role else 1
        return (HIGHEST_SCORE - scores[key]) * shares.get(role or key, Fraction()) / peers, -scores[key]

    return max((key for key in scores if scores[key] < HIGHEST_SCORE), key=rank, default=None)


def show(value: Fraction, places: int = 2, *, below: Fraction | None = None) -> str:
    """Rounded half up; with more places if it would seem to reach the line that it is `below`."""
    units = math.floor(value * 10**places + Fraction(1, 2))
    if below is not None and value < below <= Fraction(units, 10**places) and places < _MAX_PLACES:
        return show(value, places + 1, below=below)
    whole, rest = divmod(units, 10**places)
    return f"{whole}.{rest:0{places}d}"


def _short(score: Fraction, *, below: Fraction | None = None) -> str:
    return show(score, below=below).rstrip("0").rstrip(".")


def _share(share: Fraction) -> str:
    return show(share, 2 if (share * 100).denominator == 1 else 3)
