"""A batch in words, shared by its page and the terminal so that they say the same."""

from collections.abc import Iterable
from itertools import islice

from cineeval.batch.results import Run
from cineeval.batch.summary import BatchSummary, Mean, Rate
from cineeval.phrases import phrase
from cineeval.report.wording import NO_SCORE, Phrasebook, fault_name, percent_text, score_text


class BatchWording(Phrasebook):
    def __init__(self, run: Run, summary: BatchSummary) -> None:
        super().__init__("batch", run.lang, run.outline)
        self._run, self._summary = run, summary

    def listed(self, names: Iterable[str]) -> str:
        return phrase("report.join.list", self._run.lang).join(names)

    def interval(self, mean: Mean | None) -> str:
        return "–".join(map(score_text, mean.ci)) if mean and mean.ci else NO_SCORE

    def rate(self, rate: Rate | None) -> str:
        return percent_text(rate.rate) if rate else NO_SCORE

    def rate_interval(self, rate: Rate) -> str:
        return "–".join(map(percent_text, rate.ci))

    def facts(self) -> list[str]:
        model = self._run.method.judge_model
        judge = self("fact.judge", model=model) if model else self("fact.no_judge")
        return [self("fact.items", count=self._summary.items), self._run.outline.title, judge]

    def decisions(self) -> str:
        lang, decisions = self._run.lang, self._summary.decisions
        return self._counts({phrase(f"report.decision.{key}", lang): n for key, n in decisions.items()})

    def causes(self, most: int) -> str:
        counts = {
            fault_name(key, self._run.lang): count
            for key, count in islice(self._summary.causes.items(), most)
        }
        return self("fact.causes", counts=self._counts(counts)) if counts else ""

    def sources(self) -> str:
        counts = {self(f"source.{key}"): count for key, count in self._summary.prompt_sources.items()}
        return self("fact.sources", counts=self._counts(counts)) if counts else ""

    def _counts(self, counts: dict[str, int]) -> str:
        return " · ".join(f"{name} {count:,}" for name, count in counts.items())

    def gaps(self) -> list[str]:
        """Whatever is left out of the means."""
        summary = self._summary
        counts = {"failed": summary.failed, "unfinished": summary.unfinished, "unscored": summary.unscored}
        return [
            self(f"gap.{key}", count=count, total=summary.items) for key, count in counts.items() if count
        ]
