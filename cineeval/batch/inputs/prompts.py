"""Where each item's prompt is: its own file or cell, the command line, its metadata, or its name."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path, PurePosixPath

from cineeval.batch.inputs.cells import find_file, unquoted
from cineeval.batch.inputs.left_out import LeftOut
from cineeval.batch.inputs.list_or_brief import length_as_list
from cineeval.batch.inputs.listing import ListedItem
from cineeval.batch.inputs.matching import PromptIndex, is_only_a_number, number_in, without_seeds
from cineeval.batch.inputs.metadata import DoubtfulPrompt, prompt_in
from cineeval.batch.inputs.prompt_list import read_prompt_list
from cineeval.batch.marks import digest
from cineeval.batch.results import PromptSource
from cineeval.brief.corrected import is_reading
from cineeval.brief.reader import MAX_BRIEF_BYTES, load_brief, refuse_file_as_prompt
from cineeval.errors import InputError
from cineeval.files import printable, read_text
from cineeval.media.probing import picture_files

# VBench's {prompt}-{i}. It takes at most 25 videos of a prompt, so a longer number is a counter or a date.
_NAMED_BY_PROMPT = re.compile(r"(.+)-(?:\d|[1-9]\d)")
_SAYS_NOTHING = re.compile(
    r"\b(?:clip|video|output|out|sample|result|test|take|shot|scene|seed|untitled|copy|final|draft|new|my"
    r"|cut|render|export|screen|recording|generated|version|run|step|checkpoint)s?\b|[!-~]*[\d_][!-~]*"
    r"|视频|片段|未命名|测试|副本|输出|结果|样本|样片|生成|镜头|最终|版本?|成片|素材",
    re.IGNORECASE,
)
_WORD = re.compile(r"[\u4e00-\u9fff]{1,2}|[^\W\d_]+")


@dataclass(frozen=True, kw_only=True)
class GivenPrompts:
    """What the command line gives the items that have no prompt of their own."""

    brief: Path | None = None
    prompt: str | None = None
    prompts: Path | None = None


@dataclass(frozen=True)
class FoundPrompt:
    text: str
    source: PromptSource
    file: str | None = None
    mark: str = ""  # changes when a file does, which may say more than its text
    tags: tuple[str, ...] = ()


class NoPrompt(InputError):
    pass


class PromptFinder:
    def __init__(
        self, base: Path, is_folder: bool, entries: Sequence[ListedItem], given: GivenPrompts
    ) -> None:
        """A wrong option is refused here, once, and not for every item."""
        if sum(each is not None for each in (given.brief, given.prompt, given.prompts)) > 1:
            raise InputError("give either a brief's file, a prompt or a list of prompts, not several")
        self._base, self._is_folder = base, is_folder
        self._read_brief = cache(_read_brief)  # the seeds of one prompt share a file
        self._in_metadata = cache(self._read_metadata)
        self._bare = [entry for entry in entries if not (entry["brief"] or entry["prompt"])]
        self._default, self._used = self._default_of(given), set[str]()
        self._list = given.prompts and PromptIndex(given.prompts, read_prompt_list(given.prompts))
        self._numbered = self._list.by_numbers(self._to_number(self._list)) if self._list else {}

    def find(self, entry: ListedItem) -> FoundPrompt:
        found = self._own(entry) or self._default or self._listed(entry) or self._carried(entry)
        if not found.file and len(found.text) > MAX_BRIEF_BYTES:
            raise InputError(f"the prompt is larger than the limit of {MAX_BRIEF_BYTES / 2**20:g} MB")
        if self._list and (text := self._list.by_text(found.text)):
            self._used.add(text)
            return replace(found, tags=tuple(self._list.tags_of(text)))
        return found

    def count_unused(self, left_out: LeftOut) -> None:
        if not self._list:
            return
        if not self._used:
            raise InputError(f"{self._list.path}: no video has one of its prompts, by name or by number")
        for text in dict.fromkeys(each.text for each in self._list.prompts if each.text not in self._used):
            left_out.add("lone_prompt", text)

    def _default_of(self, given: GivenPrompts) -> FoundPrompt | None:
        if given.brief:
            file = find_file(Path.cwd(), str(given.brief))
            if self._bare and (count := length_as_list(Path(file), list(map(self._name, self._bare)))):
                raise InputError(
                    f"{given.brief}: looks like a list of {count:,} prompts, and --brief would score every "
                    "video against all of them; use --prompts. If it is one brief, give its text to --prompt"
                )
            return replace(self._read_brief(file), source="option")
        prompt = (given.prompt or "").strip()
        refuse_file_as_prompt(prompt)
        return FoundPrompt(prompt, "option") if prompt else None

    def _own(self, entry: ListedItem) -> FoundPrompt | None:
        typed, prompt = entry["brief"], entry["prompt"]
        if typed and prompt:
            raise InputError("has both a brief and a prompt; keep one")
        if not typed:
            return FoundPrompt(prompt, "manifest") if prompt else None
        if not re.search(r"\.\w{1,5}\W?$", typed) and not os.path.exists(self._base / typed):  # noqa: PTH110
            raise InputError(f"brief {typed[:60]!r}: no such file; text goes in a 'prompt' column")
        found = self._read_brief(find_file(self._base, typed, "brief"))
        return found if self._is_folder else replace(found, source="manifest")

    def _to_number(self, prompts: PromptIndex) -> list[PurePosixPath]:
        """The names that only a number ties to the list."""
        numbered, named = [], []
        for entry in self._bare:
            with suppress(InputError):  # said with the item's other faults
                if prompts.by_name(name := self._name(entry)):
                    named.append(name)
                elif number_in(name) is None or _telling_words(name) > 1:
                    continue
                elif is_only_a_number(name) or not self._in_metadata(entry["video"], *entry.copies):
                    numbered.append(name)
        return without_seeds(numbered, named)

    def _listed(self, entry: ListedItem) -> FoundPrompt | None:
        name = self._name(entry)
        text = self._list and (self._list.by_name(name) or self._numbered.get(name))
        return FoundPrompt(text, "list") if text else None

    def _carried(self, entry: ListedItem) -> FoundPrompt:
        name, doubt = self._name(entry), None
        try:
            if text := self._in_metadata(entry["video"], *entry.copies):
                return FoundPrompt(text, "metadata")
        except DoubtfulPrompt as error:
            doubt = error
        # One word may be anything, unless other names show that this folder is named by its prompts.
        if _telling_words(name) >= (1 if self._is_named_by_prompts else 2):
            return FoundPrompt(name.name.rpartition("-")[0].strip(), "file_name")
        lacking = f"{name.name}.txt beside it" if self._is_folder else "brief or prompt"
        if self._list:
            raise NoPrompt(f"has no {lacking}, and its name fits no prompt of {self._list.path.name}")
        lacking += f", and {doubt}" if doubt else ""
        raise NoPrompt(f"has no {lacking}; add one, or give --prompts, or --brief or --prompt for all")

    @cached_property
    def _is_named_by_prompts(self) -> bool:
        return any(_telling_words(self._name(entry)) > 1 for entry in self._bare)

    def _read_metadata(self, *files: str) -> str | None:
        return next(filter(None, (prompt_in(self._tags(typed)) for typed in files)), None)

    def _tags(self, typed: str) -> dict[str, str]:
        from cineeval.media.tags import read_tags

        try:
            path = Path(find_file(self._base, typed, or_pictures=True))
        except InputError:  # said with the item's other faults
            return {}
        tags = read_tags(path)
        # Pictures from several runs of a graph are not one video's frames.
        return {} if path.is_dir() and read_tags(picture_files(path)[-1]) != tags else tags

    def _name(self, entry: ListedItem) -> PurePosixPath:
        """The video's path without its suffix."""
        if self._is_folder:
            return PurePosixPath(entry["id"])
        video = PurePosixPath(printable(unquoted(entry["video"]).replace("\\", "/")))
        return video.parent / video.stem


def _telling_words(name: PurePosixPath) -> int:
    found = _NAMED_BY_PROMPT.fullmatch(name.name)
    if not found or re.fullmatch(r"[!-~]*[-_.][!-~]+", found[1]):  # such as wan-t2v-big
        return 0
    return len(_WORD.findall(_SAYS_NOTHING.sub(" ", found[1])))


def _read_brief(file: str) -> FoundPrompt:
    content = read_text(Path(file), max_bytes=MAX_BRIEF_BYTES).strip()
    if not content:
        raise InputError(f"{printable(file)}: the brief is empty")
    text = load_brief(Path(file)).text if is_reading(content) else content
    return FoundPrompt(text, "sidecar", file, digest(content))
