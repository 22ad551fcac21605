"""The result of comparing raters, as `agree --json` prints it. None is for what is undefined."""

from pydantic import BaseModel

FORMAT = 1


class RaterPair(BaseModel):
    raters: tuple[str, str]
    n: int  # items that both rated
    unweighted: float | None
    linear: float | None
    quadratic: float | None
    ci: tuple[float, float] | None  # 95%, of the quadratic kappa
    calibrated: bool
    agreement: float  # the share of equal scores
    within_one: float
    scores: list[float]  # the headings of `confusion`
    confusion: list[list[int]]  # a row for each score of the first rater


class RaterSummary(BaseModel):
    n: int
    mean: float
    bias: float | None  # the mean of this rater's score less the other people's mean on the same item


class DimensionAgreement(BaseModel):
    name: str
    n: int  # the items behind `fleiss`: those rated by the usual number of people
    fleiss: float | None  # people only
    calibrated: bool | None  # None: no two raters share an item
    pairs: list[RaterPair]
    raters: dict[str, RaterSummary]


class JudgeDimension(BaseModel):
    """A judge against the people's mean."""

    n: int
    quadratic: float | None
    ci: tuple[float, float] | None
    spearman: float | None


class Verdicts(BaseModel):
    """A judge's verdicts against those that the people's mean scores give."""

    n: int
    people_passed: int
    people_failed: int
    false_passes: list[str]  # items
    false_fails: list[str]
    false_pass_rate: float | None  # of the items that people failed
    false_fail_rate: float | None  # of those that they passed


class JudgeAgreement(BaseModel):
    model: str | None  # None: the run only measured, and its rule scores are compared
    rubric_version: str
    n: int  # items that people rated too
    calibrated: bool  # with every person on every dimension
    spearman: float | None  # of the overall scores
    dimensions: dict[str, JudgeDimension]
    verdicts: Verdicts | None  # None without a pass rule


class Agreement(BaseModel):
    format: int = FORMAT
    calibrated: bool  # every pair, judges included, on every dimension
    people_calibrated: bool | None  # None: no two people share an item
    threshold: float
    items: int
    raters: list[str]
    dimensions: dict[str, DimensionAgreement]
    judges: dict[str, JudgeAgreement] = {}
    warnings: list[str] = []
