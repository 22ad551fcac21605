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

__version__ = "0.1.0"

# Loaded on first use, so that `import cineeval` and `--help` pay for no decoder, compiler or client.
_HOMES = {
    "Analysis": "cineeval.measure.analysis",
    "Brief": "cineeval.brief.model",
    "CineevalError": "cineeval.errors",
    "InputError": "cineeval.errors",
    "Report": "cineeval.score.result",
    "analyze": "cineeval.measure.pipeline",
    "evaluate": "cineeval.evaluation.job",
    "evaluate_async": "cineeval.evaluation.job",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'cineeval' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
