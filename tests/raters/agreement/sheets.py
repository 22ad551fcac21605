"""Tables of ratings, batch folders and the command line, for the tests of agreement and calibration."""

import csv
import io
from fractions import Fraction

from click.testing import CliRunner
from openpyxl import Workbook

from cineeval.batch.results import ItemResult, Run
from cineeval.cli import main
from cineeval.rubric.loader import load_rubric
from cineeval.score.aggregate import aggregate
from cineeval.score.result import Method
from cineeval.score.weights import choose_weights


def run(*arguments, exit_code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result


def save(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def save_workbook(path, **sheets):
    """Each sheet is given as lines of CSV."""
    book = Workbook()
    book.remove(book.active)
    for title, text in sheets.items():
        sheet = book.create_sheet(title)
        for line in text.splitlines():
            sheet.append([int(cell) if cell.isdecimal() else cell or None for cell in line.split(",")])
    book.save(path)
    return path


def two_raters(folder, pairs):
    rows = [f"clip{number},{first},{second}" for number, (first, second) in enumerate(pairs)]
    return save(folder / "ratings.csv", "\n".join(["item,Ann,Bo", *rows]))


def save_batch(folder, scores, *, rubric="product", category="apparel", model="seer"):
    """What a batch leaves whose items, by id, got these scores in the rubric's order. None is an error."""
    chosen = load_rubric(rubric)
    weighting = choose_weights(chosen, category=category)
    results = []
    for item, given in scores.items():
        result = ItemResult(id=item, status="error", category=category, video=str(folder / f"{item}.mp4"))
        if given:
            given = dict(zip(chosen.dimensions, given, strict=False))
            exact = {key: Fraction(str(score)) for key, score in given.items()}
            report = aggregate(chosen, {}, exact, weighting=weighting)
            result.status, result.dimensions = report.status, given
            result.overall_score, result.passed = report.overall_score, report.passed
        results.append(result.model_dump_json())
    settings = Run(
        rubric=chosen.id,
        rubric_version=chosen.version,
        rubric_source=str(rubric),
        method=Method(rubric_hash=chosen.content_hash, engine_version=1, gate=False, judge_model=model),
        weights={category or "": {key: float(weight) for key, weight in weighting.weights.items()}},
        items=len(scores),
    )
    save(folder / "run.json", settings.model_dump_json())
    save(folder / "results.jsonl", "\n".join(results) + "\n")
    return folder


def rows_of(path):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))


def fill(sheet, scores):
    """Type each item's scores into the last columns of a blind sheet."""
    rows = rows_of(sheet)
    with sheet.open("w", encoding="utf-8", newline="") as file:
        lines = [list(row.values()) for row in rows]
        filled = [[*line[: -len(scores[line[0]])], *scores[line[0]]] for line in lines]
        csv.writer(file).writerows([list(rows[0]), *filled])
