# The public API. `__init__.py` reads this list, and loads each name when it is first used.
from .auditing.job import audit as audit
from .auditing.result import Audit as Audit
from .batch.job import evaluate_batch as evaluate_batch
from .batch.results import load_batch as load_batch
from .batch.summary import BatchSummary as BatchSummary
from .brief.model import Brief as Brief
from .brief.reader import read_brief as read_brief
from .comparison.job import compare as compare
from .comparison.result import BatchComparison as BatchComparison
from .comparison.result import Sweep as Sweep
from .errors import CineevalError as CineevalError
from .errors import InputError as InputError
from .evaluation.job import evaluate as evaluate
from .evaluation.job import evaluate_async as evaluate_async
from .measure.analysis import Analysis as Analysis
from .measure.pipeline import analyze as analyze
from .raters.agreement.job import agree as agree
from .raters.agreement.result import Agreement as Agreement
from .rubric.schema import Rubric as Rubric
from .score.result import Report as Report

__version__: str
