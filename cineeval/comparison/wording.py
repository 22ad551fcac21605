"""A comparison in words, shared by the page and the terminal so that they say the same."""

from dataclasses import dataclass

from cineeval.comparison.result import BatchComparison, Difference, Finding, Unpaired
from cineeval.report.wording import NO_SCORE, Phrasebook, Tone

_TONES: dict[str, Tone] = {"better": "good", "worse": "bad", "inconclusive": "none"}


@dataclass(frozen=True)
class ShownRow:
    name: str
    found: Difference
    verdict: str | None  # only where the interval was corrected for being one of many
    tone: Tone


@dataclass(frozen=True)
class ShownTable:
    kind: str
    rows: list[ShownRow]
    left_out: int = 0


def signed(value: float, places: int = 2) -> str:
    """A value that is not zero never shows as zero: its sign may be the verdict."""
    if value and not round(value, places):
        return f"{value:+.1g}"
    return f"{value:+.{places}f}" if value else f"{0:.{places}f}"


def interval_text(found: Difference, *, percent: bool = False) -> str:
    if found.ci is None:
        return NO_SCORE
    low, high = (signed(end * 100, 1) if percent else signed(end) for end in found.ci)
    return f"[{low}, {high}]"


class ComparisonWording(Phrasebook):
    def __init__(self, comparison: BatchComparison) -> None:
        super().__init__("comparison", comparison.lang, comparison.outline)
        self._comparison = comparison
        self.tone = _TONES[comparison.verdict]

    def title(self) -> str:
        return self("heading.title", **{side: run.name for side, run in self._comparison.runs.items()})

    def facts(self) -> list[str]:
        found = self._comparison
        judge = found.method.judge_model
        return [
            self("fact.pairs", pairs=found.pairs),
            *([self("fact.prompts", prompts=found.prompts)] if found.prompts < found.pairs else []),
            found.outline.title or found.rubric,
            self("fact.judge", model=judge) if judge else self("fact.no_judge"),
        ]

    def record(self) -> str:
        found = self._comparison
        ties = found.pairs - found.wins - found.losses
        return self("fact.record", wins=found.wins, ties=ties, losses=found.losses)

    def rates(self) -> list[tuple[str, str, str]]:
        """The name of each, the two rates, and their difference in percentage points."""
        rates = {key: getattr(self._comparison, key) for key in ("gate_failure_rate", "pass_rate")}
        return [
            (
                self(f"metric.{key}"),
                f"{rate.baseline:.1%} → {rate.candidate:.1%}",
                self(
                    "fact.points",
                    change=signed(rate.difference * 100, 1),
                    ci=interval_text(rate, percent=True),
                )
                if rate.wins + rate.losses
                else "",
            )
            for key, rate in rates.items()
            if rate
        ]

    def table(self, kind: str, most: int | None = None) -> ShownTable:
        """Slices go from the worst up. Past `most`, those with the fewest pairs are left out."""
        every: dict[str, Difference] = getattr(self._comparison, kind)
        keys = list(every)
        if kind in ("tags", "categories"):
            largest = sorted(keys, key=lambda key: -every[key].pairs)[:most]
            keys = sorted(largest, key=lambda key: every[key].difference)
        name = self.dimension if kind == "dimensions" else self.name
        rows = [self._row(key if kind == "tags" else name(key), every[key]) for key in keys]
        return ShownTable(kind, rows, len(every) - len(keys))

    def unpaired(self, item: Unpaired) -> tuple[str, str]:
        return self(f"state.{item.baseline}"), self(f"state.{item.candidate}")

    def _row(self, name: str, found: Difference) -> ShownRow:
        if isinstance(found, Finding) and found.verdict != "inconclusive":
            return ShownRow(name, found, self(f"verdict.{found.verdict}"), _TONES[found.verdict])
        return ShownRow(name, found, None, "none")
