"""What people are shown of each step."""

from collections.abc import Mapping, Sequence

from cineeval.phrases import Lang
from cineeval.raters.agreement.panel import THRESHOLD
from cineeval.raters.agreement.view import kappa_cell
from cineeval.raters.calibration.changes import Changes, moves
from cineeval.raters.calibration.monitor import Status, lowest
from cineeval.raters.calibration.queue import Queue
from cineeval.raters.calibration.rounds import Verdict
from cineeval.raters.calibration.rulings import Ruling
from cineeval.raters.calibration.sheets import category_name, causes, given, say
from cineeval.report.sections import Cell, Section, figure
from cineeval.rubric.schema import Rubric

Rows = list[list[Cell | str]]

# Of each category; the JSON has them all.
MAX_REFERENCES_SHOWN = 10
# With more than this, the dimensions go down the page and the rounds across.
_MAX_DIMENSION_COLUMNS = 6
_MAX_SCAN_COLUMNS = 8


def queue_sections(queue: Queue, lang: Lang) -> list[Section]:
    waiting = [case for case in queue.cases if case.open]
    rows: Rows = [
        [
            case.item,
            figure(case.total),
            _verdict(case.verdict, lang),
            causes(case, lang),
            "; ".join(f"{key}: {given(case, key, lang)}" for key in case.disputed),
        ]
        for case in waiting
    ]
    counts = {"open": len(waiting), "ruled": len(queue.cases) - len(waiting), "items": queue.items}
    title = say(lang, "queue.title", round=queue.round, version=queue.rubric_version, **counts)
    notes = [say(lang, "queue.page", file=queue.page, count=queue.to_rate)] if queue.to_rate else []
    notes += [say(lang, "queue.sheet", file=sheet) for sheet in queue.sheets]
    notes += [say(lang, "queue.meeting", file=queue.queue)] if waiting else []
    return [Section(title, _columns(lang, "item total verdict why gaps"), rows, notes)]


def ruling_sections(rulings: Sequence[Ruling], lang: Lang) -> list[Section]:
    rows = [[each.round, each.item, each.dimension, f"{each.score:g}", each.reason] for each in rulings]
    header = _columns(lang, "round item dimension ruling reason")
    notes = [say(lang, "rule.next")] if rulings else []
    return [Section(say(lang, "rule.title", n=len(rulings)), header, rows, notes)]


def change_section(changes: Changes, version: str, lang: Lang) -> Section:
    rows: Rows = [
        [
            each.item,
            _verdict(each.before, lang),
            _verdict(each.after, lang),
            f"{figure(each.total_before)} → {figure(each.total_after)}",
            moves(each),
        ]
        for each in changes.verdicts
    ]
    counts = changes.model_dump() | {"verdicts": len(rows), "moved": len(changes.moved), "version": version}
    notes = [say(lang, "rescan.followed", **counts)] if changes.rulings else []
    notes += [say(lang, "rescan.failed", **counts)] if changes.failed else []
    notes += [say(lang, "rescan.moved", **counts), say(lang, "rescan.reports", **counts)]
    return Section(
        say(lang, "rescan.title", **counts), _columns(lang, "item before after total moved"), rows, notes
    )


def status_sections(status: Status, rubric: Rubric, lang: Lang) -> list[Section]:
    """Each round has its first scan and its latest."""
    scans = [(each, scan) for each in status.rounds for scan in [each.scans[0], *each.scans[1:][-1:]]]
    labels = [f"{each.round} · v{scan.version}" for each, scan in scans]
    names = [each.round for each in status.rounds]
    rounds: Rows = [
        [
            each.round,
            f"{each.items:,}",
            f"{each.rated:,}",
            _kappa(lowest(list(each.kappa.values()))),
            _calibrated(each.calibrated, lang),
            figure(each.pass_rate, ".0%"),
            f"{each.open_cases:,}",
            f"{each.rulings:,}",
        ]
        for each in status.rounds
    ]
    judged: Rows = [
        [
            label,
            scan.model or figure(None),
            _kappa(lowest(list(scan.kappa.values()))),
            figure(scan.pass_rate, ".0%"),
            figure(scan.false_pass_rate, ".0%"),
            figure(scan.changed_verdicts, ",d"),
        ]
        for label, (_, scan) in zip(labels, scans, strict=True)
    ]

    def by_dimension(
        title: str, heads: list[str], tables: Sequence[Mapping[str, float | None]]
    ) -> list[Section]:
        keys = [key for key in rubric.dimensions if any(key in table for table in tables)]
        show = _kappa if "kappa" in title else figure
        grid: Rows = [["", *(rubric.dimensions[key].name[lang] for key in keys)]]
        grid += [
            [head, *(show(table.get(key)) for key in keys)] for head, table in zip(heads, tables, strict=True)
        ]
        if len(keys) > _MAX_DIMENSION_COLUMNS:
            grid = [list(column) for column in zip(grid[0], *grid[1:][-_MAX_SCAN_COLUMNS:], strict=True)]
        return [Section(say(lang, f"status.{title}"), list(map(str, grid[0])), grid[1:])] if keys else []

    rescanned = (
        [say(lang, "status.seen")] if any(each.rulings and each.scans[1:] for each in status.rounds) else []
    )
    pending = [Cell(say(lang, "status.pending", n=status.pending_rulings), "fair")] * bool(
        status.pending_rulings
    )
    return [
        Section(
            say(lang, "status.rounds", version=status.version),
            _columns(lang, "round items rated kappa calibrated pass_rate open rulings"),
            rounds,
            [say(lang, "status.rounds_note"), *pending],
        ),
        Section(
            say(lang, "status.judge"),
            _columns(lang, "round model kappa pass_rate false_pass changed"),
            judged,
            [say(lang, "status.judge_note"), *rescanned],
        ),
        *by_dimension("judge_means", labels, [scan.means for _, scan in scans]),
        *by_dimension("people_means", names, [each.means for each in status.rounds]),
        *by_dimension("people_kappa", names, [each.kappa for each in status.rounds]),
        *by_dimension("judge_kappa", labels, [scan.kappa for _, scan in scans]),
        *_references(status, rubric, lang),
    ]


def _references(status: Status, rubric: Rubric, lang: Lang) -> list[Section]:
    rows: Rows = []
    for category, references in status.references.items():
        name = category_name(rubric, category, lang)
        for each in references[:MAX_REFERENCES_SHOWN]:
            rows.append([name, each.item, each.round, figure(each.total), say(lang, f"basis.{each.basis}")])
        if len(references) > MAX_REFERENCES_SHOWN:
            rows.append([name, f"… +{len(references) - MAX_REFERENCES_SHOWN:,}", "", "", ""])
    header = _columns(lang, "category item round total basis")
    return [Section(say(lang, "status.references"), header, rows)] if rows else []


def _columns(lang: Lang, names: str) -> list[str]:
    return [say(lang, f"column.{name}") for name in names.split()]


def _kappa(value: float | None) -> Cell | str:
    return figure(None) if value is None else kappa_cell(value, float(THRESHOLD))


def _verdict(verdict: Verdict | None, lang: Lang) -> Cell | str:
    return (
        Cell(say(lang, f"verdict.{verdict}"), "good" if verdict == "pass" else "bad")
        if verdict
        else figure(None)
    )


def _calibrated(calibrated: bool | None, lang: Lang) -> Cell | str:
    if calibrated is None:
        return figure(None)
    return Cell(say(lang, f"verdict.{'yes' if calibrated else 'no'}"), "good" if calibrated else "bad")
