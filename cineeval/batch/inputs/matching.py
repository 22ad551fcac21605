"""Which prompt of a list each video was made from, by its name: the prompt itself, an id or a number."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from cineeval.batch.inputs.prompt_list import ListedPrompt
from cineeval.errors import InputError
from cineeval.tables import heading_key

# File systems cut long names short. With this many letters left, the start of a prompt stands for it.
_MIN_START_CHARS = 25
_SEED = r"(?:[-_ ](?:seed|sample|s)?[-_]?\d{1,20})"
_BARE_NUMBER = re.compile(rf"(\d{{1,7}}){_SEED}?", re.IGNORECASE)
_NUMBER_IN_NAME = re.compile(r"[^\W\d]{0,30}[- ]?(\d{1,7})(?:[-_]seed[-_]?\d+|[-_]\d{1,2})?_?", re.IGNORECASE)
# Numbers that say how a video was made, and not from which prompt.
_SETTINGS = re.compile(
    r"(?:(?:seed|steps?|epoch|iter|ckpt|checkpoint|cfg|rank|v)[-_ =]?\d+(?:[-_ ]|$))+", re.IGNORECASE
)
_PROMPT_FOLDER = re.compile(r"prompt[-_ ]?(\d{1,7})", re.IGNORECASE)


class PromptIndex:
    def __init__(self, path: Path, prompts: list[ListedPrompt]) -> None:
        self.path, self.prompts = path, prompts
        self._by_text = defaultdict[str, list[ListedPrompt]](list)
        self._by_letters = defaultdict[str, set[str]](set)
        for prompt in prompts:
            self._by_text[prompt.text].append(prompt)
            self._by_letters[heading_key(prompt.text)].add(prompt.text)
        self._letters = sorted(self._by_letters)
        self._by_id = {prompt.id: prompt for prompt in prompts if prompt.id and not prompt.id.isdecimal()}

    def tags_of(self, text: str) -> list[str]:
        """A suite may list one prompt under several labels."""
        return [tag for prompt in self._by_text.get(text, ()) for tag in prompt.tags]

    def by_text(self, text: str, *, may_be_cut: bool = False) -> str | None:
        """The prompt that `text` is, but for the case and punctuation that a file's name may have lost."""
        if text in self._by_text:
            return text
        letters = heading_key(text)
        found = set(self._by_letters.get(letters, ())) if letters else set()
        if not found and may_be_cut and len(letters) >= _MIN_START_CHARS:
            at = bisect_left(self._letters, letters)
            longer = [each for each in self._letters[at : at + 2] if each.startswith(letters)]
            found = {text for each in longer for text in self._by_letters[each]}
        if len(found) > 1 and may_be_cut:
            one, other = sorted(found)[:2]
            raise InputError(
                f"its name fits two prompts of {self.path.name}: {one[:120]!r} and {other[:120]!r}"
            )
        return found.pop() if len(found) == 1 else None

    def by_name(self, name: PurePosixPath) -> str | None:
        """`name` has no suffix."""
        for words in _readings(name):
            if prompt := self._by_id.get(words):
                return prompt.text
            if not words.isdecimal() and (text := self.by_text(words, may_be_cut=True)):
                return text
        return None

    def by_numbers(self, names: Sequence[PurePosixPath]) -> dict[PurePosixPath, str]:
        """Refused unless the list's own ids fit all the numbers, or all ways of counting that fit agree."""
        numbers = {name: number for name in names if (number := number_in(name)) is not None}
        if not numbers:
            return {}
        self._require_one_number(numbers)
        wanted, count = sorted(set(numbers.values())), len(self.prompts)
        own = {int(each.id): each.text for each in self.prompts if each.id.isdecimal()}
        countings = [own] if len(own) == count and all(map(own.__contains__, wanted)) else self._countings()
        fits = {tuple(map(each.get, wanted)) for each in countings}
        fits = {texts for texts in fits if None not in texts}
        numbered = (
            f"{self.path}: has {count:,} prompts, and the videos are numbered {wanted[0]} to {wanted[-1]}"
        )
        if not fits:
            raise InputError(f"{numbered}, which fits no way of counting them")
        if len(fits) > 1:
            raise InputError(
                f"{numbered}, which does not say how they were counted (from 0 or from 1, and past blank "
                'lines or not). Start each line with its number, as in "1. A fox", or add an id column'
            )
        texts = dict(zip(wanted, fits.pop(), strict=True))
        return {name: str(texts[number]) for name, number in numbers.items()}

    def _countings(self) -> list[dict[int, str]]:
        lines = {each.line: each.text for each in self.prompts if each.line is not None}
        places = [dict(enumerate(each.text for each in self.prompts)), lines]
        return [{at + first: text for at, text in each.items()} for each in places for first in (0, 1)]

    def _require_one_number(self, numbers: dict[PurePosixPath, int]) -> None:
        """In 3/0.mp4, either may be the seed."""
        folders = {name.parent.name for name in numbers if _without_settings(name.name)}
        if len(folders) > 1 and all(each.isdecimal() and int(each) <= len(self.prompts) for each in folders):
            raise InputError(
                f"{self.path}: in a name such as {next(iter(numbers))}, the folder or the file may be the "
                "prompt's number; call the folders prompt_N or seed_N"
            )


def number_in(name: PurePosixPath) -> int | None:
    """0007, 0007-2, 7_seed42, sample_0007, seed42_7, 7/seed42, or any name in a folder prompt_0007."""
    if found := _PROMPT_FOLDER.fullmatch(name.parent.name):
        return int(found[1])
    if not (words := _without_settings(name.name)):
        return int(name.parent.name) if name.parent.name.isdecimal() else None
    found = _NUMBER_IN_NAME.fullmatch(words) or _BARE_NUMBER.fullmatch(words)
    return int(found[1]) if found else None


def without_seeds(numbered: Sequence[PurePosixPath], named: Sequence[PurePosixPath]) -> list[PurePosixPath]:
    """Those of `numbered` whose number is not shown to be a seed. `named` are matched by their words."""
    if any(map(is_only_a_number, named)):  # as in "a fox/0", so "a hen/0" is not the first prompt
        return [name for name in numbered if _PROMPT_FOLDER.fullmatch(name.parent.name)]
    labels = defaultdict[tuple[PurePosixPath, int | None], set[str]](set)
    for name in numbered:
        if not is_only_a_number(name):
            labels[name.parent, number_in(name)].add(re.split(r"\d", _without_settings(name.name))[0])
    # In fox-0 and hen-0, it is the words that tell the prompts apart.
    by_words = {folder for (folder, _), words in labels.items() if len(words) > 1}
    by_words |= {name.parent for name in named if re.search(r"-\d\d?$", name.name)}
    return [name for name in numbered if is_only_a_number(name) or name.parent not in by_words]


def is_only_a_number(name: PurePosixPath) -> bool:
    """The number in clip_00007 may be a mere counter."""
    return bool(_BARE_NUMBER.fullmatch(name.name) or _PROMPT_FOLDER.fullmatch(name.parent.name))


def _without_settings(words: str) -> str:
    return words[found.end() :] if (found := _SETTINGS.match(words)) else words


def _readings(name: PurePosixPath) -> Iterator[str]:
    """The name without a seed after it or a number before it, and then its folder's name."""
    unseeded = re.sub(rf"{_SEED}$", "", name.name, flags=re.IGNORECASE)
    yield from (name.name, unseeded)
    yield from (re.sub(r"^\d+[-_. ]+", "", each) for each in (name.name, unseeded))
    if number_in(name) is not None or not _without_settings(name.name):
        yield name.parent.name
