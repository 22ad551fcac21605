"""What a batch would cost, worked out without a call and without writing anything."""

import random
from dataclasses import dataclass, fields, replace
from pathlib import Path

from cineeval.batch.flow import Flow
from cineeval.batch.inputs.preflight import Item
from cineeval.batch.job import OnProgress, Request
from cineeval.batch.steps import ItemError
from cineeval.batch.store import Store
from cineeval.evaluation.blocking import run_blocking
from cineeval.files import printable
from cineeval.judge.estimate import Estimate, estimate
from cineeval.questions.question import Question
from cineeval.rubric.loader import load_rubric

# Calls depend on the shots found, so a video must be measured. This many fix the total to a few per cent.
MAX_MEASURED = 200


@dataclass(frozen=True)
class BatchEstimate:
    items: int
    reused: int  # finished by an earlier run, and so free
    measured: int  # fewer than the rest where the cost is scaled up from a sample
    total: Estimate
    errors: dict[str, str]  # by id
    warnings: list[str]


def estimate_batch(request: Request, out: Path | None, on_progress: OnProgress) -> BatchEstimate:
    rubric = load_rubric(request.rubric)
    plan = request.plan(rubric)
    store = Store(out, plan.items, fresh=request.fresh) if out else None
    judge = request.judge(request.fresh_name(store.earlier if store else None))
    missing = store.missing() if store else plan.items
    sample = random.Random(0).sample(missing, MAX_MEASURED) if len(missing) > MAX_MEASURED else missing
    total, done = estimate([], judge), 0
    errors: dict[str, str] = {}
    seen: set[str] = set()

    def count(item: Item, questions: list[Question] | ItemError) -> None:
        nonlocal total, done
        if isinstance(questions, ItemError):
            errors[item.id] = printable(questions.message)
        else:
            total += estimate(questions, judge, seen)
        done += 1
        on_progress(done, len(sample))

    async def preview() -> None:
        async with request.pool(len(sample)) as pool:
            on_progress(0, len(sample))
            await Flow(request.work(rubric, None, len(sample)), pool).preview(sample, judge, count)

    if sample:
        run_blocking(preview())
        total = _scaled(total, len(missing) / len(sample))
    reused = len(plan.items) - len(missing)
    return BatchEstimate(len(plan.items), reused, len(sample), total, errors, plan.warnings)


def _scaled(total: Estimate, factor: float) -> Estimate:
    for each in fields(total):
        if (amount := getattr(total, each.name)) is not None:
            scaled = round(amount * factor) if isinstance(amount, int) else amount * factor
            total = replace(total, **{each.name: scaled})
    return total
