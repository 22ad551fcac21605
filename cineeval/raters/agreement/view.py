"""What people are shown of an agreement."""

import math
from functools import partial

from cineeval.phrases import Lang, phrase
from cineeval.raters.agreement.result import Agreement, JudgeAgreement, RaterPair
from cineeval.report.sections import Cell, Section, figure

_MAX_NAMED_ITEMS = 20


def say(lang: Lang, key: str, /, **values: object) -> str:
    return phrase(f"agreement.{key}", lang, **values)


def kappa_cell(value: float | None, threshold: float) -> Cell:
    reached = value is not None and value >= threshold
    if value is not None and not reached and round(value, 3) >= threshold:
        value = math.floor(value * 1000) / 1000  # or it would seem to reach the line
    return Cell(figure(value, ".3f"), "good" if reached else "bad")


def verdict(agreement: Agreement, lang: Lang) -> Section:
    pairs = [pair for dimension in agreement.dimensions.values() for pair in dimension.pairs]
    short = sum(not pair.calibrated for pair in pairs)
    text = say(
        lang, f"verdict.{'short' if short else 'all'}", n=short, of=len(pairs), line=agreement.threshold
    )
    notes = [Cell(text, "bad" if short else "good")]
    if short and agreement.people_calibrated:
        notes.append(Cell(say(lang, "verdict.people_only"), "fair"))
    return Section("", notes=notes)


def details(agreement: Agreement, lang: Lang) -> list[Section]:
    judges = [_judge(name, judge, agreement, lang) for name, judge in agreement.judges.items()]
    return [_pairs(agreement, lang), *_fleiss(agreement, lang), _bias(agreement, lang), *judges]


def confusion(agreement: Agreement, lang: Lang) -> Section:
    parts = [_confusion(each.name, pair) for each in agreement.dimensions.values() for pair in each.pairs]
    return Section(say(lang, "heading.confusion"), notes=[say(lang, "note.confusion")], parts=parts)


def _columns(lang: Lang, names: str) -> list[str]:
    return [say(lang, f"column.{name}") for name in names.split()]


def _interval(ci: tuple[float, float] | None) -> str:
    return f"{ci[0]:.2f}–{ci[1]:.2f}" if ci else figure(None)


def _pairs(agreement: Agreement, lang: Lang) -> Section:
    header = _columns(lang, "raters n same unweighted linear quadratic ci")
    parts = [
        Section(
            dimension.name,
            header,
            [
                [
                    " · ".join(pair.raters),
                    f"{pair.n:,}",
                    figure(pair.agreement, ".0%"),
                    figure(pair.unweighted, ".3f"),
                    figure(pair.linear, ".3f"),
                    kappa_cell(pair.quadratic, agreement.threshold),
                    _interval(pair.ci),
                ]
                for pair in dimension.pairs
            ],
        )
        for dimension in agreement.dimensions.values()
        if dimension.pairs
    ]
    return Section(say(lang, "heading.pairs"), parts=parts)


def _fleiss(agreement: Agreement, lang: Lang) -> list[Section]:
    if len(agreement.raters) - len(agreement.judges) < 3:
        return []
    rows = [[each.name, f"{each.n:,}", figure(each.fleiss, ".3f")] for each in agreement.dimensions.values()]
    return [Section(say(lang, "heading.fleiss"), _columns(lang, "dimension n unweighted"), rows)]


def _bias(agreement: Agreement, lang: Lang) -> Section:
    dimensions = agreement.dimensions.values()
    grid = [["", *agreement.raters]] + [
        [each.name]
        + [
            figure(each.raters[name].bias if name in each.raters else None, "+z.2f")
            for name in agreement.raters
        ]
        for each in dimensions
    ]
    if len(agreement.raters) > len(dimensions):  # the longer list goes down the page
        grid = [list(column) for column in zip(*grid, strict=True)]
    return Section(say(lang, "heading.bias"), grid[0], grid[1:], [say(lang, "note.bias")])


def _judge(name: str, judge: JudgeAgreement, agreement: Agreement, lang: Lang) -> Section:
    words = partial(say, lang)
    rows: list[list[Cell | str]] = [
        [
            agreement.dimensions[key].name,
            f"{each.n:,}",
            kappa_cell(each.quadratic, agreement.threshold),
            _interval(each.ci),
            figure(each.spearman, ".3f"),
        ]
        for key, each in judge.dimensions.items()
    ]
    notes = [words("note.overall", spearman=figure(judge.spearman, ".3f"))]
    if (found := judge.verdicts) and found.n:
        for key, items, of, rate in [
            ("false_pass", found.false_passes, found.people_failed, found.false_pass_rate),
            ("false_fail", found.false_fails, found.people_passed, found.false_fail_rate),
        ]:
            named = ", ".join(items[:_MAX_NAMED_ITEMS]) + (", …" if len(items) > _MAX_NAMED_ITEMS else "")
            notes.append(f"{words(f'note.{key}', n=len(items), of=of, rate=figure(rate, '.0%'))} {named}")
    title = words("heading.judge", name=name, model=judge.model or figure(None), version=judge.rubric_version)
    return Section(title, _columns(lang, "dimension n quadratic ci spearman"), rows, notes)


def _confusion(dimension: str, pair: RaterPair) -> Section:
    scores, most = [f"{score:g}" for score in pair.scores], max(map(max, pair.confusion))
    rows: list[list[Cell | str]] = [
        [score, *(Cell(str(count), shade=count / most) for count in counts)]
        for score, counts in zip(scores, pair.confusion, strict=True)
    ]
    return Section(f"{dimension}: {pair.raters[0]} ↓ {pair.raters[1]} →", ["", *scores], rows)
