"""What a batch leaves in its folder: `run.json`, and a row of `results.jsonl` for each item."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from cineeval.defect_types import DefectType
from cineeval.documents import read_document
from cineeval.errors import InputError
from cineeval.files import printable, reading
from cineeval.paths import located
from cineeval.phrases import Lang
from cineeval.rubric.loader import BUILT_IN
from cineeval.score.result import Decision, Method, Outline, Retake, RetakeKind, Usage
from cineeval.score.scale import LOWEST_SCORE

FORMAT = 2
RUN_FILE = "run.json"
RESULTS_FILE = "results.jsonl"
# A brief may be a megabyte, and would be repeated in every row. The item's report has all of it.
MAX_PROMPT_CHARS = 1000

Metric = Literal["overall_score", "measured_score", "rule_score"]
PromptSource = Literal["manifest", "sidecar", "option", "list", "metadata", "file_name"]
Status = Literal["complete", "measured_only", "gate_failed", "incomplete", "error"]


class ItemResult(BaseModel):
    """One line of results.jsonl. The tables of scores leave out whatever has none."""

    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True)

    id: str
    status: Status  # the report's, or `error` where there is no report
    decision: Decision | None = None  # None where the evaluation failed
    best: bool = False  # of the videos made from its prompt; set when the run ends
    overall_score: float | None = None
    measured_score: float | None = None
    rule_score: float | None = None
    passed: bool | None = None  # where the rubric has a pass rule
    error: str | None = None  # set when the status is `error` or `incomplete`
    gate_passed: bool | None = None  # None: not assessed
    gate_failed_items: list[str] = []
    dimensions: dict[str, float] = {}
    rule_scores: dict[str, float] = {}  # by dimension
    llm_scores: dict[str, float] = {}
    not_applicable: list[str] = []  # dimensions
    roles: dict[str, float] = {}
    layers: dict[str, float] = {}
    category: str | None = None  # the rubric's id for it, or the user's own name
    tags: list[str] = []
    video: str = ""  # like the other inputs: on disk, relative to the batch's folder; in Python, absolute
    brief: str | None = None  # its file; None for a prompt typed into the manifest
    references: list[str] = []
    first_frame: str | None = None
    prompt: str = ""  # the first MAX_PROMPT_CHARS of the brief's text
    prompt_source: PromptSource | None = None
    prompt_key: str = ""  # equal for items made from the same text
    report: str | None = None  # report.html, relative to the batch's folder; report.json lies beside it
    retakes: int = 0  # how many; the report has them all
    top_retake: Retake | None = None
    retake_kinds: list[RetakeKind] = []  # each once, the gravest first
    causes: list[RetakeKind | DefectType] = []  # the same, with a defect's type in place of `defect`
    defect_types: list[DefectType] = []  # of every defect measured, however slight
    remarks: list[Retake] = []
    unchecked: list[str] = []
    warnings: list[str] = []
    frames_taken: int | None = None  # from its report's method; the run's own is fixed before any call
    usage: Usage = Usage()
    fingerprint: str = ""  # of all that the result depends on; an item is done again when it differs
    video_digest: str = ""  # of its content
    video_stamp: str = ""  # while this holds, the digest need not be taken again

    def with_paths(self, convert: Callable[[str], object]) -> Self:
        def converted(path: str | None) -> str | None:
            return path and printable(str(convert(path)))

        paths = {name: converted(getattr(self, name)) for name in ("video", "brief", "first_frame")}
        return self.model_copy(update={**paths, "references": list(map(converted, self.references))})

    @property
    def failed(self) -> bool:
        """Whether the evaluation failed, as against the video. The same command tries it again."""
        return self.status in ("error", "incomplete")

    def score(self, metric: Metric) -> float | None:
        """What it counts as in a mean. A gate failure is the lowest, so that failing never raises one."""
        if self.failed:
            return None
        if self.status == "gate_failed":
            return float(LOWEST_SCORE)
        score: float | None = getattr(self, metric)
        return score


class Run(BaseModel):
    """run.json: how the batch was run. It holds no key and no address."""

    format: int = FORMAT
    rubric: str  # its id
    rubric_version: str = "1"
    rubric_source: str = ""  # what --rubric would take: a built-in name, or a path
    method: Method
    lang: Lang = "en"
    # Of the overall score, by the items' category; "" is for those with none.
    weights: dict[str, dict[str, float]] = {}
    preset: str | None = None  # --weights
    custom_weights: str | None = None  # --custom-weights, as JSON
    outline: Outline = Outline()  # in `lang`; its `paths` has every dimension, in order
    source: str = ""  # the manifest or folder
    relative_paths: bool = False  # whether its paths and the rows' are stored as seen from its folder
    fps: float | None = None  # --fps
    fresh: str | None = None  # names the replies given since the last --fresh
    items: int = 0  # in the source; an interrupted run has fewer results

    @property
    def metric(self) -> Metric:
        if self.method.judge_model:
            return "overall_score"
        return "measured_score" if self.has_decisions else "rule_score"

    @property
    def has_decisions(self) -> bool:
        """Rows of format 1 have no decision, measured score, retake kinds or defect types."""
        return self.format > 1

    def dimension_scores(self, result: ItemResult) -> dict[str, float]:
        """What each of the item's dimensions counts as in a mean: without a judge, its rule score."""
        if result.failed:
            return {}
        judged = self.metric == "overall_score"
        if result.status != "gate_failed":
            return result.dimensions if judged else result.rule_scores
        keys = self.outline.paths if judged else result.rule_scores
        return {key: float(LOWEST_SCORE) for key in keys if key not in result.not_applicable}


@dataclass(frozen=True)
class Batch:
    folder: Path
    run: Run
    results: list[ItemResult]

    @property
    def without_scores(self) -> int:
        """How many items failed or were never reached."""
        return self.unfinished + sum(result.failed for result in self.results)

    @property
    def unfinished(self) -> int:
        """How many items an interrupted run never reached."""
        return max(0, self.run.items - len(self.results))


def load_batch(folder: str | Path) -> Batch:
    """Open the folder that `cineeval batch --out` wrote, or its results.jsonl."""
    folder = Path(folder)
    if folder.name in (RESULTS_FILE, RUN_FILE) and folder.is_file():
        folder = folder.parent
    run, start = load_run(folder), folder.resolve()
    results: dict[str, ItemResult] = {}
    for result in read_results(folder / RESULTS_FILE):
        if result.id in results:
            raise InputError(f"{folder / RESULTS_FILE}: has two results for the id {result.id!r}")
        results[result.id] = (
            result.with_paths(lambda path: located(path, start)) if run.relative_paths else result
        )
    return Batch(folder, run, list(results.values()))


def load_run(folder: Path) -> Run:
    path = folder / RUN_FILE
    if not folder.is_dir():
        raise InputError(f"{folder}: is not a folder; give one that `cineeval batch --out` wrote")
    if not path.exists():
        raise InputError(f"{folder}: has no {RUN_FILE}; give a folder that `cineeval batch --out` wrote")
    run = read_document(path, Run)
    if run.relative_paths:
        run.source = str(located(run.source, folder.resolve()))
        if run.rubric_source and run.rubric_source not in BUILT_IN:
            run.rubric_source = str(located(run.rubric_source, folder.resolve()))
    return run


def row_line(row: ItemResult) -> bytes:
    """Scripts that use str.splitlines would break a row at these three, which JSON leaves unescaped."""
    text = row.model_dump_json()
    for character in "\x85\u2028\u2029":
        text = text.replace(character, f"\\u{ord(character):04x}")
    return text.encode() + b"\n"


def read_results(path: Path) -> Iterator[ItemResult]:
    """One at a time. A last line that a crash cut short is passed over; any other damage is refused."""
    with reading(path), path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    yield ItemResult.model_validate_json(line)
            except ValidationError as error:
                if line.endswith("\n"):
                    raise InputError.from_validation(f"{path}: line {number}", error) from error
