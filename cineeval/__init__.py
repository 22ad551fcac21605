"""Fast evaluation of AI-generated video against the brief it was made from."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cineeval.brief.model import Brief as Brief
    from cineeval.errors import CineevalError as CineevalError
    from cineeval.errors import InputError as InputError
    from cineeval.evaluation.job import evaluate as evaluate
    from cineeval.evaluation.job import evaluate_async as evaluate_async
    from cineeval.measure.analysis import Analysis as Analysis
    from cineeval.measure.pipeline import analyze as analyze
    from cineeval.score.result import Report as Report
    from cineeval.study.agreement.job import agree as agree
    from cineeval.study.agreement.result import Agreement as Agreement
    from cineeval.study.audit.job import audit as audit
    from cineeval.study.audit.result import Audit as Audit
    from cineeval.study.batch.job import evaluate_batch as evaluate_batch
    from cineeval.study.batch.summary import BatchSummary as BatchSummary
    from cineeval.study.compare.job import compare as compare
    from cineeval.study.compare.result import BatchComparison as BatchComparison
    from cineeval.study.results import load_batch as load_batch

__version__ = "0.1.0"

# Loaded on first use, so that `import cineeval` and `--help` pay for no decoder, compiler or client.
_HOMES = {
    "Agreement": "cineeval.study.agreement.result",
    "Analysis": "cineeval.measure.analysis",
    "Audit": "cineeval.study.audit.result",
    "BatchComparison": "cineeval.study.compare.result",
    "BatchSummary": "cineeval.study.batch.summary",
    "Brief": "cineeval.brief.model",
    "CineevalError": "cineeval.errors",
    "InputError": "cineeval.errors",
    "Report": "cineeval.score.result",
    "agree": "cineeval.study.agreement.job",
    "analyze": "cineeval.measure.pipeline",
    "audit": "cineeval.study.audit.job",
    "compare": "cineeval.study.compare.job",
    "evaluate": "cineeval.evaluation.job",
    "evaluate_async": "cineeval.evaluation.job",
    "evaluate_batch": "cineeval.study.batch.job",
    "load_batch": "cineeval.study.results",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cineeval' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
