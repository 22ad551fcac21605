"""Checking every item before anything is spent, and naming all that is wrong at once."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TypeVar

from cineeval.batch.inputs.cells import find_file, split_paths, split_tags, unquoted
from cineeval.batch.inputs.folder import list_folder
from cineeval.batch.inputs.left_out import LeftOut
from cineeval.batch.inputs.listing import ListedItem, list_manifest
from cineeval.batch.inputs.prompts import GivenPrompts, NoPrompt, PromptFinder
from cineeval.batch.marks import content_digest, digest, video_stamp
from cineeval.batch.results import PromptSource
from cineeval.errors import InputError
from cineeval.evaluation.prepare import method_of
from cineeval.evaluation.settings import Settings
from cineeval.files import printable
from cineeval.questions.photos import MAX_PHOTOS
from cineeval.report.wording import one_line
from cineeval.rubric.schema import Rubric
from cineeval.score.weights import Weighting, choose_weights

Found = TypeVar("Found")

MAX_ITEMS = 1_000_000
MAX_ID_CHARS = 1000  # some benchmarks name a video after its prompt
MAX_PROBLEMS_SHOWN = 100
_MAX_PROBLEM_CHARS = 400


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    id: str
    video: str  # absolute, like the other files
    video_stamp: str
    fps: float | None  # of a folder of pictures
    brief: str | None
    prompt: str  # the brief's text
    prompt_source: PromptSource
    category: str | None
    references: tuple[str, ...]
    first_frame: str | None
    tags: tuple[str, ...]
    terms: str  # a digest of all that its result depends on, but for the video

    def fingerprint(self, video_digest: str) -> str:
        return digest(self.terms + video_digest)

    @property
    def files(self) -> list[str]:
        return list(filter(None, (self.video, self.brief, self.first_frame, *self.references)))


@dataclass(frozen=True)
class Plan:
    source: Path
    items: list[Item]
    weightings: dict[str, Weighting]  # by category; "" is for items with none
    left_out: dict[str, int]
    warnings: list[str]


def preflight(source: Path, rubric: Rubric, settings: Settings, given: GivenPrompts) -> Plan:
    """`given`, and the category and references of `settings`, serve the items that name none."""
    left_out, is_folder = LeftOut(), source.is_dir()
    base = (source if is_folder else source.parent).resolve()
    files = [Path(file) for file in (given.brief, given.prompts, *settings.references) if file]
    listed = list_folder(source, left_out, files) if is_folder else list_manifest(source)
    entries = list(islice(listed, MAX_ITEMS + 1))
    if len(entries) > MAX_ITEMS:
        raise InputError(f"{source}: has more than the limit of {MAX_ITEMS:,} items")
    if not entries:
        raise InputError(" ".join([f"{source}: has no videos.", *left_out.warnings("en")]).removesuffix("."))
    finder = PromptFinder(base, is_folder, entries, given)
    checker = _Checker(base, rubric, settings, finder)
    has_files = not all(entry.may_be_photos for entry in entries)
    items: list[Item] = []
    problems: list[str] = []
    for entry in entries:
        item, faults = checker.check(entry)
        items += [item] if item else []
        if has_files and entry.may_be_photos and any(isinstance(fault, NoPrompt) for fault in faults):
            left_out.add("lone_pictures", entry.place)
        else:
            problems += [one_line(f"{entry.place}: {str(fault)[:_MAX_PROBLEM_CHARS]}") for fault in faults]
    if problems:
        raise InputError(_refusal(source, problems))
    finder.count_unused(left_out)
    warnings = left_out.warnings(settings.lang)
    return Plan(source.resolve(), items, checker.weightings, dict(left_out.counts), warnings)


def _refusal(source: Path, problems: list[str]) -> str:
    if len(problems) == 1:
        return f"{source}: {problems[0]}"
    lines = [f"{source}: has {len(problems):,} problems, so nothing was run", *problems[:MAX_PROBLEMS_SHOWN]]
    if len(problems) > MAX_PROBLEMS_SHOWN:
        lines.append(f"and {len(problems) - MAX_PROBLEMS_SHOWN:,} more")
    return "\n  ".join(lines)


class _Checker:
    def __init__(self, base: Path, rubric: Rubric, settings: Settings, finder: PromptFinder) -> None:
        self.weightings: dict[str, Weighting] = {}
        self._base, self._rubric, self._settings, self._finder = base, rubric, settings, finder
        self._places: dict[str, str] = {}  # by id
        self._method = [method_of(rubric, settings).model_dump(exclude_defaults=True), settings.lang]
        # Seeds of one prompt share a category and pictures.
        self._picture_digest, self._weigh = cache(content_digest), cache(self._weighting)
        # A wrong option is said once, not for every row.
        self._default_photos = tuple(find_file(Path.cwd(), str(path)) for path in settings.references)
        if settings.category or not rubric.categories:
            choose_weights(rubric, settings.weights, settings.category, settings.custom_weights)
        else:
            choose_weights(rubric, settings.weights, next(iter(rubric.categories)), settings.custom_weights)

    def check(self, entry: ListedItem) -> tuple[Item | None, list[InputError]]:
        faults = []

        def checked(step: Callable[[ListedItem], Found]) -> Found | None:
            try:
                return step(entry)
            except InputError as error:
                faults.append(error)
                return None

        name, video, prompt = checked(self._id), checked(self._video), checked(self._finder.find)
        weighting, photos, first = checked(self._category), checked(self._photos), checked(self._first_frame)
        if faults or name is None or video is None or prompt is None or weighting is None or photos is None:
            return None, faults
        # A rubric without categories takes them as labels, which change no score.
        category = weighting.category if self._rubric.categories else entry["category"] or weighting.category
        self.weightings.setdefault(category or "", weighting)
        weights = {key: str(weight) for key, weight in weighting.weights.items()}
        fps = self._settings.fps if Path(video).is_dir() else None
        pictures = [first and self._picture_digest(first), *map(self._picture_digest, photos)]
        terms = [self._method, weighting.category, weights, prompt.mark or digest(prompt.text), pictures, fps]
        tags = [*(entry.lists.get("tags") or split_tags(entry["tags"])), *prompt.tags]
        item = Item(
            id=name,
            video=video,
            video_stamp=video_stamp(video),
            fps=fps,
            brief=prompt.file,
            prompt=prompt.text,
            prompt_source=prompt.source,
            category=category,
            references=photos,
            first_frame=first,
            tags=tuple(dict.fromkeys(filter(None, (one_line(unquoted(tag)) for tag in tags)))),
            terms=digest(json.dumps(terms)),
        )
        return item, []

    def _id(self, entry: ListedItem) -> str:
        name = entry["id"] or printable(Path(unquoted(entry["video"]).replace("\\", "/")).stem)
        if len(name) > MAX_ID_CHARS:
            raise InputError(f"the id is longer than the limit of {MAX_ID_CHARS:,} characters")
        if name in self._places:
            raise InputError(f"duplicate id {name!r}, first used by {self._places[name]}")
        if name:
            self._places[name] = entry.place
        return name

    def _video(self, entry: ListedItem) -> str:
        if not entry["video"]:
            raise InputError("names no video")
        return find_file(self._base, entry["video"], "video", or_pictures=True)

    def _first_frame(self, entry: ListedItem) -> str | None:
        return find_file(self._base, entry["first_frame"], "first frame") if entry["first_frame"] else None

    def _category(self, entry: ListedItem) -> Weighting:
        own = entry["category"] if self._rubric.categories else ""
        return self._weigh(own or self._settings.category)

    def _weighting(self, category: str | None) -> Weighting:
        rubric, settings = self._rubric, self._settings
        try:
            return choose_weights(rubric, settings.weights, category, settings.custom_weights)
        except InputError as error:
            choices = ", ".join(rubric.categories)
            if not category:
                raise InputError(f"has no category ({choices}); add one, or give --category") from error
            if rubric.find_category(category) or settings.custom_weights:
                raise
            raise InputError(
                f"unknown category {category!r}; the {rubric.id} rubric has {choices}, "
                "or give its weights with --custom-weights"
            ) from error

    def _photos(self, entry: ListedItem) -> tuple[str, ...]:
        paths = entry.lists.get("reference") or split_paths(self._base, entry["reference"])
        if len(paths) > MAX_PHOTOS:
            raise InputError(f"has {len(paths)} reference photos; the limit is {MAX_PHOTOS}")
        return tuple(find_file(self._base, path, "reference") for path in paths) or self._default_photos
