"""Checking every item before anything is spent, and naming all that is wrong at once."""

import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from cineeval.batch.inputs.cells import find_file, split_paths, split_tags, unquoted
from cineeval.batch.inputs.listing import ListedItem, list_folder, list_manifest
from cineeval.batch.marks import digest, file_mark
from cineeval.brief.corrected import is_reading
from cineeval.brief.reader import MAX_BRIEF_BYTES, load_brief, refuse_file_as_prompt
from cineeval.errors import InputError
from cineeval.evaluation.prepare import method_of
from cineeval.evaluation.settings import Settings
from cineeval.files import printable, read_text
from cineeval.questions.photos import MAX_PHOTOS
from cineeval.report.wording import one_line
from cineeval.rubric.schema import Rubric
from cineeval.score.weights import Weighting, choose_weights

Found = TypeVar("Found")

MAX_ITEMS = 1_000_000
MAX_ID_CHARS = 1000  # some benchmarks name a video after its prompt
MAX_PROBLEMS_SHOWN = 100
_MAX_PROBLEM_CHARS = 400


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    video: str  # absolute, like the other files
    brief: str | None
    prompt: str  # the brief's text
    category: str | None
    references: tuple[str, ...]
    tags: tuple[str, ...]
    fingerprint: str


@dataclass(frozen=True)
class Plan:
    source: Path
    items: list[Item]
    weightings: dict[str, Weighting]  # by category; "" is for items with none
    warnings: list[str]


def preflight(
    source: Path, rubric: Rubric, settings: Settings, brief: Path | None = None, prompt: str | None = None
) -> Plan:
    """`brief` or `prompt`, and the category and references of `settings`, serve items that name none."""
    warnings: list[str] = []
    is_folder = source.is_dir()
    checker = _Checker(source if is_folder else source.parent, is_folder, rubric, settings, brief, prompt)
    items: list[Item] = []
    problems: list[str] = []
    for count, entry in enumerate(list_folder(source, warnings) if is_folder else list_manifest(source), 1):
        if count > MAX_ITEMS:
            raise InputError(f"{source}: has more than the limit of {MAX_ITEMS:,} items")
        item, faults = checker.check(entry)
        items += [item] if item else []
        problems += [one_line(f"{entry.place}: {fault[:_MAX_PROBLEM_CHARS]}") for fault in faults]
    if problems:
        raise InputError(_refusal(source, problems))
    if not items:
        raise InputError(f"{source}: has no videos")
    return Plan(source.resolve(), items, checker.weightings, warnings)


def _refusal(source: Path, problems: list[str]) -> str:
    if len(problems) == 1:
        return f"{source}: {problems[0]}"
    lines = [f"{source}: has {len(problems):,} problems, so nothing was run", *problems[:MAX_PROBLEMS_SHOWN]]
    if len(problems) > MAX_PROBLEMS_SHOWN:
        lines.append(f"and {len(problems) - MAX_PROBLEMS_SHOWN:,} more")
    return "\n  ".join(lines)


class _Checker:
    def __init__(
        self,
        base: Path,
        is_folder: bool,
        rubric: Rubric,
        settings: Settings,
        brief: Path | None,
        prompt: str | None,
    ) -> None:
        self.weightings: dict[str, Weighting] = {}
        self._base, self._is_folder, self._rubric, self._settings = (
            base.resolve(),
            is_folder,
            rubric,
            settings,
        )
        self._places: dict[str, str] = {}  # by id
        self._method = [method_of(rubric, settings).model_dump(), settings.lang]
        # Seeds of one prompt share a brief, a category and photos.
        self._read_brief, self._photo_mark = cache(_read_brief), cache(partial(file_mark, dated=True))
        self._weigh = cache(self._weighting)
        if brief is not None and prompt is not None:
            raise InputError("give either a brief's file or a prompt, not both")
        self._default_brief = find_file(Path.cwd(), str(brief)) if brief else None
        self._default_prompt = (prompt or "").strip()
        refuse_file_as_prompt(self._default_prompt)
        self._default_photos = tuple(find_file(Path.cwd(), str(path)) for path in settings.references)
        # A wrong option is said once, not for every row.
        if self._default_brief:
            self._read_brief(self._default_brief)
        if settings.category or not rubric.categories:
            choose_weights(rubric, settings.weights, settings.category, settings.custom_weights)
        else:
            choose_weights(rubric, settings.weights, next(iter(rubric.categories)), settings.custom_weights)

    def check(self, entry: ListedItem) -> tuple[Item | None, list[str]]:
        faults = []

        def checked(step: Callable[[ListedItem], Found]) -> Found | None:
            try:
                return step(entry)
            except InputError as error:
                faults.append(str(error))
                return None

        name, video, brief = checked(self._id), checked(self._video), checked(self._brief)
        weighting, photos = checked(self._category), checked(self._photos)
        if name is None or video is None or brief is None or weighting is None or photos is None:
            return None, faults
        brief_file, text, brief_mark = brief
        # A rubric without categories takes them as labels, which change no score.
        category = weighting.category if self._rubric.categories else entry["category"] or weighting.category
        self.weightings.setdefault(category or "", weighting)
        weights = {key: str(weight) for key, weight in weighting.weights.items()}
        marks = [video, file_mark(video, dated=True), brief_mark, *map(self._photo_mark, photos)]
        fingerprint = digest(json.dumps([self._method, weighting.category, weights, marks]))
        typed = entry.lists.get("tags") or split_tags(entry["tags"])
        tags = tuple(dict.fromkeys(filter(None, (one_line(unquoted(tag)) for tag in typed))))
        return Item(name, video, brief_file, text, category, photos, tags, fingerprint), []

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
        return find_file(self._base, entry["video"], "video")

    def _brief(self, entry: ListedItem) -> tuple[str | None, str, str]:
        """Its file, its text, and what changes when it does."""
        typed, prompt = entry["brief"], entry["prompt"]
        if typed and prompt:
            raise InputError("has both a brief and a prompt; keep one")
        if typed and not re.search(r"\.\w{1,5}\W?$", typed) and not os.path.exists(self._base / typed):  # noqa: PTH110
            raise InputError(f"brief {typed[:60]!r}: no such file; text goes in a 'prompt' column")
        file = find_file(self._base, typed, "brief") if typed else None if prompt else self._default_brief
        if file:
            return file, *self._read_brief(file)
        if not (prompt := prompt or self._default_prompt):
            lacking = f"{Path(entry.place).stem}.txt beside it" if self._is_folder else "brief or prompt"
            raise InputError(f"has no {lacking}; add one, or give --brief or --prompt for all")
        if len(prompt) > MAX_BRIEF_BYTES:
            raise InputError(f"the prompt is larger than the limit of {MAX_BRIEF_BYTES / 2**20:g} MB")
        return None, prompt, digest(prompt)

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


def _read_brief(file: str) -> tuple[str, str]:
    content = read_text(Path(file), max_bytes=MAX_BRIEF_BYTES).strip()
    if not content:
        raise InputError(f"{printable(file)}: the brief is empty")
    return load_brief(Path(file)).text if is_reading(content) else content, digest(content)
