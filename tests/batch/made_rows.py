"""Rows made by hand, and their summary."""

from cineeval.batch.results import ItemResult, Run
from cineeval.batch.summary import summarise
from cineeval.evaluation.prepare import method_of
from cineeval.evaluation.settings import Settings
from cineeval.rubric.loader import load_rubric
from cineeval.score.aggregate import outline_of
from cineeval.score.result import Usage

HOSTILE = '"><img src=x onerror=alert(1)>{{7*7}}'


def row(name, score, prompt=None, **fields):
    scores = {"overall_score": score, "dimensions": {"A1": score, "B1": score, "B2": 5, "D1": score}}
    given = {"status": "complete", "report": f"reports/{name}/report.html", **(scores if score else {})}
    return ItemResult(id=name, prompt_key=str(prompt or name), **given | fields)


def summed(rows, lang="en", items=None, resampled="prompts"):
    rubric = load_rubric("film")
    method = method_of(rubric, Settings()).model_copy(update={"judge_model": "seer"})
    run = Run(
        rubric="film", method=method, lang=lang, outline=outline_of(rubric, lang), items=items or len(rows)
    )
    facts = {"out": "/runs/v1", "reused": 0, "usage": Usage(), "stopped": None, "warnings": []}
    return run, summarise(run, rows, has_pass_rule=False, resampled=resampled, **facts)


ROWS = [
    row("v10", 4.5, tags=["day", HOSTILE], category="animals"),
    row("v9", 2.5, tags=["day"], prompt="x"),
    row("v2", None, status="gate_failed", gate_failed_items=["physics"], tags=["night"]),
    row(HOSTILE, None, status="error", error=HOSTILE, report=None, tags=["night"]),
]
