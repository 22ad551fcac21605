"""Step 3: a new version of the rubric, whose examples are the rulings."""

import re
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path

import tomlkit
from pydantic import BaseModel

from cineeval.errors import InputError
from cineeval.files import write_atomically
from cineeval.phrases import Lang
from cineeval.raters.calibration.folder import FORMAT, Folder, editing
from cineeval.raters.calibration.rulings import Ledger, Ruling
from cineeval.raters.calibration.sheets import say
from cineeval.rubric.loader import parse_rubric, rubric_text
from cineeval.rubric.schema import MAX_EXAMPLES, Example, Rubric, fold


class Revision(BaseModel):
    format: int = FORMAT
    changed: bool  # False: nothing was new, and no version was made
    version: str
    rubric: str  # the file to give to --rubric
    examples: int  # rulings that the judge now sees
    added: int  # of them, those new in this version
    warnings: list[str]


def update_rubric(path: Path, lang: Lang | None = None) -> Revision:
    """Edits by hand to rubric.toml go into the new version too, and its comments stay."""
    with editing(path) as folder:
        text, last = rubric_text(folder.rubric_file), folder.rubric()
        edited = parse_rubric(text, folder.rubric_file)
        _check_successor(folder, edited)
        ledger = Ledger(folder)
        lang = lang or folder.state.lang
        own, ruled, warnings = _examples(folder, edited, ledger.current(), lang)
        if ledger.in_queues(folder.state.rounds):
            warnings.append(say(lang, "warning.unrecorded"))

        wanted = edited.model_copy(update={"examples": [*own, *ruled], "version": last.version})
        version = _next_version(edited.version, folder.state.versions)
        changed = wanted.content_hash != last.content_hash or version == edited.version
        if changed or edited.content_hash != last.content_hash:
            version = version if changed else last.version
            text = _rewritten(text, version, [example in own for example in edited.examples], ruled)
            parse_rubric(text, folder.rubric_file)
            write_atomically(folder.rubric_file, text)
        if changed:  # last, so that the same command mends a crash at any point
            write_atomically(folder.version_file(version), text)
            folder.state.versions.append(version)
            folder.save()
        return Revision(
            changed=changed,
            version=folder.version,
            rubric=str(folder.rubric_file),
            examples=len(ruled),
            added=sum(example not in last.examples for example in ruled),
            warnings=warnings,
        )


def pending_rulings(folder: Folder, rulings: Sequence[Ruling]) -> int:
    """How many would reach the judge if the rubric were updated."""
    rubric = folder.rubric()
    _, ruled, _ = _examples(folder, rubric, rulings, folder.state.lang)
    return sum(example not in rubric.examples for example in ruled)


def _check_successor(folder: Folder, edited: Rubric) -> None:
    last = folder.rubric()
    if edited.id != last.id:
        raise InputError(f"{folder.rubric_file}: id: was {last.id!r}; another rubric needs another --dir")
    gone = [f"dimensions.{key}" for key in last.dimensions if key not in edited.dimensions]
    gone += [f"categories.{key}" for key in last.categories if key not in edited.categories]
    if gone:
        raise InputError(f"{folder.rubric_file}: {gone[0]}: is missing, and earlier rounds refer to it")


def _examples(
    folder: Folder, rubric: Rubric, rulings: Sequence[Ruling], lang: Lang
) -> tuple[list[Example], list[Example], list[str]]:
    """Those written by hand, the rulings that a prompt has room for, and why others are left out."""
    rounds = tuple(f"{each.name}/" for each in folder.state.rounds)
    own = [example for example in rubric.examples if not example.item.startswith(rounds)]
    judged = [key for key, dimension in rubric.dimensions.items() if dimension.judged]
    ruled = [
        Example.model_validate(
            {
                "dimension": ruling.dimension,
                "score": Decimal(f"{ruling.score:g}"),
                "reason": ruling.reason,
                "category": ruling.applies_to,
                "item": f"{ruling.round}/{ruling.item}",
            }
        )
        for ruling in rulings
        if ruling.dimension in judged
    ]
    whole = rubric.model_copy(update={"examples": [*own, *ruled]})
    categories = [None, *dict.fromkeys([*rubric.categories, *(example.category for example in ruled)])]
    seen = {id(example) for key in judged for each in categories for example in whole.examples_for(key, each)}
    kept = [example for example in ruled if id(example) in seen]
    warnings = []
    if unjudged := len(rulings) - len(ruled):
        warnings.append(say(lang, "warning.unjudged", count=unjudged))
    if crowded := len(ruled) - len(kept):
        warnings.append(
            say(lang, "warning.crowded", most=MAX_EXAMPLES, count=crowded, rubric=folder.rubric_file)
        )
    return own, kept, warnings


def _next_version(version: str, taken: Sequence[str]) -> str:
    """One that was set by hand stands. Otherwise 1 is followed by 2, 2.9 by 2.10, and draft by draft.2."""
    if fold(version) not in map(fold, taken):
        return version
    stem, number = re.fullmatch(r"(?s)(.*?)([0-9]{0,9})", taken[-1]).groups()  # type: ignore[union-attr]
    stem, count = (stem, int(number)) if number else (f"{stem}.", 1)
    while fold(version) in map(fold, taken):
        count += 1
        version = f"{stem}{count:0{len(number)}}"
    return version


def _rewritten(text: str, version: str, kept: Sequence[bool], ruled: Sequence[Example]) -> str:
    document = tomlkit.parse(text)
    document["version"] = version
    examples = tomlkit.aot()
    for table, keep in zip(document.pop("examples", []), kept, strict=False):
        if keep:
            examples.append(table if isinstance(table, tomlkit.items.Table) else table.unwrap())
    for example in ruled:
        score = int(example.score) if example.score % 1 == 0 else float(example.score)
        examples.append(example.model_dump(exclude_none=True) | {"score": score, "reason": example.reason.en})
    if examples:
        document["examples"] = examples
    return tomlkit.dumps(document)
