"""Batch folders with whatever scores a test wants, written without a video."""

from cineeval.batch.results import ItemResult, Run
from cineeval.evaluation.prepare import method_of
from cineeval.evaluation.settings import Settings
from cineeval.rubric.loader import load_rubric
from cineeval.score.aggregate import outline_of
from cineeval.score.weights import choose_weights


def item(name, score=3.0, **fields):
    """`score` is a number, or a status that has none."""
    given = {"status": score} if isinstance(score, str) else {"status": "complete", "overall_score": score}
    return ItemResult(**{"id": str(name), "prompt_key": f"prompt {name}", **given, **fields})


def items(scores, **fields):
    return [item(f"clip{number:03}", score, **fields) for number, score in enumerate(scores)]


def write_run(folder, results, *, rubric="film", method=None, unreached=0, **settings):
    chosen, loaded = Settings.from_keywords(**{"model": "seer", **settings}), load_rubric(rubric)
    weights = {
        category or "": choose_weights(loaded, chosen.weights, category, chosen.custom_weights).weights
        for category in {result.category for result in results}
    }
    run = Run(
        rubric=loaded.id,
        rubric_source=str(rubric),
        method=method_of(loaded, chosen).model_copy(update=method),
        lang=chosen.lang,
        weights=weights,
        outline=outline_of(loaded, chosen.lang),
        items=len(results) + unreached,
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "run.json").write_text(run.model_dump_json(), encoding="utf-8")
    lines = "".join(result.model_dump_json() + "\n" for result in results)
    (folder / "results.jsonl").write_text(lines, encoding="utf-8")
    return folder
